sl_part(base
    SOURCES arena.c array.c clock.c error.c fiber.c file.c index.c log.c path.c process.c scratch.c
            shader.c stage_codes.c text.c utf8.c)
