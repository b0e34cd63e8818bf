/* A host back end's transfer moves every byte of its region, and no other. */
#include <string.h>

#include "scratchpad/products/cases.h"

enum { BYTES = 8192, MARGIN = 70, UNTOUCHED = 0xff };

static ashlar_region place(unsigned char *memory, int64_t width, int64_t lines)
{
    return (ashlar_region){memory + random_between(0, MARGIN), width, lines,
                           width + random_between(0, MARGIN)};
}

static void expect_copy(const ashlar_region *from, const ashlar_region *to,
                        const unsigned char *memory)
{
    unsigned char wanted[BYTES];
    memset(wanted, UNTOUCHED, BYTES);
    for (int64_t line = 0; line < to->lines; line++)
        memcpy(wanted + ((unsigned char *)to->data - memory) + line * to->pitch,
               (char *)from->data + line * from->pitch, to->width);
    expect(memcmp(wanted, memory, BYTES) == 0);
}

static void go_there_and_back(const ashlar_dma *dma, void *engine, unsigned char *local)
{
    unsigned char source[BYTES], target[BYTES];
    for (int i = 0; i < BYTES; i++)
        source[i] = (unsigned char)random_between(0, UNTOUCHED - 1);
    memset(local, UNTOUCHED, BYTES);
    memset(target, UNTOUCHED, BYTES);
    int64_t width = random_between(1, 300), lines = random_between(1, 18);
    ashlar_region from = place(source, width, lines), landed = place(local, width, lines),
                  to = place(target, width, lines);
    ashlar_event event;
    expect(!dma->get(engine, &from, &landed, &event) && !dma->wait(engine, event));
    expect_copy(&from, &landed, local);
    expect(!dma->put(engine, &landed, &to, &event) && !dma->wait(engine, event));
    expect_copy(&from, &to, target);
}

static void regions_of_any_shape_arrive_whole(void **state)
{
    (void)state;
    static const char *const names[] = {"memcpy", "threads", "strict"};
    for (int i = 0; i < COUNT(names); i++) {
        const ashlar_dma *dma = ashlar_dma_named(names[i]);
        void *engine;
        assert_null(dma->init(NULL, BYTES, &engine));
        unsigned char *local = dma->allocate(engine, ASHLAR_MEMORY_SCRATCHPAD, BYTES);
        for (int seed = 0; seed < 300; seed++) {
            seed_random(seed);
            describe_case("%s, seed %d", names[i], seed);
            go_there_and_back(dma, engine, local);
        }
        assert_null(dma->release(engine, ASHLAR_MEMORY_SCRATCHPAD, local));
        dma->finalize(engine);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(regions_of_any_shape_arrive_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
