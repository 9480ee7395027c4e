/* From the ranges and names of a request to lines of the survey. */
#include "server/jobs/half/job.h"

#include "base/path.h"
#include "report/naming.h"

#include <string.h>

uint32_t sl_line_rewritable(const sl_half_job *job, const sl_line_state *line) {
    return job->coordinates ? line->facts->possible : line->facts->free;
}

const char *sl_half_file_name(const sl_half_job *job, const char *file) {
    return sl_subject_file_name(&job->subject, job->result->files.items, file);
}

static bool is_called(const sl_half_job *job, const sl_profile_file *file, const char *name) {
    sl_arena *arena = job->context.arena;
    const char *place = file->path ? file->path : file->file;
    return sl_string_equal(file->file, name) ||
           sl_string_equal(place, sl_path_join(arena, job->context.directory, name)) ||
           sl_ends_with(place, sl_format(arena, "/%s", name));
}

static bool find_file(const sl_half_job *job, const char *name, const sl_profile_file **found,
                      sl_error *error) {
    sl_arena *arena = job->context.arena;
    sl_strings names = {0};
    size_t matches = 0;
    SL_EACH (file, job->result->files) {
        SL_PUSH(arena, &names, file->file);
        if (!name || sl_string_equal(file->file, name)) {
            *found = file;
            return true;
        }
        if (is_called(job, file, name)) {
            *found = file;
            matches++;
        }
    }
    if (!names.count) {
        return SL_FAIL(error, SL_ERROR_NOT_FOUND, "the shader has no lines; --all needs none");
    }
    return matches == 1 ||
           SL_FAIL(error, matches ? SL_ERROR_AMBIGUOUS : SL_ERROR_NOT_FOUND,
                   "%s is %s of the shader's files: %s", name, matches ? "more than one" : "none",
                   sl_strings_join(arena, names, ", "));
}

static bool select_range(sl_half_job *job, sl_line_range range, sl_error *error) {
    sl_arena *arena = job->context.arena;
    const sl_profile_file *file = NULL;
    if (!find_file(job, range.file, &file, error)) {
        return false;
    }
    bool one = range.first == range.last;
    const char *words = one ? sl_format(arena, "line %u", range.first)
                            : sl_format(arena, "lines %u-%u", range.first, range.last);
    size_t length = sl_text_lines(arena, file->text).count;
    if (file->text && (!range.first || range.last > length)) {
        return SL_FAIL(error, SL_ERROR_NOT_FOUND, "%s %s outside %s, which has %zu lines", words,
                       one ? "is" : "reach", file->file, length);
    }
    uint32_t nearest = 0;
    uint32_t least_distance = UINT32_MAX;
    SL_EACH (line, job->lines) {
        uint32_t number = line->facts->place.line;
        if (!line->facts->operations ||
            !sl_string_equal(sl_half_file_name(job, line->facts->place.file), file->file)) {
            continue;
        }
        uint32_t distance = SL_MAX(range.first, number) - SL_MIN(range.last, number);
        distance = number >= range.first && number <= range.last ? 0 : distance;
        line->selected |= !distance;
        nearest = distance < least_distance ? number : nearest;
        least_distance = SL_MIN(distance, least_distance);
    }
    return !least_distance ||
           SL_FAIL(error, SL_ERROR_NOT_FOUND,
                   "%s of %s %s no 32-bit float arithmetic that the shader can reach%s", words,
                   file->file, one ? "has" : "have",
                   nearest ? sl_format(arena, "; the nearest line that does is %u", nearest) : "");
}

static bool select_function(sl_half_job *job, const char *name, sl_error *error) {
    sl_arena *arena = job->context.arena;
    sl_strings names = {0};
    SL_EACH (line, job->lines) {
        if (line->facts->operations && *line->facts->function) {
            sl_strings_add(arena, &names, line->facts->function);
            line->selected |= sl_string_equal(line->facts->function, name);
        }
    }
    return sl_strings_contain(names, name) ||
           SL_FAIL(error, SL_ERROR_NOT_FOUND,
                   "the shader calls no function %s with 32-bit float arithmetic; it has %s", name,
                   names.count ? sl_strings_join(arena, names, ", ") : "none with a name");
}

static bool any_rewritable(const sl_half_job *job) {
    SL_EACH (line, job->lines) {
        if (line->selected && sl_line_rewritable(job, line)) {
            return true;
        }
    }
    return false;
}

/* Lines that compute nothing but coordinates cannot have been named for anything else. */
static bool settle_coordinates(sl_half_job *job, sl_error *error) {
    job->coordinates = job->params->coordinates;
    if (any_rewritable(job) || job->params->search) {
        return true;
    }
    bool named = job->params->lines.count || job->params->functions.count;
    sl_half_uses uses = 0;
    SL_EACH (line, job->lines) {
        uses |= line->selected ? line->facts->uses : 0;
    }
    const char *use = sl_half_describe_uses(uses);
    job->coordinates |= named;
    if (any_rewritable(job)) {
        sl_context_note(&job->context, "what was selected %s, and is rewritten all the same", use);
        return true;
    }
    if (!named) {
        return true;
    }
    return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "what was selected has to stay 32-bit: it %s",
                   use ? use : "has no 16-bit form");
}

static bool survey(sl_half_job *job, sl_error *error) {
    sl_half_work work = sl_half_work_of(job, NULL);
    work.tallies = job->counts;
    work.models = (sl_model_sheets){job->models.items, 1, 1};
    sl_half_surveyed surveyed;
    if (!sl_half_ask(job, &sl_work_half_survey, &work, &surveyed, error)) {
        return false;
    }
    if (surveyed.survey.unmeasurable) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "the error of shader %s cannot be measured: %s",
                       job->subject.known->id, surveyed.survey.unmeasurable);
    }
    job->result->invocations = surveyed.invocations;
    for (size_t i = 0; i < surveyed.survey.lines.count; i++) {
        SL_PUSH(job->context.arena, &job->lines,
                {.facts = &surveyed.survey.lines.items[i], .cycles = surveyed.cycles.items[i]});
    }
    return true;
}

bool sl_half_select(sl_half_job *job, sl_error *error) {
    const sl_half_request *params = job->params;
    if (!survey(job, error)) {
        return false;
    }
    SL_EACH (range, params->lines) {
        if (!select_range(job, *range, error)) {
            return false;
        }
    }
    SL_EACH (name, params->functions) {
        if (!select_function(job, *name, error)) {
            return false;
        }
    }
    SL_EACH (line, job->lines) {
        line->selected |= !params->lines.count && !params->functions.count;
    }
    return settle_coordinates(job, error);
}
