/* Level-3 BLAS and semiring products through a scratchpad memory, for any back end.
 *
 * The routines take CBLAS's arguments, with the letters, layouts, sizes and statuses of ashlar.h.
 * After ASHLAR_ERROR_BACK_END the output holds unfinished work, and after any other failure it is
 * as it was. Enumerators keep their values in every release, and new ones are appended. */
#ifndef ASHLAR_SCRATCHPAD_H
#define ASHLAR_SCRATCHPAD_H

#include <ashlar/ashlar.h>
#include <ashlar/dma.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Scratchpads ----------------------------------------------------------------------------- */

/* A started back end and its options. Calls on one scratchpad take turns.
 *
 * A routine also takes NULL, for the default scratchpad. The built-in default has the default
 * context and the back end that ASHLAR_DMA names, and each thread in a call has one to itself. */
typedef struct ashlar_scratchpad ashlar_scratchpad;

/* The built-in back end "direct", "memcpy", "threads", "strict" or "cuda"; otherwise NULL. Its
 * `init` takes an ashlar_context as `user`. */
const ashlar_dma *ashlar_dma_named(const char *name);

/* Copies the table and calls its `init` with `user` and `bytes`; a built-in one is given the
 * context in place of `user`. The context supplies threads and kernels, and must outlast the
 * scratchpad. A NULL table means the one that ASHLAR_DMA names. `bytes` is the size of the
 * scratchpad, or ASHLAR_AUTO for ASHLAR_SCRATCHPAD or else the back end's own. */
ashlar_status ashlar_scratchpad_create(ashlar_context *context, const ashlar_dma *dma, void *user,
                                       int64_t bytes, ashlar_scratchpad **pad);

/* No call that names it may be running. It ceases to be the default, and calls that have it as that
 * are waited for. NULL is ignored. */
void ashlar_scratchpad_destroy(ashlar_scratchpad *pad);

/* Makes `pad` the default for every thread, and so for translated code and the BLAS drop-in. NULL
 * restores the built-in default. Calls that have begun end where they began. A forked child starts
 * with the built-in default, and a call's kernels and back end always have that one. */
void ashlar_scratchpad_set_default(ashlar_scratchpad *pad);

/* What NULL would now mean to this thread; or NULL, for the built-in default. */
ashlar_scratchpad *ashlar_scratchpad_default(void);

/* Not 0 if `pad`, or for NULL the default, is the built-in "direct" with no limit on its size. Work
 * that is done without it then bypasses no back end. */
int ashlar_scratchpad_is_direct(ashlar_scratchpad *pad);

/* The same for NULL, and one load while the built-in default is direct. Only Ashlar writes this. */
extern int ashlar_known_direct;
#define ASHLAR_DEFAULT_IS_DIRECT                                                     \
    (__builtin_expect(__atomic_load_n(&ashlar_known_direct, __ATOMIC_RELAXED), 1) || \
     ashlar_scratchpad_is_direct(0))

/* The table and its state, for a program's own transfers and allocations between calls. */
ashlar_status ashlar_scratchpad_back_end(ashlar_scratchpad *pad, const ashlar_dma **dma,
                                         void **state);

/* Each starts as ASHLAR_AUTO. From L1_BYTES on they describe the chip to the block-size model. */
typedef enum ashlar_scratchpad_option {
    ASHLAR_SCRATCHPAD_THREADS = 0,  /* in place of the context's */
    ASHLAR_SCRATCHPAD_HELPERS = 1,  /* the most threads that move data at once */
    ASHLAR_SCRATCHPAD_SCHEDULE = 2, /* an ashlar_schedule */
    ASHLAR_SCRATCHPAD_L1_BYTES = 3,
    ASHLAR_SCRATCHPAD_L2_BYTES = 4,
    ASHLAR_SCRATCHPAD_L3_BYTES = 5,
    ASHLAR_SCRATCHPAD_FMA_LATENCY = 6,      /* in cycles */
    ASHLAR_SCRATCHPAD_FMA_UNITS = 7,        /* vector multiply-adds that start in a cycle */
    ASHLAR_SCRATCHPAD_THREAD_BANDWIDTH = 8, /* bytes that one helper moves in 1000 cycles */
    ASHLAR_SCRATCHPAD_TOTAL_BANDWIDTH = 9,  /* the same for any number of helpers together */

    /* 1 if the cores can read global memory, and see there what a finished put wrote. A product's
     * cores then pack A and B straight into the scratchpad, with no get, and `watch` hears only of
     * that side. The default is 0, but 1 for "memcpy" unless its `get` has been replaced. It is
     * ignored with `compute`. */
    ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL = 10
} ashlar_scratchpad_option;

