/* Left-looking within a panel, which is made in a workspace, and right-looking between panels. The
 * diagonal of the Schur complement is kept apart, and is always up to date. */
#include "algorithms/cholesky/pivoted.h"

#include <stdlib.h>

#include "algorithms/level3/kernels.h"
#include "algorithms/level3/rules.h"
#include "base/element.h"
#include "kernels_cpu/kernel_sets.h"
#include "kernels_cpu/pstrf_kernels.h"

/* A wider panel makes the steps slower by more than it makes the updates faster. */
enum { WIDEST_PANEL = 2 * TILE_UNIT };

/* No update comes before this part of the columns is done. So there is none while the rank r is
 * low, and later the n^2 r / 2 multiply-adds of all updates are under 8 n r^2. */
enum { FIRST_PANEL_PART = 16 };

/* A step's tasks: the most, and how many there may be if the thread count must not matter. */
enum { MOST_SHARES = 64, FIXED_SHARES = 4 };

/* In multiply-adds: what a row costs a step besides its product, and what is added if its element
 * of the pivot's column lies across the storage, on a page of its own. */
enum { ROW_COST = 32, STRIDE_COST = 80 };

/* Rounding may leave the diagonal this many times the default tolerance below zero. */
enum { ROUNDING_ALLOWANCE = 30 };

/* The graph owns it. */
struct state {
    struct graph *graph;
    const struct pstrf_kernels *kernels;
    struct view l;
    struct matrix *workspace; /* a column of A, one for the pivots, and then the panel */
    struct view panel;        /* packed, if the kernels can take that */
    int64_t begin, step;      /* the panel's first column, and the one in the making */
    double *diagonal;
    struct view pivots; /* as for laswp */
    int64_t partner;    /* the row that this step's pivot was in */
    struct share {
        struct state *state;
        struct range rows;
        int64_t best;
    } shares[MOST_SHARES];
};

static int64_t usual_width(const struct graph_plan *plan)
{
    return min64(plan->tiling.tile, WIDEST_PANEL);
}

static int64_t panel_width(const struct graph_plan *plan, int64_t n, int64_t begin)
{
    int64_t width = usual_width(plan);
    return min64(begin ? width : round_up(n / FIRST_PANEL_PART + 1, width), n - begin);
}

static struct view rows_of(struct view v, struct range rows)
{
    return view_rows(v, rows.begin, length(rows));
}

/* Ties go to the first, as in LAPACK. NaN beats all. */
static bool beats(double challenger, double best)
{
    return !(challenger <= best) && !isnan(best);
}

static int64_t best_pivot(const double *diagonal, struct range rows)
{
    int64_t best = rows.begin;
    double largest = diagonal[best];
    for (int64_t i = best + 1; i < rows.end; i++)
        if (__builtin_expect(beats(diagonal[i], largest), false))
            largest = diagonal[best = i];
    return best;
}

/* A share of l = (a - P p^H) / sqrt(pivot), where P is the panel so far, and p its pivot row. */
static int64_t run_step(const struct executor *x, const struct task *task)
{
    struct share *share = task->user;
    const struct state *s = share->state;
    struct view column = task->operand[0], done = task->operand[1];
    int64_t j = s->step, first = share->rows.begin;
    s->kernels->take_column(s->l, j, s->partner, first, column);
    s->kernels->subtract_projection(x, done, view_block(s->panel, j, 0, 1, done.cols), column);
    s->kernels->scale_column(column, 1 / sqrt(s->diagonal[j]),
                             view_block(s->panel, first, done.cols, column.rows, 1),
                             s->diagonal + first);
    share->best = best_pivot(s->diagonal, share->rows);
    return 0;
}

/* What a step's rows cost, up to `end`. */
static int64_t work_before(const struct state *s, int64_t end)
{
    int64_t first = s->step + 1, p = clamp(s->partner, first, end);
    return (end - first) * (s->step - s->begin + ROW_COST) +
           (s->l.adjoint ? end - p : p - first) * STRIDE_COST;
}

