/* Runs each case and its translation on the same memory, and demands the same bits. It is linked
 * with the library's entry points wrapped, and prints how many cases reached each. */
#include "fill.h"

#include <ashlar/streaming.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
static const int trials[][4] = {{13, 11, ELEMENTS, 2 * ELEMENTS},
                                {4, 14, ELEMENTS, 2 * ELEMENTS},
                                {1, 1, ELEMENTS, 2 * ELEMENTS},
                                {0, 5, ELEMENTS, 2 * ELEMENTS},
                                {9, 8, ELEMENTS, 0},
                                {9, 8, ELEMENTS, ELEMENTS + SIDE + 1},
                                {7, 9, 1, 2 * ELEMENTS}};

static void run(const struct test_case *test, const int trial[4], char *memory)
{
    const size_t size = test->data == FLOATS || test->data == UNSIGNED ? 4 : 8;
    fill(memory, test->data);
    test->run(trial[0], trial[1], SIDE, memory, memory + size * trial[2], memory + size * trial[3]);
}

int main(void)
{
    char *expected = calloc(1, BYTES), *actual = calloc(1, BYTES);
    int totals[KINDS] = {0};
    for (int i = 0; originals[i].name; i++) {
        memset(reached, 0, sizeof reached);
        for (size_t t = 0; t < sizeof trials / sizeof *trials; t++) {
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
    free(expected);
    free(actual);
    return 0;
}
