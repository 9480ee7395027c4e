-- Each line's cost as an extended mark, which moves with the text and carries the virtual text.

local config = require("shadeline.config")
local highlights = require("shadeline.highlights")

local M = {}

local COSTS = vim.api.nvim_create_namespace("shadeline.costs")
local HALVES = vim.api.nvim_create_namespace("shadeline.halves")
local LENSES = vim.api.nvim_create_namespace("shadeline.lenses")

local LABEL_WIDTH = 6
local BAR_WIDTH = 4
local EIGHTHS = { "▏", "▎", "▍", "▌", "▋", "▊", "▉" }
local EMPTY_CELL = (" "):rep(LABEL_WIDTH + 1 + BAR_WIDTH + 1)

local cost_of_mark = {} ---@type table<integer, table<integer, table>> by buffer and mark

local function padding(text, width)
    return (" "):rep(width - vim.api.nvim_strwidth(text))
end

local function bar(cost)
    local eighths = math.floor(cost.heat * BAR_WIDTH * 8 + 0.5)
    if cost.percent < cost.inclusive / 2 then -- mostly in what the line calls
        return ("▒"):rep(math.floor(eighths / 8 + 0.5))
    end
    return ("█"):rep(math.floor(eighths / 8)) .. (EIGHTHS[eighths % 8] or "")
end

--- The text and highlight of a line's cell in the margin. Without a line it is empty.
function M.cell_at(buffer, line)
    local found = line
        and vim.api.nvim_buf_get_extmarks(buffer, COSTS, { line, 0 }, { line, -1 }, {})[1]
    local cost = found and cost_of_mark[buffer][found[1]]
    if not cost then
        return EMPTY_CELL, "ShadelineFaint"
    end
    local blocks = bar(cost)
    local label = padding(cost.label, LABEL_WIDTH) .. cost.label
    return label .. " " .. blocks .. padding(blocks, BAR_WIDTH + 1), highlights.of(cost)
end

local function mark(buffer, namespace, line, text, highlight)
    return vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, {
        virt_text = text and { { " " .. text, highlight } },
        hl_mode = "combine",
        invalidate = true, -- it goes with its line
        undo_restore = false,
        strict = false,
    })
end

--- A pixel's values need the room after the code, so the mix gives way to them.
local function remark(cost, has_values)
    local words = config.options.display == "eol" and { vim.trim(cost.label .. " " .. bar(cost)) }
        or {}
    if cost.inclusive >= config.options.mix_from and not has_values then
        words[#words + 1] = cost.mix
    end
    return #words > 0 and table.concat(words, " ") or nil
end

--- Without costs, it clears the buffer.
function M.draw(buffer, costs)
    vim.api.nvim_buf_clear_namespace(buffer, COSTS, 0, -1)
    vim.api.nvim_buf_clear_namespace(buffer, HALVES, 0, -1)
    cost_of_mark[buffer] = nil
    if not costs or config.options.display == "off" then
        vim.api.nvim_buf_clear_namespace(buffer, LENSES, 0, -1)
        return
    end
    cost_of_mark[buffer] = {}
    for _, cost in ipairs(costs.lines or {}) do
        local id = mark(buffer, COSTS, cost.line, remark(cost, costs.pixel), highlights.of(cost))
        cost_of_mark[buffer][id] = cost
    end
    for _, judged in ipairs(costs.half and not costs.half.stale and costs.half.lines or {}) do
        if judged.half and judged.safe then
            mark(buffer, HALVES, judged.line, "safe in half", "ShadelineHalf")
        end
    end
end

function M.draw_lenses(buffer, lenses)
    vim.api.nvim_buf_clear_namespace(buffer, LENSES, 0, -1)
    if not config.options.lenses or config.options.display == "off" then
        return
    end
    for _, lens in ipairs(lenses) do
        local line = lens.range.start.line
        -- The first line's lens is the summary, which the window bar has.
        if lens.command and (line > 0 or not config.options.winbar) then
            mark(buffer, LENSES, line, lens.command.title, "ShadelineLens")
        end
    end
end

return M
