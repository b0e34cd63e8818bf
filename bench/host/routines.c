/* Times one routine: the whole call, on fresh copies of the same input. */
#include <ashlar/ashlar.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "base/element.h"
#include "host/case.h"

/* LAPACK Working Note 41's leading terms. pstrf's are those of the columns that it returns.
 * A pass over the triangle counts as the update that it is compared with. */
double routine_flops(const struct bench_case *c)
{
    double m = (double)c->m, n = (double)c->n, nrhs = (double)c->nrhs, r = (double)c->rank;
    double qr = 2 * n * n * (m - n / 3), posv = n * n * (n / 3 + 2 * nrhs);
    double gels = qr + n * nrhs * (4 * m - n), update = 2 * n * n * nrhs;
    const double real[ROUTINES] = {[POTRF] = n * n * n / 3,
                                   [POSV] = posv,
                                   [POTRI] = 2 * n * n * n / 3,
                                   [MIXED_POSV] = posv,
                                   [PSTRF] = r * r * (n - 2 * r / 3),
                                   [POUPDATE] = update,
                                   [TRIANGLE] = update,
                                   [GETRF] = qr / 2,
                                   [GEQRF] = qr,
                                   [TILE_QR] = qr,
                                   [GEQP3] = qr,
                                   [GELS] = gels,
                                   [GELSY] = gels};
    return real[c->routine] * (is_complex(c->precision) ? 4 : 1) * (double)c->batch;
}

enum { ARRAYS = 4 };

struct problem {
    struct operands o;
    void *memory[ARRAYS];
};

static size_t bytes_of(struct view v)
{
    return v.ld * view_stored(v).cols * element_bytes(v.precision);
}

static struct view new_array(const struct bench_case *c, int64_t rows, int64_t cols, int64_t pad,
                             void **memory)
{
    struct view v = c->by_rows ? view_adjoint(view_of(c->precision, NULL, cols, rows, cols + pad))
                               : view_of(c->precision, NULL, rows, cols, rows + pad);
    int64_t skip = max64(c->offset, 0) * element_bytes(c->precision);
    v.data = *memory = calloc(bytes_of(v) + 64 + skip, 1);
    if (!v.data)
        abort();
    if (c->offset >= 0)
        v.data += -(uintptr_t)v.data % 64 + skip;
    return v;
}

static struct problem new_problem(const struct bench_case *c)
{
    struct problem p = {0};
    p.o.a = new_array(c, c->m, c->n, c->pad, &p.memory[0]);
    p.o.b = new_array(c, c->m, c->nrhs, 0, &p.memory[1]);
    p.o.x = new_array(c, c->m, c->nrhs, 0, &p.memory[2]);
    p.o.tau = new_array(c, c->n, 1, 0, &p.memory[3]);
    p.o.pivots = calloc(c->n, sizeof(int64_t));
    if (!p.o.pivots)
        abort();
    library_prepare(c, &p.o);
    return p;
}

static void free_problem(struct problem *p)
{
    for (int i = 0; i < ARRAYS; i++)
        free(p->memory[i]);
    free(p->o.pivots);
    free(p->o.work);
    ashlar_qr_destroy(p->o.factors);
}

void fill_with_noise(struct view v, int64_t seed)
{
    size_t reals = bytes_of(v) / (is_single(v.precision) ? sizeof(float) : sizeof(double));
    for (size_t i = 0; i < reals; i++) {
        if (is_single(v.precision))
            ((float *)v.data)[i] = (float)noise(seed + (int64_t)i);
        else
            ((double *)v.data)[i] = noise(seed + (int64_t)i);
    }
}

/* a(i, j) is the sum of exp(2 w k (i - j) sqrt(-1)) over `rank` values of k, 1 apart and centred on
 * 0. So A is semidefinite, of that rank, and takes O(n^2) time to make. */
static void fill_with_rank(struct view a, int64_t rank)
{
    const long double w = 3.0L / rank;
    for (int64_t d = 0; d < a.rows; d++) {
        double value = d ? (double)(sinl(rank * w * d) / sinl(w * d)) : (double)rank;
        for (int64_t j = 0; j + d < a.rows; j++) {
            element_set(a, j + d, j, value);
            element_set(a, j, j + d, value);
        }
    }
}

