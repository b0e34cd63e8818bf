#include "shim.h"

#include <benchmark/benchmark.h>

struct bench_state {
    benchmark::State &state;
};

static int failures;

void bench_init(int *argc, char **argv)
{
    benchmark::Initialize(argc, argv);
}

void bench_register(const char *name, void (*run)(bench_state *, const void *),
                    const void *argument)
{
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it
    benchmark::RegisterBenchmark(name,
                                 [=](benchmark::State &state) {
                                     bench_state wrapped{state};
                                     run(&wrapped, argument);
                                 })
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
}

bool bench_next(bench_state *state)
{
    return state->state.KeepRunning();
}

void bench_took(bench_state *state, double seconds)
{
    state->state.SetIterationTime(seconds);
}

void bench_counter(bench_state *state, const char *name, double value)
{
    state->state.counters[name] = value;
}

void bench_label(bench_state *state, const char *label)
{
    state->state.SetLabel(label);
}

void bench_fail(bench_state *state, const char *message)
{
    failures++;
    state->state.SkipWithError(message);
}

int bench_run(void)
{
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return failures;
}
