#include "runtime/device/jobs/routines.h"

ashlar_context *host_context(void)
{
    static ashlar_context *context;
    if (!context) {
        expect_equal(ashlar_context_create(&context), 0);
        set_option(context, ASHLAR_OPTION_GPUS, 0);
    }
    return context;
}

struct dense rows_in_order(struct dense a, const int64_t *order)
{
    struct dense b = zeros(a.rows, a.cols);
    for (int64_t i = 0; i < a.rows; i++) {
        expect(order[i] >= 1 && order[i] <= a.rows);
        for (int64_t j = 0; j < a.cols; j++)
            *at(b, i, j) = *at(a, order[i] - 1, j);
    }
    return b;
}

int64_t deficient_rank(const struct run *run)
{
    return run->n - run->n / 3;
}

struct dense oblong_matrix(const struct run *run, enum shape_of_a shape)
{
    int64_t n = run->n, longer = n + n / 3;
    return random_matrix(run->s.type, shape == TALL ? longer : n, shape == TALL ? n : longer);
}

const struct job jobs[JOBS] = {
    [JOB_POTRF] = {"potrf", job_potrf, .variant = false},
    [JOB_GEQRF] = {"tall geqrf", job_geqrf, .variant = TALL},
    [JOB_POTRS] = {"potrs", job_solve_definite, .variant = false},
    [JOB_POTRI] = {"potri", job_potri, .variant = 0},
    [JOB_FLAT_TREE] = {"flat tree", job_tile_qr, .variant = ASHLAR_TREE_FLAT},
    [JOB_BINARY_TREE] = {"binary tree", job_tile_qr, .variant = ASHLAR_TREE_BINARY},
    [JOB_INDEFINITE] = {"indefinite potrf", job_potrf, .variant = true},
    [JOB_ORMQR] = {"ormqr from the left", job_use_reflectors, .variant = 'L'},
    [JOB_WIDE_GEQRF] = {"wide geqrf", job_geqrf, .variant = WIDE},
    [JOB_POSV] = {"posv", job_solve_definite, .variant = true},
    [JOB_MIXED_POSV] = {"mixed posv", job_mixed_posv, .variant = false},
    [JOB_GELS] = {"tall gels", job_gels, .variant = TALL},
    [JOB_FALLING_BACK] = {"mixed posv that falls back", job_mixed_posv, .variant = true},
    [JOB_TRANSPOSED_TRTRS] = {"transposed trtrs", job_trtrs, .variant = 'T'},
    [JOB_ORGQR] = {"orgqr", job_use_reflectors, .variant = 'Q'},
    [JOB_GETRF] = {"tall getrf", job_getrf, .variant = TALL},
    [JOB_SINGULAR] = {"wide singular getrf", job_getrf, .variant = WIDE},
    [JOB_GESV] = {"gesv", job_use_lu, .variant = 'F'},
    [JOB_GETRI] = {"getri", job_use_lu, .variant = 'I'},
    [JOB_TRANSPOSED_GETRS] = {"transposed getrs", job_use_lu, .variant = 'T'},
    [JOB_GEQP3] = {"geqp3", job_geqp3, .variant = 0},
    [JOB_DEFICIENT_GELSY] = {"deficient gelsy", job_gelsy, .variant = true},
    [JOB_PSTRF] = {"pstrf", job_pstrf, .on_host = true},
    [JOB_POUPDATE] = {"poupdate", job_poupdate, 2, .on_host = true},
    [JOB_POAPPEND] = {"poappend", job_poappend, .on_host = true},
    {"gelsy", job_gelsy, .variant = false},
    {"getrs", job_use_lu, .variant = 'N'},
    {"ormqr from the right", job_use_reflectors, .variant = 'R'},
    {"one domain", job_tile_qr, .variant = ASHLAR_TREE_COLUMN},
    {"pologdet", job_pologdet, .on_host = true},
    {"trtrs", job_trtrs, .variant = 'N'},
    {"wide gels", job_gels, .variant = WIDE},
};
