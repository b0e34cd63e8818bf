/* Left-looking within a panel, which is made in a workspace, and right-looking between panels. The
 * diagonal of the Schur complement is kept apart, and is always up to date. */
#include "algorithms/cholesky/pivoted.h"

#include "algorithms/level3/kernels.h"
#include "algorithms/level3/rules.h"
#include "base/element.h"
#include "kernels_cpu/kernel_sets.h"

/* A wider panel makes the steps slower and the updates faster. */
enum { LEAST_FOR_WIDE_PANELS = 1024 };

/* No update comes before this part of the columns is done. So there is none while the rank r is
 * low, and later the n^2 r / 2 multiply-adds of all updates are under 8 n r^2. */
enum { FIRST_PANEL_PART = 16 };

/* Of a step's rows. A row's bits do not depend on its share. */
enum { MOST_SHARES = 64 };

/* In multiply-adds: what a row costs a step besides its product, and what is added if its element
 * of the pivot's column lies across the storage, on a page of its own. */
enum { ROW_COST = 32, STRIDE_COST = 80 };

/* Rounding may leave the diagonal this many times the default tolerance below zero. */
enum { ROUNDING_ALLOWANCE = 30 };

struct state {
    struct pstrf_steps at;
    const struct pstrf_kernels *kernels;
    struct graph *graph; /* NULL if one thread makes all of L in one panel */
    struct view pivots;  /* as for laswp; only with a graph */
};

struct share {
    const struct state *state;
    struct range rows;
    int64_t best;
};

static int64_t usual_width(const struct graph_plan *plan, int64_t n)
{
    return min64(plan->tiling.tile, n < LEAST_FOR_WIDE_PANELS ? TILE_UNIT : 2 * TILE_UNIT);
}

static int64_t panel_width(const struct graph_plan *plan, int64_t n, int64_t begin)
{
    int64_t width = usual_width(plan, n);
    return min64(begin ? width : round_up(n / FIRST_PANEL_PART + 1, width), n - begin);
}

static struct view rows_of(struct view v, struct range rows)
{
    return view_rows(v, rows.begin, length(rows));
}

static int64_t run_step(const struct executor *x, const struct task *task)
{
    (void)x;
    struct share *share = task->user;
    const struct state *s = share->state;
    share->best = s->kernels->make_rows(&s->at, share->rows.begin, share->rows.end);
    return 0;
}

/* What a step's rows cost, up to `end`. */
static int64_t work_before(const struct state *s, int64_t end)
{
    int64_t first = s->at.step + 1, p = clamp(s->at.partner, first, end);
    return (end - first) * (s->at.step - s->at.begin + ROW_COST) +
           (s->at.l.adjoint ? end - p : p - first) * STRIDE_COST;
}

/* How many threads a step is worth. */
static int64_t parts_of_step(const struct state *s)
{
    const struct graph_plan *plan = &s->graph->plan;
    int64_t width = min64(plan->tiling.tile, 2 * (int64_t)TILE_UNIT);
    return clamp(work_before(s, s->at.l.rows) / (2 * width * width), 1,
                 min64(plan->threads, MOST_SHARES));
}

/* Cuts a step's rows into shares of equal work, and returns their number. */
static int64_t cut_step(const struct state *s, struct share shares[MOST_SHARES])
{
    int64_t n = s->at.l.rows, work = work_before(s, n), parts = parts_of_step(s), count = 0;
    for (int64_t row = s->at.step + 1, end = row; row < n; row = end, count++) {
        do
            end = min64(round_up(end + 1, TILE_UNIT), n);
        while (end < n && work_before(s, end) * parts < work * (count + 1));
        shares[count] = (struct share){s, range(row, end), row};
    }
    return count;
}

