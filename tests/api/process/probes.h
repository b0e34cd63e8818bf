/* A look at this process from outside, and one small job to look at. */
#ifndef ASHLAR_TESTS_API_PROCESS_PROBES_H
#define ASHLAR_TESTS_API_PROCESS_PROBES_H

#include "support/setups.h"

/* A field of /proc/self/status, or of one thread's. */
int64_t process_status(const char *field);
uint64_t thread_status(int thread, const char *field, int base);

/* Fills `ids` with Ashlar's threads, up to `most`, and returns how many there are. */
int ashlar_threads(int *ids, int most);

/* Cholesky of min(i, j), whose factor is exactly all ones. It calls no BLAS, and no cmocka. */
bool factors_exactly(ashlar_context *context, int64_t n);

/* Runs the function in a forked child, which must end by exit() with it having held. */
bool holds_in_child(bool (*holds)(void));
void expect_in_child(bool (*holds)(void));

#endif
