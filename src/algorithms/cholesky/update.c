/* [L V] becomes [L' 0] by rotations, where V = sqrt(|alpha|) X. Each tile of L is visited once, for
 * all of V's columns: one on the diagonal makes the rotations, and those below it apply them. */
#include "algorithms/cholesky/changes.h"
#include "algorithms/level3/rules.h"
#include "base/element.h"
#include "kernels_cpu/elementwise.h"
#include "kernels_cpu/kernel_sets.h"

/* A triangle is halved down to this order, at multiples of it that leave the kernels few edges. */
enum { LEAF = 8 };

/* What the tasks of one pass over L share. */
struct pass {
    const struct rotation_kernels *kernels;
    struct view l, v;
    struct view rotations; /* a column for each of L's */
    bool downdates, writes;
};

static struct sweep sweep_of(const struct pass *pass, struct range rows, struct range cols)
{
    return (struct sweep){view_block(pass->l, rows.begin, cols.begin, length(rows), length(cols)),
                          view_rows(pass->v, rows.begin, length(rows)),
                          element_address(pass->rotations, 0, cols.begin), pass->downdates,
                          pass->writes};
}

static void apply(const struct pass *pass, struct range rows, struct range cols)
{
    struct sweep sweep = sweep_of(pass, rows, cols);
    pass->kernels->apply(&sweep);
}

/* Returns 0, or the column of L at which it broke down, from 1. */
static int64_t make(const struct pass *pass, struct range k)
{
    if (length(k) <= LEAF) {
        struct sweep sweep = sweep_of(pass, k, k);
        int64_t pivot = pass->kernels->make(&sweep);
        return pivot ? k.begin + pivot : 0;
    }
    int64_t unit = 2 * (int64_t)LEAF,
            half = round_up(length(k) / 2, length(k) > unit ? unit : LEAF);
    struct range first = range(k.begin, k.begin + half), second = range(first.end, k.end);
    int64_t pivot = make(pass, first);
    if (pivot)
        return pivot;
    apply(pass, second, first);
    return make(pass, second);
}

static int64_t run_tile(const struct executor *x, const struct task *task)
{
    (void)x;
    struct range rows = task->access[0].rows, cols = task->access[1].cols;
    if (rows.begin == cols.begin)
        return make(task->user, rows);
    apply(task->user, rows, cols);
    return 0;
}

/* A rotation takes two multiply-adds and two products, and memory as long as four rotations. */
static double cost_of_element(int64_t vectors)
{
    return 4 * ((double)vectors + 4);
}

static double tile_cost(const struct task *task)
{
    return area(task->operand[0]) * cost_of_element(task->operand[1].cols);
}

/* Only one task touches a tile of L, so V and the rotations carry all the dependencies. */
static void rotate(struct graph *graph, struct pass *pass, struct range rows, struct range cols)
{
    static const struct kernel kernel = {"ROTATE", WORK_GEMM, .run = run_tile, .cost = tile_cost};
    if (is_empty(rows) || is_empty(cols))
        return;
    struct sweep sweep = sweep_of(pass, rows, cols);
    bool on_diagonal = rows.begin == cols.begin;
    struct task task = {
        &kernel, HOST, .priority = rows.begin <= cols.end ? PRIORITY_CRITICAL : PRIORITY_BULK,
        .operand = {view_shaped(sweep.l, on_diagonal ? SHAPE_LOWER : SHAPE_FULL), sweep.v},
        .user = pass};
    task_add_access(&task, &pass->v, rows, everything(), true);
    task_add_access(&task, &pass->rotations, everything(), cols, on_diagonal);
    engine_submit(&graph->engine, &task);
}

/* Memory is fastest in long runs, so a task takes several tiles of a stored column. The one next to
 * the diagonal goes alone, since the critical path runs through it. */
static void submit_pass(struct graph *graph, struct pass *pass)
{
    int64_t n = pass->l.rows, tile = graph->plan.tiling.tile;
    struct tiling tiles = {.tile = tile}, runs = {.tile = 2 * graph->plan.task_rows};
    FOR_TOP_STEPS (k, graph, &tiles, range(0, n)) {
        if (pass->l.adjoint) {
            struct range previous = range(max64(k.begin - tile, 0), k.begin);
            FOR_TOP_TILES (j, &runs, range(0, previous.begin))
                rotate(graph, pass, k, j);
            rotate(graph, pass, k, previous);
            rotate(graph, pass, k, k);
        } else {
            struct range next = range(k.end, min64(k.end + tile, n));
            rotate(graph, pass, k, k);
            rotate(graph, pass, next, k);
            FOR_TOP_TILES (i, &runs, range(next.end, n))
                rotate(graph, pass, i, k);
        }
    }
}

