#include <math.h>

#include "runtime/device/job_runs.h"

enum shape_of_a { TALL, WIDE };

/* For a job's input. */
static ashlar_context *host_context(void)
{
    static ashlar_context *context;
    if (!context) {
        expect_equal(ashlar_context_create(&context), 0);
        set_option(context, ASHLAR_OPTION_GPUS, 0);
    }
    return context;
}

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
static ashlar_status potrf(struct run *run, int indefinite)
{
    struct setup s = run->s;
    int64_t good = indefinite ? run->n * 2 / 3 : run->n, pivot = -1;
    struct dense a = dominant_matrix(s.type, run->n);
    if (indefinite)
        *at(a, good, good) = good > 4 ? 0x1p-20 : -1; /* positive, it still gives the row a scale */
    struct stored f = store_triangle(s, a);
    void *data = place(run, f);
    arm(run);
    ashlar_status status =
        CALL(s.type, potrf, s.context, s.layout, s.uplo, run->n, data, f.ld, &pivot);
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

static ashlar_status solve_definite(struct run *run, int factors)
{
    struct setup s = run->s;
    int64_t n = run->n, nrhs = run->nrhs;
    struct dense a = dominant_matrix(s.type, n), b = random_matrix(s.type, n, nrhs);
    struct stored f = factors ? store_triangle(s, a) : stored_factor(s, a);
    struct stored x = store(s.type, s.layout, b);
    void *pf = place(run, f), *px = place(run, x);
    arm(run);
    ashlar_status status =
        factors ? CALL(s.type, posv, s.context, s.layout, s.uplo, n, nrhs, pf, f.ld, px, x.ld, NULL)
                : CALL(s.type, potrs, s.context, s.layout, s.uplo, n, nrhs, pf, f.ld, px, x.ld);
    if (succeeded(run, status)) {
        expect_small(solve_ratio(s.type, a, load(x), b));
        expect_small(cholesky_ratio(s.type, s.uplo, a, load(f)));
    }
    return status;
}

/* With `huge`, it falls back to double precision. */
static ashlar_status mixed_posv(struct run *run, int huge)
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

static ashlar_status potri(struct run *run, int unused)
{
    (void)unused;
    struct setup s = run->s;
    struct dense a = dominant_matrix(s.type, run->n);
    struct stored f = stored_factor(s, a);
    void *data = place(run, f);
    arm(run);
    ashlar_status status =
        CALL(s.type, potri, s.context, s.layout, s.uplo, run->n, data, f.ld, NULL);
    if (succeeded(run, status))
        expect_small(solve_ratio(s.type, a, hermitian(s.uplo, load(f)), identity(run->n, run->n)));
    expect(other_triangle_is_nan(s.uplo, load(f)));
    return status;
}

static ashlar_status pologdet(struct run *run, int unused)
{
    (void)unused;
    struct setup s = run->s;
    struct stored f = stored_factor(s, dominant_matrix(s.type, run->n));
    double got = NAN, want = NAN;
    expect_equal(CALL(s.type, pologdet, host_context(), run->n, f.data, f.ld, &want), 0);
    void *data = place(run, f);
    arm(run);
    ashlar_status status = CALL(s.type, pologdet, s.context, run->n, data, f.ld, &got);
    expect(!succeeded(run, status) || got == want);
    return status;
}

/* Row i of the result is row order[i] of A, counted from 1. */
static struct dense rows_in_order(struct dense a, const int64_t *order)
{
    struct dense b = zeros(a.rows, a.cols);
    for (int64_t i = 0; i < a.rows; i++) {
        expect(order[i] >= 1 && order[i] <= a.rows);
        for (int64_t j = 0; j < a.cols; j++)
            *at(b, i, j) = *at(a, order[i] - 1, j);
    }
    return b;
}

static int64_t deficient_rank(const struct run *run)
{
    return run->n - run->n / 3;
}

static ashlar_status pstrf(struct run *run, int unused)
{
    (void)unused;
    struct setup s = run->s;
    int64_t n = run->n, rank = -1, *order = keep(n, sizeof *order);
    struct dense g = conditioned_matrix(s.type, n, deficient_rank(run), 2);
    struct stored f = store_triangle(s, product(g, op('C', g)));
    void *data = place(run, f);
    arm(run);
    ashlar_status status = CALL(s.type, pstrf, s.context, s.layout, s.uplo, n, data, f.ld, order,
                                &rank, sqrt(epsilon(s.type)));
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

static ashlar_status poupdate(struct run *run, int alpha)
{
    struct setup s = run->s;
    struct dense a = dominant_matrix(s.type, run->n), v = random_matrix(s.type, run->n, run->nrhs);
    struct dense sum = difference(a, scaled(product(v, op('C', v)), -alpha));
    struct stored x = store(s.type, s.layout, v), f = stored_factor(s, a);
    void *px = place(run, x), *pf = place(run, f);
    arm(run);
    ashlar_status status = CALL(s.type, poupdate, s.context, s.layout, s.uplo, run->n, run->nrhs,
                                alpha, px, x.ld, pf, f.ld, NULL);
    if (succeeded(run, status))
        expect_small(cholesky_ratio(s.type, s.uplo, sum, load(f)));
    expect(other_triangle_is_nan(s.uplo, load(f)));
    return status;
}

static ashlar_status poappend(struct run *run, int unused)
{
    (void)unused;
    struct setup s = run->s;
    int64_t old = run->n * 2 / 3;
    struct dense a = dominant_matrix(s.type, run->n);
    struct stored f = store_triangle(s, a);
    expect_equal(CALL(s.type, potrf, host_context(), s.layout, s.uplo, old, f.data, f.ld, NULL), 0);
    void *data = place(run, f);
    arm(run);
    ashlar_status status =
        CALL(s.type, poappend, s.context, s.layout, s.uplo, old, run->n - old, data, f.ld, NULL);
    if (succeeded(run, status))
        expect_small(cholesky_ratio(s.type, s.uplo, a, load(f)));
    expect(other_triangle_is_nan(s.uplo, load(f)));
    return status;
}

static ashlar_status trtrs(struct run *run, int trans)
{
    struct setup s = run->s;
    struct dense a = dominant_matrix(s.type, run->n), b = random_matrix(s.type, run->n, run->nrhs);
    struct stored t = store_triangle(s, a), x = store(s.type, s.layout, b);
    void *pt = place(run, t), *px = place(run, x);
    arm(run);
    ashlar_status status = CALL(s.type, trtrs, s.context, s.layout, s.uplo, (char)trans, 'N',
                                run->n, run->nrhs, pt, t.ld, px, x.ld, NULL);
    if (succeeded(run, status))
        expect_small(solve_ratio(s.type, op((char)trans, triangle(s.uplo, a, 0)), load(x), b));
    return status;
}

static struct dense oblong_matrix(const struct run *run, enum shape_of_a shape)
{
    int64_t n = run->n, longer = n + n / 3;
    return random_matrix(run->s.type, shape == TALL ? longer : n, shape == TALL ? n : longer);
}

/* A wide matrix has a zero column. The job succeeds if that is what is reported. */
static ashlar_status getrf(struct run *run, int shape)
{
    struct dense a = oblong_matrix(run, shape);
    bool singular = shape == WIDE;
    struct setup s = run->s;
    int64_t zero = singular ? run->n / 2 : -1, pivot = -1, *ipiv = keep(run->n, sizeof *ipiv);
    for (int64_t i = 0; singular && i < a.rows; i++)
        *at(a, i, zero) = 0;
    struct stored f = store(s.type, s.layout, a);
    void *data = place(run, f);
    arm(run);
    ashlar_status status =
        CALL(s.type, getrf, s.context, s.layout, a.rows, a.cols, data, f.ld, ipiv, &pivot);
    status = singular && status == ASHLAR_ERROR_RANK_DEFICIENT ? ASHLAR_SUCCESS : status;
    if (succeeded(run, status)) {
        expect_equal(pivot, zero + 1);
        expect_small(lu_ratio(s.type, a, load(f), ipiv));
    }
    return status;
}

/* getrs with that `trans`, or with 'F' gesv, or with 'I' getri. */
static ashlar_status use_lu(struct run *run, int how)
{
    struct setup s = run->s;
    int64_t n = run->n, nrhs = run->nrhs, *ipiv = keep(n, sizeof *ipiv);
    struct dense a = random_matrix(s.type, n, n), b = random_matrix(s.type, n, nrhs);
    struct stored f = store(s.type, s.layout, a), x = store(s.type, s.layout, b);
    if (how != 'F')
        expect_equal(CALL(s.type, getrf, host_context(), s.layout, n, n, f.data, f.ld, ipiv, NULL),
                     0);
    void *pf = place(run, f), *px = how == 'I' ? NULL : place(run, x);
    arm(run);
    ashlar_status status =
        how == 'I' ? CALL(s.type, getri, s.context, s.layout, n, pf, f.ld, ipiv, NULL)
        : how == 'F'
            ? CALL(s.type, gesv, s.context, s.layout, n, nrhs, pf, f.ld, ipiv, px, x.ld, NULL)
            : CALL(s.type, getrs, s.context, s.layout, (char)how, n, nrhs, pf, f.ld, ipiv, px,
                   x.ld);
    if (!succeeded(run, status))
        return status;
    if (how == 'I') {
        expect_small(solve_ratio(s.type, load(f), a, identity(n, n)));
    } else {
        expect_small(solve_ratio(s.type, how == 'F' ? a : op((char)how, a), load(x), b));
        expect_small(lu_ratio(s.type, a, load(f), ipiv));
    }
    return status;
}

static struct dense r_factor(struct stored f)
{
    return triangle('U', part(load(f), 0, 0, min64(f.rows, f.cols), f.cols), 0);
}

static struct stored blank_tau(struct setup s, struct dense a)
{
    return store(s.type, ASHLAR_COL_MAJOR, zeros(min64(a.rows, a.cols), 1));
}

static ashlar_status geqrf(struct run *run, int shape)
{
    struct setup s = run->s;
    struct dense a = oblong_matrix(run, shape);
    struct stored f = store(s.type, s.layout, a), tau = blank_tau(s, a);
    void *pf = place(run, f), *ptau = place(run, tau);
    arm(run);
    ashlar_status status = CALL(s.type, geqrf, s.context, s.layout, a.rows, a.cols, pf, f.ld, ptau);
    if (succeeded(run, status)) {
        struct dense q = reference_q(part(load(f), 0, 0, a.rows, run->n), load(tau), run->n);
        expect_small(orthogonality_ratio(s.type, q));
        expect_small(error_ratio(s.type, product(q, r_factor(f)), a));
    }
    return status;
}

/* The pivots fall too far for one round to find them all. */
static ashlar_status geqp3(struct run *run, int unused)
{
    (void)unused;
    struct setup s = run->s;
    int64_t n = run->n, *jpvt = keep(n, sizeof *jpvt);
    struct dense a = conditioned_matrix(s.type, n + n / 3, n, pow(epsilon(s.type), -0.4));
    struct stored f = store(s.type, s.layout, a), tau = blank_tau(s, a);
    void *pf = place(run, f), *ptau = place(run, tau);
    arm(run);
    ashlar_status status =
        CALL(s.type, geqp3, s.context, s.layout, a.rows, n, pf, f.ld, jpvt, ptau);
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
static ashlar_status use_reflectors(struct run *run, int side)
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

static ashlar_status gels(struct run *run, int shape)
{
    struct setup s = run->s;
    struct dense a = oblong_matrix(run, shape);
    struct dense b = random_matrix(s.type, max64(a.rows, a.cols), run->nrhs);
    struct stored f = store(s.type, s.layout, a), x = store(s.type, s.layout, b);
    void *pf = place(run, f), *px = place(run, x);
    arm(run);
    ashlar_status status = CALL(s.type, gels, s.context, s.layout, 'N', a.rows, a.cols, b.cols, pf,
                                f.ld, px, x.ld, NULL);
    if (succeeded(run, status))
        expect_small(least_squares_ratio(s.type, a, part(load(x), 0, 0, a.cols, b.cols),
                                         part(b, 0, 0, a.rows, b.cols)));
    return status;
}

/* A = U W, so the solution of least norm lies in the span of W^H. */
static ashlar_status gelsy(struct run *run, int deficient)
{
    struct setup s = run->s;
    int64_t n = run->n, m = n + n / 3, rank = -1, *jpvt = keep(n, sizeof *jpvt);
    struct dense w = conditioned_matrix(s.type, deficient ? deficient_rank(run) : n, n, 2);
    struct dense a = product(conditioned_matrix(s.type, m, w.rows, 2), w);
    struct dense b = random_matrix(s.type, m, run->nrhs);
    struct stored f = store(s.type, s.layout, a), x = store(s.type, s.layout, b);
    void *pf = place(run, f), *px = place(run, x);
    arm(run);
    ashlar_status status = CALL(s.type, gelsy, s.context, s.layout, m, n, b.cols, pf, f.ld, px,
                                x.ld, jpvt, sqrt(epsilon(s.type)), &rank);
    if (succeeded(run, status)) {
        struct dense solution = part(load(x), 0, 0, n, b.cols);
        expect_equal(rank, w.rows);
        expect_small(least_squares_ratio(s.type, a, solution, b));
        expect_small(least_norm_ratio(s.type, w, solution));
    }
    return status;
}

/* Factors, forms Q, and solves. */
static ashlar_status tile_qr(struct run *run, int tree)
{
    struct setup s = run->s;
    struct dense a = oblong_matrix(run, TALL), b = random_matrix(s.type, a.rows, run->nrhs);
    struct stored f = store(s.type, s.layout, a), x = store(s.type, s.layout, b);
    struct stored q = store(s.type, s.layout, scaled(a, NAN));
    void *pf = place(run, f), *px = place(run, x), *pq = place(run, q);
    ashlar_qr *qr = NULL;
    arm(run);
    ashlar_status status =
        CALL(s.type, qr_factor, s.context, s.layout, tree, a.rows, a.cols, pf, f.ld, &qr);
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

const struct job jobs[JOBS] = {
    [JOB_POTRF] = {"potrf", potrf, .variant = false},
    [JOB_GEQRF] = {"tall geqrf", geqrf, .variant = TALL},
    [JOB_POTRS] = {"potrs", solve_definite, .variant = false},
    [JOB_POTRI] = {"potri", potri, .variant = 0},
    [JOB_FLAT_TREE] = {"flat tree", tile_qr, .variant = ASHLAR_TREE_FLAT},
    [JOB_BINARY_TREE] = {"binary tree", tile_qr, .variant = ASHLAR_TREE_BINARY},
    [JOB_INDEFINITE] = {"indefinite potrf", potrf, .variant = true},
    [JOB_ORMQR] = {"ormqr from the left", use_reflectors, .variant = 'L'},
    [JOB_WIDE_GEQRF] = {"wide geqrf", geqrf, .variant = WIDE},
    [JOB_POSV] = {"posv", solve_definite, .variant = true},
    [JOB_MIXED_POSV] = {"mixed posv", mixed_posv, .variant = false},
    [JOB_GELS] = {"tall gels", gels, .variant = TALL},
    [JOB_FALLING_BACK] = {"mixed posv that falls back", mixed_posv, .variant = true},
    [JOB_TRANSPOSED_TRTRS] = {"transposed trtrs", trtrs, .variant = 'T'},
    [JOB_ORGQR] = {"orgqr", use_reflectors, .variant = 'Q'},
    [JOB_GETRF] = {"tall getrf", getrf, .variant = TALL},
    [JOB_SINGULAR] = {"wide singular getrf", getrf, .variant = WIDE},
    [JOB_GESV] = {"gesv", use_lu, .variant = 'F'},
    [JOB_GETRI] = {"getri", use_lu, .variant = 'I'},
    [JOB_TRANSPOSED_GETRS] = {"transposed getrs", use_lu, .variant = 'T'},
    [JOB_GEQP3] = {"geqp3", geqp3, .variant = 0},
    [JOB_DEFICIENT_GELSY] = {"deficient gelsy", gelsy, .variant = true},
    [JOB_PSTRF] = {"pstrf", pstrf, .on_host = true},
    [JOB_POUPDATE] = {"poupdate", poupdate, 2, .on_host = true},
    [JOB_POAPPEND] = {"poappend", poappend, .on_host = true},
    {"gelsy", gelsy, .variant = false},
    {"getrs", use_lu, .variant = 'N'},
    {"ormqr from the right", use_reflectors, .variant = 'R'},
    {"one domain", tile_qr, .variant = ASHLAR_TREE_COLUMN},
    {"pologdet", pologdet, .on_host = true},
    {"trtrs", trtrs, .variant = 'N'},
    {"wide gels", gels, .variant = WIDE},
};
