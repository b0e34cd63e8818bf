/* Ashlar: dense Cholesky, LU and QR on all of a machine's CPU cores and GPUs.
 *
 * The routines follow LAPACKE: they work in place on the caller's array, in either layout, and
 * take its letters in either case. The prefixes s, d, c and z name the precision. Sizes and leading
 * dimensions are at most 2^31 - 1; an array may hold more elements than that.
 *
 * Any number of threads may call at once, with one context or with several. A stack of 32 KiB is
 * enough, and no call is a cancellation point. Enumerators keep their values in every release, and
 * new ones are appended. */
#ifndef ASHLAR_ASHLAR_H
#define ASHLAR_ASHLAR_H

#include <stdint.h>

#ifdef __cplusplus
#include <complex>
typedef std::complex<float> ashlar_complex_float;
typedef std::complex<double> ashlar_complex_double;
extern "C" {
#else
typedef float _Complex ashlar_complex_float;
typedef double _Complex ashlar_complex_double;
#endif

#pragma GCC visibility push(default)

#define ASHLAR_VERSION_MAJOR 0
#define ASHLAR_VERSION_MINOR 1
#define ASHLAR_VERSION_PATCH 0

/* The version of the library in use, as "major.minor.patch". */
const char *ashlar_version(void);

/* ---- Status ---------------------------------------------------------------------------------- */

/* After ARGUMENT, SETTING, OUT_OF_MEMORY and BLAS the caller's inputs are as they were. After
 * CANCELLED and DEVICE the outputs hold unfinished work. A call whose GPU fails finishes without
 * it, and gives DEVICE only where data was lost: see ashlar_context_faults. */
#define ASHLAR_STATUS_LIST(X)                                                       \
    X(ASHLAR_SUCCESS, 0, "success")                                                 \
    X(ASHLAR_ERROR_ARGUMENT, 1, "an argument is not valid")                         \
    X(ASHLAR_ERROR_SETTING, 2, "an option or an environment variable is not valid") \
    X(ASHLAR_ERROR_NOT_POSITIVE_DEFINITE, 3, "the matrix is not positive definite") \
    X(ASHLAR_ERROR_RANK_DEFICIENT, 4, "the matrix does not have full rank")         \
    X(ASHLAR_ERROR_OUT_OF_MEMORY, 5, "out of memory")                               \
    X(ASHLAR_ERROR_CANCELLED, 6, "cancelled by the progress callback")              \
    X(ASHLAR_ERROR_DEVICE, 7, "a GPU failed or is not available")                   \
    X(ASHLAR_ERROR_BLAS, 8, "the BLAS library is missing or cannot be used")        \
    X(ASHLAR_ERROR_SCRATCHPAD, 9, "the scratchpad is too small")                    \
    X(ASHLAR_ERROR_BACK_END, 10, "the scratchpad's back end failed")

#define ASHLAR_STATUS_ENUMERATOR(name, value, message) name = (value),
typedef enum ashlar_status { ASHLAR_STATUS_LIST(ASHLAR_STATUS_ENUMERATOR) } ashlar_status;
#undef ASHLAR_STATUS_ENUMERATOR

const char *ashlar_status_name(ashlar_status status);
const char *ashlar_status_message(ashlar_status status);

/* The cause of this thread's latest failure, such as "dpotrf: lda is 3, but must be at least 4".
 * The text lasts until the thread's next failure. */
const char *ashlar_last_error(void);

/* ---- Contexts -------------------------------------------------------------------------------- */

/* Threads, devices and options. Wherever a context is taken, NULL means the default one, which is
 * made on first use. */
typedef struct ashlar_context ashlar_context;

/* Reads the ASHLAR_ environment variables. Starts no thread and no GPU. */
ashlar_status ashlar_context_create(ashlar_context **context);

/* No call may be running on the context. NULL is ignored. */
void ashlar_context_destroy(ashlar_context *context);

/* Ends the context's threads and frees the host and device memory that it keeps between calls.
 * Calls that are running finish unharmed, and later ones start what they need again. */
ashlar_status ashlar_context_release(ashlar_context *context);

/* As an option's value: Ashlar chooses. */
#define ASHLAR_AUTO (-1)
/* As the value of ASHLAR_OPTION_GPUS: every visible GPU. */
#define ASHLAR_ALL_GPUS INT64_MAX

/* An option starts from the environment variable of the same name, less "OPTION_". */
typedef enum ashlar_option {
    ASHLAR_OPTION_NUM_THREADS = 0,  /* host threads, the caller's included: 1 to 4096 */
    ASHLAR_OPTION_GPUS = 1,         /* bit g selects GPU g; as text: none, all, or 0,2 */
    ASHLAR_OPTION_TILE = 2,         /* B, the size of a top-level tile: 1 to 65536 */
    ASHLAR_OPTION_HOST_WIDTH = 3,   /* B_h, the host's columns of each top-level tile: 0 to B */
    ASHLAR_OPTION_NARROW_WIDTH = 4, /* b, the width of a host tile: 1 to 65536 */
    ASHLAR_OPTION_INNER_BLOCK = 5,  /* the width at which a host QR panel stops halving */
    ASHLAR_OPTION_KERNELS = 6,      /* an ashlar_kernels; as text: blas, avx2, avx512, neon */
    ASHLAR_OPTION_GPU_MEMORY = 7,   /* most bytes on each GPU; as text, K, M or G may follow */
    ASHLAR_OPTION_VERBOSE = 8,      /* 1 prints a line on stderr for each call */
    ASHLAR_OPTION_TIMING = 9,       /* 1 times every task, for ashlar_last_time */

    /* 1 lets GPUs write straight into pinned arrays. A GPU's failure may then lose the input. */
    ASHLAR_OPTION_DIRECT_DOWNLOAD = 10,

    ASHLAR_OPTION_GPU_PRODUCTS = 11 /* an ashlar_products; as text: float, integer */
} ashlar_option;

/* How GPUs make the updates of a double-precision Cholesky factorization. Either way the backward
 * error in element (i, j) is within a small multiple of 2^-53 sqrt(a_ii a_jj). */
typedef enum ashlar_products {
    ASHLAR_PRODUCTS_FLOAT = 0,  /* by dgemm */
    ASHLAR_PRODUCTS_INTEGER = 1 /* as exact products of 8-bit integers */
} ashlar_products;

typedef enum ashlar_kernels {
    ASHLAR_KERNELS_BLAS = 0,
    ASHLAR_KERNELS_AVX2 = 1,
    ASHLAR_KERNELS_AVX512 = 2,
    ASHLAR_KERNELS_NEON = 3
} ashlar_kernels;

/* A change holds for calls that start after it. The text form is the environment variable's, and
 * "auto" stands for ASHLAR_AUTO. */
ashlar_status ashlar_set_option(ashlar_context *context, ashlar_option option, int64_t value);
ashlar_status ashlar_set_option_text(ashlar_context *context, ashlar_option option,
                                     const char *text);

/* NUM_THREADS and KERNELS give the value in force. The others give ASHLAR_AUTO unless set. */
ashlar_status ashlar_get_option(ashlar_context *context, ashlar_option option, int64_t *value);

/* Called on the calling thread between tasks, at most about 20 times a second after the first, with
 * the share of the call's work that is done. A nonzero result cancels the call. */
typedef int (*ashlar_progress_callback)(void *user, double fraction);

/* A NULL callback removes it. */
ashlar_status ashlar_set_progress(ashlar_context *context, ashlar_progress_callback callback,
                                  void *user);

/* As ASHLAR_PROFILE: a tuning profile, a folder of them, or "none". NULL or "" searches the user's
 * and the site's folders. Files are read on first need, and one that does not fit is ignored. */
ashlar_status ashlar_set_profile(ashlar_context *context, const char *path);

/* The profile in force, or "none: " and the reason. Starts CUDA unless the context has no GPUs. The
 * text lasts until this thread asks again. */
ashlar_status ashlar_profile_describe(ashlar_context *context, const char **description);

/* As ASHLAR_TRACE: starts a Chrome trace of the context's calls, in place of any file at the path.
 * "%p" stands for the process id. NULL or "" stops it. The file is complete after every call. */
ashlar_status ashlar_set_trace(ashlar_context *context, const char *path);

/* ---- Arrays in device memory and in pinned memory -------------------------------------------- */

/* Routines take arrays in device memory too. They first wait for CUDA's default stream, and return
 * when they are done. The device arrays of one call must be on one GPU, which does all its work.
 * Other outputs, such as `pivot`, and all integer arrays stay in host memory.
 *
 * This names another cudaStream_t to wait for, or with NULL the default one, and starts CUDA. From
 * then on a call waits whatever its arrays are, and works on managed ones as on device arrays. */
ashlar_status ashlar_set_stream(ashlar_context *context, void *stream);

/* Page-aligned host memory that GPUs read with no staging copy. It starts CUDA, and is ordinary
 * memory if the context has no working GPU. It may outlast the context. On failure *memory is NULL.
 */
ashlar_status ashlar_pinned_allocate(ashlar_context *context, int64_t bytes, void **memory);

/* NULL is ignored. */
void ashlar_pinned_free(void *memory);

/* ---- The machine, and what a call did -------------------------------------------------------- */

/* The name that ASHLAR_KERNELS takes for a kernel set, or NULL if there is no such set. */
const char *ashlar_kernels_name(ashlar_kernels kernels);

/* Loads the library behind the `blas` kernels and describes it. */
ashlar_status ashlar_blas_describe(const char **description);

/* Starts CUDA and counts the visible GPUs. With none, *count is 0, the status is
 * ASHLAR_ERROR_DEVICE, and ashlar_last_error() says why. */
ashlar_status ashlar_gpu_count(int64_t *count);

/* The name lasts as long as the process. Either output may be NULL. */
ashlar_status ashlar_gpu_describe(int64_t gpu, const char **name, int64_t *memory_bytes);

/* Bit g of *gpus is set if GPU g has failed in any call on the context. The description, or "",
 * gives the latest such call's cause and how it ended, and lasts until this thread asks again.
 * Either output may be NULL.
 *
 * A call cannot be finished if an array is in device memory, or if a direct download has begun.
 * potri, getri, orgqr and ungqr keep a copy of a host array while GPUs work on it, and start again
 * from that, direct download or not. Without memory for the copy, they use no GPU. */
ashlar_status ashlar_context_faults(ashlar_context *context, int64_t *gpus,
                                    const char **description);

typedef enum ashlar_statistic {
    ASHLAR_STATISTIC_THREADS = 0, /* host threads that the call could compute on */
    ASHLAR_STATISTIC_GPUS = 1,    /* bit g is set if GPU g took part */
    ASHLAR_STATISTIC_TILE = 2,
    ASHLAR_STATISTIC_HOST_WIDTH = 3,
    ASHLAR_STATISTIC_NARROW_WIDTH = 4,
    ASHLAR_STATISTIC_KERNELS = 5,
    ASHLAR_STATISTIC_HOST_TASKS = 6, /* tile kernels; copies are not counted */
    ASHLAR_STATISTIC_GPU_TASKS = 7,
    ASHLAR_STATISTIC_GPU_FAULTS = 8,   /* GPUs that failed */
    ASHLAR_STATISTIC_INTEGER_TASKS = 9 /* the GPU tasks that were updates in integers */
} ashlar_statistic;

/* A figure about the latest routine that this thread ran. */
ashlar_status ashlar_last_statistic(ashlar_statistic statistic, int64_t *value);

/* For a GPU, KERNELS + COPIES + IDLE = WALL. The host's three are sums over its threads. */
typedef enum ashlar_time {
    ASHLAR_TIME_WALL = 0,     /* the whole call, at any place */
    ASHLAR_TIME_KERNELS = 1,  /* on a GPU, the time in which at least one ran */
    ASHLAR_TIME_COPIES = 2,   /* host: packing and staging; GPU: transfers that no kernel hid */
    ASHLAR_TIME_IDLE = 3,     /* the rest, the runtime's own work included */
    ASHLAR_TIME_UPLOAD = 4,   /* all of a GPU's transfers that way, hidden or not */
    ASHLAR_TIME_DOWNLOAD = 5, /* likewise */
    ASHLAR_TIME_BUSIEST = 6   /* the busiest host thread's tasks, or a GPU's kernels */
} ashlar_time;

/* As a place: the host. Any other place is a GPU's number. */
#define ASHLAR_HOST (-1)

/* A total of the latest routine that this thread ran, which needs ASHLAR_OPTION_TIMING or a trace.
 * A GPU that took no part has zeros. */
ashlar_status ashlar_last_time(ashlar_time time, int64_t place, double *seconds);

/* ---- Cholesky -------------------------------------------------------------------------------- */

/* The values are LAPACKE's and CBLAS's. */
enum { ASHLAR_ROW_MAJOR = 101, ASHLAR_COL_MAJOR = 102 };

/* Below, `pivot` may be NULL. It receives 0, or the 1-based index that a NOT_POSITIVE_DEFINITE or
 * RANK_DEFICIENT status refers to. With `uplo` 'L' or 'U', the other triangle is neither used nor
 * written. `trans` is 'N', or 'C' for the conjugate transpose; real routines take 'T' too. */

/* A = L L^H or U^H U. If the leading minor of order k is not positive definite or leads to NaN,
 * the pivot is k and the leading k - 1 rows and columns hold their factor. */
ashlar_status ashlar_spotrf(ashlar_context *context, int layout, char uplo, int64_t n, float *a,
                            int64_t lda, int64_t *pivot);
ashlar_status ashlar_dpotrf(ashlar_context *context, int layout, char uplo, int64_t n, double *a,
                            int64_t lda, int64_t *pivot);
ashlar_status ashlar_cpotrf(ashlar_context *context, int layout, char uplo, int64_t n,
                            ashlar_complex_float *a, int64_t lda, int64_t *pivot);
ashlar_status ashlar_zpotrf(ashlar_context *context, int layout, char uplo, int64_t n,
                            ashlar_complex_double *a, int64_t lda, int64_t *pivot);

/* Solves A X = B, given the factor from potrf. X replaces B. */
ashlar_status ashlar_spotrs(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                            const float *a, int64_t lda, float *b, int64_t ldb);
ashlar_status ashlar_dpotrs(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                            const double *a, int64_t lda, double *b, int64_t ldb);
ashlar_status ashlar_cpotrs(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                            const ashlar_complex_float *a, int64_t lda, ashlar_complex_float *b,
                            int64_t ldb);
ashlar_status ashlar_zpotrs(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                            const ashlar_complex_double *a, int64_t lda, ashlar_complex_double *b,
                            int64_t ldb);

/* potrf, then potrs. B is not written if the factorization fails. */
ashlar_status ashlar_sposv(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                           float *a, int64_t lda, float *b, int64_t ldb, int64_t *pivot);
ashlar_status ashlar_dposv(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                           double *a, int64_t lda, double *b, int64_t ldb, int64_t *pivot);
ashlar_status ashlar_cposv(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                           ashlar_complex_float *a, int64_t lda, ashlar_complex_float *b,
                           int64_t ldb, int64_t *pivot);
ashlar_status ashlar_zposv(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                           ashlar_complex_double *a, int64_t lda, ashlar_complex_double *b,
                           int64_t ldb, int64_t *pivot);

/* Solves A X = B by a single-precision factor and refinement to double accuracy. Then
 * *iterations >= 0 counts the refinement steps and A is unchanged. Otherwise it falls back to
 * posv, A holds its factor, and *iterations is LAPACK's reason: -2 for a value beyond single
 * precision's range, -3 for a failed single-precision factorization, -31 for no convergence.
 * `iterations` may be NULL. */
ashlar_status ashlar_dsposv(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                            double *a, int64_t lda, const double *b, int64_t ldb, double *x,
                            int64_t ldx, int64_t *iterations, int64_t *pivot);
ashlar_status ashlar_zcposv(ashlar_context *context, int layout, char uplo, int64_t n, int64_t nrhs,
                            ashlar_complex_double *a, int64_t lda, const ashlar_complex_double *b,
                            int64_t ldb, ashlar_complex_double *x, int64_t ldx, int64_t *iterations,
                            int64_t *pivot);

/* Replaces the factor from potrf by that triangle of the inverse of A. A zero on the factor's
 * diagonal is RANK_DEFICIENT, and nothing is written. */
ashlar_status ashlar_spotri(ashlar_context *context, int layout, char uplo, int64_t n, float *a,
                            int64_t lda, int64_t *pivot);
ashlar_status ashlar_dpotri(ashlar_context *context, int layout, char uplo, int64_t n, double *a,
                            int64_t lda, int64_t *pivot);
ashlar_status ashlar_cpotri(ashlar_context *context, int layout, char uplo, int64_t n,
                            ashlar_complex_float *a, int64_t lda, int64_t *pivot);
ashlar_status ashlar_zpotri(ashlar_context *context, int layout, char uplo, int64_t n,
                            ashlar_complex_double *a, int64_t lda, int64_t *pivot);

/* The natural logarithm of det A, given the factor from potrf in either layout and triangle. */
ashlar_status ashlar_spologdet(ashlar_context *context, int64_t n, const float *a, int64_t lda,
                               double *logdet);
ashlar_status ashlar_dpologdet(ashlar_context *context, int64_t n, const double *a, int64_t lda,
                               double *logdet);
ashlar_status ashlar_cpologdet(ashlar_context *context, int64_t n, const ashlar_complex_float *a,
                               int64_t lda, double *logdet);
ashlar_status ashlar_zpologdet(ashlar_context *context, int64_t n, const ashlar_complex_double *a,
                               int64_t lda, double *logdet);

/* Solves op(A) X = B for a triangular A, whose diagonal is stored (`diag` 'N') or is all ones
 * ('U'). Complex routines take `trans` 'T' here too. X replaces B. A zero on the diagonal is
 * RANK_DEFICIENT, and nothing is written. */
ashlar_status ashlar_strtrs(ashlar_context *context, int layout, char uplo, char trans, char diag,
                            int64_t n, int64_t nrhs, const float *a, int64_t lda, float *b,
                            int64_t ldb, int64_t *pivot);
ashlar_status ashlar_dtrtrs(ashlar_context *context, int layout, char uplo, char trans, char diag,
                            int64_t n, int64_t nrhs, const double *a, int64_t lda, double *b,
                            int64_t ldb, int64_t *pivot);
ashlar_status ashlar_ctrtrs(ashlar_context *context, int layout, char uplo, char trans, char diag,
                            int64_t n, int64_t nrhs, const ashlar_complex_float *a, int64_t lda,
                            ashlar_complex_float *b, int64_t ldb, int64_t *pivot);
ashlar_status ashlar_ztrtrs(ashlar_context *context, int layout, char uplo, char trans, char diag,
                            int64_t n, int64_t nrhs, const ashlar_complex_double *a, int64_t lda,
                            ashlar_complex_double *b, int64_t ldb, int64_t *pivot);

/* ---- Semidefinite and changing matrices ------------------------------------------------------ */

/* P^T A P = L L^H or U^H U, for a semidefinite A. Column k of P is column piv[k] of I, counted from
 * 1. It stops when no remaining diagonal element is above `tol`, or if that is negative, above n
 * times the unit roundoff times A's largest. Only the first *rank columns of L, or rows of U, are
 * results, and the work is O(n rank^2). A low rank is a success.
 *
 * If a remaining diagonal element is not finite, or is negative by more than `tol` and a little
 * rounding, the status is NOT_POSITIVE_DEFINITE. The results are then those of the steps that were
 * made. */
ashlar_status ashlar_spstrf(ashlar_context *context, int layout, char uplo, int64_t n, float *a,
                            int64_t lda, int64_t *piv, int64_t *rank, float tol);
ashlar_status ashlar_dpstrf(ashlar_context *context, int layout, char uplo, int64_t n, double *a,
                            int64_t lda, int64_t *piv, int64_t *rank, double tol);
ashlar_status ashlar_cpstrf(ashlar_context *context, int layout, char uplo, int64_t n,
                            ashlar_complex_float *a, int64_t lda, int64_t *piv, int64_t *rank,
                            float tol);
ashlar_status ashlar_zpstrf(ashlar_context *context, int layout, char uplo, int64_t n,
                            ashlar_complex_double *a, int64_t lda, int64_t *piv, int64_t *rank,
                            double tol);

/* Replaces the factor of A from potrf by that of A + alpha V V^H, for an n x k matrix V. If that
 * is not positive definite, the pivot is as in potrf, and the factor is as it was, provided
 * that it was finite. */
ashlar_status ashlar_spoupdate(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               float alpha, const float *v, int64_t ldv, float *a, int64_t lda,
                               int64_t *pivot);
ashlar_status ashlar_dpoupdate(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               double alpha, const double *v, int64_t ldv, double *a, int64_t lda,
                               int64_t *pivot);
ashlar_status ashlar_cpoupdate(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               float alpha, const ashlar_complex_float *v, int64_t ldv,
                               ashlar_complex_float *a, int64_t lda, int64_t *pivot);
ashlar_status ashlar_zpoupdate(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               double alpha, const ashlar_complex_double *v, int64_t ldv,
                               ashlar_complex_double *a, int64_t lda, int64_t *pivot);

/* The leading n rows and columns of the array hold a factor from potrf, and the rest of its
 * triangle of order n + k holds k new rows and columns of A. They are replaced by the factor's. If
 * the larger matrix is not positive definite, the pivot is as in potrf, and the array is as it was.
 */
ashlar_status ashlar_spoappend(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               float *a, int64_t lda, int64_t *pivot);
ashlar_status ashlar_dpoappend(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               double *a, int64_t lda, int64_t *pivot);
ashlar_status ashlar_cpoappend(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               ashlar_complex_float *a, int64_t lda, int64_t *pivot);
ashlar_status ashlar_zpoappend(ashlar_context *context, int layout, char uplo, int64_t n, int64_t k,
                               ashlar_complex_double *a, int64_t lda, int64_t *pivot);

/* ---- LU -------------------------------------------------------------------------------------- */

/* A = P L U with partial pivoting. L has a unit diagonal, which is not stored. For each k below
 * min(m, n) in turn, row k + 1 was exchanged with row ipiv[k], counted from 1. If U's diagonal has
 * a zero, the status is RANK_DEFICIENT and the pivot is the first, but the factorization is
 * complete. */
ashlar_status ashlar_sgetrf(ashlar_context *context, int layout, int64_t m, int64_t n, float *a,
                            int64_t lda, int64_t *ipiv, int64_t *pivot);
ashlar_status ashlar_dgetrf(ashlar_context *context, int layout, int64_t m, int64_t n, double *a,
                            int64_t lda, int64_t *ipiv, int64_t *pivot);
ashlar_status ashlar_cgetrf(ashlar_context *context, int layout, int64_t m, int64_t n,
                            ashlar_complex_float *a, int64_t lda, int64_t *ipiv, int64_t *pivot);
ashlar_status ashlar_zgetrf(ashlar_context *context, int layout, int64_t m, int64_t n,
                            ashlar_complex_double *a, int64_t lda, int64_t *ipiv, int64_t *pivot);

/* Solves op(A) X = B, given the factors from getrf. Complex routines take `trans` 'T' here too. X
 * replaces B. */
ashlar_status ashlar_sgetrs(ashlar_context *context, int layout, char trans, int64_t n,
                            int64_t nrhs, const float *a, int64_t lda, const int64_t *ipiv,
                            float *b, int64_t ldb);
ashlar_status ashlar_dgetrs(ashlar_context *context, int layout, char trans, int64_t n,
                            int64_t nrhs, const double *a, int64_t lda, const int64_t *ipiv,
                            double *b, int64_t ldb);
ashlar_status ashlar_cgetrs(ashlar_context *context, int layout, char trans, int64_t n,
                            int64_t nrhs, const ashlar_complex_float *a, int64_t lda,
                            const int64_t *ipiv, ashlar_complex_float *b, int64_t ldb);
ashlar_status ashlar_zgetrs(ashlar_context *context, int layout, char trans, int64_t n,
                            int64_t nrhs, const ashlar_complex_double *a, int64_t lda,
                            const int64_t *ipiv, ashlar_complex_double *b, int64_t ldb);

/* getrf, then getrs. B is not written if A is singular. */
ashlar_status ashlar_sgesv(ashlar_context *context, int layout, int64_t n, int64_t nrhs, float *a,
                           int64_t lda, int64_t *ipiv, float *b, int64_t ldb, int64_t *pivot);
ashlar_status ashlar_dgesv(ashlar_context *context, int layout, int64_t n, int64_t nrhs, double *a,
                           int64_t lda, int64_t *ipiv, double *b, int64_t ldb, int64_t *pivot);
ashlar_status ashlar_cgesv(ashlar_context *context, int layout, int64_t n, int64_t nrhs,
                           ashlar_complex_float *a, int64_t lda, int64_t *ipiv,
                           ashlar_complex_float *b, int64_t ldb, int64_t *pivot);
ashlar_status ashlar_zgesv(ashlar_context *context, int layout, int64_t n, int64_t nrhs,
                           ashlar_complex_double *a, int64_t lda, int64_t *ipiv,
                           ashlar_complex_double *b, int64_t ldb, int64_t *pivot);

/* Replaces the factors from getrf by the inverse of A. A zero on U's diagonal is RANK_DEFICIENT,
 * and nothing is written. */
ashlar_status ashlar_sgetri(ashlar_context *context, int layout, int64_t n, float *a, int64_t lda,
                            const int64_t *ipiv, int64_t *pivot);
ashlar_status ashlar_dgetri(ashlar_context *context, int layout, int64_t n, double *a, int64_t lda,
                            const int64_t *ipiv, int64_t *pivot);
ashlar_status ashlar_cgetri(ashlar_context *context, int layout, int64_t n, ashlar_complex_float *a,
                            int64_t lda, const int64_t *ipiv, int64_t *pivot);
ashlar_status ashlar_zgetri(ashlar_context *context, int layout, int64_t n,
                            ashlar_complex_double *a, int64_t lda, const int64_t *ipiv,
                            int64_t *pivot);

/* det A = sign exp(logdet), given the factors from getrf in either layout. The sign has magnitude
 * 1, but for a singular A it is 0, and logdet is -infinity. */
ashlar_status ashlar_sgelogdet(ashlar_context *context, int64_t n, const float *a, int64_t lda,
                               const int64_t *ipiv, double *logdet, float *sign);
ashlar_status ashlar_dgelogdet(ashlar_context *context, int64_t n, const double *a, int64_t lda,
                               const int64_t *ipiv, double *logdet, double *sign);
ashlar_status ashlar_cgelogdet(ashlar_context *context, int64_t n, const ashlar_complex_float *a,
                               int64_t lda, const int64_t *ipiv, double *logdet,
                               ashlar_complex_float *sign);
ashlar_status ashlar_zgelogdet(ashlar_context *context, int64_t n, const ashlar_complex_double *a,
                               int64_t lda, const int64_t *ipiv, double *logdet,
                               ashlar_complex_double *sign);

/* ---- Condition numbers ----------------------------------------------------------------------- */

/* Each estimates the reciprocal of a condition number, by about five solves on the host. But for
 * rounding it is never too small, and it is seldom over three times too large. It is 0 for a matrix
 * that is singular or not finite, and 1 for an empty one. */

/* In the 1-norm, given the factor from potrf and the 1-norm of A. */
ashlar_status ashlar_spocon(ashlar_context *context, int layout, char uplo, int64_t n,
                            const float *a, int64_t lda, float anorm, float *rcond);
ashlar_status ashlar_dpocon(ashlar_context *context, int layout, char uplo, int64_t n,
                            const double *a, int64_t lda, double anorm, double *rcond);
ashlar_status ashlar_cpocon(ashlar_context *context, int layout, char uplo, int64_t n,
                            const ashlar_complex_float *a, int64_t lda, float anorm, float *rcond);
ashlar_status ashlar_zpocon(ashlar_context *context, int layout, char uplo, int64_t n,
                            const ashlar_complex_double *a, int64_t lda, double anorm,
                            double *rcond);

/* Given the factors from getrf and A's norm, which is the 1-norm (`norm` '1' or 'O') or the
 * infinity norm ('I'). */
ashlar_status ashlar_sgecon(ashlar_context *context, int layout, char norm, int64_t n,
                            const float *a, int64_t lda, float anorm, float *rcond);
ashlar_status ashlar_dgecon(ashlar_context *context, int layout, char norm, int64_t n,
                            const double *a, int64_t lda, double anorm, double *rcond);
ashlar_status ashlar_cgecon(ashlar_context *context, int layout, char norm, int64_t n,
                            const ashlar_complex_float *a, int64_t lda, float anorm, float *rcond);
ashlar_status ashlar_zgecon(ashlar_context *context, int layout, char norm, int64_t n,
                            const ashlar_complex_double *a, int64_t lda, double anorm,
                            double *rcond);

/* Of a triangular A, as trtrs takes it: in the 1-norm (`norm` '1' or 'O') or the infinity norm
 * ('I'). */
ashlar_status ashlar_strcon(ashlar_context *context, int layout, char norm, char uplo, char diag,
                            int64_t n, const float *a, int64_t lda, float *rcond);
ashlar_status ashlar_dtrcon(ashlar_context *context, int layout, char norm, char uplo, char diag,
                            int64_t n, const double *a, int64_t lda, double *rcond);
ashlar_status ashlar_ctrcon(ashlar_context *context, int layout, char norm, char uplo, char diag,
                            int64_t n, const ashlar_complex_float *a, int64_t lda, float *rcond);
ashlar_status ashlar_ztrcon(ashlar_context *context, int layout, char norm, char uplo, char diag,
                            int64_t n, const ashlar_complex_double *a, int64_t lda, double *rcond);

/* ---- QR in LAPACK's format ------------------------------------------------------------------- */

/* A = Q R. R replaces the upper triangle of A. Q is the product of min(m, n) reflectors I - tau
 * v v^H, each v stored below the diagonal. */
ashlar_status ashlar_sgeqrf(ashlar_context *context, int layout, int64_t m, int64_t n, float *a,
                            int64_t lda, float *tau);
ashlar_status ashlar_dgeqrf(ashlar_context *context, int layout, int64_t m, int64_t n, double *a,
                            int64_t lda, double *tau);
ashlar_status ashlar_cgeqrf(ashlar_context *context, int layout, int64_t m, int64_t n,
                            ashlar_complex_float *a, int64_t lda, ashlar_complex_float *tau);
ashlar_status ashlar_zgeqrf(ashlar_context *context, int layout, int64_t m, int64_t n,
                            ashlar_complex_double *a, int64_t lda, ashlar_complex_double *tau);

/* Replaces the m x n matrix C by op(Q) C (`side` 'L') or C op(Q) ('R'), where Q is the product
 * of the first k reflectors from geqrf. */
ashlar_status ashlar_sormqr(ashlar_context *context, int layout, char side, char trans, int64_t m,
                            int64_t n, int64_t k, const float *a, int64_t lda, const float *tau,
                            float *c, int64_t ldc);
ashlar_status ashlar_dormqr(ashlar_context *context, int layout, char side, char trans, int64_t m,
                            int64_t n, int64_t k, const double *a, int64_t lda, const double *tau,
                            double *c, int64_t ldc);
ashlar_status ashlar_cunmqr(ashlar_context *context, int layout, char side, char trans, int64_t m,
                            int64_t n, int64_t k, const ashlar_complex_float *a, int64_t lda,
                            const ashlar_complex_float *tau, ashlar_complex_float *c, int64_t ldc);
ashlar_status ashlar_zunmqr(ashlar_context *context, int layout, char side, char trans, int64_t m,
                            int64_t n, int64_t k, const ashlar_complex_double *a, int64_t lda,
                            const ashlar_complex_double *tau, ashlar_complex_double *c,
                            int64_t ldc);

/* Replaces the m x n matrix A, which holds k reflectors from geqrf, by the first n columns of
 * their product. m >= n >= k. */
ashlar_status ashlar_sorgqr(ashlar_context *context, int layout, int64_t m, int64_t n, int64_t k,
                            float *a, int64_t lda, const float *tau);
ashlar_status ashlar_dorgqr(ashlar_context *context, int layout, int64_t m, int64_t n, int64_t k,
                            double *a, int64_t lda, const double *tau);
ashlar_status ashlar_cungqr(ashlar_context *context, int layout, int64_t m, int64_t n, int64_t k,
                            ashlar_complex_float *a, int64_t lda, const ashlar_complex_float *tau);
ashlar_status ashlar_zungqr(ashlar_context *context, int layout, int64_t m, int64_t n, int64_t k,
                            ashlar_complex_double *a, int64_t lda,
                            const ashlar_complex_double *tau);

/* Solves op(A) X = B for an m x n matrix of full rank: by least squares if op(A) is tall, and
 * for the solution of least norm if it is wide. B has max(m, n) rows, and X replaces its first
 * ones. After least squares, the norm of the rows below X is the residual's. A is replaced by
 * its QR factors, or its LQ factors if m < n. As in LAPACK, A = 0 gives X = 0.
 *
 * Unlike in LAPACK, the status is RANK_DEFICIENT whenever the columns of A, or its rows if m < n,
 * are dependent to working precision once each is scaled to norm 1. The pivot is then one that lies
 * nearest the span of those before it, and B is not written. */
ashlar_status ashlar_sgels(ashlar_context *context, int layout, char trans, int64_t m, int64_t n,
                           int64_t nrhs, float *a, int64_t lda, float *b, int64_t ldb,
                           int64_t *pivot);
ashlar_status ashlar_dgels(ashlar_context *context, int layout, char trans, int64_t m, int64_t n,
                           int64_t nrhs, double *a, int64_t lda, double *b, int64_t ldb,
                           int64_t *pivot);
ashlar_status ashlar_cgels(ashlar_context *context, int layout, char trans, int64_t m, int64_t n,
                           int64_t nrhs, ashlar_complex_float *a, int64_t lda,
                           ashlar_complex_float *b, int64_t ldb, int64_t *pivot);
ashlar_status ashlar_zgels(ashlar_context *context, int layout, char trans, int64_t m, int64_t n,
                           int64_t nrhs, ashlar_complex_double *a, int64_t lda,
                           ashlar_complex_double *b, int64_t ldb, int64_t *pivot);

/* ---- QR with column pivoting ----------------------------------------------------------------- */

/* A P = Q R, stored as by geqrf. Columns whose jpvt is not 0 on entry come first, and each later
 * step takes the column of largest remaining norm. On return, column k of A P is column jpvt[k] of
 * A, counted from 1. */
ashlar_status ashlar_sgeqp3(ashlar_context *context, int layout, int64_t m, int64_t n, float *a,
                            int64_t lda, int64_t *jpvt, float *tau);
ashlar_status ashlar_dgeqp3(ashlar_context *context, int layout, int64_t m, int64_t n, double *a,
                            int64_t lda, int64_t *jpvt, double *tau);
ashlar_status ashlar_cgeqp3(ashlar_context *context, int layout, int64_t m, int64_t n,
                            ashlar_complex_float *a, int64_t lda, int64_t *jpvt,
                            ashlar_complex_float *tau);
ashlar_status ashlar_zgeqp3(ashlar_context *context, int layout, int64_t m, int64_t n,
                            ashlar_complex_double *a, int64_t lda, int64_t *jpvt,
                            ashlar_complex_double *tau);

/* The X of least norm among those that minimize |A X - B|, for an m x n matrix of any rank. The
 * rank is the order of the largest leading triangle of geqp3's R whose estimated condition number
 * is at most 1 / rcond. B has max(m, n) rows, and X replaces its first n. jpvt is as in geqp3, but
 * columns need not be moved if the rank is full. A is overwritten: its leading upper triangle of
 * that order gets the singular values of the rows of R that are kept. If A is not finite, X is NaN
 * and the rank is min(m, n). */
ashlar_status ashlar_sgelsy(ashlar_context *context, int layout, int64_t m, int64_t n, int64_t nrhs,
                            float *a, int64_t lda, float *b, int64_t ldb, int64_t *jpvt,
                            float rcond, int64_t *rank);
ashlar_status ashlar_dgelsy(ashlar_context *context, int layout, int64_t m, int64_t n, int64_t nrhs,
                            double *a, int64_t lda, double *b, int64_t ldb, int64_t *jpvt,
                            double rcond, int64_t *rank);
ashlar_status ashlar_cgelsy(ashlar_context *context, int layout, int64_t m, int64_t n, int64_t nrhs,
                            ashlar_complex_float *a, int64_t lda, ashlar_complex_float *b,
                            int64_t ldb, int64_t *jpvt, float rcond, int64_t *rank);
ashlar_status ashlar_zgelsy(ashlar_context *context, int layout, int64_t m, int64_t n, int64_t nrhs,
                            ashlar_complex_double *a, int64_t lda, ashlar_complex_double *b,
                            int64_t ldb, int64_t *jpvt, double rcond, int64_t *rank);

/* ---- Tile QR --------------------------------------------------------------------------------- */

/* The order in which a tile column is reduced to a triangle. */
typedef enum ashlar_tree {
    ASHLAR_TREE_AUTO = -1,
    ASHLAR_TREE_COLUMN = 0, /* the whole column at once, as geqrf does */
    ASHLAR_TREE_FLAT = 1,   /* the diagonal tile, then each tile below it in turn */
    ASHLAR_TREE_BINARY = 2  /* groups of tiles in parallel, joined in pairs: for tall matrices */
} ashlar_tree;

/* The part of a tile QR that is not in the array: precision, layout, sizes, tiles, tree and block
 * reflectors. The routines that take it also take the factored array, and their other matrices have
 * the same layout. It is never changed, and it may be used with any context. */
typedef struct ashlar_qr ashlar_qr;

/* NULL is ignored. */
void ashlar_qr_destroy(ashlar_qr *qr);

/* A = Q R. R replaces the upper triangle of A, and the rest of A and *qr hold Q. On failure *qr
 * is NULL. */
ashlar_status ashlar_sqr_factor(ashlar_context *context, int layout, ashlar_tree tree, int64_t m,
                                int64_t n, float *a, int64_t lda, ashlar_qr **qr);
ashlar_status ashlar_dqr_factor(ashlar_context *context, int layout, ashlar_tree tree, int64_t m,
                                int64_t n, double *a, int64_t lda, ashlar_qr **qr);
ashlar_status ashlar_cqr_factor(ashlar_context *context, int layout, ashlar_tree tree, int64_t m,
                                int64_t n, ashlar_complex_float *a, int64_t lda, ashlar_qr **qr);
ashlar_status ashlar_zqr_factor(ashlar_context *context, int layout, ashlar_tree tree, int64_t m,
                                int64_t n, ashlar_complex_double *a, int64_t lda, ashlar_qr **qr);

/* Replaces the m x n matrix C by op(Q) C (`side` 'L') or C op(Q) ('R'). */
ashlar_status ashlar_sqr_apply(ashlar_context *context, const ashlar_qr *qr, char side, char trans,
                               int64_t m, int64_t n, const float *a, int64_t lda, float *c,
                               int64_t ldc);
ashlar_status ashlar_dqr_apply(ashlar_context *context, const ashlar_qr *qr, char side, char trans,
                               int64_t m, int64_t n, const double *a, int64_t lda, double *c,
                               int64_t ldc);
ashlar_status ashlar_cqr_apply(ashlar_context *context, const ashlar_qr *qr, char side, char trans,
                               int64_t m, int64_t n, const ashlar_complex_float *a, int64_t lda,
                               ashlar_complex_float *c, int64_t ldc);
ashlar_status ashlar_zqr_apply(ashlar_context *context, const ashlar_qr *qr, char side, char trans,
                               int64_t m, int64_t n, const ashlar_complex_double *a, int64_t lda,
                               ashlar_complex_double *c, int64_t ldc);

/* Writes the first n columns of Q to `q`, which has as many rows as A and does not overlap it. */
ashlar_status ashlar_sqr_form(ashlar_context *context, const ashlar_qr *qr, int64_t n,
                              const float *a, int64_t lda, float *q, int64_t ldq);
ashlar_status ashlar_dqr_form(ashlar_context *context, const ashlar_qr *qr, int64_t n,
                              const double *a, int64_t lda, double *q, int64_t ldq);
ashlar_status ashlar_cqr_form(ashlar_context *context, const ashlar_qr *qr, int64_t n,
                              const ashlar_complex_float *a, int64_t lda, ashlar_complex_float *q,
                              int64_t ldq);
ashlar_status ashlar_zqr_form(ashlar_context *context, const ashlar_qr *qr, int64_t n,
                              const ashlar_complex_double *a, int64_t lda, ashlar_complex_double *q,
                              int64_t ldq);

/* As gels, for a factored A with at least as many rows as columns: least
 * squares with `trans` 'N', and the solution of least norm of A^H X = B with 'C'. */
ashlar_status ashlar_sqr_solve(ashlar_context *context, const ashlar_qr *qr, char trans,
                               int64_t nrhs, const float *a, int64_t lda, float *b, int64_t ldb,
                               int64_t *pivot);
ashlar_status ashlar_dqr_solve(ashlar_context *context, const ashlar_qr *qr, char trans,
                               int64_t nrhs, const double *a, int64_t lda, double *b, int64_t ldb,
                               int64_t *pivot);
ashlar_status ashlar_cqr_solve(ashlar_context *context, const ashlar_qr *qr, char trans,
                               int64_t nrhs, const ashlar_complex_float *a, int64_t lda,
                               ashlar_complex_float *b, int64_t ldb, int64_t *pivot);
ashlar_status ashlar_zqr_solve(ashlar_context *context, const ashlar_qr *qr, char trans,
                               int64_t nrhs, const ashlar_complex_double *a, int64_t lda,
                               ashlar_complex_double *b, int64_t ldb, int64_t *pivot);

/* ---- Batches --------------------------------------------------------------------------------- */

/* Each does to `count` matrices what the routine without "_batch" does to one. Matrix i of an array
 * starts i strides after the first, and a stride counts elements. Results may interleave, but must
 * not overlap. An array that is only read may have a stride of 0.
 *
 * `pivots` may be NULL, and otherwise receives each matrix's pivot. If any is not 0, the status is
 * the single routine's, and the message names the first such matrix, counted from 0. All the others
 * are still computed. On the host, a matrix's bits do not depend on the count, its place, the other
 * matrices or the threads. They may differ from the single routine's. */
ashlar_status ashlar_spotrf_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                  float *a, int64_t lda, int64_t stride, int64_t count,
                                  int64_t *pivots);
