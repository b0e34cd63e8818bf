/* Random nests whose arrays share memory and whose tiles read what earlier ones wrote, against the
 * same tiles run in place. */
#include <ashlar/streaming.h>

#include <stdio.h>
#include <string.h>

#include "support/testing.h"

enum { ARRAYS = 4, ROWS = 14, COLS = 12, MOST_ELEMENT = 12, STEPS = 40, LANES = 3, PHASES = 2 };
enum { PLANE_BYTES = ROWS * COLS * MOST_ELEMENT };

/* The loops are phase, lane and step. Each lane has two planes to itself for a phase. */
struct script {
    ashlar_nest nest;
    ashlar_loop loops[3];
    ashlar_array arrays[ARRAYS];
    int plane_of[ARRAYS];
    ashlar_rectangle rectangles[STEPS][ARRAYS];
    unsigned char memory[2][LANES * PLANE_BYTES], expected[2][LANES * PLANE_BYTES];
};

static void footprint(void *script, const int64_t *begin, const int64_t *end, ashlar_rectangle *r)
{
    (void)end;
    for (int a = 0; a < ARRAYS; a++) {
        r[a] = ((struct script *)script)->rectangles[begin[2]][a];
        r[a].row += (begin[0] + begin[1]) % LANES * ROWS;
    }
}

/* Every byte that is read affects every byte that is written. */
static void kernel(void *script, const int64_t *begin, const int64_t *end, const ashlar_window *w)
{
    const struct script *s = script;
    ashlar_rectangle r[ARRAYS];
    uint32_t hash = (uint32_t)begin[2];
    footprint(script, begin, end, r);
    for (int pass = 0; pass < 2 * ARRAYS; pass++) {
        int a = pass % ARRAYS, writing = pass >= ARRAYS;
        int64_t element = s->arrays[a].element_bytes;
        if (s->arrays[a].use == (writing ? ASHLAR_USE_READ : ASHLAR_USE_WRITE))
            continue;
        for (int64_t row = r[a].row; row < r[a].row + r[a].rows; row++)
            for (int64_t i = 0; i < r[a].cols * element; i++) {
                unsigned char *byte = (unsigned char *)w[a].data + i +
                                      ((row - w[a].row) * w[a].ld + r[a].col - w[a].col) * element;
                hash = hash * 2654435761U + (writing ? 1 : *byte);
                if (writing)
                    *byte = hash >> 24;
            }
    }
}

/* It stays, slides down, slides along, vanishes or jumps. */
static ashlar_rectangle rectangle_after(ashlar_rectangle r)
{
    int64_t move = random_between(0, 9);
    if (move >= 2 && move < 7)
        *(r.rows == 1 ? &r.col : &r.row) += random_between(1, 2);
    if (move == 7)
        return (ashlar_rectangle){0};
    if (move < 7 && r.rows && r.row + r.rows <= ROWS && r.col + r.cols <= COLS)
        return r;
    int64_t rows = random_between(1, 4), cols = random_between(1, 5);
    return (ashlar_rectangle){random_between(0, ROWS - rows), random_between(0, COLS - cols), rows,
                              cols};
}

static bool clash(const struct script *s, const ashlar_rectangle *r, int a, int b)
{
    return s->plane_of[a] == s->plane_of[b] &&
           (s->arrays[a].use != ASHLAR_USE_READ || s->arrays[b].use != ASHLAR_USE_READ) &&
           r[a].row < r[b].row + r[b].rows && r[b].row < r[a].row + r[a].rows &&
           r[a].col < r[b].col + r[b].cols && r[b].col < r[a].col + r[a].cols;
}

