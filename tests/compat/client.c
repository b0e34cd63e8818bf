/* A program built on LAPACK that does not link Ashlar. It exits with 0 if every result is right.
 *
 *     drop_in_client routines|fault|lu-fault|reentry [LIBRARY]
 *
 * LIBRARY is opened with RTLD_LOCAL. */
#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "compat/calls.h"

enum { N = 64, NO_RESULT = -1100 };

/* A GPU may fail during either call. */
static void invert(void)
{
    struct dense a = dominant_matrix('d', N);
    struct stored u = by_columns('d', a);
    expect_equal(LAPACK('d', "potrf", "U", INT(N), MATRIX(u)), 0);
    expect_small(cholesky_ratio('d', 'U', a, load(u)));
    expect_equal(LAPACK('d', "potri", "U", INT(N), MATRIX(u)), 0);
    expect_small(solve_ratio('d', a, hermitian('U', load(u)), identity(N, N)));
}

/* A direct download into a pinned array gives up recovery. */
static struct stored pinned_copy(struct dense a)
{
    struct stored l = by_columns('d', a);
    int (*pin)(void *context, int64_t bytes, void **array);
    *(void **)&pin = dlsym(lapack_scope, "ashlar_pinned_allocate");
    void *pinned = NULL;
    expect(pin && pin(NULL, (int64_t)bytes_of(l), &pinned) == 0);
    l.data = pinned;
    store_into(l, a);
    return l;
}

static void factor_pinned_or_get_nan(void)
{
    struct dense a = dominant_matrix('d', N);
    struct stored l = pinned_copy(a);
    integer info = LAPACK('d', "potrf", "L", INT(N), MATRIX(l));
    struct dense factor = load(l);
    if (info == 0) {
        expect_small(cholesky_ratio('d', 'L', a, factor));
        return;
    }
    expect_equal(info, NO_RESULT);
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            expect(i >= j ? isnan(creal(*at(factor, i, j))) : *at(factor, i, j) == *at(a, i, j));
}

/* A caller that ignores info will go on to use the pivots. */
static void factor_by_lu_or_get_nan(void)
{
    struct dense a = random_matrix('d', N, N);
    struct stored f = by_columns('d', a);
    integer ipiv[N], more[N] = {0};
    expect_equal(LAPACK('d', "getrf", INT(N), INT(N), MATRIX(f), ipiv), 0);
    expect_small(getrf_ratio('d', a, f, ipiv));
    f = pinned_copy(a);
    integer info = LAPACK('d', "getrf", INT(N), INT(N), MATRIX(f), more);
    if (info == 0) {
        expect_small(getrf_ratio('d', a, f, more));
        return;
    }
    expect_equal(info, NO_RESULT);
    struct dense factors = load(f);
    for (int i = 0; i < N * N; i++)
        expect(isnan(creal(factors.data[i])) && more[i / N] == i / N + 1);
}

/* From here on the thread's calls come as those of a LAPACK that runs one of Ashlar's kernels. */
static void enter_as_a_kernel(void)
{
    void (*enter)(void);
    *(void **)&enter = dlsym(lapack_scope, "ashlar_private_lapack_enter");
    if (enter)
        enter();
}

int main(int argc, char **argv)
{
    if (argc < 2 || (argc > 2 && !(lapack_scope = dlopen(argv[2], RTLD_NOW | RTLD_LOCAL))))
        return 2;
    if (strcmp(argv[1], "fault") == 0) {
        invert();
        factor_pinned_or_get_nan();
        return 0;
    }
    if (strcmp(argv[1], "lu-fault") == 0) {
        factor_by_lu_or_get_nan();
        return 0;
    }
    if (strcmp(argv[1], "reentry") == 0)
        enter_as_a_kernel();
    for (const char *type = "sdcz"; *type; type++)
        check_every_routine(*type, false);
    return argc > 2 ? dlclose(lapack_scope) : 0;
}