ashlar_status ashlar_dpotrf_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                  double *a, int64_t lda, int64_t stride, int64_t count,
                                  int64_t *pivots);
ashlar_status ashlar_cpotrf_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                  ashlar_complex_float *a, int64_t lda, int64_t stride,
                                  int64_t count, int64_t *pivots);
ashlar_status ashlar_zpotrf_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                  ashlar_complex_double *a, int64_t lda, int64_t stride,
                                  int64_t count, int64_t *pivots);

ashlar_status ashlar_spotrs_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                  int64_t nrhs, const float *a, int64_t lda, int64_t stride_a,
                                  float *b, int64_t ldb, int64_t stride_b, int64_t count);
ashlar_status ashlar_dpotrs_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                  int64_t nrhs, const double *a, int64_t lda, int64_t stride_a,
                                  double *b, int64_t ldb, int64_t stride_b, int64_t count);
ashlar_status ashlar_cpotrs_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                  int64_t nrhs, const ashlar_complex_float *a, int64_t lda,
                                  int64_t stride_a, ashlar_complex_float *b, int64_t ldb,
                                  int64_t stride_b, int64_t count);
ashlar_status ashlar_zpotrs_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                  int64_t nrhs, const ashlar_complex_double *a, int64_t lda,
                                  int64_t stride_a, ashlar_complex_double *b, int64_t ldb,
                                  int64_t stride_b, int64_t count);

