/* Matrices for geqp3 and gelsy, and checks of their results against LAPACK. */
#ifndef ASHLAR_TESTS_API_ROUTINES_PIVOTED_QR_CHECKS_H
#define ASHLAR_TESTS_API_ROUTINES_PIVOTED_QR_CHECKS_H

#include "api/routines/suites.h"
#include "base/view.h"

/* Each call runs several graphs, so simulated GPUs get a sample of the setups. */
#define FOR_CASES(s, rounds)                                              \
    for (struct setup s = setup_or_direct(0, rounds);                     \
         (s).number < repeats(((rounds) + !(s).on_gpus) * setup_count()); \
         (s) = setup_or_direct((s).number + ((s).on_gpus ? 5 : 1), rounds))

bool is_single_type(char type);

void scale_column(struct dense a, int64_t j, double factor);

struct dense low_rank_matrix(char type, int64_t m, int64_t n, int64_t rank);

/* All its columns tie at every step, but for a nudge that keeps them in order. */
struct dense kahan_matrix(char type, int64_t n, double cosine);

int64_t *no_fixed_columns(int64_t n);

int64_t *some_fixed_columns(int64_t n, int64_t one_in);

ashlar_status geqp3(struct setup s, struct stored f, int64_t *jpvt, struct stored *tau);

/* Every column of A P - Q R is small beside that column of A. */
void check_factors(char type, struct dense a, struct dense f, struct dense tau, const int64_t *jpvt,
                   int64_t fixed);

int64_t *check_free(struct setup s, struct dense a);

/* Random norms come near a tie in single precision, so there only the fixed columns must agree. */
void compare_pivots(struct setup s, struct dense a, int64_t *jpvt);

ashlar_status gelsy(struct setup s, struct stored a, struct stored b, int64_t *jpvt, double rcond,
                    int64_t *rank);

/* The rows below the right-hand sides are NaN. */
struct stored store_sides(struct setup s, struct dense a, struct dense b);

/* LAPACK's solution replaces B. */
int64_t reference_gelsy(struct dense a, struct dense b, const int64_t *jpvt, double rcond);

/* A's nonzero singular values are near 1. It and B are given to Ashlar with their scales. */
void check_gelsy(struct setup s, struct dense a, int64_t *jpvt, double a_scale, double b_scale);

#endif
