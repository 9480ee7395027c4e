-- :Shadeline and its subcommands. Each gets the words after its name, and the command's call.

local client = require("shadeline.client")
local config = require("shadeline.config")
local display = require("shadeline.display")

local M = {}

local subcommands = {}

local function document()
    return { uri = vim.uri_from_bufnr(0) }
end

local function refuse(message)
    client.notify(message, vim.log.levels.ERROR)
end

for name, command in pairs({ profile = "profile", swap = "swap", revert = "revert",
    apply = "applyHalf" }) do
    subcommands[name] = function()
        client.execute(command, document())
    end
end

local function measure_half(command, call)
    local argument = document()
    if call.range > 0 then
        local last = vim.fn.getline(call.line2)
        argument.range = {
            start = { line = call.line1 - 1, character = 0 },
            ["end"] = { line = call.line2 - 1, character = vim.fn.strutf16len(last, true) },
        }
    end
    client.notify("measuring in half precision…")
    client.execute(command, argument)
end

function subcommands.half(_, call)
    measure_half("tryHalf", call)
end

function subcommands.findhalf(_, call)
    measure_half("findHalf", call)
end

function subcommands.bind(words, call)
    client.execute("bind", { uri = document().uri, id = words[1], save = call.bang })
end

function subcommands.status()
    local costs = display.costs(0)
    if not costs then
        local _, problem = config.program()
        return client.notify(problem or "this buffer has no numbers.")
    end
    local lines = vim.iter({ costs.summary or {}, costs.message or {}, costs.notes or {},
        costs.half and costs.half.summary or {} }):flatten():totable()
    client.notify(table.concat(lines, "\n"))
end

function subcommands.hot()
    local buffer = vim.api.nvim_get_current_buf()
    local costs = display.costs(buffer)
    local lines = vim.tbl_filter(function(cost)
        return cost.percent >= 0.05
    end, costs and costs.lines or {})
    if #lines == 0 then
        return refuse("this buffer has no numbers.")
    end
    table.sort(lines, function(first, second)
        return first.percent > second.percent
    end)
    local items = vim.tbl_map(function(cost)
        local code = vim.fn.getline(cost.line + 1)
        local share = ("%s%.1f%%"):format(cost.stale and "~" or "", cost.percent)
        return { bufnr = buffer, lnum = cost.line + 1, col = code:find("%S") or 1,
            text = ("%6s  %s"):format(share, vim.trim(code)) }
    end, lines)
    vim.fn.setqflist({}, " ", {
        title = "Shadeline: " .. (costs.summary or "hot lines"),
        items = items,
        -- Without the file and the column, the percentages line up.
        quickfixtextfunc = function(part)
            local listed = vim.fn.getqflist({ id = part.id, items = true }).items
            return vim.tbl_map(function(item)
                return ("|%4d| %s"):format(item.lnum, item.text)
            end, vim.list_slice(listed, part.start_idx, part.end_idx))
        end,
    })
    vim.cmd("botright copen")
end

local function pick_shader(listing)
    local rows = {}
    for _, app in ipairs(listing.apps or {}) do
        for _, shader in ipairs(app.shaders or {}) do
            local share = shader.percent and ("%.1f%%"):format(shader.percent) or ""
            local text = ("%6s  %s  %s%s, in %s"):format(share, shader.label, shader.stage,
                shader.swapped and ", edited" or "", app.name)
            table.insert(rows, { id = shader.id, text = text })
        end
    end
    vim.ui.select(rows, {
        prompt = "Open a shader (share of the modelled cycles):",
        format_item = function(row)
            return row.text
        end,
    }, function(row)
        if row then
            client.execute("open", { id = row.id })
        end
    end)
end

function subcommands.shaders()
    client.start()
    client.execute("profileApps", { quiet = true }, function()
        client.request("shadeline/apps", nil, pick_shader)
    end)
end

local function set_model(name)
    -- As a setting, so that it outlasts the server.
    local settings = vim.tbl_extend("force", config.options.settings, { model = name })
    require("shadeline").setup({ settings = settings })
end