ashlar_status ashlar_sposv_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                 int64_t nrhs, float *a, int64_t lda, int64_t stride_a, float *b,
                                 int64_t ldb, int64_t stride_b, int64_t count, int64_t *pivots);
ashlar_status ashlar_dposv_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                 int64_t nrhs, double *a, int64_t lda, int64_t stride_a, double *b,
                                 int64_t ldb, int64_t stride_b, int64_t count, int64_t *pivots);
ashlar_status ashlar_cposv_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                 int64_t nrhs, ashlar_complex_float *a, int64_t lda,
                                 int64_t stride_a, ashlar_complex_float *b, int64_t ldb,
                                 int64_t stride_b, int64_t count, int64_t *pivots);
ashlar_status ashlar_zposv_batch(ashlar_context *context, int layout, char uplo, int64_t n,
                                 int64_t nrhs, ashlar_complex_double *a, int64_t lda,
                                 int64_t stride_a, ashlar_complex_double *b, int64_t ldb,
                                 int64_t stride_b, int64_t count, int64_t *pivots);

ashlar_status ashlar_sgetrf_batch(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  float *a, int64_t lda, int64_t stride_a, int64_t *ipiv,
                                  int64_t stride_ipiv, int64_t count, int64_t *pivots);
ashlar_status ashlar_dgetrf_batch(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  double *a, int64_t lda, int64_t stride_a, int64_t *ipiv,
                                  int64_t stride_ipiv, int64_t count, int64_t *pivots);