static void load_vectors(const struct executor *host, const struct pass *pass, struct view x,
                         double alpha)
{
    op_copy(host, x, pass->v);
    if (fabs(alpha) != 1)
        elementwise(x)->scale(pass->v, sqrt(fabs(alpha)), sqrt(fabs(alpha)));
}

/* An update cannot break down unless something is not finite, L is singular, or a norm overflows.
 */
static bool may_break_down(const struct executor *host, const struct pass *pass)
{
    double largest, safe = is_single(pass->l.precision) ? 0x1p64 : 0x1p512;
    host->ops->largest(host, pass->v, 1, &largest);
    bool may = pass->downdates || !(largest <= safe);
    for (int64_t i = 0; i < pass->l.rows && !may; i++) {
        double root = creal(element_get(pass->l, i, i));
        may = !(root > 0 && root <= safe);
    }
    return may;
}

/* On the graph, or if that is NULL, on this thread. False after a breakdown, whose column goes to
 * the graph or to `pivot`. */
static bool run_pass(struct graph *graph, struct pass *pass, int64_t *pivot)
{
    if (!graph)
        return !(*pivot = make(pass, range(0, pass->l.rows)));
    submit_pass(graph, pass);
    engine_wait(&graph->engine);
    return graph_succeeded(graph);
}

/* A pass that writes nothing finds any breakdown first. The real one has the same arithmetic, and
 * so ends as that did. */
static int64_t update(struct graph *graph, const struct executor *host, struct pass *pass,
                      struct view x, double alpha)
{
    int64_t pivot = 0;
    pass->rotations.ld = pass->rotations.rows;
    load_vectors(host, pass, x, alpha);
    if (may_break_down(host, pass)) {
        if (!run_pass(graph, pass, &pivot))
            return pivot;
        load_vectors(host, pass, x, alpha);
    }
    pass->writes = true;
    run_pass(graph, pass, &pivot);
    return pivot;
}

static int64_t rotation_rows(struct view x)
{
    return ROTATION_ELEMENTS(is_complex(x.precision)) * x.cols;
}

int64_t cholesky_update_here(struct executor host, const struct rotation_kernels *kernels,
                             struct view l, struct view x, double alpha)
{
    struct view v = scratch_view(&host, x.precision, x.rows, x.cols);
    struct view rotations = scratch_view(&host, x.precision, rotation_rows(x), x.rows);
    struct pass pass = {kernels, l, v, rotations, .downdates = alpha < 0};
    return update(NULL, &host, &pass, x, alpha);
}

enum { VECTORS, ROTATIONS }; /* the workspaces */

static void update_in_graph(struct graph *graph, const struct problem *problem)
{
    double alpha = *(const double *)problem->details;
    struct pass pass = {kernel_sets[graph->plan.kernel_set].rotations[graph->plan.precision],
                        problem->a, graph_workspace(graph, VECTORS)->home,
                        graph_workspace(graph, ROTATIONS)->home, .downdates = alpha < 0};
    update(graph, &graph->engine.host, &pass, problem->x, alpha);
}

static double cost(const struct problem *problem)
{
    int passes = *(const double *)problem->details < 0 ? 2 : 1;
    return passes * order_squared(problem) / 2 * cost_of_element(problem->x.cols);
}

static bool reserve(struct graph *graph, const struct problem *problem)
{
    int64_t n = problem->x.rows, k = problem->x.cols;
    graph_add_workspace(graph, n, k, graph->plan.tiling, MATRIX_ON_HOST);
    graph_add_workspace(graph, rotation_rows(problem->x), n, graph->plan.tiling, MATRIX_ON_HOST);
    return true;
}

const struct algorithm cholesky_update = {
    .name = "poupdate",
    .cost = cost,
    .loop = update_in_graph,
    .effect = FACTORS_A,
    .tiles = &triangle_tiles,
    .reserve = reserve,
};
