/* The least that shows one waste, or that comes near one: `waste_app SCENARIO [--frames N]`.
 * Without a scenario it lists them all. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit/loop.h"
#include "wastes/sketch.h"

static void draw_frame(sketch *s, const sketch_scenario *scenario, uint32_t number) {
    s->number = number;
    s->own = &s->flights[number % SKETCH_FLIGHTS];
    s->commands = s->own->commands;
    kit_wait(s->gpu, s->own->done);
    kit_begin(s->commands, 0);
    scenario->record(s);
    kit_end(s->commands);
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &s->commands,
    };
    KIT_CHECK(vkQueueSubmit(s->gpu->queues[0], 1, &submit, s->own->done));
    if (s->idles) {
        KIT_CHECK(vkQueueWaitIdle(s->gpu->queues[0]));
    }
}

static void run(const sketch_scenario *scenario, kit_loop *loop) {
    sketch s = {0};
    sketch_open(&s);
    while (kit_next_frame(loop)) {
        draw_frame(&s, scenario, loop->begun);
    }
    KIT_CHECK(vkDeviceWaitIdle(s.gpu->device));
    kit_gpu_destroy(s.gpu);
}

int main(int count, char **arguments) {
    kit_loop loop = {0};
    const struct argp_child children[] = {{.argp = &kit_loop_options}, {0}};
    const struct argp parser = {.args_doc = "[SCENARIO]", .children = children};
    int first_word;
    argp_parse(&parser, count, arguments, 0, &first_word, &loop);
    const char *name = arguments[first_word];
    for (const sketch_scenario *each = sketch_scenarios; each->name; each++) {
        if (!name) {
            puts(each->name);
        } else if (strcmp(name, each->name) == 0) {
            run(each, &loop);
            return EXIT_SUCCESS;
        }
    }
    if (name) {
        kit_exit(EXIT_FAILURE, "no scenario is called '%s'", name);
    }
    return EXIT_SUCCESS;
}