typedef enum ashlar_schedule {
    ASHLAR_SCHEDULE_PERCOLATION = 0,
    ASHLAR_SCHEDULE_BARRIERS = 1 /* all threads move, then all compute, in equal shares */
} ashlar_schedule;

ashlar_status ashlar_scratchpad_set(ashlar_scratchpad *pad, ashlar_scratchpad_option option,
                                    int64_t value);

typedef enum ashlar_plan_figure {
    ASHLAR_PLAN_ROWS = 0, /* of a block of C, as a column-major array */
    ASHLAR_PLAN_COLS = 1,
    ASHLAR_PLAN_DEPTH = 2,
    ASHLAR_PLAN_THREADS = 3,
    ASHLAR_PLAN_HELPERS = 4,
    ASHLAR_PLAN_BYTES = 5 /* taken from the scratchpad */
} ashlar_plan_figure;

/* What the model chose for the latest routine that had work to do. trmm and trsm run several
 * products, and give the one that took the most bytes. */
ashlar_status ashlar_scratchpad_plan(ashlar_scratchpad *pad, ashlar_plan_figure figure,
                                     int64_t *value);

/* ---- Level 3 --------------------------------------------------------------------------------- */

/* As in BLAS: with beta = 0 the values in C do not matter, and with alpha = 0 A and B are not read.
 * The triangle that `uplo` leaves out is neither used nor written. */

/* C = alpha op(A) op(B) + beta C */
ashlar_status ashlar_sgemm(ashlar_scratchpad *pad, int layout, char transa, char transb, int64_t m,
                           int64_t n, int64_t k, float alpha, const float *a, int64_t lda,
                           const float *b, int64_t ldb, float beta, float *c, int64_t ldc);
ashlar_status ashlar_dgemm(ashlar_scratchpad *pad, int layout, char transa, char transb, int64_t m,
                           int64_t n, int64_t k, double alpha, const double *a, int64_t lda,
                           const double *b, int64_t ldb, double beta, double *c, int64_t ldc);
ashlar_status ashlar_cgemm(ashlar_scratchpad *pad, int layout, char transa, char transb, int64_t m,
                           int64_t n, int64_t k, ashlar_complex_float alpha,
                           const ashlar_complex_float *a, int64_t lda,
                           const ashlar_complex_float *b, int64_t ldb, ashlar_complex_float beta,
                           ashlar_complex_float *c, int64_t ldc);
ashlar_status ashlar_zgemm(ashlar_scratchpad *pad, int layout, char transa, char transb, int64_t m,
                           int64_t n, int64_t k, ashlar_complex_double alpha,
                           const ashlar_complex_double *a, int64_t lda,
                           const ashlar_complex_double *b, int64_t ldb, ashlar_complex_double beta,
                           ashlar_complex_double *c, int64_t ldc);

/* C = alpha A B + beta C (`side` 'L') or alpha B A + beta C ('R'), for a symmetric or Hermitian A.
 */
ashlar_status ashlar_ssymm(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, float alpha, const float *a, int64_t lda, const float *b,
                           int64_t ldb, float beta, float *c, int64_t ldc);
ashlar_status ashlar_dsymm(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, double alpha, const double *a, int64_t lda, const double *b,
                           int64_t ldb, double beta, double *c, int64_t ldc);
ashlar_status ashlar_csymm(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, ashlar_complex_float alpha, const ashlar_complex_float *a,
                           int64_t lda, const ashlar_complex_float *b, int64_t ldb,
                           ashlar_complex_float beta, ashlar_complex_float *c, int64_t ldc);
ashlar_status ashlar_zsymm(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, ashlar_complex_double alpha, const ashlar_complex_double *a,
                           int64_t lda, const ashlar_complex_double *b, int64_t ldb,
                           ashlar_complex_double beta, ashlar_complex_double *c, int64_t ldc);
ashlar_status ashlar_chemm(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, ashlar_complex_float alpha, const ashlar_complex_float *a,
                           int64_t lda, const ashlar_complex_float *b, int64_t ldb,
                           ashlar_complex_float beta, ashlar_complex_float *c, int64_t ldc);