ashlar_status ashlar_cgetrf_batch(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  ashlar_complex_float *a, int64_t lda, int64_t stride_a,
                                  int64_t *ipiv, int64_t stride_ipiv, int64_t count,
                                  int64_t *pivots);
ashlar_status ashlar_zgetrf_batch(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  ashlar_complex_double *a, int64_t lda, int64_t stride_a,
                                  int64_t *ipiv, int64_t stride_ipiv, int64_t count,
                                  int64_t *pivots);

ashlar_status ashlar_sgetrs_batch(ashlar_context *context, int layout, char trans, int64_t n,
                                  int64_t nrhs, const float *a, int64_t lda, int64_t stride_a,
                                  const int64_t *ipiv, int64_t stride_ipiv, float *b, int64_t ldb,
                                  int64_t stride_b, int64_t count);
ashlar_status ashlar_dgetrs_batch(ashlar_context *context, int layout, char trans, int64_t n,
                                  int64_t nrhs, const double *a, int64_t lda, int64_t stride_a,
                                  const int64_t *ipiv, int64_t stride_ipiv, double *b, int64_t ldb,
                                  int64_t stride_b, int64_t count);
ashlar_status ashlar_cgetrs_batch(ashlar_context *context, int layout, char trans, int64_t n,
                                  int64_t nrhs, const ashlar_complex_float *a, int64_t lda,
                                  int64_t stride_a, const int64_t *ipiv, int64_t stride_ipiv,
                                  ashlar_complex_float *b, int64_t ldb, int64_t stride_b,
                                  int64_t count);
