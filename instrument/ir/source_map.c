/* SPIR-V ends a line's reach at the end of its block, but glslang states a line only when it
 * changes. So a block that starts without one continues the statement before it: its header's if
 * it is a merge block or a first case, and else the previous block's. Such a guess is never given
 * to a bare jump, which belongs to no statement and would add its runs to somebody else's line. */
#include "instrument/ir/source_map.h"

#include "instrument/ir/debug_info.h"
#include "instrument/ir/source_files.h"

#include <string.h>

typedef struct mapper {
    sl_module *module;
    uint32_t *numbers;  /* by id, from 1: a name's or DebugSource's file, an inlining's site */
    uint32_t *routines; /* by id, from 1: the routine of a debug scope */
    const char **names; /* by id: a function's, or NULL */
    sl_file_reading files;
    uint32_t main_file; /* from 1 */
} mapper;

static uint32_t number_of(const mapper *map, uint32_t id, size_t limit) {
    uint32_t number = map->numbers[sl_definition(map->module, id)->result];
    return number <= limit ? number : 0;
}

/* The file, from 1, that an OpString or a DebugSource names; 0 if the id is neither. */
static uint32_t file_number(mapper *map, uint32_t id) {
    sl_module *module = map->module;
    uint32_t known = number_of(map, id, module->files.count);
    if (known || sl_definition(module, id)->opcode != SpvOpString) {
        return known;
    }
    return map->numbers[id] = sl_files_add(&map->files, sl_debug_string(module, id));
}

static uint32_t add_source(mapper *map, uint32_t name, const char *text) {
    uint32_t file = file_number(map, name);
    sl_files_begin_text(&map->files, file, text);
    return file;
}

static void add_site(mapper *map, const sl_instruction *inlining) {
    sl_module *module = map->module;
    const sl_instruction *scope = sl_definition(module, sl_debug_argument(inlining, 1));
    bool in_function =
        sl_debug_function(module, scope) == NonSemanticShaderDebugInfo100DebugFunction;
    uint32_t file = file_number(map, sl_debug_argument(scope, in_function ? 2 : 0));
    sl_place site = {.file = file ? file - 1 : 0,
                     .line = file ? sl_debug_number(module, inlining, 0) : 0,
                     .site = number_of(map, sl_debug_argument(inlining, 2), module->sites.count)};
    SL_PUSH(module->arena, &module->sites, site);
    SL_PUSH(module->arena, &module->site_routines, 0);
    map->numbers[inlining->result] = (uint32_t)module->sites.count;
}

static void move_to(sl_place *place, uint32_t file, uint32_t line) {
    place->file = file && line ? file - 1 : 0;
    place->line = file ? line : 0;
}

/* glslang appends the parameters' types to a name, and it and DXC mark HLSL's entry point. */
static uint32_t add_routine(sl_module *module, const char *name, sl_place place) {
    name += name[0] == '@' ? 1 : sl_starts_with(name, "src.") ? strlen("src.") : 0;
    SL_PUSH(module->arena, &module->routines,
            (sl_routine){sl_string_slice(module->arena, name, strcspn(name, "(")), place});
    return (uint32_t)module->routines.count;
}

static uint32_t add_declared_routine(mapper *map, const sl_instruction *declaration) {
    sl_module *module = map->module;
    sl_place place = {0};
    move_to(&place, file_number(map, sl_debug_argument(declaration, 2)),
            sl_debug_number(module, declaration, 3));
    return add_routine(module, sl_debug_string(module, sl_debug_argument(declaration, 0)), place);
}

static uint32_t routine_of(const mapper *map, uint32_t scope) {
    return map->routines[sl_definition(map->module, scope)->result];
}

static void read_declarations(mapper *map) {
    sl_module *module = map->module;
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_SOURCES) {
        if (each->opcode == SpvOpSource) {
            add_source(map, sl_operand(each, 2), sl_operand_string(module, each, 3, NULL));
        } else if (each->opcode == SpvOpSourceContinued) {
            sl_files_continue_text(&map->files, sl_operand_string(module, each, 0, NULL));
        }
    }
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_NAMES) {
        const sl_instruction *named = sl_definition(module, sl_operand(each, 0));
        if (each->opcode == SpvOpName && named->opcode == SpvOpFunction) {
            map->names[named->result] = sl_operand_string(module, each, 1, NULL);
        }
    }
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_GLOBALS) {
        switch (sl_debug_function(module, each)) {
        case NonSemanticShaderDebugInfo100DebugSource:
            map->numbers[each->result] =
                add_source(map, sl_debug_argument(each, 0),
                           sl_debug_string(module, sl_debug_argument(each, 1)));
            break;
        case NonSemanticShaderDebugInfo100DebugSourceContinued:
            sl_files_continue_text(&map->files,
                                   sl_debug_string(module, sl_debug_argument(each, 0)));
            break;
        case NonSemanticShaderDebugInfo100DebugCompilationUnit:
            map->main_file =
                map->main_file ? map->main_file : file_number(map, sl_debug_argument(each, 2));
            break;
        case NonSemanticShaderDebugInfo100DebugInlinedAt:
            add_site(map, each);
            break;
        case NonSemanticShaderDebugInfo100DebugFunction:
            map->routines[each->result] = add_declared_routine(map, each);
            break;
        case NonSemanticShaderDebugInfo100DebugLexicalBlock:
            map->routines[each->result] = routine_of(map, sl_debug_argument(each, 3));
            break;
        default:
            break;
        }
    }
}