/* A heavy diagonal makes either triangle positive definite, and a fit Cholesky factor too. */
static void generate(const struct bench_case *c, const struct operands *o)
{
    fill_with_noise(o->a, 0);
    fill_with_noise(o->b, INT64_C(1) << 40);
    for (int64_t i = 0; i < c->n && (c->routine < GETRF || c->routine >= GELS); i++)
        element_set(o->a, i, i, 4 * sqrt((double)c->n) + 2);
    if (c->rank < c->n)
        fill_with_rank(o->a, c->rank);
}

static void reset(struct operands *o, const struct operands *input)
{
    memcpy(o->a.data, input->a.data, bytes_of(o->a));
    memcpy(o->b.data, input->b.data, bytes_of(o->b));
    memset(o->pivots, 0, o->a.cols * sizeof(int64_t));
    o->rank = o->a.cols;
    ashlar_qr_destroy(o->factors);
    o->factors = NULL;
}

uint64_t checksum(struct view v)
{
    uint64_t sum = 0;
    for (size_t i = 0, words = bytes_of(v) / 4; i < words; i++)
        sum += ((const uint32_t *)v.data)[i] * (uint64_t)(uint32_t)(i + 1);
    return sum;
}

/* Returns the seconds, or NaN if a call failed. */
static double time_batch(const struct bench_case *c, struct problem *batch)
{
    int failures = 0;
    double start = omp_get_wtime();
    if (c->parallel) {
#pragma omp parallel for schedule(dynamic) reduction(+ : failures)
        for (int64_t i = 0; i < c->batch; i++)
            failures += !library_run(c, &batch[i].o);
    } else {
        for (int64_t i = 0; i < c->batch; i++)
            failures += !library_run(c, &batch[i].o);
    }
    return failures ? NAN : omp_get_wtime() - start;
}

/* Every result is checked: by its residual, unless it has the bits of the last one that was. */
static bool is_right(const struct bench_case *c, const struct operands *in,
                     const struct operands *out, uint64_t *checked, double *worst)
{
    uint64_t sum = checksum(out->a) + checksum(out->b) + checksum(out->x) + checksum(out->tau) +
                   checksum(view_of(PRECISION_D, out->pivots, c->n, 1, c->n));
    double residual = sum == *checked ? 0 : routine_residual(c, in, out);
    *checked = sum;
    *worst = fmax(*worst, residual);
    return residual < RESIDUAL_LIMIT && out->rank == c->rank;
}

/* One untimed call comes first, to start threads and touch memory. */
void run_routine(struct bench_state *state, const void *argument)
{
    const struct bench_case *c = argument;
    struct problem input = new_problem(c), *batch = calloc(c->batch, sizeof *batch);
    if (!batch || c->batch < 1)
        abort();
    generate(c, &input.o);
    for (int64_t i = 0; i < c->batch; i++)
        batch[i] = new_problem(c);
    library_go_serial(c->parallel);
    reset(&batch->o, &input.o);
    if (routine_flops(c) < 1e12)
        library_run(c, &batch->o);

    double fastest = INFINITY, worst = 0;
    uint64_t checked = 0;
    while (bench_next(state)) {
        for (int64_t i = 0; i < c->batch; i++)
            reset(&batch[i].o, &input.o);
        double seconds = time_batch(c, batch);
        bool right = !isnan(seconds);
        for (int64_t i = 0; right && i < c->batch; i++)
            right = is_right(c, &input.o, &batch[i].o, &checked, &worst);
        if (right)
            bench_took(state, seconds);
        else
            bench_fail(state, isnan(seconds) ? "the call failed" : "the result is wrong");
        fastest = fmin(fastest, seconds);
    }
    bench_counter(state, "gflops", routine_flops(c) / fastest / 1e9);
    bench_counter(state, "residual", worst);
    bench_label(state, library_description());
    for (int64_t i = 0; i < c->batch; i++)
        free_problem(&batch[i]);
    free_problem(&input);
    free(batch);
}