ashlar_status ashlar_zhemm(ashlar_scratchpad *pad, int layout, char side, char uplo, int64_t m,
                           int64_t n, ashlar_complex_double alpha, const ashlar_complex_double *a,
                           int64_t lda, const ashlar_complex_double *b, int64_t ldb,
                           ashlar_complex_double beta, ashlar_complex_double *c, int64_t ldc);

/* C = alpha op(A) op(A)^T + beta C, or with ^H. */
ashlar_status ashlar_ssyrk(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, float alpha, const float *a, int64_t lda, float beta,
                           float *c, int64_t ldc);
ashlar_status ashlar_dsyrk(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, double alpha, const double *a, int64_t lda, double beta,
                           double *c, int64_t ldc);
ashlar_status ashlar_csyrk(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, ashlar_complex_float alpha, const ashlar_complex_float *a,
                           int64_t lda, ashlar_complex_float beta, ashlar_complex_float *c,
                           int64_t ldc);
ashlar_status ashlar_zsyrk(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, ashlar_complex_double alpha, const ashlar_complex_double *a,
                           int64_t lda, ashlar_complex_double beta, ashlar_complex_double *c,
                           int64_t ldc);
ashlar_status ashlar_cherk(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, float alpha, const ashlar_complex_float *a, int64_t lda,
                           float beta, ashlar_complex_float *c, int64_t ldc);
ashlar_status ashlar_zherk(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                           int64_t k, double alpha, const ashlar_complex_double *a, int64_t lda,
                           double beta, ashlar_complex_double *c, int64_t ldc);

/* C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C, or with ^H and then conj(alpha). */
ashlar_status ashlar_ssyr2k(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, float alpha, const float *a, int64_t lda, const float *b,
                            int64_t ldb, float beta, float *c, int64_t ldc);
ashlar_status ashlar_dsyr2k(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, double alpha, const double *a, int64_t lda, const double *b,
                            int64_t ldb, double beta, double *c, int64_t ldc);
ashlar_status ashlar_csyr2k(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, ashlar_complex_float alpha, const ashlar_complex_float *a,
                            int64_t lda, const ashlar_complex_float *b, int64_t ldb,
                            ashlar_complex_float beta, ashlar_complex_float *c, int64_t ldc);
ashlar_status ashlar_zsyr2k(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, ashlar_complex_double alpha, const ashlar_complex_double *a,
                            int64_t lda, const ashlar_complex_double *b, int64_t ldb,
                            ashlar_complex_double beta, ashlar_complex_double *c, int64_t ldc);
ashlar_status ashlar_cher2k(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, ashlar_complex_float alpha, const ashlar_complex_float *a,
                            int64_t lda, const ashlar_complex_float *b, int64_t ldb, float beta,
                            ashlar_complex_float *c, int64_t ldc);
ashlar_status ashlar_zher2k(ashlar_scratchpad *pad, int layout, char uplo, char trans, int64_t n,
                            int64_t k, ashlar_complex_double alpha, const ashlar_complex_double *a,
                            int64_t lda, const ashlar_complex_double *b, int64_t ldb, double beta,
                            ashlar_complex_double *c, int64_t ldc);

/* B = alpha op(A) B (`side` 'L') or alpha B op(A) ('R'), for a triangular A. */
ashlar_status ashlar_strmm(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, float alpha, const float *a,
                           int64_t lda, float *b, int64_t ldb);
ashlar_status ashlar_dtrmm(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, double alpha, const double *a,
                           int64_t lda, double *b, int64_t ldb);
ashlar_status ashlar_ctrmm(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, ashlar_complex_float alpha,
                           const ashlar_complex_float *a, int64_t lda, ashlar_complex_float *b,
                           int64_t ldb);
ashlar_status ashlar_ztrmm(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, ashlar_complex_double alpha,
                           const ashlar_complex_double *a, int64_t lda, ashlar_complex_double *b,
                           int64_t ldb);

/* The same with op(A)^-1. As in BLAS, a zero on the diagonal is not looked for. */
ashlar_status ashlar_strsm(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, float alpha, const float *a,
                           int64_t lda, float *b, int64_t ldb);
ashlar_status ashlar_dtrsm(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, double alpha, const double *a,
                           int64_t lda, double *b, int64_t ldb);