ashlar_status ashlar_zgetrs_batch(ashlar_context *context, int layout, char trans, int64_t n,
                                  int64_t nrhs, const ashlar_complex_double *a, int64_t lda,
                                  int64_t stride_a, const int64_t *ipiv, int64_t stride_ipiv,
                                  ashlar_complex_double *b, int64_t ldb, int64_t stride_b,
                                  int64_t count);

ashlar_status ashlar_sgesv_batch(ashlar_context *context, int layout, int64_t n, int64_t nrhs,
                                 float *a, int64_t lda, int64_t stride_a, int64_t *ipiv,
                                 int64_t stride_ipiv, float *b, int64_t ldb, int64_t stride_b,
                                 int64_t count, int64_t *pivots);
ashlar_status ashlar_dgesv_batch(ashlar_context *context, int layout, int64_t n, int64_t nrhs,
                                 double *a, int64_t lda, int64_t stride_a, int64_t *ipiv,
                                 int64_t stride_ipiv, double *b, int64_t ldb, int64_t stride_b,
                                 int64_t count, int64_t *pivots);
ashlar_status ashlar_cgesv_batch(ashlar_context *context, int layout, int64_t n, int64_t nrhs,
                                 ashlar_complex_float *a, int64_t lda, int64_t stride_a,
                                 int64_t *ipiv, int64_t stride_ipiv, ashlar_complex_float *b,
                                 int64_t ldb, int64_t stride_b, int64_t count, int64_t *pivots);
