/* The library's default context. An error of the library fails the command. */
#ifndef ASHLAR_TOOLS_COMMON_LIBRARY_H
#define ASHLAR_TOOLS_COMMON_LIBRARY_H

#include <ashlar/ashlar.h>

/* How a factorization ran. */
struct run {
    double seconds, flops;
    int64_t statistics[ASHLAR_STATISTIC_INTEGER_TASKS + 1];
};

/* Shows progress on a terminal. Fails on a bad ASHLAR_ variable. */
void start_library(void);

/* NULL is the default context. */
int64_t option_value(ashlar_context *context, ashlar_option option);

/* Both are of the latest call. */
int64_t statistic(ashlar_statistic which);
struct run run_since(double start, double flops);

#endif