static void write_script(struct script *s)
{
    static const char *const names[ARRAYS] = {"a", "b", "c", "d"};
    int64_t elements[2] = {random_between(1, MOST_ELEMENT), 8};
    *s = (struct script){
        .nest = {sizeof s->nest, 3, ARRAYS, s->loops, s->arrays, s, footprint, kernel, NULL, 0},
        .loops = {{0, PHASES, 1, 0}, {0, LANES, 1, random_between(0, 1)}, {0, STEPS, 1, 0}}};
    for (int a = 0; a < ARRAYS; a++) {
        int plane = s->plane_of[a] = random_between(0, 3) == 0;
        s->arrays[a] = (ashlar_array){names[a], s->expected[plane], elements[plane], COLS,
                                      a ? (ashlar_use)random_between(0, 2) : ASHLAR_USE_READ};
    }
    for (int step = 0; step < STEPS; step++)
        for (int a = 0; a < ARRAYS; a++) {
            ashlar_rectangle *r = s->rectangles[step];
            r[a] = rectangle_after(s->rectangles[step ? step - 1 : 0][a]);
            for (int b = 0; b < a; b++)
                r[a] = clash(s, r, a, b) ? (ashlar_rectangle){0} : r[a];
        }
    for (int i = 0; i < 2 * LANES * PLANE_BYTES; i++)
        s->expected[i % 2][i / 2] = s->memory[i % 2][i / 2] = random_between(0, 255);
}

/* Then points the arrays at the other copy. */
static void run_in_place(struct script *s)
{
    for (int tile = 0; tile < PHASES * LANES * STEPS; tile++) {
        int64_t begin[3] = {tile / STEPS / LANES, tile / STEPS % LANES, tile % STEPS};
        ashlar_window windows[ARRAYS];
        for (int a = 0; a < ARRAYS; a++)
            windows[a] = (ashlar_window){s->arrays[a].data, COLS, 0, 0};
        kernel(s, begin, NULL, windows);
    }
    for (int a = 0; a < ARRAYS; a++)
        s->arrays[a].data = s->memory[s->plane_of[a]];
}

static void check_random_nests(const char *back_end, int count)
{
    static const char *const homes[] = {"cached",       "local:single",    "shared:double",
                                        "local:double", "shared:circular", "local:circular",
                                        "shared"};
    static struct script s;
    ashlar_scratchpad *pad = NULL;
    if (back_end)
        expect(!ashlar_scratchpad_create(NULL, ashlar_dma_named(back_end), NULL, 1 << 16, &pad));
    for (int seed = 1; seed <= repeats(count); seed++) {
        char mapping[128] = "";
        seed_random(seed);
        write_script(&s);
        run_in_place(&s);
        for (int a = 0, used = 0; a < ARRAYS; a++)
            if (random_between(0, 19))
                used += snprintf(mapping + used, sizeof mapping - used, "%s=%s,", s.arrays[a].name,
                                 homes[random_between(0, COUNT(homes) - 1)]);
        double cycles;
        if (pad)
            expect(!ashlar_scratchpad_set(pad, ASHLAR_SCRATCHPAD_THREADS, random_between(1, 3)));
        ashlar_status status = pad ? ashlar_stream(pad, &s.nest, mapping)
                                   : ashlar_stream_simulate(NULL, &s.nest, mapping, &cycles);
        describe_case("seed %d, %s: %s", seed, mapping, status ? ashlar_last_error() : "");
        expect_equal(status, ASHLAR_SUCCESS);
        expect(memcmp(s.memory, s.expected, sizeof s.memory) == 0);
    }
    ashlar_scratchpad_destroy(pad);
}

static void tiles_see_earlier_writes_on_the_strict_back_end(void **state)
{
    (void)state;
    check_random_nests("strict", 1000);
}

static void tiles_see_earlier_writes_on_the_other_back_ends(void **state)
{
    (void)state;
    check_random_nests("memcpy", 200);
    check_random_nests("direct", 100);
    check_random_nests("threads", 10);
    check_random_nests(NULL, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_see_earlier_writes_on_the_strict_back_end),
        cmocka_unit_test(tiles_see_earlier_writes_on_the_other_back_ends)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
