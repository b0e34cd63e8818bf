#include "api/pivoted_qr/rounds.h"

#include "algorithms/level3/gram.h"
#include "api/passes.h"
#include "api/pivoted_qr/from_cholesky.h"
#include "api/rank.h"
#include "api/semidefinite.h"
#include "base/element.h"

/* In the time of a large product's multiply-adds. For each element: what a step costs beyond plain
 * QR's share, and what a round costs in passes and thin products. Then the start of its graphs. A
 * call that names its tiles asks for graphs, so its rounds count as cheap. */
#define STEP_COST 8.0
#define PASSES_COST 130.0
#define START_COST 8e6
#define TILED_PASSES_COST 25.0

static int64_t count_over(const struct partial_qr *f, double bound)
{
    int64_t count = 0;
    for (int64_t j = f->done; j < f->cols; j++)
        count += f->norms[j] > bound;
    return count;
}

/* All of a wide matrix's inner products would outweigh it, so the bound is raised by bisection. */
struct candidates find_candidates(const struct partial_qr *f, double longest)
{
    struct view rest = trailing_part(f);
    struct candidates c = {longest, .bound = longest * trusted_drop(rest.precision)};
    c.count = count_over(f, c.bound);
    double most = fmax(2 * (double)rest.rows, sqrt((double)(min64(rest.rows, 32) * rest.cols)));
    if ((double)c.count <= 1.5 * most)
        return c;
    double low = c.bound;
    c = (struct candidates){longest, .bound = longest};
    for (int halving = 0; halving < 24 && (double)c.count < 0.8 * most; halving++) {
        double middle = low + (c.bound - low) / 2;
        int64_t count = count_over(f, middle);
        if ((double)count > most)
            low = middle;
        else
            c = (struct candidates){longest, middle, count};
    }
    return c;
}

int64_t break_even_gain(const struct partial_qr *f, struct candidates c)
{
    struct view rest = trailing_part(f);
    double gram = (double)rest.rows * (double)c.count * (double)c.count / 2;
    double other = f->host->is_tiled ? TILED_PASSES_COST : PASSES_COST + START_COST / area(rest);
    return (int64_t)ceil((gram / area(rest) + other) / STEP_COST);
}

/* Step j meets (m - j) (n - j) elements. */
bool round_may_pay(const struct partial_qr *f, struct candidates c)
{
    struct view rest = trailing_part(f);
    double k = (double)min64(c.count, steps_left(f));
    double of_rows = k / (double)rest.rows, of_cols = k / (double)rest.cols;
    return k * (1 - (of_rows + of_cols) / 2 + of_rows * of_cols / 3) >
           (double)break_even_gain(f, c);
}

enum { PROBES = 8 };

struct round {
    struct partial_qr *f;
    double scale;        /* a power of two that keeps the squares in range */
    bool is_gathered;    /* or else `columns` is the whole trailing part */
    struct view columns; /* its column j is the trailing part's column places[j], scaled */
    struct view gram, probes;
    struct view squares; /* for finish_from_cholesky, or empty */
};

static void lay_out(struct round *r, int64_t count, struct carver *carver)
{
    struct view rest = trailing_part(r->f);
    r->columns = r->is_gathered ? carve_view(carver, rest.precision, rest.rows, count) : rest;
    int64_t n = r->columns.cols;
    r->gram = carve_view(carver, rest.precision, gram_parts(r->columns) * n, n);
    r->probes = carve_view(carver, rest.precision, n * PROBES, 1);
    if (!r->is_gathered && may_finish_from_cholesky(r->f))
        r->squares = carve_view(carver, rest.precision, n, CHOLESKY_SQUARES * n);
}

static struct view factor_of(const struct round *r)
{
    return view_shaped(view_rows(r->gram, 0, r->gram.cols), SHAPE_LOWER);
}

static void gather_share(const void *argument, struct range share)
{
    const struct round *r = argument;
    for (int64_t j = share.begin; j < share.end; j++) {
        struct view column = view_cols(r->columns, j, 1);
        pass_copy(r->f->host->call, view_cols(trailing_part(r->f), r->f->places[j], 1), column);
        if (r->scale != 1)
            pass_scale(r->f->host->call, column, r->scale, r->scale);
    }
}

