#include "server/worker/messages.h"

static const char *const find_mode_names[] = {"named", "folder", "project", NULL};

/* clang-format off */
static SL_ENUM(find_mode_type, sl_find_mode, find_mode_names);

static SL_STRUCT(find_type, sl_find,
    SL_FIELD_OF(sl_find, mode, &find_mode_type),
    SL_REQUIRED(sl_find, path),
    SL_REQUIRED(sl_find, directory),
    SL_FIELD_OF(sl_find, options, &sl_source_options_type),
    SL_FIELD(sl_find, unsaved),
    SL_FIELD_OF(sl_find, scope, &sl_scope_type));

static SL_STRUCT(found_recipe_type, sl_found_recipe,
    SL_REQUIRED_OF(sl_found_recipe, recipe, &sl_recipe_type),
    SL_LIST(sl_found_recipe, ids));

static SL_STRUCT(found_type, sl_found,
    SL_REQUIRED(sl_found, path),
    SL_LIST_OF(sl_found, recipes, &found_recipe_type),
    SL_LIST(sl_found, folders),
    SL_FIELD(sl_found, project),
    SL_FIELD(sl_found, beside),
    SL_LIST(sl_found, notes));

static SL_STRUCT(build_request_type, sl_build_request,
    SL_REQUIRED_OF(sl_build_request, recipe, &sl_recipe_type),
    SL_FIELD_OF(sl_build_request, scope, &sl_scope_type),
    SL_LIST(sl_build_request, versions),
    SL_FIELD(sl_build_request, digest),
    SL_LIST(sl_build_request, inputs),
    SL_LIST_OF(sl_build_request, unsaved, &sl_unsaved_file_type),
    SL_FIELD(sl_build_request, with_module),
    SL_FIELD(sl_build_request, lost_since));

static SL_STRUCT(build_type, sl_build,
    SL_FIELD(sl_build, unchanged),
    SL_FIELD(sl_build, blank),
    SL_FIELD(sl_build, drafted),
    SL_LIST(sl_build, inputs),
    SL_FIELD(sl_build, digest),
    SL_FIELD(sl_build, failure),
    SL_FIELD(sl_build, message),
    SL_LIST_OF(sl_build, diagnostics, &sl_diagnostic_type),
    SL_POINTER_TO(sl_build, shader, &sl_shader_type),
    SL_FIELD_OF(sl_build, stage, &sl_stage_type),
    SL_FIELD_OF(sl_build, language, &sl_language_type),
    SL_FIELD(sl_build, shadertoy),
    SL_FIELD(sl_build, id),
    SL_LIST(sl_build, fingerprints),
    SL_LIST(sl_build, likeness),
    SL_FIELD(sl_build, seconds));

SL_STRUCT(sl_description_type, sl_description,
    SL_FIELD(sl_description, fingerprint),
    SL_LIST(sl_description, likeness),
    SL_FIELD(sl_description, version),
    SL_FIELD_OF(sl_description, tool, &sl_tool_type),
    SL_FIELD(sl_description, file),
    SL_FIELD(sl_description, has_text));

static SL_STRUCT(lines_request_type, sl_lines_request,
    SL_REQUIRED_OF(sl_lines_request, shader, &sl_shader_type),
    SL_REQUIRED(sl_lines_request, name),
    SL_LIST(sl_lines_request, directories),
    SL_FIELD_OF(sl_lines_request, scope, &sl_scope_type));

static SL_STRUCT(lines_type, sl_lines,
    SL_REQUIRED_OF(sl_lines, shader, &sl_shader_type),
    SL_FIELD(sl_lines, decompiled),
    SL_FIELD(sl_lines, fingerprint),
    SL_LIST_OF(sl_lines, files, &sl_profile_file_type),
    SL_LIST(sl_lines, constants),
    SL_LIST(sl_lines, notes));

static SL_STRUCT(decompile_request_type, sl_decompile_request,
    SL_REQUIRED_OF(sl_decompile_request, shader, &sl_shader_type),
    SL_FIELD_OF(sl_decompile_request, lang, &sl_language_type));

static SL_STRUCT(model_choice_type, sl_model_choice,
    SL_FIELD(sl_model_choice, wanted),
    SL_POINTER_TO(sl_model_choice, device, &sl_device_identity_type));

SL_STRUCT(sl_measure_request_type, sl_measure_request,
    SL_REQUIRED_OF(sl_measure_request, shader, &sl_shader_type),
    SL_REQUIRED_OF(sl_measure_request, device, &sl_device_type),
    SL_FIELD(sl_measure_request, loop_limit),
    SL_POINTER_TO(sl_measure_request, tally, &sl_tally_type),
    SL_POINTER_TO(sl_measure_request, model, &sl_model_sheet_type));

static SL_STRUCT(analyze_work_type, sl_analyze_work,
    SL_REQUIRED_OF(sl_analyze_work, shader, &sl_shader_type),
    SL_POINTER_TO(sl_analyze_work, model, &sl_model_sheet_type));

SL_STRUCT(sl_guarded_loop_type, sl_guarded_loop,
    SL_REQUIRED(sl_guarded_loop, file),
    SL_FIELD(sl_guarded_loop, line));

static SL_STRUCT(guarded_type, sl_guarded,
    SL_REQUIRED_OF(sl_guarded, replacement, &sl_replacement_type),
    SL_LIST_OF(sl_guarded, loops, &sl_guarded_loop_type));

static SL_STRUCT(partner_type, sl_partner,
    SL_REQUIRED(sl_partner, id),
    SL_REQUIRED_OF(sl_partner, original, &sl_shader_type),
    SL_POINTER_TO(sl_partner, edit, &sl_shader_type));

static SL_STRUCT(fit_check_type, sl_fit_check,
    SL_REQUIRED_OF(sl_fit_check, original, &sl_shader_type),
    SL_REQUIRED_OF(sl_fit_check, edit, &sl_shader_type),
    SL_FIELD(sl_fit_check, force),
    SL_LIST_OF(sl_fit_check, devices, &sl_device_type),
    SL_LIST_OF(sl_fit_check, uses, &sl_use_type),
    SL_LIST_OF(sl_fit_check, partners, &partner_type));

static SL_STRUCT(save_request_type, sl_save_request,
    SL_REQUIRED_OF(sl_save_request, recipe, &sl_recipe_type),
    SL_REQUIRED(sl_save_request, id),
    SL_REQUIRED(sl_save_request, directory));
/* clang-format on */

const sl_method sl_work_find = {"find", &find_type, &found_type};
const sl_method sl_work_build = {"compile", &build_request_type, &build_type};
const sl_method sl_work_describe = {"describe", &sl_shader_type, &sl_description_type};
const sl_method sl_work_lines = {"lines", &lines_request_type, &lines_type};
const sl_method sl_work_decompile = {"decompile", &decompile_request_type, &sl_string_type};
const sl_method sl_work_model = {"model", &model_choice_type, &sl_model_sheet_type};
const sl_method sl_work_models = {"models", &model_choice_type, &sl_models_type};
const sl_method sl_work_instrument = {"instrument", &sl_measure_request_type, &sl_replacement_type};
const sl_method sl_work_price = {"price", &sl_measure_request_type, &sl_shader_profile_type};
const sl_method sl_work_analyze = {"analyze", &analyze_work_type, &sl_shader_profile_type};
const sl_method sl_work_guard = {"guard", &sl_measure_request_type, &guarded_type};
const sl_method sl_work_fit = {"fit", &fit_check_type, &sl_bool_type};
const sl_method sl_work_save = {"save", &save_request_type, &sl_string_type};
