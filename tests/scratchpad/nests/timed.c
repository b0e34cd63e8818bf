/* The timed back end, on cases small enough to work out from the KeyStone II's figures. A line
 * takes main memory 6 cycles, and the port of a local scratchpad 12. */
#include <math.h>

#include "scratchpad/nests/timed/queues.h"
#include "support/testing.h"

enum { LINE = 64, WAY = 16384 };

/* One tile that goes round `lines` lines, `stride` bytes apart, for `rounds` times. */
struct walk {
    int64_t lines, stride, rounds;
};

static void footprint(void *walk, const int64_t *begin, const int64_t *end, ashlar_rectangle *r)
{
    (void)begin, (void)end;
    const struct walk *w = walk;
    r[0] = (ashlar_rectangle){0, 0, 1, w->lines * w->stride};
}

static void kernel(void *walk, const int64_t *begin, const int64_t *end, const ashlar_window *w)
{
    (void)walk, (void)begin, (void)end, (void)w;
}

static void trace(void *walk, const int64_t *begin, const int64_t *end, const ashlar_window *window,
                  ashlar_probe *probe)
{
    (void)begin, (void)end;
    const struct walk *w = walk;
    for (int64_t i = 0; i < w->rounds * w->lines; i++)
        ashlar_probe_touch(probe, 0, (char *)window->data + i % w->lines * w->stride,
                           ASHLAR_ACCESS_READ);
}

static void expect_cycles(double got, double want)
{
    describe_case("%.2f cycles, and not %.2f", got, want);
    expect(fabs(got - want) < 0.01);
}

/* Each access also works for 10 cycles. */
static double cycles_of(struct walk walk, const char *mapping)
{
    static char data[4 * WAY];
    ashlar_loop loop = {0, 1, 1, 0};
    ashlar_array array = {"a", data, 1, 0, ASHLAR_USE_READ};
    ashlar_nest nest = {sizeof nest, 1, 1, &loop, &array, &walk, footprint, kernel, trace, 10};
    double cycles;
    expect(!ashlar_stream_simulate(NULL, &nest, mapping, &cycles));
    return cycles;
}

/* The last lines join main memory's queue when the core ends, and the run lasts until they leave.
 */
static void misses_stall_as_the_description_says(void **state)
{
    (void)state;
    expect_cycles(cycles_of((struct walk){4, LINE, 2}, "a=cached"), 80 + 41.5 + 3 * 23.2 + 4 * 6);
    expect_cycles(cycles_of((struct walk){4, 3L * LINE, 2}, "a=cached"), 80 + 4 * 41.5 + 4 * 6);
    expect_cycles(cycles_of((struct walk){4, LINE, 2}, "a=local:single"),
                  100 + 4 * 12 + 80 + 4 * 3.5);
    expect_cycles(cycles_of((struct walk){4, LINE, 2}, "a=shared:single"),
                  100 + 4 * 6 + 80 + 9.5 + 3 * 7.4);
}

static void three_lines_in_a_set_of_two_ways_always_miss(void **state)
{
    (void)state;
    expect_cycles(cycles_of((struct walk){2, WAY, 2}, "a=cached"), 40 + 2 * 41.5 + 2 * 6);
    expect_cycles(cycles_of((struct walk){3, WAY, 2}, "a=cached"), 60 + 6 * 41.5 + 6 * 6);
}

/* Each core starts a transfer of 80 lines, works, and then waits for it. */
static double replay(int cores, enum level level, float work)
{
    struct description chip;
    struct core_step steps[8][2];
    struct core_log logs[8];
    expect(!description_read(NULL, &chip));
    for (int core = 0; core < cores; core++) {
        steps[core][0] = (struct core_step){0, STEP_TRANSFER, level, 80, 80 * LINE};
        steps[core][1] = (struct core_step){.cycles = work, .kind = STEP_WAIT};
        logs[core] = (struct core_log){steps[core], 2, 2, false};
    }
    return queues_replay(&chip, logs, cores);
}

static void transfers_overlap_work_and_queue_for_main_memory(void **state)
{
    (void)state;
    expect_cycles(replay(1, LEVEL_LOCAL, 500), 100 + 80 * 12);
    expect_cycles(replay(1, LEVEL_LOCAL, 5000), 5000);
    expect_cycles(replay(2, LEVEL_LOCAL, 0), 100 + 80 * 12);
    expect_cycles(replay(2, LEVEL_SHARED, 0), 100 + 2 * 80 * 6);
    expect_cycles(replay(8, LEVEL_LOCAL, 0), 100 + 8 * 80 * 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(misses_stall_as_the_description_says),
        cmocka_unit_test(three_lines_in_a_set_of_two_ways_always_miss),
        cmocka_unit_test(transfers_overlap_work_and_queue_for_main_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
