#include "compat/calls.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { M = 45, N = 29, NRHS = 3, RANK = 11 };

void *lapack_scope = RTLD_DEFAULT;

static const char *affix(const char *variable)
{
    const char *text = getenv(variable);
    return text ? text : "";
}

integer call_lapack(char type, const char *stem, const void *const arguments[MOST_ARGUMENTS])
{
    char symbol[32];
    bool unitary = is_complex_type(type) && strncmp(stem, "or", 2) == 0;
    snprintf(symbol, sizeof symbol, "%s%c%.2s%s_%s", affix("PREFIX_OF_SYMBOLS"), type,
             unitary ? "un" : stem, stem + 2, affix("SUFFIX_OF_SYMBOLS"));
    describe_case("%s", symbol);
    typedef const void *word;
    void (*routine)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                    word);
    *(void **)&routine = dlsym(lapack_scope, symbol);
    expect(routine != NULL);

    integer info = -12345;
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

double getrf_ratio(char type, struct dense a, struct stored factors, const integer *ipiv)
{
    int64_t *wide = keep(a.cols, sizeof *wide);
    for (int64_t k = 0; k < a.rows && k < a.cols; k++)
        wide[k] = ipiv[k];
    return lu_ratio(type, a, load(factors), wide);
}

struct dense columns_in_order(struct dense a, const integer *order)
{
    struct dense p = zeros(a.cols, a.cols);
    for (int64_t k = 0; k < a.cols; k++) {
        expect(order[k] >= 1 && order[k] <= a.cols);
        *at(p, order[k] - 1, k) = 1;
    }
    return product(a, p);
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
    integer steps = -1;
    expect_equal(type == 'd'
                     ? LAPACK(type, "sposv", uplo, INT(N), INT(NRHS), MATRIX(l), MATRIX(given),
                              MATRIX(x), work, single, &steps)
                     : LAPACK(type, "cposv", uplo, INT(N), INT(NRHS), MATRIX(l), MATRIX(given),
                              MATRIX(x), work, single, workspace(type, N).data, &steps),
                 0);
    expect(steps > 0);
    expect_small(solve_ratio(type, a, load(x), b));
}

static void check_semidefinite(char type, const char *uplo)
{
    struct dense g = random_matrix(type, N, RANK), a = product(g, op('C', g));
    struct stored l = by_columns(type, triangle('L', a, NAN));
    integer piv[N], rank = -1;
    expect_equal(LAPACK(type, "pstrf", uplo, INT(N), MATRIX(l), piv, &rank, REAL(type, 1e-3),
                        workspace(type, 2 * N).data),
                 1);
    expect_equal(rank, RANK);
    struct dense f = part(triangle('L', load(l), 0), 0, 0, N, RANK);
    expect_small(error_ratio(type, product(f, op('C', f)),
                             columns_in_order(op('C', columns_in_order(a, piv)), piv)));
    expect(other_triangle_is_nan('L', load(l)) && padding_is_intact(l));
}

static void check_lu(char type, const char *transpose, const char *by_rows)
{
    struct dense a = conditioned_matrix(type, N, N, 10), b = random_matrix(type, N, NRHS);
    struct stored f = by_columns(type, a), again = duplicate(f), work = workspace(type, N);
    struct stored x = by_columns(type, b), y = duplicate(x);
    integer ipiv[N + 1] = {0};
    expect_equal(LAPACK(type, "gesv", INT(N), INT(NRHS), MATRIX(again), ipiv, MATRIX(y)), 0);
    expect_small(getrf_ratio(type, a, again, ipiv));
    expect_small(solve_ratio(type, a, load(y), b));
    memset(ipiv, 0, sizeof ipiv);
    expect_equal(LAPACK(type, "getrf", INT(N), INT(N), MATRIX(f), ipiv), 0);
    expect_small(getrf_ratio(type, a, f, ipiv));
    expect_equal(LAPACK(type, "getrs", transpose, INT(N), INT(NRHS), MATRIX(f), ipiv, MATRIX(x)),
                 0);
    expect_small(solve_ratio(type, op('T', a), load(x), b));

    struct stored rcond = by_columns(type, zeros(1, 1));
    double anorm = norm(op('T', a));
    expect_equal(LAPACK(type, "gecon", by_rows, INT(N), MATRIX(f), REAL(type, anorm), rcond.data,
                        workspace(type, 4 * N).data, workspace(type, N).data),
                 0);
    expect_equal(LAPACK(type, "getri", INT(N), MATRIX(f), ipiv, work.data, INT(N)), 0);
    check_workspace(work);
    expect_small(solve_ratio(type, a, load(f), identity(N, N)));
    double excess = first_element(rcond) * anorm * norm(op('T', load(f)));
    expect(excess > 0.99 && excess < 3 && ipiv[N] == 0 && padding_is_intact(f));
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

/* Two columns are fixed, and the others come longest first. */
static void check_pivoted_qr(char type)
{
    integer jpvt[N] = {[7] = -3, [20] = 1}, least = is_complex_type(type) ? N + 1 : 3 * N + 1;
    struct dense a = random_matrix(type, M, N);
    struct stored v = by_columns(type, a), tau = workspace(type, N),
                  work = workspace(type, (int)least);
    expect_equal(LAPACK(type, "geqp3", INT(M), INT(N), MATRIX(v), jpvt, tau.data, work.data, &least,
                        RWORK(type, N)),
                 0);
    check_workspace(work);
    struct dense r = triangle('U', part(load(v), 0, 0, N, N), 0), ap = columns_in_order(a, jpvt);
    expect_small(error_ratio(type, product(op('C', r), r), product(op('C', ap), ap)));
    expect(jpvt[0] == 8 && jpvt[1] == 21);
    for (int k = 3; k < N; k++)
        expect(cabs(*at(r, k, k)) <= cabs(*at(r, k - 1, k - 1)) * (1 + sqrt(epsilon(type))));
}

/* The solution of least norm is the one in the span of A^H. */
static void check_any_rank(char type)
{
    integer jpvt[N] = {0}, rank = -1, least = is_complex_type(type) ? 3 * N : 4 * N + 1;
    struct dense a = product(random_matrix(type, M, RANK), random_matrix(type, RANK, N));
    struct dense want = product(op('C', a), random_matrix(type, M, NRHS)), b = product(a, want);
    struct stored v = by_columns(type, a), x = by_columns(type, b),
                  work = workspace(type, (int)least);
    expect_equal(LAPACK(type, "gelsy", INT(M), INT(N), INT(NRHS), MATRIX(v), MATRIX(x), jpvt,
                        REAL(type, 1e-4), &rank, work.data, &least, RWORK(type, N)),
                 0);
    check_workspace(work);
    expect_equal(rank, RANK);
    expect_small(error_ratio(type, part(load(x), 0, 0, N, NRHS), want));
    expect_small(orthogonality_ratio(type, columns_in_order(identity(N, N), jpvt)));
}

void check_every_routine(char type, bool lower_case)
{
    const char *l = lower_case ? "l" : "L", *n = lower_case ? "n" : "N";
    check_cholesky(type, l, n);
    if (type == 'd' || type == 'z')
        check_mixed(type, l);
    check_semidefinite(type, l);
    check_lu(type, lower_case ? "t" : "T", lower_case ? "i" : "I");
    check_qr(type, l, n);
    check_least_squares(type, n);
    check_pivoted_qr(type);
    check_any_rank(type);
    free_kept();
}
