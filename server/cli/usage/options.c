#include "server/cli/usage/options.h"

#include "server/cli/usage/option_values.h"

/* How a row's value is read, and into which member of sl_arguments. */
#define VALUE(shown, reader, member)                                                               \
    .placeholder = (shown), .read = (reader), .offset = offsetof(sl_arguments, member)
#define FLAG(member) VALUE(NULL, sl_read_flag, member)
#define TEXT(shown, member) VALUE(shown, sl_read_text, member)
#define LIST(shown, member) VALUE(shown, sl_read_list, member)
#define WHOLE(shown, member) VALUE(shown, sl_read_whole, member)
#define COUNT(shown, member) VALUE(shown, sl_read_count, member)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

const sl_option_group sl_option_groups[] = {
    {SL_TAKES_SOURCE, "Source options", ", which shadeline.json can hold too"},
    {SL_TAKES_PLAYER, "Player options", ""},
};

/* The groups' options come last, in the groups' order. */
/* clang-format off */
static const sl_option table[] = {
    {SL_FOR_LSP, "stdio", FLAG(stdio), "Changes nothing; some editors pass it"},
    {SL_FOR_SERVE, "until-idle", FLAG(until_idle), "Leave once nothing is connected"},
    {SL_FOR_RUN, "watch", LIST("DIR", watch), "Swap in the shaders saved under DIR; may be repeated"},
    {SL_FOR_RUN | SL_FOR_ENV | SL_FOR_PLAY, "hud", FLAG(hud), "Show the frame rate, CPU and GPU time and the costliest shaders over the app's picture"},
    {SL_FOR_ENV, "plain", FLAG(plain), "Print NAME=VALUE lines, without export or quotes"},
    {SL_FOR_PLAY, "out", VALUE("IMAGE", sl_read_png, player.out), "Render without a window, to a PNG file"},
    {SL_FOR_PLAY, "frames", COUNT("N", profile.frames), "Stop after N frames"},
    {SL_FOR_SOURCE, "lang", VALUE("LANG", sl_read_language, shader.lang), "Decompile to glsl, hlsl, msl or spirv", CHOICES("glsl", "hlsl", "msl", "spirv")},
    {SL_FOR_BIND, "save", FLAG(shader.save), "Keep the binding in shadeline.json"},
    {SL_FOR_PROFILE, "frames", COUNT("N", profile.frames), "Count N frames (default: 1; with -- APP, all)"},
    {SL_FOR_FRAME, "frames", COUNT("N", profile.timed_frames), "Time N frames without counters, and as many with their passes (default: 10 and 5, or fewer if they are slow)"},
    {SL_FOR_FRAME, "skip-frames", WHOLE("N", profile.skip_frames), "Record the frame that follows the first N (default: one of the next dozen)"},
    {SL_FOR_FRAME, "pass", TEXT("LABEL", profile.pass), "Report only the passes with this debug label or name"},
    {SL_FOR_PROFILE, "skip-frames", WHOLE("N", profile.skip_frames), "Let N frames pass first"},
    {SL_FOR_PROFILE, "pass", TEXT("LABEL", profile.pass), "Count and time only the passes with this debug label or name"},
    {SL_FOR_PROFILE, "timed-frames", VALUE("N", sl_read_timed_frames, profile), "Then time N frames without counters; 0 for none (default: up to 30, for a moment)"},
    {SL_FOR_PROFILE, "compare", FLAG(profile.compare), "Time an edit in alternate frames with the app's own shader; the picture flickers"},
    {SL_FOR_PROFILE, "live", FLAG(live), "Keep the report current, for at most 5% of the app's time; saving FILE swaps it in"},
    {SL_FOR_PROFILE | SL_FOR_ANALYZE | SL_FOR_FRAME, "model", TEXT("NAME|FILE", profile.model), "Price with this GPU model; `shadeline models` lists them (default: that of the device's vendor, or rdna2)"},
    {SL_FOR_PROFILE, "player", FLAG(in_player), "Run FILE in the player even if an app is connected"},
    {SL_FOR_PROFILE | SL_FOR_ANALYZE | SL_FOR_REPORT, "all", FLAG(all), "Show every line, call and piece of advice of every shader"},
    {SL_FOR_ANALYZE, "driver-stats", FLAG(driver_stats), "Add a driver's registers, spills and occupancy: the GPU's own, or else those of Mesa's RADV for a Radeon, which needs no GPU"},
    {SL_FOR_ANALYZE, "machine-code", FLAG(machine_code), "As --driver-stats, and show the code that the driver compiles"},
    {SL_FOR_FRAME, "all", FLAG(all), "Show every pass, pipeline, draw, shader, resource and insight"},
    {SL_TAKES_EXPORTS | SL_FOR_FRAME, "html", TEXT("FILE", html), "Write a page that works offline"},
    {SL_TAKES_EXPORTS, "csv", TEXT("FILE", csv), "Write a row for each line, for a spreadsheet"},
    {SL_TAKES_EXPORTS, "folded", TEXT("FILE", folded), "Write folded stacks, for flame-graph tools"},
    {SL_FOR_FRAME | SL_FOR_REPORT, "trace", TEXT("FILE", trace), "Write a frame's timeline in Chrome's trace format, for Perfetto"},
    {SL_FOR_PROFILE | SL_FOR_REPORT, "heat-map", VALUE("FILE.png", sl_read_map_file, heat_map), "Write a picture of each pixel's modelled cost; FILE.pfm gets the numbers"},
    {SL_FOR_PROFILE | SL_FOR_REPORT, "overdraw", VALUE("FILE.png", sl_read_map_file, overdraw), "Likewise, of the fragments that were shaded at each pixel"},
    {SL_FOR_PROFILE, "line", VALUE("[FILE:]N", sl_read_map_line, maps), "Make the heat map of this line, with what it calls"},
    {SL_FOR_PROFILE, "map-values", FLAG(maps.values), "Put the pixels' numbers in the JSON too"},
    {SL_FOR_REPORT, "shader", TEXT("ID", saved_shader), "Only the lines of the shader whose ID starts so, from a profile or a frame"},
    {SL_FOR_REPORT, "half", TEXT("HALF.json", half_file), "Put a saved result of `half --json` on the page too"},
    {SL_FOR_DIFF, "metric", VALUE("UNIT", sl_read_metric, metric), "Compare cycles per invocation (the default) or per frame", CHOICES("invocation", "frame")},
    {SL_FOR_DIFF, "fail-above", VALUE("PERCENT", sl_read_percentage, fail_above), "Exit with 3 if a shader, or a whole frame, got dearer by more than this"},
    {SL_FOR_DIFF, "all", FLAG(all), "Show every change, and the shaders without any"},
    {SL_FOR_HALF, "lines", VALUE("A-B,C", sl_read_line_ranges, half.request.lines), "Rewrite these lines; NAME:A-B for those of an included file"},
    {SL_FOR_HALF, "function", LIST("NAME", half.request.functions), "Rewrite this function; may be repeated"},
    {SL_FOR_HALF, "all", FLAG(all), "Rewrite the whole shader"},
    {SL_FOR_HALF, "auto", FLAG(half.request.search), "Find the lines that save most within --max-error, among all or those named"},
    {SL_FOR_HALF, "coordinates", FLAG(half.request.coordinates), "Also rewrite what feeds texture coordinates, positions and depth"},
    {SL_FOR_HALF, "max-error", VALUE("E", sl_read_fraction, half.request.max_error), "The budget for an output's error, as 0.01 or 2/255 (default: 1/255)"},
    {SL_FOR_HALF, "emit", TEXT("FILE.spv", half.emit), "Write the rewritten module"},
    {SL_FOR_HALF, "patch", TEXT("FILE", half.patch), "Write a diff that adds mediump or min16float to the source, and measure that"},
    {SL_FOR_HALF, "image", TEXT("FILE.png", half.image), "Write a picture of each pixel's error"},
    {SL_FOR_HALF, "html", TEXT("FILE", html), "Write a page with the profile, the verdicts and that picture"},
    {SL_FOR_HALF, "keep", FLAG(half.request.keep), "Leave the rewrite in the app, until `shadeline revert`"},
    {SL_FOR_HALF, "shader", TEXT("ID", chosen_shader), "Which of the shaders of an APP or a FILE (default for an APP: the costliest)"},
    {SL_FOR_HALF, "frames", COUNT("N", profile.frames), "Measure N frames in each run (default: 1)"},
    {SL_FOR_HALF, "skip-frames", WHOLE("N", profile.skip_frames), "Let N frames pass first"},
    {SL_FOR_HALF, "timed-frames", VALUE("N", sl_read_timed_frames, profile), "Time N frames in each precision, in turns; 0 for none (default: 15)"},
    {SL_FOR_HALF, "model", TEXT("NAME|FILE", profile.model), "The GPU model that --auto saves for (default: that of the device's vendor, or rdna2)"},
    {SL_FOR_HALF, "player", FLAG(in_player), "Run FILE in the player even if an app is connected"},
    {SL_FOR_INSPECT, "pixel", VALUE("X,Y", sl_read_pixel, point.pixel), "The fragments of this pixel; 0,0 is the top left"},
    {SL_FOR_INSPECT, "vertex", VALUE("N", sl_read_index, point.vertex), "The vertex with this gl_VertexIndex"},
    {SL_FOR_INSPECT, "instance", VALUE("N", sl_read_index, point.instance), "With --vertex: only this gl_InstanceIndex"},
    {SL_FOR_INSPECT, "invocation", VALUE("X,Y,Z", sl_read_invocation, point.invocation), "The compute invocation with this gl_GlobalInvocationID; Y and Z default to 0"},
    {SL_FOR_INSPECT, "draw", VALUE("N", sl_read_index, point.draw), "Only this one of the frame's draws or dispatches that use the shader"},
    {SL_FOR_INSPECT, "pass", TEXT("LABEL", profile.pass), "Only the passes with this debug label or name"},
    {SL_FOR_INSPECT, "shader", TEXT("ID", chosen_shader), "Only this shader of an APP, by its whole ID"},
    {SL_FOR_INSPECT, "skip-frames", WHOLE("N", profile.skip_frames), "Let N frames pass first"},
    {SL_FOR_INSPECT, "player", FLAG(in_player), "Run FILE in the player even if an app is connected"},
    {SL_FOR_INSPECT, "all", FLAG(all), "Fold no turn of a loop and no call"},
    {SL_FOR_CALIBRATE, "device", TEXT("NAME", player.device), "The device with this in its name (default: a discrete GPU before an integrated one)"},
    {SL_FOR_CALIBRATE, "timeout", VALUE("SECONDS", sl_read_duration, shader.timeout), "Start no more rounds after this long, however noisy the times (default: 25)"},
    {SL_TAKES_WAIT, "wait", FLAG(shader.wait), "Return only once the change has been drawn"},
    {SL_FOR_PROFILE | SL_FOR_INSPECT | SL_FOR_HALF, "loop-limit", VALUE("N", sl_read_loop_limit, shader.edit), "Give a GPU no FILE whose loops need more than N iterations in one invocation; 0 for any (default: 1048576)"},
    {SL_TAKES_EDIT | SL_FOR_PLAY, "loop-limit", VALUE("N", sl_read_loop_limit, shader.edit), "End an edit's loops after N iterations in one invocation; 0 for never (default: 32768)"},
    {SL_TAKES_EDIT, "force", FLAG(shader.edit.force), "Let an edit use descriptors that the app may never have written, and large workgroups"},
    {SL_TAKES_APP, "app", TEXT("PID|NAME", shader.app), "Only this one of the connected apps"},
    {SL_TAKES_APP, "timeout", VALUE("SECONDS", sl_read_duration, shader.timeout), "Wait no longer than this for the app (default: 30 without progress)"},
    {SL_TAKES_JSON, "json", FLAG(json), "Print JSON"},

    {SL_TAKES_SOURCE, "include", LIST("DIR", shader.options.include), "Look for included files in DIR", .letter = 'I'},
    {SL_TAKES_SOURCE, "define", LIST("NAME[=VALUE]", shader.options.define), "Define a macro", .letter = 'D'},
    {SL_TAKES_SOURCE, "stage", VALUE("STAGE", sl_read_stage, shader.options.stage), "vertex, fragment, compute and so on, if the file's name does not tell", .choices = sl_stage_names + 1},
    {SL_TAKES_SOURCE, "entry", TEXT("NAME", shader.options.entry), "The entry point"},
    {SL_TAKES_SOURCE, "lang", VALUE("LANG", sl_read_language, shader.options.lang), "glsl, hlsl or slang, if the file's name does not tell", CHOICES("glsl", "hlsl", "slang", "spirv")},
    {SL_TAKES_SOURCE, "compiler", VALUE("NAME", sl_read_tool, shader.options.compiler), "glslang, which is built in, or dxc or slangc from PATH", .choices = sl_tool_names + 1},

    {SL_TAKES_PLAYER, "size", VALUE("WxH", sl_read_size, player), "The picture's size (default: 512x512)"},
    {SL_TAKES_PLAYER, "time", VALUE("SECONDS", sl_read_time, player.time), "The time of the first frame (default: 0)"},
    {SL_TAKES_PLAYER, "texture", VALUE("NAME=IMAGE", sl_read_assignment, player.textures), "Fill a texture from a PNG or JPEG file"},
    {SL_TAKES_PLAYER, "set", VALUE("NAME=VALUE", sl_read_assignment, player.sets), "Set a uniform, input or constant; commas part a vector's values"},
};
/* clang-format on */

sl_options sl_options_in(sl_arena *arena, unsigned sets) {
    sl_options options = {0};
    for (size_t i = 0; i < SL_COUNT(table); i++) {
        if (table[i].sets & sets) {
            SL_PUSH(arena, &options, table[i]);
        }
    }
    return options;
}
