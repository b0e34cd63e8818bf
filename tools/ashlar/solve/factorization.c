#include "tools/ashlar/solve/factorization.h"

#include "tools/common/failure.h"
#include "tools/common/progress.h"

#include <stdlib.h>

double count_flops(enum method method, const struct matrix *a)
{
    const double m = fmax((double)a->rows, (double)a->columns);
    const double n = fmin((double)a->rows, (double)a->columns);
    const double real_flops = method == METHOD_QR ? 2 * n * n * (m - n / 3)
                                                  : (method == METHOD_LU ? 2 : 1) * n * n * n / 3;
    return a->is_complex ? 4 * real_flops : real_flops;
}

static ashlar_status factor_in_place(enum method method, struct factorization *f)
{
    const struct matrix *a = &f->factors;
    const int64_t m = a->rows, n = a->columns, lda = leading_dimension(a);
    if (method == METHOD_QR)
        return CALL(a, qr_factor, ASHLAR_COL_MAJOR, ASHLAR_TREE_AUTO, m, n, a->data, lda, &f->qr);
    if (method == METHOD_CHOLESKY)
        return CALL(a, potrf, ASHLAR_COL_MAJOR, 'L', n, a->data, lda, &f->pivot);
    f->ipiv = allocate(n, sizeof *f->ipiv);
    return CALL(a, getrf, ASHLAR_COL_MAJOR, n, n, a->data, lda, f->ipiv, NULL);
}

struct factorization factorize(enum method method, struct matrix a)
{
    struct factorization f = {.factors = a, .norm = method == METHOD_QR ? 0 : matrix_norm(&a)};
    progress_phase(method_title(method));
    const double start = now();
    const ashlar_status status = factor_in_place(method, &f);
    if (status != ASHLAR_ERROR_NOT_POSITIVE_DEFINITE && status != ASHLAR_ERROR_RANK_DEFICIENT)
        require(status);
    f.run = run_since(start, count_flops(method, &a));
    return f;
}

void factorization_free(struct factorization *f)
{
    matrix_free(&f->factors);
    ashlar_qr_destroy(f->qr);
    free(f->ipiv);
    f->qr = NULL, f->ipiv = NULL;
}

double factorization_condition(const struct factorization *f)
{
    const struct matrix *a = &f->factors;
    const int64_t ld = leading_dimension(a);
    double rcond = 0;
    progress_phase("estimating the condition");
    if (f->qr)
        require(CALL(a, trcon, ASHLAR_COL_MAJOR, '1', 'U', 'N', a->columns, a->data, ld, &rcond));
    else if (f->ipiv)
        require(CALL(a, gecon, ASHLAR_COL_MAJOR, '1', a->rows, a->data, ld, f->norm, &rcond));
    else if (!f->pivot)
        require(CALL(a, pocon, ASHLAR_COL_MAJOR, 'L', a->rows, a->data, ld, f->norm, &rcond));
    return 1 / rcond;
}

/* With H = R^-H G and Q^H F = [D1; D2]:  V = R^-1 (D1 - H),  U = Q [H; D2]. */
void factorization_solve(const struct factorization *f, struct matrix *w)
{
    const struct matrix *a = &f->factors;
    const int64_t m = a->rows, n = a->columns, k = w->columns;
    const int64_t lda = leading_dimension(a), ld = leading_dimension(w);
    void *u = w->data, *v = address_of(w, m);
    if (f->qr)
        require(CALL(a, qr_apply, f->qr, 'L', 'C', m, k, a->data, lda, u, ld));
    if (m > n)
        require(CALL(a, trtrs, ASHLAR_COL_MAJOR, 'U', 'C', 'N', n, k, a->data, lda, v, ld, NULL));
    for (int64_t j = 0; j < k; j++)
        for (int64_t i = 0; i < n; i++) {
            const double complex h = entry(w, m + i, j);
            set_entry(w, m + i, j, entry(w, i, j) - h);
            set_entry(w, i, j, h);
        }
    if (m > n)
        require(CALL(a, qr_apply, f->qr, 'L', 'N', m, k, a->data, lda, u, ld));
    require(f->qr ? CALL(a, trtrs, ASHLAR_COL_MAJOR, 'U', 'N', 'N', n, k, a->data, lda, v, ld, NULL)
            : f->ipiv ? CALL(a, getrs, ASHLAR_COL_MAJOR, 'N', n, k, a->data, lda, f->ipiv, v, ld)
                      : CALL(a, potrs, ASHLAR_COL_MAJOR, 'L', n, k, a->data, lda, v, ld));
}