/* Makes column `step`, and returns the next pivot's row. */
static int64_t make_column(const struct state *s)
{
    static const struct kernel kernel = {"PSTF2", WORK_GEMM, .run = run_step,
                                         .cost = cost_of_product};
    struct view column = view_of(s->at.l.precision, s->at.column, s->at.l.rows, 1, s->at.l.rows);
    struct view done = view_cols(s->at.panel, 0, s->at.step - s->at.begin);
    struct share shares[MOST_SHARES];
    int64_t count = cut_step(s, shares), best = s->at.step + 1;
    for (struct share *share = shares; share < shares + count; share++) {
        struct task task = {&kernel, HOST, .priority = PRIORITY_CRITICAL,
                            .operand = {rows_of(column, share->rows), rows_of(done, share->rows)},
                            .user = share};
        engine_submit(&s->graph->engine, &task);
    }
    engine_wait(&s->graph->engine);
    for (int64_t i = 0; i < count; i++)
        if (pivot_beats(s->at.diagonal[shares[i].best], s->at.diagonal[best]))
            best = shares[i].best;
    return best;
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
    struct view a = view_stored(s->at.l);
    int64_t width = usual_width(&s->graph->plan, a.rows);
    int64_t count = ceil_div(a.rows - s->at.step, width);
    for (int64_t i = 0; i < count; i++) {
        int64_t first = s->at.step + (s->at.l.adjoint ? count - 1 - i : i) * width;
        struct range cols = range(first, min64(first + width, a.rows));
        struct range rest = s->at.l.adjoint ? range(s->at.step, first) : range(cols.end, a.rows);
        struct task task = {&kernel, HOST, .priority = PRIORITY_BULK,
                            .operand = {view_diagonal_block(a, first, length(cols)),
                                        rows_of(s->at.panel, cols),
                                        rows_of(view_cols(a, first, length(cols)), rest),
                                        rows_of(s->at.panel, rest)}};
        engine_submit(&s->graph->engine, &task);
    }
}

/* Copies the finished columns to L, less their diagonal. */
static void store_panel(struct state *s)
{
    static const struct kernel kernel = {"STORE", WORK_COPY, KERNEL_COPY, .run = run_copy};
    int64_t n = s->at.l.rows, cols = s->at.step - s->at.begin;
    for (int64_t row = s->at.begin, rows; cols && row < n; row += rows) {
        rows = row == s->at.begin ? cols : min64(s->graph->plan.task_rows, n - row);
        struct view from = view_block(s->at.panel, row, 0, rows, cols);
        struct task task = {&kernel, HOST, .priority = PRIORITY_BULK,
                            .operand = {view_block(s->at.l, row, s->at.begin, rows, cols),
                                        row == s->at.begin ? view_unit(from, SHAPE_LOWER) : from}};
        engine_submit(&s->graph->engine, &task);
    }
}

/* Packed, if the kernels can take that. */
static struct view panel_in(struct view room, int64_t rows, int64_t cols, int sliver)
{
    room.rows = rows;
    room.cols = cols;
    room.sliver = sliver;
    room.ld = sliver ? sliver * cols : room.ld;
    return room;
}

static void begin_panel(struct state *s)
{
    const struct graph_plan *plan = &s->graph->plan;
    int64_t n = s->at.l.rows;
    s->at.begin = s->at.step;
    s->at.panel =
        panel_in(s->at.panel, n, panel_width(plan, n, s->at.begin), plan->kernels->sliver);
}

/* Each panel gets the later ones' exchanges, in one pass. */
static void exchange_earlier_panels(struct state *s)
{
    int64_t n = s->at.l.rows;
    for (int64_t begin = 0, end; begin < s->at.begin; begin = end) {
        end = begin + panel_width(&s->graph->plan, n, begin);
        struct task task = {&laswp_kernel, HOST, .priority = PRIORITY_BULK,
                            .operand = {view_block(s->at.l, end, begin, n - end, end - begin),
                                        view_cols(s->pivots, end, s->at.step - end)}};
        engine_submit(&s->graph->engine, &task);
    }
}

/* Starts a new panel if need be. Returns whether the step is to be made of tasks: one alone would
 * only take time, unless the tasks are being timed or counted. */
static bool prepare_step(struct state *s)
{
    struct engine *engine = &s->graph->engine;
    if (s->at.step == s->at.begin + s->at.panel.cols) {
        update_rest(s);
        store_panel(s);
        engine_wait(engine);
        begin_panel(s);
    }
    pivot_set(s->pivots, s->at.step, s->at.partner - s->at.step);
    return engine->stopwatch || engine->progress.callback || parts_of_step(s) > 1;
}

/* Steps, for as long as the pivot is finite and above `floor`. Returns the one that is not, or 0.
 */