function subcommands.model(words)
    if words[1] then
        return set_model(words[1])
    end
    client.request("shadeline/models", nil, function(listing)
        local automatic = { name = "", description = "the model that suits the device" }
        vim.ui.select(vim.list_extend({ automatic }, listing.models), {
            prompt = "Price the code for:",
            format_item = function(model)
                return ("%-14s %s"):format(model == automatic and "automatic" or model.name,
                    model.description)
            end,
        }, function(model)
            if model then
                set_model(model.name)
            end
        end)
    end)
end

local PREVIEWS = {
    picture = { method = "shadeline/preview", member = "picture" },
    difference = { method = "shadeline/preview", member = "difference" },
    heat = { method = "shadeline/heatMap", member = "heatMap" },
}

function subcommands.preview(words)
    local kind = PREVIEWS[words[1] or "picture"]
    if not kind then
        return refuse("preview takes difference, heat or nothing.")
    end
    client.request(kind.method, document(), function(preview)
        local picture = preview[kind.member]
        if not picture then
            return refuse(preview.message or "there is no difference before :Shadeline half.")
        end
        local path = vim.fn.tempname() .. ".png"
        local file = assert(io.open(path, "wb"))
        file:write(vim.base64.decode(picture.png))
        file:close()
        local _, problem = vim.ui.open(path)
        client.notify(picture.caption .. (problem and ": " .. path or ""))
    end)
end

--- The values come as inlay hints, which Neovim shows only where they are turned on.
function subcommands.inspect(words)
    if words[1] == "clear" then
        return client.execute("clearPixel", document())
    end
    local x, y = table.concat(words, " "):match("^(%d+)[, ]+(%d+)$")
    if words[1] and not x then
        return refuse("say which pixel, as in :Shadeline inspect 20,30")
    end
    vim.lsp.inlay_hint.enable(true, { bufnr = 0 })
    client.execute("inspectPixel", { uri = document().uri, x = tonumber(x), y = tonumber(y) })
end

local app_job

--- In a terminal, so that the app has its output and input. No shell reads the words.
function subcommands.run(words)
    local program, problem = config.program()
    local command = #words > 0 and words or config.options.run
    if not program or #command == 0 then
        return refuse(problem or "say what to run, as in :Shadeline run ./game")
    end
    config.set({ run = command })
    subcommands.stop()
    local window = vim.api.nvim_get_current_win()
    vim.cmd("botright 8new")
    local start = vim.fn.has("nvim-0.11") == 1 and vim.fn.jobstart or vim.fn.termopen
    app_job = start(vim.list_extend({ program, "run", "--" }, command), { term = true })
    vim.cmd("normal! G") -- follows the output
    vim.api.nvim_set_current_win(window)
end

function subcommands.stop()
    if app_job then
        vim.fn.jobstop(app_job)
    end
end

local display_before = "margin"

function subcommands.toggle()
    local shown = config.options.display ~= "off"
    display_before = shown and config.options.display or display_before
    require("shadeline").setup({ display = shown and "off" or display_before })
end

function subcommands.start()
    client.attach(vim.api.nvim_get_current_buf())
end

subcommands.restart = client.restart

local function names()
    local all = vim.tbl_keys(subcommands)
    table.sort(all)
    return all
end

function M.run(call)
    local name = call.fargs[1] or "status"
    if not subcommands[name] then
        return refuse(("there is no subcommand %s. There are: %s"):format(name,
            table.concat(names(), ", ")))
    end
    subcommands[name](vim.list_slice(call.fargs, 2), call)
end

local WORDS = { preview = { "difference", "heat" }, inspect = { "clear" } }

function M.complete(start, line, column)
    local name = line:sub(1, column):match("^%S+%s+(%S+)%s")
    if name == "run" then
        return vim.tbl_map(function(file)
            return vim.fn.escape(file, " \\")
        end, vim.fn.getcompletion(start, "file"))
    end
    local choices = name and (WORDS[name] or {}) or names()
    return vim.tbl_filter(function(choice)
        return vim.startswith(choice, start)
    end, choices)
end

return M
