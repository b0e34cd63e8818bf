/* beside LARGEST: times each case beside its translation, for n = m = 2, 3, 4, 6, 8, 12, ... up to
 * LARGEST, or until the original is slow. Prints the name, n and the two times in seconds. Results
 * that differ give exit code 1. */
#include "fill.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 13 };
static const double least_batch = 2e-4, slow = 4e-3;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static size_t bytes_apart(const struct test_case *test)
{
    return (test->data == FLOATS || test->data == UNSIGNED ? 4 : 8) * (size_t)ELEMENTS;
}

static double seconds_of(const struct test_case *test, int n, long calls, char *memory)
{
    const size_t apart = bytes_apart(test);
    const double start = now();
    for (long i = 0; i < calls; i++)
        test->run(n, n, SIDE, memory, memory + apart, memory + 2 * apart);
    return now() - start;
}

/* Both work on the same memory, so that it lies alike in the caches. Gives the original's time. */
static double race(const struct test_case *pair[2], int n, char *memory)
{
    long calls = 1;
    while (seconds_of(pair[0], n, calls, memory) < least_batch)
        calls *= 2;
    double best[2] = {INFINITY, INFINITY};
    for (int turn = 0; turn < 2 * ROUNDS; turn++)
        best[turn % 2] =
            fmin(best[turn % 2], seconds_of(pair[turn % 2], n, calls, memory) / (double)calls);
    printf("%s %d %g %g\n", pair[0]->name, n, best[0], best[1]);
    return best[0];
}

static bool agree(const struct test_case *pair[2], int n, const char *start, char *memory[2])
{
    /* No case goes past row or plane 5 n + 30. */
    const size_t apart = bytes_apart(pair[0]), row = SIDE > DEPTH * DEPTH ? SIDE : DEPTH * DEPTH;
    const size_t used = (size_t)fmin((double)apart, 8.0 * (5 * n + 30) * (double)row);
    for (int side = 0; side < 2; side++) {
        for (size_t at = 0; at < 3 * apart; at += apart)
            memcpy(memory[side] + at, start + at, used);
        seconds_of(pair[side], n, 1, memory[side]);
    }
    bool equal = true;
    for (size_t at = 0; at < 3 * apart; at += apart)
        equal &= memcmp(memory[0] + at, memory[1] + at, used) == 0;
    return equal;
}

int main(int argc, char **argv)
{
    const size_t bytes = 4 * sizeof(double) * ELEMENTS;
    char *start = calloc(1, bytes), *memory[2] = {malloc(bytes), malloc(bytes)};
    if (argc != 2 || !start || !memory[0] || !memory[1])
        exit(2);
    for (int i = 0; originals[i].name; i++) {
        const struct test_case *pair[2] = {&originals[i], &translations[i]};
        fill(start, pair[0]->data);
        for (int n = 2; n <= strtol(argv[1], NULL, 10); n += n & (n - 1) ? n / 3 : n / 2) {
            if (!agree(pair, n, start, memory)) {
                fprintf(stderr, "%s differs for n = %d\n", pair[0]->name, n);
                exit(1);
            }
            if (race(pair, n, memory[0]) > slow)
                break;
        }
    }
    exit(0);
}
