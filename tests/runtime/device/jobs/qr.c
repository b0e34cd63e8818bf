#include <math.h>

#include "runtime/device/jobs/routines.h"

static struct dense r_factor(struct stored f)
{
    return triangle('U', part(load(f), 0, 0, min64(f.rows, f.cols), f.cols), 0);
}

static struct stored blank_tau(struct setup s, struct dense a)
{
    return store(s.type, ASHLAR_COL_MAJOR, zeros(min64(a.rows, a.cols), 1));
}

ashlar_status job_geqrf(struct run *run, int shape)
{
    struct setup s = run->s;
    struct dense a = oblong_matrix(run, shape);
    struct stored f = store(s.type, s.layout, a), tau = blank_tau(s, a);
    void *pf = place(run, f), *ptau = place(run, tau);
    ashlar_status status = ARMED(geqrf, s.layout, a.rows, a.cols, pf, f.ld, ptau);
    if (succeeded(run, status)) {
        struct dense q = reference_q(part(load(f), 0, 0, a.rows, run->n), load(tau), run->n);
        expect_small(orthogonality_ratio(s.type, q));
        expect_small(error_ratio(s.type, product(q, r_factor(f)), a));
    }
    return status;
}

/* The pivots fall too far for one round to find them all. */
ashlar_status job_geqp3(struct run *run, int variant UNUSED)
{
    struct setup s = run->s;
    int64_t n = run->n, *jpvt = keep(n, sizeof *jpvt);
    struct dense a = conditioned_matrix(s.type, n + n / 3, n, pow(epsilon(s.type), -0.4));
    struct stored f = store(s.type, s.layout, a), tau = blank_tau(s, a);
    void *pf = place(run, f), *ptau = place(run, tau);
    ashlar_status status = ARMED(geqp3, s.layout, a.rows, n, pf, f.ld, jpvt, ptau);
    if (!succeeded(run, status))
        return status;
    struct dense q = reference_q(load(f), load(tau), n), r = r_factor(f);
    expect_small(orthogonality_ratio(s.type, q));
    expect_small(error_ratio(s.type, product(q, r), op('T', rows_in_order(op('T', a), jpvt))));
    for (int64_t k = 1; k < n; k++)
        expect(cabs(*at(r, k, k)) <= (1 + 4 * sqrt(epsilon(s.type))) * cabs(*at(r, k - 1, k - 1)));
    return status;
}

/* ormqr from the side 'L' or 'R', or with any other letter orgqr. */
ashlar_status job_use_reflectors(struct run *run, int side)
{
    struct setup s = run->s;
    struct dense a = oblong_matrix(run, TALL);
    int64_t m = a.rows, n = a.cols;
    struct stored f = store(s.type, s.layout, a), tau = blank_tau(s, a);
    expect_equal(CALL(s.type, geqrf, host_context(), s.layout, m, n, f.data, f.ld, tau.data), 0);
    struct dense q = reference_q(load(f), load(tau), m);
    struct dense c = op(side == 'R' ? 'T' : 'N', random_matrix(s.type, m, run->nrhs));
    struct stored x = store(s.type, s.layout, c);
    void *pf = place(run, f), *ptau = place(run, tau), *px = place(run, x);
    bool applies = side == 'L' || side == 'R';
    arm(run);
    ashlar_status status =
        applies ? CALL_EITHER(s.type, ormqr, unmqr, s.context, s.layout, (char)side, 'N', c.rows,
                              c.cols, n, pf, f.ld, ptau, px, x.ld)
                : CALL_EITHER(s.type, orgqr, ungqr, s.context, s.layout, m, n, n, pf, f.ld, ptau);
    if (succeeded(run, status))
        expect_small(applies
                         ? error_ratio(s.type, load(x), side == 'L' ? product(q, c) : product(c, q))
                         : error_ratio(s.type, load(f), part(q, 0, 0, m, n)));
    return status;
}

ashlar_status job_gels(struct run *run, int shape)
{
    struct setup s = run->s;
    struct dense a = oblong_matrix(run, shape);
    struct dense b = random_matrix(s.type, max64(a.rows, a.cols), run->nrhs);
    struct stored f = store(s.type, s.layout, a), x = store(s.type, s.layout, b);
    void *pf = place(run, f), *px = place(run, x);
    ashlar_status status =
        ARMED(gels, s.layout, 'N', a.rows, a.cols, b.cols, pf, f.ld, px, x.ld, NULL);
    if (succeeded(run, status))
        expect_small(least_squares_ratio(s.type, a, part(load(x), 0, 0, a.cols, b.cols),
                                         part(b, 0, 0, a.rows, b.cols)));
    return status;
}

/* A = U W, so the solution of least norm lies in the span of W^H. */
ashlar_status job_gelsy(struct run *run, int deficient)
{
    struct setup s = run->s;
    int64_t n = run->n, m = n + n / 3, rank = -1, *jpvt = keep(n, sizeof *jpvt);
    struct dense w = conditioned_matrix(s.type, deficient ? deficient_rank(run) : n, n, 2);
    struct dense a = product(conditioned_matrix(s.type, m, w.rows, 2), w);
    struct dense b = random_matrix(s.type, m, run->nrhs);
    struct stored f = store(s.type, s.layout, a), x = store(s.type, s.layout, b);
    void *pf = place(run, f), *px = place(run, x);
    ashlar_status status = ARMED(gelsy, s.layout, m, n, b.cols, pf, f.ld, px, x.ld, jpvt,
                                 sqrt(epsilon(s.type)), &rank);
    if (succeeded(run, status)) {
        struct dense solution = part(load(x), 0, 0, n, b.cols);
        expect_equal(rank, w.rows);
        expect_small(least_squares_ratio(s.type, a, solution, b));
        expect_small(least_norm_ratio(s.type, w, solution));
    }
    return status;
}

/* Factors, forms Q, and solves. */
ashlar_status job_tile_qr(struct run *run, int tree)
{
    struct setup s = run->s;
    struct dense a = oblong_matrix(run, TALL), b = random_matrix(s.type, a.rows, run->nrhs);
    struct stored f = store(s.type, s.layout, a), x = store(s.type, s.layout, b);
    struct stored q = store(s.type, s.layout, scaled(a, NAN));
    void *pf = place(run, f), *px = place(run, x), *pq = place(run, q);
    ashlar_qr *qr = NULL;
    ashlar_status status = ARMED(qr_factor, s.layout, tree, a.rows, a.cols, pf, f.ld, &qr);
    if (!status)
        status = CALL(s.type, qr_form, s.context, qr, a.cols, pf, f.ld, pq, q.ld);
    if (!status)
        status = CALL(s.type, qr_solve, s.context, qr, 'N', b.cols, pf, f.ld, px, x.ld, NULL);
    ashlar_qr_destroy(qr);
    if (succeeded(run, status)) {
        expect_small(orthogonality_ratio(s.type, load(q)));
        expect_small(error_ratio(s.type, product(load(q), r_factor(f)), a));
        expect_small(least_squares_ratio(s.type, a, part(load(x), 0, 0, a.cols, b.cols), b));
    }
    return status;
}
