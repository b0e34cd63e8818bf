#include "compat/calls.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { M = 45, N = 29, NRHS = 3 };

void *lapack_scope = RTLD_DEFAULT;

int call_lapack(char type, const char *stem, const void *const arguments[MOST_ARGUMENTS])
{
    char symbol[16];
    bool unitary = is_complex_type(type) && strncmp(stem, "or", 2) == 0;
    snprintf(symbol, sizeof symbol, "%c%.2s%s_", type, unitary ? "un" : stem, stem + 2);
    describe_case("%s", symbol);
    typedef const void *word;
    void (*routine)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                    word);
    *(void **)&routine = dlsym(lapack_scope, symbol);
    expect(routine != NULL);

    int info = 12345;
    word w[MOST_ARGUMENTS];
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        w[i] = arguments[i] ? arguments[i] : &info;
    if (routine)
        routine(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                w[13]);
    return info;
}

struct stored by_columns(char type, struct dense a)
{
    return store(type, ASHLAR_COL_MAJOR, a);
}

struct stored workspace(char type, int count)
{
    return by_columns(type, scaled(identity(count + 1, 1), NAN));
}

double first_element(struct stored work)
{
    return creal(*load(work).data);
}

static void check_workspace(struct stored work)
{
    expect(first_element(work) >= (double)work.rows - 1);
    expect(isnan(creal(*at(load(work), work.rows - 1, 0))));
}

static void check_cholesky(char type, const char *uplo, const char *no)
{
    struct dense a = definite_matrix(type, N, 10), b = random_matrix(type, N, NRHS);
    struct stored l = by_columns(type, triangle('L', a, NAN)), again = duplicate(l);
    struct stored x = by_columns(type, b), y = duplicate(x), z = duplicate(x);
    expect_equal(LAPACK(type, "potrf", uplo, INT(N), MATRIX(l)), 0);
    expect_small(cholesky_ratio(type, 'L', a, load(l)));
    expect_equal(LAPACK(type, "potrs", uplo, INT(N), INT(NRHS), MATRIX(l), MATRIX(x)), 0);
    expect_small(solve_ratio(type, a, load(x), b));
    expect_equal(LAPACK(type, "posv", uplo, INT(N), INT(NRHS), MATRIX(again), MATRIX(y)), 0);
    expect_small(solve_ratio(type, a, load(y), b));
    expect_equal(LAPACK(type, "trtrs", uplo, no, no, INT(N), INT(NRHS), MATRIX(l), MATRIX(z)), 0);
    expect_small(solve_ratio(type, triangle('L', load(l), 0), load(z), b));
    expect_equal(LAPACK(type, "potri", uplo, INT(N), MATRIX(l)), 0);
    expect_small(solve_ratio(type, a, hermitian('L', load(l)), identity(N, N)));
    expect(other_triangle_is_nan('L', load(l)) && padding_is_intact(l));
}

static void check_mixed(char type, const char *uplo)
{
    struct dense a = definite_matrix(type, N, 10), b = random_matrix(type, N, NRHS);
    struct stored l = by_columns(type, a), given = by_columns(type, b), x = duplicate(given);
    void *work = workspace(type, N * NRHS).data, *single = workspace(type, N * (N + NRHS)).data;
    int steps = -1;
    expect_equal(type == 'd'
                     ? LAPACK(type, "sposv", uplo, INT(N), INT(NRHS), MATRIX(l), MATRIX(given),
                              MATRIX(x), work, single, &steps)
                     : LAPACK(type, "cposv", uplo, INT(N), INT(NRHS), MATRIX(l), MATRIX(given),
                              MATRIX(x), work, single, workspace(type, N).data, &steps),
                 0);
    expect(steps > 0);
    expect_small(solve_ratio(type, a, load(x), b));
}

static void check_qr(char type, const char *left, const char *no)
{
    struct dense a = random_matrix(type, M, N);
    struct stored v = by_columns(type, a), tau = workspace(type, N), work = workspace(type, N);
    expect_equal(LAPACK(type, "geqrf", INT(M), INT(N), MATRIX(v), tau.data, work.data, INT(N)), 0);
    check_workspace(work);

    struct dense r = triangle('U', load(v), 0);
    struct stored c = by_columns(type, r);
    work = workspace(type, N);
    expect_equal(LAPACK(type, "ormqr", left, no, INT(M), INT(N), INT(N), MATRIX(v), tau.data,
                        MATRIX(c), work.data, INT(N)),
                 0);
    check_workspace(work);
    expect_small(error_ratio(type, load(c), a));

    work = workspace(type, N);
    expect_equal(
        LAPACK(type, "orgqr", INT(M), INT(N), INT(N), MATRIX(v), tau.data, work.data, INT(N)), 0);
    check_workspace(work);
    expect_small(error_ratio(type, product(load(v), part(r, 0, 0, N, N)), a));
}

static void check_least_squares(char type, const char *no)
{
    struct dense a = random_matrix(type, M, N), b = random_matrix(type, M, NRHS);
    struct stored v = by_columns(type, a), x = by_columns(type, b), work = workspace(type, 2 * N);
    expect_equal(LAPACK(type, "gels", no, INT(M), INT(N), INT(NRHS), MATRIX(v), MATRIX(x),
                        work.data, INT(2 * N)),
                 0);
    check_workspace(work);
    expect_small(least_squares_ratio(type, a, part(load(x), 0, 0, N, NRHS), b));
}

void check_every_routine(char type, bool lower_case)
{
    const char *l = lower_case ? "l" : "L", *n = lower_case ? "n" : "N";
    check_cholesky(type, l, n);
    if (type == 'd' || type == 'z')
        check_mixed(type, l);
    check_qr(type, l, n);
    check_least_squares(type, n);
    free_kept();
}
