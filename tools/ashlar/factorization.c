#include "factorization.h"

#include "failure.h"
#include "progress.h"

/* The routine of the matrix's precision, in the default context. */
#define CALL(matrix, routine, ...)                               \
    ((matrix)->is_complex ? ashlar_z##routine(NULL, __VA_ARGS__) \
                          : ashlar_d##routine(NULL, __VA_ARGS__))

static double count_flops(enum method method, const struct matrix *a)
{
    const double m = (double)a->rows, n = (double)a->columns;
    const double real_flops = method == METHOD_QR ? 2 * n * n * (m - n / 3) : n * n * n / 3;
    return a->is_complex ? 4 * real_flops : real_flops;
}

struct factorization factorize(enum method method, struct matrix a)
{
    struct factorization f = {.factors = a,
                              .norm = method == METHOD_CHOLESKY ? matrix_norm(&a) : 0,
                              .run = {.method = method, .flops = count_flops(method, &a)}};
    const int64_t lda = leading_dimension(&a);
    progress_phase(method == METHOD_QR ? "QR" : "Cholesky");
    const double start = now();
    const ashlar_status status =
        method == METHOD_QR ? CALL(&a, qr_factor, ASHLAR_COL_MAJOR, ASHLAR_TREE_AUTO, a.rows,
                                   a.columns, a.data, lda, &f.qr)
                            : CALL(&a, potrf, ASHLAR_COL_MAJOR, 'L', a.rows, a.data, lda, &f.pivot);
    f.run.seconds = now() - start;
    if (status != ASHLAR_ERROR_NOT_POSITIVE_DEFINITE)
        require(status);
    for (size_t k = 0; k < sizeof f.run.statistics / sizeof *f.run.statistics; k++)
        require(ashlar_last_statistic((ashlar_statistic)k, &f.run.statistics[k]));
    return f;
}

void factorization_free(struct factorization *f)
{
    matrix_free(&f->factors);
    ashlar_qr_destroy(f->qr);
    f->qr = NULL;
}

void factorization_solve(const struct factorization *f, char trans, struct matrix *x)
{
    const struct matrix *a = &f->factors;
    const int64_t ld = leading_dimension(a);
    if (f->run.method == METHOD_QR)
        require(CALL(a, qr_solve, f->qr, trans, x->columns, a->data, ld, x->data, ld, NULL));
    else
        require(
            CALL(a, potrs, ASHLAR_COL_MAJOR, 'L', a->rows, x->columns, a->data, ld, x->data, ld));
}

void factorization_solve_r(const struct factorization *f, char trans, struct matrix *x)
{
    const struct matrix *a = &f->factors;
    require(CALL(a, trtrs, ASHLAR_COL_MAJOR, 'U', trans, 'N', a->columns, x->columns, a->data,
                 leading_dimension(a), x->data, leading_dimension(x), NULL));
}

void factorization_apply_q(const struct factorization *f, char side, char trans, struct matrix *c)
{
    const struct matrix *a = &f->factors;
    require(CALL(a, qr_apply, f->qr, side, trans, side == 'L' ? a->rows : c->rows, c->columns,
                 a->data, leading_dimension(a), c->data, leading_dimension(c)));
}
