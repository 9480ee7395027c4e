/* Tries each link of the chain in turn, and ends with a real profile through all of them. */
#include "server/cli/cli.h"

#include "base/file.h"
#include "server/cli/children/launch.h"
#include "server/cli/children/player_link.h"
#include "server/cli/output.h"
#include "server/cli/profile_session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

typedef struct check {
    const char *name;
    bool ok;
    const char *detail;
} check;

typedef struct examination {
    uint32_t format;
    bool ok;
    SL_ARRAY(check) checks;
} examination;

/* clang-format off */
static SL_STRUCT(check_type, check,
    SL_FIELD(check, name),
    SL_FIELD(check, ok),
    SL_FIELD(check, detail));

static SL_STRUCT(examination_type, examination,
    SL_FIELD(examination, format),
    SL_FIELD(examination, ok),
    SL_LIST_OF(examination, checks, &check_type));
/* clang-format on */

static bool check_layer(sl_cli *cli, const char **detail, sl_error *error) {
    sl_variables variables;
    *detail = cli->layout.layer_manifest;
    return sl_layer_variables(cli, &(sl_address){0}, &variables, error);
}

/* `version` is such as "1.3.239", whose last number counts releases of the headers. */
static bool is_beyond_the_headers(const char *version) {
    const char *release = version ? strrchr(version, '.') : NULL;
    return release && strtoul(release + 1, NULL, 10) > VK_HEADER_VERSION;
}

static const char *headers_advice(sl_arena *arena) {
    uint32_t own = VK_HEADER_VERSION_COMPLETE;
    return sl_format(
        arena,
        "Shadeline knows Vulkan %u.%u.%u, and passes newer commands and pipelines through "
        "unmeasured: for those, build it with -DSHADELINE_VULKAN_PREFIX=$VULKAN_SDK",
        VK_API_VERSION_MAJOR(own), VK_API_VERSION_MINOR(own), VK_API_VERSION_PATCH(own));
}

static bool check_driver(sl_cli *cli, const char **detail, sl_error *error) {
    sl_player_devices found;
    if (!sl_player_find_devices(cli, &found, error)) {
        return false;
    }
    sl_strings devices = {0};
    bool is_newer = false;
    SL_EACH (device, found.devices) {
        is_newer |= is_beyond_the_headers(device->version);
        SL_PUSH(cli->arena, &devices,
                sl_format(cli->arena, "%s, %s, Vulkan %s%s", device->name, device->driver,
                          device->version,
                          device->chosen && found.devices.count > 1 ? " (the player's)" : ""));
    }
    if (is_newer) {
        SL_PUSH(cli->arena, &devices, headers_advice(cli->arena));
    }
    *detail = sl_strings_join(cli->arena, devices, "; ");
    return true;
}

static bool check_server(sl_cli *cli, const char **detail, sl_error *error) {
    if (!sl_cli_connect(cli, error)) {
        return false;
    }
    *detail = sl_format(cli->arena, "version %s, pid %u, at %s", cli->client.welcome.version,
                        cli->client.welcome.pid, cli->address.text);
    return true;
}

static bool check_counters(sl_cli *cli, const char **detail, sl_error *error) {
    enum {
        WIDTH = 33,
        HEIGHT = 17,
        ROUNDS = 3,
        BODY_LINE = 6
    };
    static const char shader[] = "#version 450\n"
                                 "layout(location = 0) out vec4 color;\n"
                                 "void main() {\n"
                                 "    color = gl_FragCoord;\n"
                                 "    for (int i = 0; i < 3; i++) {\n"
                                 "        color = sin(color);\n"
                                 "    }\n"
                                 "}\n";
    if (cli->address.host) {
        *detail = "not tried, since a server on TCP reads only watched folders";
        return true;
    }
    char path[] = "/tmp/shadeline-doctor-XXXXXX.frag";
    int file = mkstemps(path, strlen(".frag"));
    if (file < 0) {
        return SL_FAIL(error, SL_ERROR_FILE, "cannot create %s: %s", path, strerror(errno));
    }
    close(file);
    cli->arguments.player = (sl_player_settings){.width = WIDTH, .height = HEIGHT};
    cli->arguments.profile.untimed = true;
    sl_profile profile;
    bool done = sl_file_write(path, sl_string_bytes(shader), error) &&
                sl_profile_in_player(cli, path, &profile, error);
    unlink(path);
    if (!done) {
        return false;
    }
    uint64_t hits = 0;
    SL_EACH (line, profile.shaders.items[0].lines) {
        hits += line->line == BODY_LINE ? line->hits : 0;
    }
    uint64_t expected = (uint64_t)WIDTH * HEIGHT * ROUNDS;
    *detail =
        sl_format(cli->arena, "a test shader's loop was counted exactly on %s", profile.device);
    return hits == expected ||
           SL_FAIL(error, SL_ERROR_VULKAN,
                   "a test shader's loop ran %ju times on %s, and %ju were counted",
                   (uintmax_t)expected, profile.device, (uintmax_t)hits);
}

static void show(sl_cli *cli, const examination *result) {
    if (cli->arguments.json) {
        sl_show_json(cli->arena, &examination_type, result);
        return;
    }
    sl_page page = sl_page_for(cli->arena, stdout);
    SL_EACH (item, result->checks) {
        sl_page_print(&page, item->ok ? SL_INK_GREEN : SL_INK_RED, "%-6s",
                      item->ok ? "ok" : "failed");
        sl_page_print(&page, SL_INK_PLAIN, "  %-8s  %s\n", item->name, item->detail);
    }
    sl_show_page(&page, stdout);
}

static bool run(sl_cli *cli, sl_error *error) {
    static const struct {
        const char *name;
        bool (*run)(sl_cli *cli, const char **detail, sl_error *error);
    } checks[] = {{"layer", check_layer},
                  {"driver", check_driver},
                  {"server", check_server},
                  {"counters", check_counters}};

    examination result = {.format = SL_DOCUMENT_FORMAT, .ok = true};
    sl_strings failed = {0};
    for (size_t i = 0; i < SL_COUNT(checks) - !result.ok; i++) { /* the last needs all the others */
        check *item = SL_APPEND(cli->arena, &result.checks);
        item->name = checks[i].name;
        item->ok = checks[i].run(cli, &item->detail, error);
        if (!item->ok) {
            item->detail = sl_string_copy(cli->arena, error->message);
            result.ok = false;
            SL_PUSH(cli->arena, &failed, item->name);
        }
    }
    show(cli, &result);
    return result.ok || SL_FAIL(error, SL_ERROR_UNSUPPORTED, "the set-up fails at: %s",
                                sl_strings_join(cli->arena, failed, ", "));
}

const sl_command sl_command_doctor = {
    .name = "doctor",
    .summary = "Check that the layer, the driver and the server work together",
    .details = "Example:\n"
               "  shadeline doctor",
    .options = SL_TAKES_JSON,
    .run = run,
};
