/* Random calls of the level-3 routines, checked against products in double complex. */
#ifndef ASHLAR_TESTS_SCRATCHPAD_PRODUCTS_CASES_H
#define ASHLAR_TESTS_SCRATCHPAD_PRODUCTS_CASES_H

#include <ashlar/scratchpad.h>

#include "support/matrices.h"

enum routine { GEMM, SYMM, HEMM, SYRK, HERK, SYR2K, HER2K, TRMM, TRSM, ROUTINES };

/* In a real precision a Hermitian routine is the symmetric one. */
struct level3_case {
    enum routine routine;
    char type;
    int layout;
    char side, uplo, transa, transb, diag;
    int64_t m, n, k;
    double complex alpha, beta;

    /* C is the output, which for trmm and trsm is their B. All that must not matter is NaN. */
    struct stored a, b, c;
    struct dense expected;
};

/* The number picks the routine and precision, and seeds the rest. Frees the case before. */
struct level3_case draw_case(int number, int64_t largest);

/* The same with m = n = k, and scalars that are neither 0 nor 1. */
struct level3_case square_case(int number, int64_t order);

/* As square_case, but C has this many rows as it is stored; or, beside a triangle, this many
 * right-hand sides. */
struct level3_case tall_case(int number, int64_t rows, int64_t others);

/* As draw_case, but one of the sizes that the routine has is from 1 to `few`. */
struct level3_case skinny_case(int number, int64_t largest, int64_t few);

ashlar_status run_case(ashlar_scratchpad *pad, const struct level3_case *c);
void expect_right(ashlar_scratchpad *pad, const struct level3_case *c);

/* How many numbers cover every routine and precision. */
enum { CASE_KINDS = 4 * ROUTINES };

ashlar_scratchpad *new_pad(ashlar_context *context, const ashlar_dma *dma, int64_t bytes);
void set_pad(ashlar_scratchpad *pad, ashlar_scratchpad_option option, int64_t value);
int64_t planned(ashlar_scratchpad *pad, ashlar_plan_figure figure);

/* Makes a `strict` scratchpad the default. The second says whether one of those has made a put
 * since it was made, or since the last time of asking. */
ashlar_scratchpad *new_counted_default(ashlar_context *context, int64_t bytes);
bool moved_data(void);

/* A back end's `parallel`, all on the calling thread. It counts its calls, and notes the threads of
 * the latest. */
void last_to_first(void *state, int64_t threads, void (*body)(void *, int64_t), void *argument);
extern struct launched {
    int times;
    int64_t threads;
} launched;

/* Picks one of the kernel sets that this CPU can run. */
void use_random_kernels(ashlar_context *context);

void expect_message(const char *part);

/* Makes the context, runs the tests and frees everything. Gives the number of failures. */
int run_with_context(const struct CMUnitTest *tests, int count, ashlar_context **context);

#endif