static double factor_down_to(struct state *s, double floor)
{
    for (; s->at.step < s->at.l.rows && !(s->graph && graph_has_stopped(s->graph)); s->at.step++) {
        double pivot = s->at.diagonal[s->at.partner];
        if (!(pivot > floor && isfinite(pivot)))
            return pivot;
        bool has_tasks = s->graph && prepare_step(s);
        s->kernels->bring_forward(&s->at);
        if (has_tasks)
            s->at.partner = make_column(s);
        else if (s->at.step + 1 < s->at.l.rows)
            s->at.partner = s->kernels->make_rows(&s->at, s->at.step + 1, s->at.l.rows);
    }
    return 0;
}

/* Leaves the last panel to be stored. Pivots that are themselves rounding errors magnify the
 * others, so the rest is judged before any such is taken. */
static void factor(struct state *s, struct pivoting *result)
{
    int64_t n = s->at.l.rows;
    double largest = 0;
    s->at.order = result->order;
    for (int64_t i = 0; i < n; i++) {
        result->order[i] = i + 1;
        s->at.diagonal[i] = creal(element_get(s->at.l, i, i));
        largest = isgreater(s->at.diagonal[i], largest) ? s->at.diagonal[i] : largest;
    }
    double noise = (double)n * (is_single(s->at.l.precision) ? 0x1p-24 : 0x1p-53) * largest;
    double tol = result->tol < 0 ? noise : result->tol;
    s->at.partner = best_pivot(s->at.diagonal, 0, n);
    result->indefinite = !isfinite(factor_down_to(s, tol < noise ? noise : tol));
    for (int64_t i = s->at.step; i < n; i++)
        result->indefinite |= s->at.diagonal[i] < -tol - ROUNDING_ALLOWANCE * noise;
    if (tol < noise)
        result->indefinite |= !isfinite(factor_down_to(s, tol));
    result->rank = s->at.step;
    for (int64_t i = 0; i < n; i++)
        element_set(s->at.l, i, i, i < s->at.step ? sqrt(s->at.diagonal[i]) : s->at.diagonal[i]);
}

void pivoted_cholesky_here(const struct executor *host, const struct pstrf_kernels *kernels,
                           const struct view *a, struct pivoting *result)
{
    struct executor x = {.scratch = host->scratch};
    int64_t n = a->rows, rows = round_up(n, TILE_UNIT);
    struct state s; /* zeroing all of it would show in a tiny call */
    s.kernels = kernels;
    s.graph = NULL;
    s.at.l = *a;
    s.at.begin = s.at.step = 0;
    s.at.column = scratch_view(&x, a->precision, rows, 1).data;
    s.at.diagonal = (double *)scratch_view(&x, PRECISION_D, n, 1).data;
    s.at.panel = panel_in(scratch_view(&x, a->precision, rows, n), n, n, host->ops->sliver);
    factor(&s, result);
    kernels->store(&s.at);
}

/* The workspace's columns. The diagonal's doubles may take two, and the panel takes the rest. */
enum { COLUMN, PIVOTS, DIAGONAL, PANEL = DIAGONAL + 2 };

static void factor_in_graph(struct graph *graph, const struct problem *problem)
{
    struct view room = graph_workspace(graph, 0)->home;
    struct state s = {{problem->a, view_cols(room, PANEL, 0), view_cols(room, COLUMN, 1).data,
                       .diagonal = (double *)view_cols(room, DIAGONAL, 1).data},
                      kernel_sets[graph->plan.kernel_set].pstrf[room.precision],
                      graph,
                      view_of(room.precision, view_cols(room, PIVOTS, 1).data, 1, room.rows, 1)};
    begin_panel(&s);
    factor(&s, problem->details);
    store_panel(&s);
    exchange_earlier_panels(&s);
}

static double cost(const struct problem *problem)
{
    return order_squared(problem) * (double)problem->a.rows / 6;
}

static bool reserve(struct graph *graph, const struct problem *problem)
{
    const struct graph_plan *plan = &graph->plan;
    int64_t n = problem->a.rows;
    graph_add_workspace(graph, round_up(n, TILE_UNIT), PANEL + panel_width(plan, n, 0),
                        plan->tiling, MATRIX_UPDATED);
    return true;
}

const struct algorithm pivoted_cholesky = {
    .name = "pstrf",
    .cost = cost,
    .loop = factor_in_graph,
    .effect = FACTORS_A,
    .tiles = &triangle_tiles,
    .reserve = reserve,
};
