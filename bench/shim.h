/* Google Benchmark, as much of it as cases written in C need. */
#ifndef ASHLAR_BENCH_SHIM_H
#define ASHLAR_BENCH_SHIM_H

#ifdef __cplusplus
extern "C" {
#else
#include <stdbool.h>
#endif

struct bench_state;

/* Takes Google Benchmark's flags out of the arguments. */
void bench_init(int *argc, char **argv);

void bench_register(const char *name, void (*run)(struct bench_state *, const void *),
                    const void *argument);

/* A case loops while this holds, and reports each iteration's time. */
bool bench_next(struct bench_state *state);
void bench_took(struct bench_state *state, double seconds);

void bench_counter(struct bench_state *state, const char *name, double value);
void bench_label(struct bench_state *state, const char *label);

/* Ends the loop. */
void bench_fail(struct bench_state *state, const char *message);

/* Returns how many cases failed. */
int bench_run(void);

#ifdef __cplusplus
}
#endif

#endif