ashlar_status ashlar_zgesv_batch(ashlar_context *context, int layout, int64_t n, int64_t nrhs,
                                 ashlar_complex_double *a, int64_t lda, int64_t stride_a,
                                 int64_t *ipiv, int64_t stride_ipiv, ashlar_complex_double *b,
                                 int64_t ldb, int64_t stride_b, int64_t count, int64_t *pivots);

ashlar_status ashlar_sgeqrf_batch(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  float *a, int64_t lda, int64_t stride_a, float *tau,
                                  int64_t stride_tau, int64_t count);
ashlar_status ashlar_dgeqrf_batch(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  double *a, int64_t lda, int64_t stride_a, double *tau,
                                  int64_t stride_tau, int64_t count);
ashlar_status ashlar_cgeqrf_batch(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  ashlar_complex_float *a, int64_t lda, int64_t stride_a,
                                  ashlar_complex_float *tau, int64_t stride_tau, int64_t count);
ashlar_status ashlar_zgeqrf_batch(ashlar_context *context, int layout, int64_t m, int64_t n,
                                  ashlar_complex_double *a, int64_t lda, int64_t stride_a,
                                  ashlar_complex_double *tau, int64_t stride_tau, int64_t count);

ashlar_status ashlar_sgels_batch(ashlar_context *context, int layout, char trans, int64_t m,
                                 int64_t n, int64_t nrhs, float *a, int64_t lda, int64_t stride_a,
                                 float *b, int64_t ldb, int64_t stride_b, int64_t count,
                                 int64_t *pivots);
ashlar_status ashlar_dgels_batch(ashlar_context *context, int layout, char trans, int64_t m,
                                 int64_t n, int64_t nrhs, double *a, int64_t lda, int64_t stride_a,
                                 double *b, int64_t ldb, int64_t stride_b, int64_t count,
                                 int64_t *pivots);
ashlar_status ashlar_cgels_batch(ashlar_context *context, int layout, char trans, int64_t m,
                                 int64_t n, int64_t nrhs, ashlar_complex_float *a, int64_t lda,
                                 int64_t stride_a, ashlar_complex_float *b, int64_t ldb,
                                 int64_t stride_b, int64_t count, int64_t *pivots);
ashlar_status ashlar_zgels_batch(ashlar_context *context, int layout, char trans, int64_t m,
                                 int64_t n, int64_t nrhs, ashlar_complex_double *a, int64_t lda,
                                 int64_t stride_a, ashlar_complex_double *b, int64_t ldb,
                                 int64_t stride_b, int64_t count, int64_t *pivots);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
