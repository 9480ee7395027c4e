#include "server/jobs/target.h"

#include "compiler/fingerprint.h"

enum {
    SUGGESTIONS = 3,
};

static int compare_candidates(const void *a, const void *b) {
    double first = ((const sl_candidate *)a)->likeness;
    double second = ((const sl_candidate *)b)->likeness;
    return (first < second) - (first > second);
}

sl_candidates sl_target_candidates(sl_context *context, const sl_build *build, sl_places places) {
    sl_candidates ranked = {0};
    SL_EACH (place, places) {
        const sl_known_shader *known =
            sl_known_shader_get(context->server->library, place->shader->id);
        if (place->shader->stage == build->stage) {
            SL_PUSH(
                context->arena, &ranked,
                (sl_candidate){known->id, place->view->app->session->hello.name,
                               sl_likeness_score(build->likeness, known->description.likeness)});
        }
    }
    SL_SORT(ranked, compare_candidates);
    ranked.count = SL_MIN(ranked.count, (size_t)SUGGESTIONS);
    return ranked;
}

static void refuse_unbound(sl_context *context, const char *file, const sl_build *build,
                           sl_places places, sl_error *error) {
    sl_candidates ranked = sl_target_candidates(context, build, places);
    sl_text likely = {.arena = context->arena};
    SL_EACH (candidate, ranked) {
        sl_text_format(&likely, "%s\n  %s  in %s, %.0f%% alike",
                       likely.length ? "" : "\nIt may be:", candidate->id, candidate->app,
                       100 * candidate->likeness);
    }
    sl_error_set(error, SL_ERROR_NOT_FOUND,
                 "%s is not bound to a shader of a connected app.%s\nBind it with `shadeline "
                 "bind ID %s`, or run it on made-up inputs with --player.",
                 file, sl_text_string(&likely), file);
}

static bool is_bound(sl_context *context, const char *id, const char *file) {
    sl_library *library = context->server->library;
    const sl_known_shader *known = sl_known_shader_get(library, id);
    sl_bindings bindings = sl_bindings_of(context->arena, library, known);
    SL_EACH (binding, bindings) {
        if (sl_string_equal(binding->source->recipe.file, file)) {
            return true;
        }
    }
    return sl_string_equal(known->description.file, file);
}

static bool places_of_apps(sl_context *context, const char *app, sl_places *places,
                           sl_error *error) {
    sl_survey *survey = SL_NEW(context->arena, sl_survey);
    if (!sl_survey_take(context->server, context->arena, app, context->deadline, survey, error)) {
        return false;
    }
    context->missed_apps = survey->notes.count;
    size_t kept = 0;
    SL_EACH (view, survey->views) {
        if (app || !view->app->session->hello.player) {
            survey->views.items[kept++] = *view;
        }
    }
    survey->views.count = kept;
    *places = sl_survey_places(context->arena, survey);
    return kept || SL_FAIL(error, SL_ERROR_NO_APP, "no app is connected");
}

bool sl_target_survey(sl_context *context, const sl_shader_request *params, sl_sources *variants,
                      sl_places *places, sl_error *error) {
    return sl_context_name_file(context, params->file, &params->options, variants, error) &&
           places_of_apps(context, params->app, places, error) &&
           sl_context_learn(context, *places, error) && sl_context_index(context, error) &&
           sl_library_index(context->server->library, *variants, error);
}

static bool find_bound(sl_context *context, const sl_shader_request *params, const char **file,
                       sl_places *bound, sl_error *error) {
    sl_library *library = context->server->library;
    sl_sources variants;
    sl_places places;
    if (!sl_target_survey(context, params, &variants, &places, error)) {
        return false;
    }
    *file = variants.items[0]->recipe.file;
    *bound = (sl_places){0};
    SL_EACH (place, places) {
        if (is_bound(context, place->shader->id, *file)) {
            SL_PUSH(context->arena, bound, *place);
        }
    }
    if (bound->items) {
        return true;
    }
    const sl_build *build;
    if (sl_library_compile(library, context->arena, variants.items[0], &build, error)) {
        refuse_unbound(context, params->file, build, places, error);
    }
    return false;
}

static bool find_only_app(sl_context *context, const char *name, sl_target *target,
                          sl_error *error) {
    sl_survey survey;
    if (!sl_survey_take(context->server, context->arena, name, context->deadline, &survey, error)) {
        return false;
    }
    if (survey.views.count != 1) {
        return survey.views.count
                   ? SL_FAIL(error, SL_ERROR_AMBIGUOUS, "several apps are connected; name one")
                   : SL_FAIL(error, SL_ERROR_NO_APP, "no app is connected");
    }
    *target = (sl_target){.app = survey.views.items[0].app};
    return true;
}

bool sl_target_find(sl_context *context, const sl_shader_request *params, sl_target *target,
                    sl_error *error) {
    *target = (sl_target){0};
    if (!params->id && !params->file) {
        return find_only_app(context, params->app, target, error);
    }
    sl_places places;
    if (params->id ? !sl_context_find_shader(context, params->id, params->app, &places, error) ||
                         !sl_context_index(context, error)
                   : !find_bound(context, params, &target->file, &places, error)) {
        return false;
    }
    sl_app *app = places.items[0].view->app;
    SL_EACH (place, places) {
        if (place->view->app != app) {
            sl_error_set(
                error, SL_ERROR_AMBIGUOUS, "both %s and %s run that shader; pick one with --app",
                sl_app_title(context->arena, app), sl_app_title(context->arena, place->view->app));
            return false;
        }
        if (place->shader->unsupported) {
            sl_error_set(error, SL_ERROR_UNSUPPORTED, "%s cannot be profiled: %s",
                         place->shader->id, place->shader->unsupported);
            return false;
        }
        SL_PUSH(context->arena, &target->shaders, place->shader->id);
    }
    target->app = app;
    return true;
}
