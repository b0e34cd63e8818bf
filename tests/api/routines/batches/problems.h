/* Random batches in host memory, and calls on them. */
#ifndef ASHLAR_TESTS_API_ROUTINES_BATCHES_PROBLEMS_H
#define ASHLAR_TESTS_API_ROUTINES_BATCHES_PROBLEMS_H

#include "api/routines/suites.h"
#include "base/view.h"

enum routine { POTRF, POTRS, POSV, GETRF, GETRS, GESV, GEQRF, GELS, ROUTINES };
enum { MOST = 150 };

/* B is geqrf's tau too. The matrices are those before any factorization. */
struct problem {
    enum routine routine;
    char trans;
    int64_t m, n, nrhs, count;
    struct dense a[MOST], b[MOST];
};

/* An array of matrices, with NaN wherever they are not. */
struct stack {
    struct stored first;
    int64_t stride;
    size_t bytes;
};

struct run {
    struct stack a, b;
    int64_t *ipiv, stride_ipiv, *pivots;
};

bool only_solves(enum routine routine);

struct stored member(struct stack stack, int64_t i);

/* Close together, with gaps, or interleaved. A tau has no leading dimension to interleave by. */
struct stack new_stack(struct setup s, const struct dense *matrices, int64_t count, bool is_tau);

struct problem *new_problem(struct setup s, enum routine routine, int64_t m, int64_t n,
                            int64_t count);

struct dense as_given(struct setup s, const struct problem *p, int64_t i);

ashlar_status call_single(struct setup s, const struct problem *p, enum routine routine,
                          struct stored a, int64_t *ipiv, struct stored b, int64_t *pivot);

struct run prepare(struct setup s, const struct problem *p);

ashlar_status call_batch(struct setup s, const struct problem *p, enum routine routine,
                         struct run r);

/* The routines that only solve get their factors from a batch too. */
struct run run_problem(struct setup s, const struct problem *p);

bool have_same_bits(struct dense a, struct dense b);

void expect_same_bits(const struct problem *p, struct run r, int64_t i, struct run other,
                      int64_t j);

struct setup untiled(struct setup s);

/* Column k, and for Cholesky row k, becomes a multiple of the first. */
void make_dependent(const struct problem *p, struct dense a, int64_t k, double multiple);

#endif
