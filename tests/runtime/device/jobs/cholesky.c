#include <math.h>

#include "runtime/device/jobs/routines.h"

static struct stored store_triangle(struct setup s, struct dense a)
{
    return store(s.type, s.layout, triangle(s.uplo, a, NAN));
}

static struct stored stored_factor(struct setup s, struct dense a)
{
    struct stored f = store_triangle(s, a);
    expect_equal(CALL(s.type, potrf, host_context(), s.layout, s.uplo, a.rows, f.data, f.ld, NULL),
                 0);
    return f;
}

/* With `indefinite`, a pivot near the end fails. The job succeeds if that is what is reported. */
ashlar_status job_potrf(struct run *run, int indefinite)
{
    struct setup s = run->s;
    int64_t good = indefinite ? run->n * 2 / 3 : run->n, pivot = -1;
    struct dense a = dominant_matrix(s.type, run->n);
    if (indefinite)
        *at(a, good, good) = good > 4 ? 0x1p-20 : -1; /* positive, it still gives the row a scale */
    struct stored f = store_triangle(s, a);
    void *data = place(run, f);
    ashlar_status status = ARMED(potrf, s.layout, s.uplo, run->n, data, f.ld, &pivot);
    if (indefinite) {
        expect(status != ASHLAR_SUCCESS);
        status = status == ASHLAR_ERROR_NOT_POSITIVE_DEFINITE ? ASHLAR_SUCCESS : status;
    }
    if (succeeded(run, status)) {
        expect_equal(pivot, indefinite ? good + 1 : 0);
        expect_small(cholesky_ratio(s.type, s.uplo, part(a, 0, 0, good, good),
                                    part(load(f), 0, 0, good, good)));
    }
    expect(other_triangle_is_nan(s.uplo, load(f)));
    return status;
}

ashlar_status job_solve_definite(struct run *run, int factors)
{
    struct setup s = run->s;
    int64_t n = run->n, nrhs = run->nrhs;
    struct dense a = dominant_matrix(s.type, n), b = random_matrix(s.type, n, nrhs);
    struct stored f = factors ? store_triangle(s, a) : stored_factor(s, a);
    struct stored x = store(s.type, s.layout, b);
    void *pf = place(run, f), *px = place(run, x);
    ashlar_status status = factors
                               ? ARMED(posv, s.layout, s.uplo, n, nrhs, pf, f.ld, px, x.ld, NULL)
                               : ARMED(potrs, s.layout, s.uplo, n, nrhs, pf, f.ld, px, x.ld);
    if (succeeded(run, status)) {
        expect_small(solve_ratio(s.type, a, load(x), b));
        expect_small(cholesky_ratio(s.type, s.uplo, a, load(f)));
    }
    return status;
}

/* With `huge`, it falls back to double precision. */
ashlar_status job_mixed_posv(struct run *run, int huge)
{
    struct setup s = run->s;
    s.type = is_complex_type(s.type) ? 'z' : 'd';
    int64_t n = run->n, nrhs = run->nrhs, steps = 0;
    struct dense a = scaled(dominant_matrix(s.type, n), huge ? 0x1p200 : 1);
    struct dense b = random_matrix(s.type, n, nrhs);
    struct stored f = store_triangle(s, a), rhs = store(s.type, s.layout, b), x = duplicate(rhs);
    void *pf = place(run, f), *pb = place(run, rhs), *px = place(run, x);
    arm(run);
    ashlar_status status = s.type == 'd' ? ashlar_dsposv(s.context, s.layout, s.uplo, n, nrhs, pf,
                                                         f.ld, pb, rhs.ld, px, x.ld, &steps, NULL)
                                         : ashlar_zcposv(s.context, s.layout, s.uplo, n, nrhs, pf,
                                                         f.ld, pb, rhs.ld, px, x.ld, &steps, NULL);
    if (succeeded(run, status)) {
        expect_small(solve_ratio(s.type, a, load(x), b));
        expect_equal(steps < 0, huge);
        if (huge)
            expect_small(cholesky_ratio(s.type, s.uplo, a, load(f)));
    }
    return status;
}