/* Only the scopes of its code tell what an inlined call is a call of. */
static void name_callees(mapper *map, uint32_t scope, uint32_t inlining) {
    sl_module *module = map->module;
    uint32_t site;
    while ((site = number_of(map, inlining, module->sites.count)) &&
           !module->site_routines.items[site - 1] && routine_of(map, scope)) {
        module->site_routines.items[site - 1] = routine_of(map, scope);
        scope = sl_debug_argument(sl_definition(module, inlining), 1);
        inlining = sl_debug_argument(sl_definition(module, inlining), 2);
    }
}

/* Follows an instruction that sets the place, and returns whether it states or ends a line. */
static bool follow_marker(mapper *map, const sl_instruction *instruction, sl_place *place) {
    sl_module *module = map->module;
    int function = sl_debug_function(module, instruction);
    if (instruction->opcode == SpvOpLine) {
        move_to(place, file_number(map, instruction->operands[0]), instruction->operands[1]);
    } else if (function == NonSemanticShaderDebugInfo100DebugLine) {
        move_to(place, file_number(map, sl_debug_argument(instruction, 0)),
                sl_debug_number(module, instruction, 1));
    } else if (instruction->opcode == SpvOpNoLine ||
               function == NonSemanticShaderDebugInfo100DebugNoLine) {
        move_to(place, 0, 0);
    } else {
        if (function == NonSemanticShaderDebugInfo100DebugScope) {
            place->site = number_of(map, sl_debug_argument(instruction, 1), module->sites.count);
            name_callees(map, sl_debug_argument(instruction, 0), sl_debug_argument(instruction, 1));
        }
        return false;
    }
    return true;
}

static bool takes_place(const sl_instruction *instruction, bool line_stated) {
    switch (instruction->opcode) {
    case SpvOpFunction:
    case SpvOpFunctionParameter:
    case SpvOpFunctionEnd:
    case SpvOpLabel:
    case SpvOpVariable:
    case SpvOpPhi:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpUnreachable:
        return false;
    case SpvOpBranch:
    case SpvOpReturn:
        return line_stated;
    default:
        return true;
    }
}

/* glslang numbers a switch's blocks in the order of the source, but puts the default first. */
static uint32_t first_case(const sl_module *module, const sl_instruction *branch) {
    uint32_t first = branch->operands[1];
    for (uint32_t index = 2; index < branch->count; index++) {
        if (sl_operand_is_id(module, branch, index)) {
            first = SL_MIN(first, branch->operands[index]);
        }
    }
    return sl_definition(module, first)->result;
}

static void assign_places(mapper *map) {
    sl_module *module = map->module;
    sl_place *header_places = SL_NEW_ARRAY(module->arena, sl_place, module->definitions.count);
    sl_place place = {0};
    bool line_stated = false;
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_FUNCTIONS) {
        line_stated |= follow_marker(map, each, &place);
        if (each->opcode == SpvOpLabel) {
            line_stated = false;
            place = header_places[each->result].line ? header_places[each->result] : place;
        } else if (each->opcode == SpvOpSelectionMerge || each->opcode == SpvOpLoopMerge) {
            header_places[sl_definition(module, each->operands[0])->result] = place;
        } else if (each->opcode == SpvOpSwitch) {
            header_places[first_case(module, each)] = place;
        } else if (each->opcode == SpvOpFunctionEnd) {
            place = (sl_place){0};
        }
        if (takes_place(each, line_stated)) {
            each->place = place;
        }
    }
}

static void find_routines(mapper *map) {
    sl_module *module = map->module;
    sl_place stated = {0};
    sl_place *own = &stated;
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_FUNCTIONS) {
        if (each->opcode == SpvOpFunction) {
            const sl_instruction *before = each->previous->opcode == SpvOpNop
                                               ? module->sections[SL_SECTION_GLOBALS].previous
                                               : each->previous;
            const char *name = map->names[each->result];
            stated = (sl_place){0};
            follow_marker(map, before, &stated);
            each->routine = add_routine(module, name ? name : "", stated);
            own = &module->routines.items[each->routine - 1].place;
        } else if (!own->line && !each->place.site) {
            *own = each->place;
        }
    }
}

bool sl_source_map_extract(sl_module *module) {
    size_t ids = module->definitions.count;
    mapper map = {.module = module,
                  .files.module = module,
                  .numbers = SL_NEW_ARRAY(module->arena, uint32_t, ids),
                  .routines = SL_NEW_ARRAY(module->arena, uint32_t, ids),
                  .names = SL_NEW_ARRAY(module->arena, const char *, ids)};
    read_declarations(&map);
    assign_places(&map);
    find_routines(&map);
    sl_files_finish(&map.files, map.main_file);
    return sl_debug_strip(module);
}

bool sl_source_map_has_lines(const sl_module *module) {
    bool *seen = SL_NEW_ARRAY(module->arena, bool, module->definitions.count);
    sl_numbers pending = {0};
    SL_PUSH(module->arena, &pending, module->entry->operands[1]);
    while (pending.count > 0) {
        const sl_instruction *each = sl_definition(module, pending.items[--pending.count]);
        if (each->opcode != SpvOpFunction || seen[each->result]) {
            continue;
        }
        for (seen[each->result] = true; each->opcode != SpvOpFunctionEnd; each = each->next) {
            if (each->place.line) {
                return true;
            }
            if (each->opcode == SpvOpFunctionCall) {
                SL_PUSH(module->arena, &pending, each->operands[0]);
            }
        }
    }
    return false;
}

const char *sl_place_file(const sl_module *module, sl_place place) {
    return place.line ? module->files.items[place.file].path : "";
}
