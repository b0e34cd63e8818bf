#include "workload.h"

#include <float.h>
#include <stdlib.h>

#include "backward_error.h"
#include "failure.h"
#include "matrix.h"
#include "memory_limit.h"

/* Calls the routine of the workload's precision. */
#define TYPED(w, real_name, complex_name, ...)                             \
    ((w)->precision == PRECISION_S   ? ashlar_s##real_name(__VA_ARGS__)    \
     : (w)->precision == PRECISION_D ? ashlar_d##real_name(__VA_ARGS__)    \
     : (w)->precision == PRECISION_C ? ashlar_c##complex_name(__VA_ARGS__) \
                                     : ashlar_z##complex_name(__VA_ARGS__))

double routine_flops(struct routine routine, int64_t n)
{
    return pow((double)n, 3) / 3 * (routine.kind == FACTOR_QR ? 4 : 1) *
           (is_complex(routine.precision) ? 4 : 1);
}

int64_t order_for(struct routine routine, double flops)
{
    return (int64_t)cbrt(flops / routine_flops(routine, 1));
}

int64_t largest_order(enum precision precision)
{
    return (int64_t)sqrt(memory_limit().bytes / 2 / (double)element_bytes(precision));
}

static void store(enum precision precision, char *array, int64_t i, double complex value)
{
    const double parts[] = {creal(value), cimag(value)};
    const float singles[] = {(float)parts[0], (float)parts[1]};
    memcpy(array + i * element_bytes(precision),
           is_single(precision) ? (const void *)singles : parts, element_bytes(precision));
}

static double complex load(enum precision precision, const char *array, int64_t i)
{
    double parts[2] = {0};
    float singles[2] = {0};
    memcpy(is_single(precision) ? (void *)singles : parts, array + i * element_bytes(precision),
           element_bytes(precision));
    return make_complex(parts[0] + singles[0], parts[1] + singles[1]);
}

/* The random part's eigenvalues are within about 7 sqrt(n) of zero. */
static void generate(struct workload *w, enum precision precision, int64_t n)
{
    workload_free(w);
    const size_t bytes = element_bytes(precision);
    w->precision = precision;
    w->n = n;
    w->a = allocate(n * n, bytes);
    w->tau = allocate(n, bytes);
    w->diagonals = allocate(2 * n, bytes);
    struct matrix random = matrix_random(n, 2, false);
    store(precision, w->diagonals, n - 1, 10 * sqrt((double)n));
    for (int64_t k = 1; k < n; k++) {
        const double complex value = entry(&random, k, 0) + I * entry(&random, k, 1);
        store(precision, w->diagonals, n - 1 + k, value);
        store(precision, w->diagonals, n - 1 - k, conj(value));
    }
    matrix_free(&random);
}

void workload_fill(struct workload *w, enum precision precision, int64_t n)
{
    if (w->n != n || w->precision != precision)
        generate(w, precision, n);
    const int64_t bytes = element_bytes(precision);
    for (int64_t j = 0; j < n; j++)
        memcpy(w->a + j * n * bytes, w->diagonals + (n - 1 - j) * bytes, n * bytes);
}

void workload_factor(ashlar_context *context, enum factorization_kind kind,
                     const struct workload *w)
{
    void *a = w->a, *tau = w->tau;
    require(kind == FACTOR_QR
                ? TYPED(w, geqrf, geqrf, context, ASHLAR_COL_MAJOR, w->n, w->n, a, w->n, tau)
                : TYPED(w, potrf, potrf, context, ASHLAR_COL_MAJOR, 'L', w->n, a, w->n, NULL));
}

static void solve(ashlar_context *context, enum factorization_kind kind, const struct workload *w,
                  void *x)
{
    const void *a = w->a, *tau = w->tau;
    const int64_t n = w->n;
    if (kind == FACTOR_CHOLESKY) {
        require(TYPED(w, potrs, potrs, context, ASHLAR_COL_MAJOR, 'L', n, 1, a, n, x, n));
        return;
    }
    require(TYPED(w, ormqr, unmqr, context, ASHLAR_COL_MAJOR, 'L', 'C', n, 1, n, a, n, tau, x, n));
    require(
        TYPED(w, trtrs, trtrs, context, ASHLAR_COL_MAJOR, 'U', 'N', 'N', n, 1, a, n, x, n, NULL));
}

/* r -= A x, with real parts in the first column of each array and imaginary ones in the second */
static void subtract_product(const struct workload *w, const double *diagonals, const char *x,
                             double *r)
{
    const int64_t n = w->n;
    for (int64_t j = 0; j < n; j++) {
        const double complex xj = load(w->precision, x, j);
        const double *re = diagonals + n - 1 - j, *im = re + 2 * n;
        for (int64_t i = 0; i < n; i++)
            r[i] -= re[i] * creal(xj) - im[i] * cimag(xj);
        for (int64_t i = 0; is_complex(w->precision) && i < n; i++)
            r[n + i] -= re[i] * cimag(xj) + im[i] * creal(xj);
    }
}

double workload_check(ashlar_context *context, enum factorization_kind kind,
                      const struct workload *w)
{
    const int64_t n = w->n;
    char *x = allocate(n, element_bytes(w->precision));
    double *r = allocate(2 * n, sizeof *r), *diagonals = allocate(4 * n, sizeof *diagonals);
    struct matrix b = matrix_random(n, 1, false);
    for (int64_t i = 0; i < n; i++) {
        store(w->precision, x, i, entry(&b, i, 0));
        r[i] = creal(load(w->precision, x, i));
    }
    for (int64_t k = 0; k < 2 * n - 1; k++) {
        diagonals[k] = creal(load(w->precision, w->diagonals, k));
        diagonals[2 * n + k] = cimag(load(w->precision, w->diagonals, k));
    }
    solve(context, kind, w, x);
    subtract_product(w, diagonals, x, r);

    double r_norm = 0, x_norm = 0, a_norm = 0; /* A's columns have nearly one norm */
    for (int64_t i = 0; i < n; i++) {
        r_norm += hypot(r[i], r[n + i]);
        x_norm += cabs(load(w->precision, x, i));
        a_norm += cabs(load(w->precision, w->diagonals, i));
    }
    const double scaled =
        r_norm / (a_norm * x_norm * (is_single(w->precision) ? FLT_EPSILON : DBL_EPSILON));
    if (!is_rounding_error(scaled))
        fail(EXIT_NUMERICAL, "%s at n = %lld has a scaled residual of %.3g, which is over 30",
             routine_name(kind, w->precision), (long long)n, scaled);
    matrix_free(&b);
    free(x), free(r), free(diagonals);
    return scaled;
}

void workload_free(struct workload *w)
{
    free(w->a), free(w->tau), free(w->diagonals);
    *w = (struct workload){0};
}
