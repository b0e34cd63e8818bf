/* A program built on LAPACK that does not link Ashlar. It exits with 0 if every result is right.
 *
 *     drop_in_client routines|fault|reentry [LIBRARY]    LIBRARY is opened with RTLD_LOCAL */
#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "compat/calls.h"

/* A GPU may fail during the call. */
static void solve_or_get_nan(void)
{
    enum { N = 64, NRHS = 3, NO_RESULT = -1100 };
    struct dense a = dominant_matrix('d', N), b = random_matrix('d', N, NRHS);
    struct stored u = by_columns('d', a), x = by_columns('d', b);
    int info = LAPACK('d', "posv", "U", INT(N), INT(NRHS), MATRIX(u), MATRIX(x));
    struct dense factor = load(u), solution = load(x);
    if (info == 0) {
        expect_small(solve_ratio('d', a, solution, b));
        return;
    }
    expect_equal(info, NO_RESULT);
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            expect(i <= j ? isnan(creal(*at(factor, i, j))) : *at(factor, i, j) == *at(a, i, j));
    for (int i = 0; i < N * NRHS; i++)
        expect(isnan(creal(solution.data[i])));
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
    if (strcmp(argv[1], "fault") == 0)
        solve_or_get_nan();
    if (strcmp(argv[1], "reentry") == 0)
        enter_as_a_kernel();
    for (const char *type = "sdcz"; *type; type++)
        check_every_routine(*type, false);
    return argc > 2 ? dlclose(lapack_scope) : 0;
}