ashlar_status job_potri(struct run *run, int variant UNUSED)
{
    struct setup s = run->s;
    struct dense a = dominant_matrix(s.type, run->n);
    struct stored f = stored_factor(s, a);
    void *data = place(run, f);
    ashlar_status status = ARMED(potri, s.layout, s.uplo, run->n, data, f.ld, NULL);
    if (succeeded(run, status))
        expect_small(solve_ratio(s.type, a, hermitian(s.uplo, load(f)), identity(run->n, run->n)));
    expect(other_triangle_is_nan(s.uplo, load(f)));
    return status;
}

ashlar_status job_pologdet(struct run *run, int variant UNUSED)
{
    struct setup s = run->s;
    struct stored f = stored_factor(s, dominant_matrix(s.type, run->n));
    double got = NAN, want = NAN;
    expect_equal(CALL(s.type, pologdet, host_context(), run->n, f.data, f.ld, &want), 0);
    void *data = place(run, f);
    ashlar_status status = ARMED(pologdet, run->n, data, f.ld, &got);
    expect(!succeeded(run, status) || got == want);
    return status;
}

ashlar_status job_pstrf(struct run *run, int variant UNUSED)
{
    struct setup s = run->s;
    int64_t n = run->n, rank = -1, *order = keep(n, sizeof *order);
    struct dense g = conditioned_matrix(s.type, n, deficient_rank(run), 2);
    struct stored f = store_triangle(s, product(g, op('C', g)));
    void *data = place(run, f);
    ashlar_status status =
        ARMED(pstrf, s.layout, s.uplo, n, data, f.ld, order, &rank, sqrt(epsilon(s.type)));
    if (succeeded(run, status)) {
        expect_equal(rank, g.cols);
        struct dense l = op(s.uplo == 'L' ? 'N' : 'C', triangle(s.uplo, load(f), 0));
        l = part(l, 0, 0, n, rank);
        g = rows_in_order(g, order);
        expect_small(error_ratio(s.type, product(l, op('C', l)), product(g, op('C', g))));
    }
    expect(other_triangle_is_nan(s.uplo, load(f)));
    return status;
}

ashlar_status job_poupdate(struct run *run, int alpha)
{
    struct setup s = run->s;
    struct dense a = dominant_matrix(s.type, run->n), v = random_matrix(s.type, run->n, run->nrhs);
    struct dense sum = difference(a, scaled(product(v, op('C', v)), -alpha));
    struct stored x = store(s.type, s.layout, v), f = stored_factor(s, a);
    void *px = place(run, x), *pf = place(run, f);
    ashlar_status status =
        ARMED(poupdate, s.layout, s.uplo, run->n, run->nrhs, alpha, px, x.ld, pf, f.ld, NULL);
    if (succeeded(run, status))
        expect_small(cholesky_ratio(s.type, s.uplo, sum, load(f)));
    expect(other_triangle_is_nan(s.uplo, load(f)));
    return status;
}

ashlar_status job_poappend(struct run *run, int variant UNUSED)
{
    struct setup s = run->s;
    int64_t old = run->n * 2 / 3;
    struct dense a = dominant_matrix(s.type, run->n);
    struct stored f = store_triangle(s, a);
    expect_equal(CALL(s.type, potrf, host_context(), s.layout, s.uplo, old, f.data, f.ld, NULL), 0);
    void *data = place(run, f);
    ashlar_status status = ARMED(poappend, s.layout, s.uplo, old, run->n - old, data, f.ld, NULL);
    if (succeeded(run, status))
        expect_small(cholesky_ratio(s.type, s.uplo, a, load(f)));
    expect(other_triangle_is_nan(s.uplo, load(f)));
    return status;
}

ashlar_status job_trtrs(struct run *run, int trans)
{
    struct setup s = run->s;
    struct dense a = dominant_matrix(s.type, run->n), b = random_matrix(s.type, run->n, run->nrhs);
    struct stored t = store_triangle(s, a), x = store(s.type, s.layout, b);
    void *pt = place(run, t), *px = place(run, x);
    ashlar_status status = ARMED(trtrs, s.layout, s.uplo, (char)trans, 'N', run->n, run->nrhs, pt,
                                 t.ld, px, x.ld, NULL);
    if (succeeded(run, status))
        expect_small(solve_ratio(s.type, op((char)trans, triangle(s.uplo, a, 0)), load(x), b));
    return status;
}
