#include "api/pivoted_qr/pivoted_qr.h"

#include <float.h>

#include "algorithms/qr/rules.h"
#include "api/headroom.h"
#include "api/passes.h"
#include "api/pivoted_qr/rounds.h"
#include "base/element.h"

void partial_qr_lay_out(struct partial_qr *f, struct carver *carver)
{
    int64_t bytes = f->cols * (int64_t)sizeof(double);
    f->norms = carve(carver, bytes);
    f->measured = carve(carver, bytes);
    f->swaps = carve(carver, bytes);
    f->picks = carve(carver, bytes);
    f->places = carve(carver, bytes);
}

double pivoting_cost(int64_t rows, int64_t cols)
{
    return 2 * qr_cost(rows, cols);
}

/* Sets the order, and returns how many of the fixed columns get a reflector. */
static int64_t move_fixed_columns(struct partial_qr *f)
{
    int64_t count = 0;
    for (int64_t j = 0; j < f->cols; j++) {
        if (f->order[j])
            f->swaps[count++] = j;
        f->order[j] = j + 1;
    }
    swap_columns(f, count);
    return min64(count, steps_left(f));
}

/* NaN if any norm is. */
static double longest_norm(const struct partial_qr *f)
{
    int64_t count = f->cols - f->done;
    return pass_largest(f->host->call, view_of(PRECISION_D, f->norms + f->done, count, 1, count));
}

/* A round that gains too few columns may have met a gap in the spectrum. But after two in a row,
 * steps take over, for twice as long each time. So poor rounds waste a bounded share of the time.
 */
static void take_pivots(struct partial_qr *f, double share, double floor)
{
    for (int poor = 0; steps_left(f) > 0 && !f->host->call->status;) {
        double longest = longest_norm(f);
        double least = fmax(share * (f->done ? element_size(f->a, 0, 0) : 0), floor);
        if (!isfinite(longest))
            eliminate(f, steps_left(f));
        if (!isfinite(longest) || longest <= least)
            return;
        struct candidates c = find_candidates(f, longest);
        int64_t needed = break_even_gain(f, c);
        if (!round_may_pay(f, c)) {
            take_greedy_steps(f, min64(needed, steps_left(f)), least);
            continue;
        }
        poor = take_round(f, c) < needed ? poor + 1 : 0;
        if (steps_left(f) > 0 && !f->host->call->status)
            measure_columns(f);
        if (poor >= 2)
            take_greedy_steps(f, min64(needed << (poor - 2), steps_left(f)), least);
    }
}

/* The norms are current. */
static void eliminate_fixed(struct partial_qr *f, int64_t fixed)
{
    if (fixed > 0) {
        eliminate(f, fixed);
        measure_columns(f);
    }
}

void factor_with_pivoting(struct partial_qr *f, double share)
{
    int64_t fixed = move_fixed_columns(f);
    if (fixed == 0)
        measure_columns(f);
    eliminate_fixed(f, fixed);
    take_pivots(f, share, 0);
}

/* ---- geqp3 ---- */

struct geqp3 {
    struct view given;
    struct partial_qr f;
};

/* Steps and exchanges need whole columns, so a matrix that is stored by rows is copied. */
static void lay_out(void *owner, struct carver *carver)
{
    struct geqp3 *g = owner;
    struct view a = g->given;
    g->f.a = a.adjoint ? carve_view(carver, a.precision, a.rows, a.cols) : a;
    partial_qr_lay_out(&g->f, carver);
}

/* What is left of equal columns shrinks at each step, but among subnormal numbers their rounding
 * would keep it from ever vanishing. So a subnormal rest is factored scaled up, and only until all
 * of R that is still to come would round to zero. */
static void take_all_pivots(struct partial_qr *f)
{
    struct call *call = f->host->call;
    const double lift = 0x1p64;
    bool single = is_single(call->precision);
    take_pivots(f, 0, single ? FLT_MIN : DBL_MIN);
    if (steps_left(f) == 0 || call->status || longest_norm(f) == 0)
        return;
    struct view rest = trailing_part(f);
    pass_scale(call, rest, lift, lift);
    measure_columns(f);
    take_pivots(f, 0, lift / 2 * (single ? FLT_TRUE_MIN : DBL_TRUE_MIN));
    pass_clear(call, trailing_part(f));
    pass_scale(call, view_shaped(rest, SHAPE_UPPER), 1 / lift, 1 / lift);
}

/* One factor for all the columns keeps their order. */
static void factor_with_headroom(struct partial_qr *f)
{
    struct call *call = f->host->call;
    int64_t fixed = f->done ? 0 : move_fixed_columns(f);
    if (view_is_empty(f->a))
        return;
    pass_clear(call, view_rows(f->tau, f->done, steps_left(f)));
    measure_columns(f);
    double longest = longest_norm(f);
    bool scales = !f->done && isfinite(longest) && needs_headroom(f->a.precision, longest);
    if (scales) {
        pass_scale(call, f->a, 1 / HEADROOM, 1 / HEADROOM);
        measure_columns(f);
    }
    eliminate_fixed(f, fixed);
    take_all_pivots(f);
    if (scales)
        pass_scale(call, view_shaped(f->a, SHAPE_UPPER), HEADROOM, HEADROOM);
}

void run_pivoted_qr(struct call *call, struct view a, int64_t *jpvt, struct view tau, int64_t done)
{
    struct host host;
    struct geqp3 g = {a, {&host, .cols = a.cols, .tau = tau, .done = done, .order = jpvt}};
    if (!host_begin(&host, call, lay_out, &g))
        return;
    call->settings.progress.cost = pivoting_cost(a.rows, a.cols);
    if (a.adjoint)
        host_copy(&host, a, g.f.a);
    factor_with_headroom(&g.f);
    if (a.adjoint && !call->status)
        host_copy(&host, g.f.a, a);
    host_end(&host);
}
