#include "server/cli/options.h"

/* Groups order the help: a command's own options, then the source's, then the player's. */
/* clang-format off */
static const struct {
    unsigned sets;
    struct argp_option option;
} table[] = {
    {SL_FOR_LSP, {"stdio", SL_KEY_STDIO, 0, 0, "Changes nothing; some editors pass it", 1}},
    {SL_FOR_SERVE, {"until-idle", SL_KEY_UNTIL_IDLE, 0, 0, "Leave once nothing is connected", 1}},
    {SL_FOR_RUN, {"watch", SL_KEY_WATCH, "DIR", 0, "Swap in the shaders saved under DIR; may be repeated", 1}},
    {SL_FOR_ENV, {"plain", SL_KEY_PLAIN, 0, 0, "Print NAME=VALUE lines, without export or quotes", 1}},
    {SL_FOR_PLAY, {"out", SL_KEY_OUT, "IMAGE", 0, "Render without a window, to a PNG file", 1}},
    {SL_FOR_PLAY, {"frames", SL_KEY_FRAMES, "N", 0, "Stop after N frames", 1}},
    {SL_FOR_SOURCE, {"lang", SL_KEY_TO_LANG, "LANG", 0, "Decompile to glsl, hlsl, msl or spirv", 1}},
    {SL_FOR_BIND, {"save", SL_KEY_SAVE, 0, 0, "Keep the binding in shadeline.json", 1}},
    {SL_FOR_PROFILE, {"frames", SL_KEY_FRAMES, "N", 0, "Count N frames (default: 1; with -- APP, all)", 1}},
    {SL_FOR_PROFILE, {"skip-frames", SL_KEY_SKIP_FRAMES, "N", 0, "Let N frames pass first", 1}},
    {SL_FOR_PROFILE, {"pass", SL_KEY_PASS, "LABEL", 0, "Count and time only the passes with this debug label or name", 1}},
    {SL_FOR_PROFILE, {"timed-frames", SL_KEY_TIMED_FRAMES, "N", 0, "Then time N frames without counters; 0 for none (default: up to 30, for a moment)", 1}},
    {SL_FOR_PROFILE, {"compare", SL_KEY_COMPARE, 0, 0, "Time an edit in alternate frames with the app's own shader; the picture flickers", 1}},
    {SL_FOR_PROFILE, {"live", SL_KEY_LIVE, 0, 0, "Keep the report current, for at most 5% of the app's time; saving FILE swaps it in", 1}},
    {SL_FOR_PROFILE | SL_FOR_ANALYZE, {"model", SL_KEY_MODEL, "NAME|FILE", 0, "Price with this GPU model; `shadeline models` lists them (default: that of the device's vendor, or rdna2)", 1}},
    {SL_FOR_PROFILE, {"player", SL_KEY_PLAYER, 0, 0, "Run FILE in the player even if an app is connected", 1}},
    {SL_FOR_PROFILE | SL_FOR_ANALYZE | SL_FOR_REPORT, {"all", SL_KEY_ALL, 0, 0, "Show every line, call and piece of advice of every shader", 1}},
    {SL_FOR_ANALYZE, {"driver-stats", SL_KEY_DRIVER_STATS, 0, 0, "Add a driver's registers, spills and occupancy: the GPU's own, or else those of Mesa's RADV for a Radeon, which needs no GPU", 1}},
    {SL_FOR_ANALYZE, {"machine-code", SL_KEY_MACHINE_CODE, 0, 0, "As --driver-stats, and show the code that the driver compiles", 1}},
    {SL_FOR_FRAME, {"all", SL_KEY_ALL, 0, 0, "Show every pass, pipeline, shader, resource and insight", 1}},
    {SL_TAKES_EXPORTS | SL_FOR_FRAME, {"html", SL_KEY_HTML, "FILE", 0, "Write a page that works offline", 1}},
    {SL_TAKES_EXPORTS, {"csv", SL_KEY_CSV, "FILE", 0, "Write a row for each line, for a spreadsheet", 1}},
    {SL_TAKES_EXPORTS, {"folded", SL_KEY_FOLDED, "FILE", 0, "Write folded stacks, for flame-graph tools", 1}},
    {SL_FOR_FRAME | SL_FOR_REPORT, {"trace", SL_KEY_TRACE, "FILE", 0, "Write a frame's timeline in Chrome's trace format, for Perfetto", 1}},
    {SL_FOR_PROFILE | SL_FOR_REPORT, {"heat-map", SL_KEY_HEAT_MAP, "FILE.png", 0, "Write a picture of each pixel's modelled cost; FILE.pfm gets the numbers", 1}},
    {SL_FOR_PROFILE | SL_FOR_REPORT, {"overdraw", SL_KEY_OVERDRAW, "FILE.png", 0, "Likewise, of the fragments that were shaded at each pixel", 1}},
    {SL_FOR_PROFILE, {"line", SL_KEY_MAP_LINE, "[FILE:]N", 0, "Make the heat map of this line, with what it calls", 1}},
    {SL_FOR_PROFILE, {"map-values", SL_KEY_MAP_VALUES, 0, 0, "Put the pixels' numbers in the JSON too", 1}},
    {SL_FOR_REPORT, {"half", SL_KEY_HALF_FILE, "HALF.json", 0, "Put a saved result of `half --json` on the page too", 1}},
    {SL_FOR_DIFF, {"metric", SL_KEY_METRIC, "UNIT", 0, "Compare cycles per invocation (the default) or per frame", 1}},
    {SL_FOR_DIFF, {"fail-above", SL_KEY_FAIL_ABOVE, "PERCENT", 0, "Exit with 3 if a shader, or a whole frame, got dearer by more than this", 1}},
    {SL_FOR_DIFF, {"all", SL_KEY_ALL, 0, 0, "Show every change, and the shaders without any", 1}},
    {SL_FOR_HALF, {"lines", SL_KEY_LINES, "A-B,C", 0, "Rewrite these lines; NAME:A-B for those of an included file", 1}},
    {SL_FOR_HALF, {"function", SL_KEY_FUNCTION, "NAME", 0, "Rewrite this function; may be repeated", 1}},
    {SL_FOR_HALF, {"all", SL_KEY_ALL, 0, 0, "Rewrite the whole shader", 1}},
    {SL_FOR_HALF, {"auto", SL_KEY_AUTO, 0, 0, "Find the lines that save most within --max-error, among all or those named", 1}},
    {SL_FOR_HALF, {"coordinates", SL_KEY_COORDINATES, 0, 0, "Also rewrite what feeds texture coordinates, positions and depth", 1}},
    {SL_FOR_HALF, {"max-error", SL_KEY_MAX_ERROR, "E", 0, "The budget for an output's error, as 0.01 or 2/255 (default: 1/255)", 1}},
    {SL_FOR_HALF, {"emit", SL_KEY_EMIT, "FILE.spv", 0, "Write the rewritten module", 1}},
    {SL_FOR_HALF, {"patch", SL_KEY_PATCH, "FILE", 0, "Write a diff that adds mediump or min16float to the source, and measure that", 1}},
    {SL_FOR_HALF, {"image", SL_KEY_IMAGE, "FILE.png", 0, "Write a picture of each pixel's error", 1}},
    {SL_FOR_HALF, {"html", SL_KEY_HTML, "FILE", 0, "Write a page with the profile, the verdicts and that picture", 1}},
    {SL_FOR_HALF, {"keep", SL_KEY_KEEP, 0, 0, "Leave the rewrite in the app, until `shadeline revert`", 1}},
    {SL_FOR_HALF, {"shader", SL_KEY_SHADER, "ID", 0, "Which of the shaders of an APP or a FILE (default for an APP: the costliest)", 1}},
    {SL_FOR_HALF, {"frames", SL_KEY_FRAMES, "N", 0, "Measure N frames in each run (default: 1)", 1}},
    {SL_FOR_HALF, {"skip-frames", SL_KEY_SKIP_FRAMES, "N", 0, "Let N frames pass first", 1}},
    {SL_FOR_HALF, {"timed-frames", SL_KEY_TIMED_FRAMES, "N", 0, "Time N frames in each precision, in turns; 0 for none (default: 15)", 1}},
    {SL_FOR_HALF, {"model", SL_KEY_MODEL, "NAME|FILE", 0, "The GPU model that --auto saves for (default: that of the device's vendor, or rdna2)", 1}},
    {SL_FOR_HALF, {"player", SL_KEY_PLAYER, 0, 0, "Run FILE in the player even if an app is connected", 1}},
    {SL_FOR_INSPECT, {"pixel", SL_KEY_PIXEL, "X,Y", 0, "The fragments of this pixel; 0,0 is the top left", 1}},
    {SL_FOR_INSPECT, {"vertex", SL_KEY_VERTEX, "N", 0, "The vertex with this gl_VertexIndex", 1}},
    {SL_FOR_INSPECT, {"instance", SL_KEY_INSTANCE, "N", 0, "With --vertex: only this gl_InstanceIndex", 1}},
    {SL_FOR_INSPECT, {"invocation", SL_KEY_INVOCATION, "X,Y,Z", 0, "The compute invocation with this gl_GlobalInvocationID; Y and Z default to 0", 1}},
    {SL_FOR_INSPECT, {"draw", SL_KEY_DRAW, "N", 0, "Only this one of the frame's draws or dispatches that use the shader", 1}},
    {SL_FOR_INSPECT, {"pass", SL_KEY_PASS, "LABEL", 0, "Only the passes with this debug label or name", 1}},
    {SL_FOR_INSPECT, {"shader", SL_KEY_SHADER, "ID", 0, "Only this shader of an APP, by its whole ID", 1}},
    {SL_FOR_INSPECT, {"skip-frames", SL_KEY_SKIP_FRAMES, "N", 0, "Let N frames pass first", 1}},
    {SL_FOR_INSPECT, {"player", SL_KEY_PLAYER, 0, 0, "Run FILE in the player even if an app is connected", 1}},
    {SL_FOR_INSPECT, {"all", SL_KEY_ALL, 0, 0, "Fold no turn of a loop and no call", 1}},
    {SL_FOR_CALIBRATE, {"device", SL_KEY_DEVICE, "NAME", 0, "The device with this in its name (default: a discrete GPU before an integrated one)", 1}},
    {SL_FOR_CALIBRATE, {"timeout", SL_KEY_TIMEOUT, "SECONDS", 0, "Start no more rounds after this long, however noisy the times (default: 25)", 1}},
    {SL_TAKES_WAIT, {"wait", SL_KEY_WAIT, 0, 0, "Return only once the change has been drawn", 1}},
    {SL_TAKES_EDIT | SL_FOR_PLAY, {"loop-limit", SL_KEY_LOOP_LIMIT, "N", 0, "End an edit's loops after N iterations in one invocation; 0 for never (default: 32768)", 1}},
    {SL_TAKES_EDIT, {"force", SL_KEY_FORCE, 0, 0, "Let an edit use descriptors that the app may never have written, and large workgroups", 1}},
    {SL_TAKES_APP, {"app", SL_KEY_APP, "PID|NAME", 0, "Only this one of the connected apps", 1}},
    {SL_TAKES_APP, {"timeout", SL_KEY_TIMEOUT, "SECONDS", 0, "Wait no longer than this for the app (default: 30 without progress)", 1}},
    {SL_TAKES_JSON, {"json", SL_KEY_JSON, 0, 0, "Print JSON", 1}},

    {SL_TAKES_SOURCE, {0, 0, 0, 0, "Source options, which shadeline.json can hold too:", 2}},
    {SL_TAKES_SOURCE, {"include", SL_KEY_INCLUDE, "DIR", 0, "Look for included files in DIR", 2}},
    {SL_TAKES_SOURCE, {"define", SL_KEY_DEFINE, "NAME[=VALUE]", 0, "Define a macro", 2}},
    {SL_TAKES_SOURCE, {"stage", SL_KEY_STAGE, "STAGE", 0, "vertex, fragment, compute and so on, if the file's name does not tell", 2}},
    {SL_TAKES_SOURCE, {"entry", SL_KEY_ENTRY, "NAME", 0, "The entry point", 2}},
    {SL_TAKES_SOURCE, {"lang", SL_KEY_LANG, "LANG", 0, "glsl, hlsl or slang, if the file's name does not tell", 2}},
    {SL_TAKES_SOURCE, {"compiler", SL_KEY_COMPILER, "NAME", 0, "glslang, which is built in, or dxc or slangc from PATH", 2}},

    {SL_TAKES_PLAYER, {0, 0, 0, 0, "Player options:", 3}},
    {SL_TAKES_PLAYER, {"size", SL_KEY_SIZE, "WxH", 0, "The picture's size (default: 512x512)", 3}},
    {SL_TAKES_PLAYER, {"time", SL_KEY_TIME, "SECONDS", 0, "The time of the first frame (default: 0)", 3}},
    {SL_TAKES_PLAYER, {"texture", SL_KEY_TEXTURE, "NAME=IMAGE", 0, "Fill a texture from a PNG or JPEG file", 3}},
    {SL_TAKES_PLAYER, {"set", SL_KEY_SET, "NAME=VALUE", 0, "Set a uniform, input or constant; commas part a vector's values", 3}},

    {~0u, {"help", SL_KEY_HELP, 0, 0, "Show this help", -1}},
};
/* clang-format on */

const struct argp_option *sl_options_of(sl_arena *arena, const sl_command *command) {
    SL_ARRAY(struct argp_option) options = {0};
    for (size_t i = 0; i < SL_COUNT(table); i++) {
        if (table[i].sets == ~0u || (table[i].sets & command->options)) {
            SL_PUSH(arena, &options, table[i].option);
        }
    }
    SL_PUSH(arena, &options, (struct argp_option){0});
    return options.items;
}
