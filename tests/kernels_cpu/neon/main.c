/* Runs the benchmark's routines once each, on random small cases, for their residual checks alone.
 * It stands in for the libraries that a cross-compiler lacks: Google Benchmark, hwloc, Jansson. */
#include <ashlar/ashlar.h>
#include <stdio.h>

#include "base/topology.h"
#include "host/case.h"
#include "plan/table.h"

struct bench_state {
    int turns;
    bool right;
};

const struct topology *topology_get(void)
{
    static struct topology topology = {.cpu_name = "qemu"};
    for (int cpu = 0; !topology.core_of[MOST_CPUS - 1]; cpu++)
        topology.core_of[cpu] = (short)cpu;
    return &topology;
}

bool ashlar_private_table_read(const char *path, struct table *table,
                               char cause[static CAUSE_BYTES])
{
    (void)path, (void)table;
    snprintf(cause, CAUSE_BYTES, "this build reads no JSON");
    return false;
}

bool bench_next(struct bench_state *state)
{
    return state->turns++ == 0;
}

void bench_took(struct bench_state *state, double seconds)
{
    (void)seconds;
    state->right = true;
}

void bench_fail(struct bench_state *state, const char *message)
{
    (void)state;
    puts(message);
}

void bench_counter(struct bench_state *state, const char *name, double value)
{
    (void)state, (void)name, (void)value;
}

void bench_label(struct bench_state *state, const char *label)
{
    (void)state, (void)label;
}

static int64_t below(int64_t end)
{
    static int64_t draws;
    return (int64_t)((noise(draws++) + 1) / 2 * (double)end);
}

int main(void)
{
    enum { CASES = 8 * ROUTINES * PRECISIONS };
    int failed = 0;
    if (ashlar_set_option(NULL, ASHLAR_OPTION_KERNELS, ASHLAR_KERNELS_NEON) || !library_open(NULL))
        return 1;
    for (int i = 0; i < CASES; i++) {
        struct bench_case c = {
            .routine = i % ROUTINES, .precision = i / ROUTINES % PRECISIONS, .batch = 1};
        if (c.routine == MIXED_POSV)
            c.precision = is_complex(c.precision) ? PRECISION_Z : PRECISION_D;
        c.n = 1 + below(i < CASES - ROUTINES ? 70 : 300);
        c.m = c.n + (c.routine < GETRF ? 0 : c.n < 12 ? 9000 : below(60));
        c.nrhs = 1 + below(20);
        c.rank = c.routine == PSTRF ? 1 + below(c.n) : c.n;
        c.pad = below(3);
        c.upper = below(2);
        c.by_rows = below(2);
        ashlar_set_option(NULL, ASHLAR_OPTION_TILE, below(3) ? 6 + below(40) : ASHLAR_AUTO);
        struct bench_state state = {0};
        run_routine(&state, &c);
        if (!state.right)
            printf("case %d failed\n", i);
        failed += !state.right;
    }
    printf("neon: %d passed, %d failed\n", CASES - failed, failed);
    return failed > 0;
}
