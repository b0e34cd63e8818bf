/* The BLAS drop-in, linked before BLAS, in a program with a default scratchpad of its own. */
#include <cblas.h>
#include <math.h>
#include <stdatomic.h>

#include "scratchpad/products/cases.h"

enum { N = 150 };

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c, const int *ldc);

static ashlar_context *context;
static double a[N * N], c[N * N];

static bool squares_rightly(int n, bool by_fortran)
{
    for (int i = 0; i < n * n; i++)
        a[i] = 1, c[i] = 0;
    if (by_fortran)
        dgemm_("N", "N", &n, &n, &n, &(double){1}, a, &n, a, &n, &(double){0}, c, &n);
    else
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, a, n, 0, c, n);
    bool right = true;
    for (int i = 0; i < n * n; i++)
        right &= c[i] == n;
    return right;
}

static void calls_of_every_size_follow_the_default(void **state)
{
    (void)state;
    for (int number = 0; number < 8; number++) {
        int n = (int[]){1, 5, 40, N}[number / 2];
        ashlar_scratchpad *pad = new_counted_default(context, 48 << 10);
        expect(squares_rightly(n, number % 2) && moved_data());
        ashlar_scratchpad_destroy(pad);
        expect(squares_rightly(n, number % 2) && !moved_data());
    }
}

static void factorizations_do_not(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_counted_default(context, 48 << 10);
    expect(!ashlar_set_option(context, ASHLAR_OPTION_TILE, 40));
    for (int kernels = 0; ashlar_kernels_name(kernels); kernels++) {
        if (ashlar_set_option(context, ASHLAR_OPTION_KERNELS, kernels))
            continue;
        for (int i = 0; i < N * N; i++)
            a[i] = i % (N + 1) ? 1 : 4;
        expect(!ashlar_dpotrf(context, ASHLAR_COL_MAJOR, 'L', N, a, N, NULL) && a[0] == 2);
        expect(!moved_data());
    }
    expect(!ashlar_set_option(context, ASHLAR_OPTION_KERNELS, ASHLAR_AUTO));
    expect(!ashlar_set_option(context, ASHLAR_OPTION_TILE, ASHLAR_AUTO));
    ashlar_scratchpad_destroy(pad);
}

static const char *failing_get(void *state, const ashlar_region *from, const ashlar_region *to,
                               ashlar_event *event)
{
    (void)state, (void)from, (void)to, (void)event;
    return "a bus error";
}

static void no_failure_takes_the_default_away(void **state)
{
    (void)state;
    ashlar_scratchpad *pad = new_counted_default(context, 64);
    expect(squares_rightly(N, true) && !moved_data() && ashlar_scratchpad_default() == pad);
    ashlar_scratchpad_destroy(pad);

    ashlar_dma failing = *ashlar_dma_named("strict");
    failing.get = failing_get;
    ashlar_scratchpad_set_default(pad = new_pad(context, &failing, 48 << 10));
    for (int by_fortran = 0; by_fortran < 2; by_fortran++)
        expect(!squares_rightly(N, by_fortran) && isnan(c[0]) && isnan(c[N * N - 1]));
    ashlar_scratchpad_destroy(pad);
    expect(squares_rightly(N, true));
}

static atomic_int products_within;

static const char *get_by_way_of_blas(void *state, const ashlar_region *from,
                                      const ashlar_region *to, ashlar_event *event)
{
    double x = 3, y = 0;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &x, 1, &x, 1, 0, &y, 1);
    products_within += y == 9;
    return ashlar_dma_named("strict")->get(state, from, to, event);
}

static void a_back_end_may_itself_call_blas(void **state)
{
    (void)state;
    ashlar_dma dma = *ashlar_dma_named("strict");
    dma.get = get_by_way_of_blas;
    ashlar_scratchpad *pad = new_pad(context, &dma, 48 << 10);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, 2);
    ashlar_scratchpad_set_default(pad);
    expect(squares_rightly(N, true) && products_within > 0);
    ashlar_scratchpad_destroy(pad);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_of_every_size_follow_the_default),
        cmocka_unit_test(factorizations_do_not),
        cmocka_unit_test(no_failure_takes_the_default_away),
        cmocka_unit_test(a_back_end_may_itself_call_blas),
    };
    return run_with_context(tests, COUNT(tests), &context);
}
