#include "runtime/device/jobs/routines.h"

/* A wide matrix has a zero column. The job succeeds if that is what is reported. */
ashlar_status job_getrf(struct run *run, int shape)
{
    struct dense a = oblong_matrix(run, shape);
    bool singular = shape == WIDE;
    struct setup s = run->s;
    int64_t zero = singular ? run->n / 2 : -1, pivot = -1, *ipiv = keep(run->n, sizeof *ipiv);
    for (int64_t i = 0; singular && i < a.rows; i++)
        *at(a, i, zero) = 0;
    struct stored f = store(s.type, s.layout, a);
    void *data = place(run, f);
    ashlar_status status = ARMED(getrf, s.layout, a.rows, a.cols, data, f.ld, ipiv, &pivot);
    status = singular && status == ASHLAR_ERROR_RANK_DEFICIENT ? ASHLAR_SUCCESS : status;
    if (succeeded(run, status)) {
        expect_equal(pivot, zero + 1);
        expect_small(lu_ratio(s.type, a, load(f), ipiv));
    }
    return status;
}

/* getrs with that `trans`, or with 'F' gesv, or with 'I' getri. */
ashlar_status job_use_lu(struct run *run, int how)
{
    struct setup s = run->s;
    int64_t n = run->n, nrhs = run->nrhs, *ipiv = keep(n, sizeof *ipiv);
    struct dense a = random_matrix(s.type, n, n), b = random_matrix(s.type, n, nrhs);
    struct stored f = store(s.type, s.layout, a), x = store(s.type, s.layout, b);
    if (how != 'F')
        expect_equal(CALL(s.type, getrf, host_context(), s.layout, n, n, f.data, f.ld, ipiv, NULL),
                     0);
    void *pf = place(run, f), *px = how == 'I' ? NULL : place(run, x);
    ashlar_status status =
        how == 'I'   ? ARMED(getri, s.layout, n, pf, f.ld, ipiv, NULL)
        : how == 'F' ? ARMED(gesv, s.layout, n, nrhs, pf, f.ld, ipiv, px, x.ld, NULL)
                     : ARMED(getrs, s.layout, (char)how, n, nrhs, pf, f.ld, ipiv, px, x.ld);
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
