#include "autotune/trials/workload.h"

#include <stdlib.h>

#include "autotune/trials/residual.h"
#include "base/element.h"
#include "tools/common/failure.h"
#include "tools/common/memory_limit.h"

/* Calls the routine of the workload's precision. */
#define TYPED(w, name, ...)                                        \
    ((w)->precision == PRECISION_S   ? ashlar_s##name(__VA_ARGS__) \
     : (w)->precision == PRECISION_D ? ashlar_d##name(__VA_ARGS__) \
     : (w)->precision == PRECISION_C ? ashlar_c##name(__VA_ARGS__) \
                                     : ashlar_z##name(__VA_ARGS__))

double routine_flops(struct routine routine, int64_t n)
{
    return pow((double)n, 3) / 3 * factorizations[routine.kind].thirds *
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

/* Each column starts one element before the last. */
static struct view unfactored(const struct workload *w)
{
    return view_of(w->precision, w->diagonals + (w->n - 1) * element_bytes(w->precision), w->n,
                   w->n, -1);
}

/* The random part's eigenvalues are within about 7 sqrt(n) of zero. */
static void generate(struct workload *w, enum precision precision, int64_t n)
{
    workload_free(w);
    const size_t bytes = element_bytes(precision);
    w->precision = precision;
    w->n = n;
    w->a = allocate(n * n, bytes);
    w->scalars = allocate(n, SCALAR_BYTES);
    w->diagonals = allocate(2 * n, bytes);
    const struct view a = unfactored(w);
    element_set(a, 0, 0, 10 * sqrt((double)n));
    for (int64_t k = 1; k < n; k++) {
        element_set(a, k, 0, noise(2 * k) + I * noise(2 * k + 1));
        element_set(a, 0, k, conj(element_get(a, k, 0)));
    }
}

/* The Toeplitz matrix's column that is column j. The prime is larger than any order. */
static int64_t source_column(enum factorization_kind kind, int64_t j, int64_t n)
{
    return kind == FACTOR_LU ? (j + 1) * 2654435761 % n : j;
}

void workload_fill(struct workload *w, struct routine routine, int64_t n)
{
    if (w->n != n || w->precision != routine.precision)
        generate(w, routine.precision, n);
    const int64_t bytes = element_bytes(routine.precision);
    for (int64_t j = 0; j < n; j++)
        memcpy(w->a + j * n * bytes,
               element_address(unfactored(w), 0, source_column(routine.kind, j, n)), n * bytes);
}

void workload_factor(ashlar_context *context, enum factorization_kind kind,
                     const struct workload *w)
{
    void *a = w->a, *scalars = w->scalars;
    require(kind == FACTOR_QR
                ? TYPED(w, geqrf, context, ASHLAR_COL_MAJOR, w->n, w->n, a, w->n, scalars)
            : kind == FACTOR_LU
                ? TYPED(w, getrf, context, ASHLAR_COL_MAJOR, w->n, w->n, a, w->n, scalars, NULL)
                : TYPED(w, potrf, context, ASHLAR_COL_MAJOR, 'L', w->n, a, w->n, NULL));
}

double workload_check(enum factorization_kind kind, const struct workload *w)
{
    const struct view factors = view_of(w->precision, w->a, w->n, w->n, w->n);
    const struct view tau = view_of(w->precision, w->scalars, w->n, 1, w->n);
    struct vectors v = vectors_open(w->n);
    const double complex *got = kind == FACTOR_QR   ? qr_product(&v, factors, tau)
                                : kind == FACTOR_LU ? lu_product(&v, factors, w->scalars)
                                                    : cholesky_product(&v, factors);
    double complex *x = zero_vector(&v);
    for (int64_t j = 0; j < w->n; j++)
        x[source_column(kind, j, w->n)] = v.x[j];
    const double residual =
        vectors_close(&v, got, product(&v, unfactored(w), x), w->n, w->precision);
    if (!(residual < RESIDUAL_LIMIT))
        fail(EXIT_NUMERICAL, "%s at n = %lld has a scaled residual of %.3g, which is over %d",
             routine_name(kind, w->precision), (long long)w->n, residual, RESIDUAL_LIMIT);
    return residual;
}

void workload_free(struct workload *w)
{
    free(w->a), free(w->scalars), free(w->diagonals);
    *w = (struct workload){0};
}