ashlar_status ashlar_ctrsm(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, ashlar_complex_float alpha,
                           const ashlar_complex_float *a, int64_t lda, ashlar_complex_float *b,
                           int64_t ldb);
ashlar_status ashlar_ztrsm(ashlar_scratchpad *pad, int layout, char side, char uplo, char trans,
                           char diag, int64_t m, int64_t n, ashlar_complex_double alpha,
                           const ashlar_complex_double *a, int64_t lda, ashlar_complex_double *b,
                           int64_t ldb);

/* ---- Semirings ------------------------------------------------------------------------------- */

/* c = E(c, a, b), in order along the depth, for each element of a column-major tile of C. */
typedef struct ashlar_tile {
    int64_t rows, cols, depth; /* rows is at most three vectors' worth */
    const void *a;             /* three vectors for each column; spare rows repeat the last */
    const void *b;
    int64_t b_step, b_next; /* elements from B(p, j) to B(p + 1, j), and to B(p, j + 1) */
    void *c;
    int64_t ldc;
    const void *alpha; /* if it is not NULL, c = alpha * c comes first */
    int swapped;       /* for a row-major C: the update is E(c, b, a) */
    const void *constants;
    const void *b_ahead, *c_ahead; /* later tiles', only to be prefetched, at the same strides */
} ashlar_tile;

typedef struct ashlar_semiring_kernels {
    void (*update)(const ashlar_tile *tile);

    /* x = factor * x in the semiring, for `count` elements in a row. NULL if E is no semiring's. */
    void (*scale)(const void *factor, void *x, int64_t count, const void *constants);
} ashlar_semiring_kernels;

/* <ashlar/define_semiring.h> makes one from a few expressions. */
typedef struct ashlar_semiring {
    int64_t size;          /* sizeof(ashlar_semiring) */
    int64_t element_bytes; /* 4 or 8 */

    /* Those for vectors of 16, 32 or 64 bytes. Any but the first may be NULL. */
    const ashlar_semiring_kernels *(*kernels)(int64_t vector_bytes);
} ashlar_semiring;

/* Named by their sum and their product. The identity of min is +infinity and that of max is
 * -infinity, except that the two -times semirings are for values from 0 up. Under min and max, a
 * product that is NaN, such as infinity - infinity, counts as that identity. */
typedef enum ashlar_semiring_kind {
    ASHLAR_PLUS_TIMES = 0,
    ASHLAR_MIN_PLUS = 1,
    ASHLAR_MAX_PLUS = 2,
    ASHLAR_MAX_TIMES = 3,
    ASHLAR_MIN_TIMES = 4,
    ASHLAR_MIN_MAX = 5,
    ASHLAR_MAX_MIN = 6,
    ASHLAR_OR_AND = 7 /* any value but 0 is true, and the results are 0 and 1 */
} ashlar_semiring_kind;

/* For float and for double. NULL if there is no such kind. */
const ashlar_semiring *ashlar_ssemiring(ashlar_semiring_kind kind);
const ashlar_semiring *ashlar_dsemiring(ashlar_semiring_kind kind);

/* C = alpha * C + beta * op(A) * op(B), with the semiring's + and *. Unlike gemm's, alpha goes with
 * C. If it is the identity of +, the values in C do not matter. C overlaps neither A nor B. */
ashlar_status ashlar_ssemiring_product(ashlar_scratchpad *pad, const ashlar_semiring *semiring,
                                       int layout, char transa, char transb, int64_t m, int64_t n,
                                       int64_t k, float alpha, float *c, int64_t ldc, float beta,
                                       const float *a, int64_t lda, const float *b, int64_t ldb);
ashlar_status ashlar_dsemiring_product(ashlar_scratchpad *pad, const ashlar_semiring *semiring,
                                       int layout, char transa, char transb, int64_t m, int64_t n,
                                       int64_t k, double alpha, double *c, int64_t ldc, double beta,
                                       const double *a, int64_t lda, const double *b, int64_t ldb);

/* The same for any element type. A NULL alpha or beta is left out of the formula, and `constants`
 * is passed to the kernels. */
ashlar_status ashlar_semiring_product(ashlar_scratchpad *pad, const ashlar_semiring *semiring,
                                      int layout, char transa, char transb, int64_t m, int64_t n,
                                      int64_t k, const void *alpha, void *c, int64_t ldc,
                                      const void *beta, const void *a, int64_t lda, const void *b,
                                      int64_t ldb, const void *constants);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