static void gather(struct round *r, double bound)
{
    struct partial_qr *f = r->f;
    for (int64_t j = 0, count = 0; count < r->columns.cols; j++)
        if (!r->is_gathered || f->norms[f->done + j] > bound)
            f->places[count++] = j;
    if (r->is_gathered)
        share_out(f->host, r->columns.cols, r->columns.rows, gather_share, r);
}

/* Rounding moves the square of a later pivot by a share of about epsilon |A|^2 |L^-1|^2, which must
 * stay under the root of epsilon. L's diagonal usually shows that, but not on a matrix like
 * Kahan's. So L X = B is solved for a random B, whose elements have a mean square of 1/3, and X's
 * rows measure those of L^-1. Kahan's all point one way, which a single column of B could miss. */
static int64_t count_trusted(const struct round *r, int64_t count, double longest)
{
    struct view x = view_of(r->probes.precision, r->probes.data, count, PROBES, count);
    fill_at_random(view_rows(r->probes, 0, count * PROBES));
    solve_here(&r->f->host->x, view_diagonal_block(factor_of(r), 0, count), x);
    double most = (is_single(x.precision) ? 48 : 5000) * sqrt(PROBES / 3.0) / longest, size;
    for (int64_t k = 1; k < count; k++) {
        struct view row = view_adjoint(view_rows(x, k, 1));
        r->f->host->kernels->measure(&row, &size);
        if (!(size < most))
            return k;
    }
    return count;
}

/* Sets `picks` to columns of the trailing part, and returns how many. */
static int64_t pick_pivots(struct round *r, struct candidates c)
{
    struct partial_qr *f = r->f;
    struct call *call = f->host->call;
    gather(r, c.bound);
    call->tolerated = 1U << ASHLAR_ERROR_OUT_OF_MEMORY;
    call_compute(call, &(struct problem){&gram_product, r->columns, r->gram, .x = r->columns,
                                         .upper = f->is_triangular && !r->is_gathered});
    double bound = c.bound * r->scale;
    int64_t count =
        call->status ? 0 : run_pivoted_cholesky(call, factor_of(r), f->picks, bound * bound);
    if (call_tolerates_failure(call) || call->status || count == 0)
        return 0;
    count = count_trusted(r, min64(count, steps_left(f)), c.longest * r->scale);
    for (int64_t k = 0; k < count; k++)
        f->picks[k] = f->places[f->picks[k] - 1];
    return count;
}

/* The exchanges that greedy steps would make, so that the other columns end where LAPACK leaves
 * them. A column that has left one of the first k places went where that place's swap says. */
static void bring_to_front(struct partial_qr *f, int64_t count)
{
    for (int64_t k = 0; k < count; k++) {
        int64_t place = f->picks[k];
        while (place < k)
            place = f->swaps[place];
        f->swaps[k] = place;
    }
    swap_columns(f, count);
}

int64_t take_round(struct partial_qr *f, struct candidates c)
{
    struct call *call = f->host->call;
    int exponent = ilogb(c.longest), most = is_single(call->precision) ? 30 : 400;
    struct round r = {f, .scale = ldexp(1, (int)clamp(exponent, -most, most) - exponent)};
    r.is_gathered = r.scale != 1 || 5 * c.count < 4 * (f->cols - f->done);
    struct carver sizes = {0};
    struct memory memory;
    lay_out(&r, c.count, &sizes);
    if (!borrow_memory(call, sizes.used, &memory))
        return 0;
    lay_out(&r, c.count, &(struct carver){.base = memory.data});
    int64_t count = pick_pivots(&r, c);
    bring_to_front(f, count);
    bool is_finished = count > 0 && count == r.squares.rows && !call->status &&
                       finish_from_cholesky(f, factor_of(&r), r.squares);
    return_memory(call, &memory);
    if (count > 0 && !is_finished)
        eliminate(f, count);
    return count;
}