/* Cuts a step's rows into shares of equal work, and returns their number. */
static int64_t cut_step(struct state *s)
{
    const struct graph_plan *plan = &s->graph->plan;
    int64_t n = s->l.rows, work = work_before(s, n), width = usual_width(plan), count = 0;
    int64_t most = plan->threads_to_fill > 1 ? plan->threads_to_fill : FIXED_SHARES;
    int64_t shares = clamp(work / (2 * width * width), 1, min64(most, MOST_SHARES));
    for (int64_t row = s->step + 1, end = row; row < n; row = end, count++) {
        do
            end = min64(round_up(end + 1, TILE_UNIT), n);
        while (end < n && work_before(s, end) * shares < work * (count + 1));
        s->shares[count] = (struct share){s, range(row, end), row};
    }
    return count;
}

/* Makes column `step`, and returns the next pivot's row. */
static int64_t make_column(struct state *s)
{
    static const struct kernel kernel = {"PSTF2", WORK_GEMM, .run = run_step,
                                         .cost = cost_of_product};
    struct view column = view_cols(s->workspace->home, 0, 1);
    struct view done = view_cols(s->panel, 0, s->step - s->begin);
    int64_t count = cut_step(s);
    for (struct share *share = s->shares; share < s->shares + count; share++) {
        struct task task = {&kernel, HOST, .priority = PRIORITY_CRITICAL,
                            .operand = {rows_of(column, share->rows), rows_of(done, share->rows)},
                            .user = share};
        engine_submit(&s->graph->engine, &task);
    }
    engine_wait(&s->graph->engine);
    int64_t best = s->step + 1;
    for (int64_t i = 0; i < count; i++)
        if (beats(s->diagonal[s->shares[i].best], s->diagonal[best]))
            best = s->shares[i].best;
    return best;
}

/* Exchanges all but the rest of A, which make_column does, and the earlier panels. */
static void bring_forward(struct state *s, int64_t *order, int64_t p)
{
    int64_t j = s->step, column = order[p];
    double pivot = s->diagonal[p];
    order[p] = order[j];
    order[j] = column;
    s->diagonal[p] = s->diagonal[j];
    s->diagonal[j] = pivot;
    s->partner = p;
    pivot_set(s->pivots, j, p - j);
    s->kernels->exchange_rows(view_cols(s->panel, 0, j - s->begin), j, p);
}

/* Some stored columns of A -= P P^H: their triangle, its rows of P, the rest, and its rows of P. */
static int64_t run_update(const struct executor *x, const struct task *task)
{
    op_herk(x, -1, task->operand[1], 1, task->operand[0]);
    op_gemm(x, -1, task->operand[3], view_adjoint(task->operand[1]), 1, task->operand[2]);
    return 0;
}

static double update_cost(const struct task *task)
{
    return (area(task->operand[0]) / (task->operand[0].shape == SHAPE_UPPER ? 2 : 1) +
            area(task->operand[2])) *
           (double)task->operand[1].cols;
}

/* The longest columns go first, so that the threads end together. */
static void update_rest(struct state *s)
{
    static const struct kernel kernel = {"SYRK", WORK_GEMM, .run = run_update, .cost = update_cost};
    struct view a = view_stored(s->l);
    int64_t width = usual_width(&s->graph->plan);
    int64_t count = ceil_div(a.rows - s->step, width);
    for (int64_t i = 0; i < count; i++) {
        int64_t first = s->step + (s->l.adjoint ? count - 1 - i : i) * width;
        struct range cols = range(first, min64(first + width, a.rows));
        struct range rest = s->l.adjoint ? range(s->step, first) : range(cols.end, a.rows);
        struct task task = {
            &kernel, HOST, .priority = PRIORITY_BULK,
            .operand = {view_diagonal_block(a, first, length(cols)), rows_of(s->panel, cols),
                        rows_of(view_cols(a, first, length(cols)), rest), rows_of(s->panel, rest)}};
        engine_submit(&s->graph->engine, &task);
    }
}

/* Copies the finished columns to L, less their diagonal. */
static void store_panel(struct state *s)
{
    static const struct kernel kernel = {"STORE", WORK_COPY, KERNEL_COPY, .run = run_copy};
    int64_t n = s->l.rows, cols = s->step - s->begin;
    for (int64_t row = s->begin, rows; cols && row < n; row += rows) {
        rows = row == s->begin ? cols : min64(s->graph->plan.task_rows, n - row);
        struct view from = view_block(s->panel, row, 0, rows, cols);
        struct task task = {&kernel, HOST, .priority = PRIORITY_BULK,
                            .operand = {view_block(s->l, row, s->begin, rows, cols),
                                        row == s->begin ? view_unit(from, SHAPE_LOWER) : from}};
        engine_submit(&s->graph->engine, &task);
    }
}

