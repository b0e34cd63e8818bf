/* Runs each case and its translation on the same memory, and demands the same bits. The
 * translation may read and write only the pages that the original has. This is linked with the
 * library's entry points wrapped, and prints how many cases reached each. */
#define _DEFAULT_SOURCE
#include "fill.h"

#include <ashlar/streaming.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STREAM, SEMIRING, GEMM, KINDS, BYTES = 4 * ELEMENTS * 8 };

static int reached[KINDS];

static ashlar_status counted(int kind, ashlar_status status)
{
    if (status != ASHLAR_SUCCESS) {
        fprintf(stderr, "%s\n", ashlar_last_error());
        exit(1);
    }
    reached[kind] = 1;
    return status;
}

__typeof__(ashlar_stream) __real_ashlar_stream;
__typeof__(ashlar_semiring_product) __real_ashlar_semiring_product;
__typeof__(ashlar_dgemm) __real_ashlar_dgemm;

ashlar_status __wrap_ashlar_stream(ashlar_scratchpad *pad, const ashlar_nest *nest, const char *map)
{
    return counted(STREAM, __real_ashlar_stream(pad, nest, map));
}

ashlar_status __wrap_ashlar_semiring_product(ashlar_scratchpad *pad, const ashlar_semiring *ring,
                                             int layout, char ta, char tb, int64_t m, int64_t n,
                                             int64_t k, const void *alpha, void *c, int64_t ldc,
                                             const void *beta, const void *a, int64_t lda,
                                             const void *b, int64_t ldb, const void *constants)
{
    return counted(SEMIRING,
                   __real_ashlar_semiring_product(pad, ring, layout, ta, tb, m, n, k, alpha, c, ldc,
                                                  beta, a, lda, b, ldb, constants));
}

ashlar_status __wrap_ashlar_dgemm(ashlar_scratchpad *pad, int layout, char ta, char tb, int64_t m,
                                  int64_t n, int64_t k, double alpha, const double *a, int64_t lda,
                                  const double *b, int64_t ldb, double beta, double *c, int64_t ldc)
{
    return counted(GEMM, __real_ashlar_dgemm(pad, layout, ta, tb, m, n, k, alpha, a, lda, b, ldb,
                                             beta, c, ldc));
}

/* Sizes, then where b and c start. The last three make arrays overlap. */
static int trials[][4] = {{13, 11, ELEMENTS, 2 * ELEMENTS},
                          {4, 14, ELEMENTS, 2 * ELEMENTS},
                          {1, 1, ELEMENTS, 2 * ELEMENTS},
                          {0, 5, ELEMENTS, 2 * ELEMENTS},
                          {9, 8, ELEMENTS, 0},
                          {9, 8, ELEMENTS, ELEMENTS + SIDE + 1},
                          {7, 9, 1, 2 * ELEMENTS}};

static char *expected, *actual;
static size_t page;
static volatile int rights[BYTES / 4096 + 1]; /* that the original has needed, for each page */
static const char *volatile running;

/* The original is let read a page at its first fault, and write it at the second. */
static void on_fault(int number, siginfo_t *fault, void *context)
{
    (void)number, (void)context;
    const size_t at = (uintptr_t)fault->si_addr - (uintptr_t)expected;
    if (at >= BYTES) {
        dprintf(2, "%s touches a page as the original does not\n", running);
        _exit(1);
    }
    rights[at / page] = rights[at / page] ? PROT_READ | PROT_WRITE : PROT_READ;
    mprotect(expected + at / page * page, page, rights[at / page]);
}

static void run(const struct test_case *test, const int trial[4], char *memory)
{
    const size_t size = test->data == FLOATS || test->data == UNSIGNED ? 4 : 8;
    fill(memory, test->data);
    mprotect(memory, BYTES, PROT_NONE);
    for (size_t p = 0; p * page < BYTES; p++)
        if (memory == expected)
            rights[p] = PROT_NONE;
        else if (rights[p])
            mprotect(memory + p * page, page, rights[p]);
    running = test->name;
    test->run(trial[0], trial[1], SIDE, memory, memory + size * trial[2], memory + size * trial[3]);
    mprotect(memory, BYTES, PROT_READ | PROT_WRITE);
}

/* Two arguments are the sizes of the only trial. */
int main(int argc, char **argv)
{
    const size_t count = argc == 3 ? 1 : sizeof trials / sizeof *trials;
    for (int i = 1; argc == 3 && i < argc; i++)
        trials[0][i - 1] = (int)strtol(argv[i], NULL, 10);
    page = (size_t)getpagesize();
    expected = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    actual = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    int totals[KINDS] = {0};
    for (int i = 0; originals[i].name; i++) {
        memset(reached, 0, sizeof reached);
        for (size_t t = 0; t < count; t++) {
            run(&originals[i], trials[t], expected);
            run(&translations[i], trials[t], actual);
            if (memcmp(expected, actual, BYTES) != 0) {
                fprintf(stderr, "%s differs in trial %zu\n", originals[i].name, t);
                exit(1);
            }
        }
        for (int kind = 0; kind < KINDS; kind++)
            totals[kind] += reached[kind];
    }
    printf("equal\ntiled %d\nsemiring %d\ngemm %d\n", totals[STREAM], totals[SEMIRING],
           totals[GEMM]);
    return 0;
}
