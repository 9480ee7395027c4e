#include "layer/pipelines/objects.h"
#include "tests/unit/unit.h"

#include <pthread.h>

enum {
    THREADS = 4,
    HANDLES = 20000, /* for each, so that they share every bucket */
};

static void keep(void *value) {
    (void)value;
}

static void one_handle_may_stand_for_two_objects(void **state) {
    sl_map *map = SL_NEW(*state, sl_map);
    int objects[2];
    sl_map_insert(map, 8, &objects[0]);
    sl_map_insert(map, 8, &objects[1]);
    void *first = sl_map_remove(map, 8);
    void *second = sl_map_find(map, 8);
    assert_ptr_equal(second, first == &objects[0] ? &objects[1] : &objects[0]);
    assert_ptr_equal(sl_map_remove(map, 8), second);
    assert_null(sl_map_find(map, 8));
    assert_null(sl_map_find(map, 0));
    assert_null(sl_map_remove(map, 0));
    sl_map_clear(map, keep);
}

typedef struct worker {
    pthread_t thread;
    sl_map *map;
    uintptr_t first;
    size_t mistakes;
} worker;

static void *churn(void *argument) {
    worker *self = argument;
    for (int round = 0; round < 3; round++) {
        for (uintptr_t handle = self->first; handle < self->first + HANDLES; handle++) {
            sl_map_insert(self->map, handle, (void *)handle);
        }
        for (uintptr_t handle = self->first; handle < self->first + HANDLES; handle++) {
            self->mistakes += sl_map_find(self->map, handle) != (void *)handle;
            self->mistakes += sl_map_remove(self->map, handle) != (void *)handle;
            self->mistakes += sl_map_find(self->map, handle) != NULL;
        }
    }
    return NULL;
}

static void threads_do_not_disturb_each_other(void **state) {
    sl_map *map = SL_NEW(*state, sl_map);
    worker workers[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.map = map, .first = 1 + i * HANDLES};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, churn, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        assert_int_equal(workers[i].mistakes, 0);
    }
    sl_map_clear(map, keep);
}

static void count_end(void *ended) {
    ++*(int *)ended;
}

static void objects_with_one_handle_live_until_the_last_is_removed(void **state) {
    sl_objects *objects = SL_NEW(*state, sl_objects);
    sl_shared *made[3];
    int ended = 0;
    for (size_t i = 0; i < SL_COUNT(made); i++) {
        made[i] = SL_SHARED_NEW(sl_shared);
        sl_arena_defer(made[i]->arena, count_end, &ended);
        sl_objects_add(objects, SL_OBJECT_SAMPLER, 7, made[i]);
    }
    for (size_t i = 0; i < SL_COUNT(made); i++) {
        assert_int_equal(ended, 2);
        assert_ptr_equal(SL_FIND(objects, SL_OBJECT_SAMPLER, 7), made[0]);
        sl_release(sl_objects_remove(objects, SL_OBJECT_SAMPLER, 7));
    }
    assert_int_equal(ended, 3);
    assert_null(sl_objects_remove(objects, SL_OBJECT_SAMPLER, 7));
    for (size_t kind = 0; kind < SL_OBJECT_KINDS; kind++) {
        sl_map_clear(&objects->of_kind[kind], sl_release);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(one_handle_may_stand_for_two_objects),
        TEST(threads_do_not_disturb_each_other),
        TEST(objects_with_one_handle_live_until_the_last_is_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