static void begin_panel(struct state *s)
{
    const struct graph_plan *plan = &s->graph->plan;
    int64_t n = s->l.rows;
    s->begin = s->step;
    s->panel = view_block(s->workspace->home, 0, 2, n, panel_width(plan, n, s->begin));
    s->panel.sliver = plan->kernels->sliver;
    if (s->panel.sliver)
        s->panel.ld = s->panel.sliver * s->panel.cols;
}

/* Each panel gets the later ones' exchanges, in one pass. */
static void finish(struct state *s)
{
    int64_t n = s->l.rows;
    for (int64_t begin = 0, end; begin < s->begin; begin = end) {
        end = begin + panel_width(&s->graph->plan, n, begin);
        struct task task = {&laswp_kernel, HOST, .priority = PRIORITY_BULK,
                            .operand = {view_block(s->l, end, begin, n - end, end - begin),
                                        view_cols(s->pivots, end, s->step - end)}};
        engine_submit(&s->graph->engine, &task);
    }
    for (int64_t i = 0; i < n; i++)
        element_set(s->l, i, i, i < s->step ? sqrt(s->diagonal[i]) : s->diagonal[i]);
}

/* Steps, for as long as the pivot is finite and above `floor`. Returns the one that is not, or 0.
 */
static double factor_down_to(struct state *s, int64_t *order, double floor)
{
    struct graph *graph = s->graph;
    int64_t n = s->l.rows;
    int64_t p = s->step < n ? best_pivot(s->diagonal, range(s->step, n)) : n;
    for (; s->step < n && !graph_has_stopped(graph); s->step++) {
        if (!(s->diagonal[p] > floor && isfinite(s->diagonal[p])))
            return s->diagonal[p];
        if (s->step == s->begin + s->panel.cols) {
            update_rest(s);
            store_panel(s);
            engine_wait(&graph->engine);
            begin_panel(s);
        }
        bring_forward(s, order, p);
        p = make_column(s);
    }
    return 0;
}

/* Pivots that are themselves rounding errors magnify the others. So the rest is judged before any
 * such is taken. */
static void factor(struct graph *graph, const struct problem *problem)
{
    struct state *s = graph->owned;
    struct pivoting *result = problem->details;
    int64_t n = s->l.rows;
    double largest = 0;
    for (int64_t i = 0; i < n; i++) {
        result->order[i] = i + 1;
        s->diagonal[i] = creal(element_get(s->l, i, i));
        largest = fmax(largest, s->diagonal[i]);
    }
    double noise = (double)n * (is_single(s->l.precision) ? 0x1p-24 : 0x1p-53) * largest;
    double tol = result->tol < 0 ? noise : result->tol;
    s->pivots = view_of(s->l.precision, view_cols(s->workspace->home, 1, 1).data, 1, n, 1);
    begin_panel(s);
    result->indefinite = !isfinite(factor_down_to(s, result->order, fmax(tol, noise)));
    for (int64_t i = s->step; i < n; i++)
        result->indefinite |= s->diagonal[i] < -tol - ROUNDING_ALLOWANCE * noise;
    if (tol < noise)
        result->indefinite |= !isfinite(factor_down_to(s, result->order, tol));
    result->rank = s->step;
    store_panel(s);
    finish(s);
}

static double cost(const struct problem *problem)
{
    return order_squared(problem) * (double)problem->a.rows / 6;
}

static bool reserve(struct graph *graph, const struct problem *problem)
{
    const struct graph_plan *plan = &graph->plan;
    int64_t n = problem->a.rows;
    struct state *s = graph->owned = malloc(sizeof *s + n * sizeof(double));
    if (!s)
        return false;
    *s = (struct state){graph, kernel_sets[plan->kernel_set].pstrf[plan->precision], problem->a,
                        graph_add_workspace(graph, round_up(n, TILE_UNIT),
                                            2 + panel_width(plan, n, 0), plan->tiling,
                                            MATRIX_UPDATED),
                        .diagonal = (double *)(s + 1)};
    return true;
}

const struct algorithm pivoted_cholesky = {
    .name = "pstrf",
    .cost = cost,
    .loop = factor,
    .effect = FACTORS_A,
    .tiles = &triangle_tiles,
    .reserve = reserve,
};
