#include "runtime/graph/packs.h"

#include "runtime/graph/graph.h"

static const struct kernel pack_kernel = {"PACK", WORK_COPY, KERNEL_COPY, .outputs = 1,
                                          .run = run_copy};

static struct view carve_packed(const struct graph_plan *plan, struct carver *host, int64_t rows,
                                int64_t cols)
{
    int sliver = plan->kernels->shared_sliver;
    struct view v = view_of(plan->precision, NULL, rows, cols, sliver * cols);
    v.sliver = sliver;
    v.data = carve(host, ceil_div(rows, sliver) * v.ld * element_bytes(plan->precision));
    return v;
}

void packs_lay_out(struct graph *graph, struct carver *host)
{
    const struct graph_plan *plan = &graph->plan;
    const struct pack_plan *packs = &plan->packs;
    for (int i = 0; i < packs->count[PACK_PLAIN]; i++)
        graph->packs.pool[PACK_PLAIN][i].buffer =
            carve_packed(plan, host, packs->rows, packs->cols);
    for (int i = 0; i < packs->count[PACK_ADJOINT]; i++)
        graph->packs.pool[PACK_ADJOINT][i].buffer =
            view_adjoint(carve_packed(plan, host, packs->cols, packs->rows));
}

/* A product's right factor is packed in slivers of its columns, so X P^H reads the plain form. */
static enum pack_form form_of(struct block b)
{
    return b.adjoint != b.right_factor ? PACK_ADJOINT : PACK_PLAIN;
}

bool packs_can_hold(const struct graph *graph, struct block b)
{
    const struct pack_plan *plan = &graph->plan.packs;
    return plan->count[form_of(b)] > 0 && b.rows.end <= plan->rows && length(b.cols) <= plan->cols;
}

/* The buffer that holds the block's columns, or else the one least recently used. */
static struct pack *find_pack(struct graph *graph, struct block b)
{
    struct pack *pool = graph->packs.pool[form_of(b)];
    struct pack *oldest = pool;
    for (struct pack *pack = pool; pack < pool + graph->plan.packs.count[form_of(b)]; pack++) {
        if (pack->held.matrix == b.matrix && pack->held.cols.begin == b.cols.begin &&
            pack->held.cols.end == b.cols.end)
            return pack;
        if (pack->last_use < oldest->last_use)
            oldest = pack;
    }
    oldest->held = block(b.matrix, range(0, 0), b.cols);
    return oldest;
}

static struct view use_rows(struct task *task, const struct pack *pack, struct range rows,
                            bool writes)
{
    task_add_access(task, pack->buffer.data, rows, range(0, 1), writes);
    return view_block(pack->buffer, rows.begin, 0, length(rows), length(pack->held.cols));
}

/* A task that does nothing but write the rows. The many readers of a whole panel then have one
 * edge to its packing, and one from the next, and not one for each piece. */
static void submit_join(struct graph *graph, const struct pack *pack, struct range rows)
{
    static const struct kernel join = {"JOIN", WORK_COPY, KERNEL_COPY, .run = NULL};
    struct task task = {.kernel = &join, .place = HOST, .priority = PRIORITY_CRITICAL};
    use_rows(&task, pack, rows, true);
    if (graph->plan.window && length(rows) > 4 * graph->plan.task_rows)
        engine_submit(&graph->engine, &task);
}

static void submit_packing(struct graph *graph, const struct pack *pack, struct range rows)
{
    if (is_empty(rows))
        return;
    submit_join(graph, pack, rows);
    FOR_TASK_ROWS (r, graph, true, rows) {
        struct block source = block(pack->held.matrix, r, pack->held.cols);
        struct task task = {.kernel = &pack_kernel, .place = HOST, .priority = PRIORITY_CRITICAL};
        task.operand[0] = use_rows(&task, pack, r, true);
        task.operand[1] = home_view(source);
        add_home_access(&task, source, false);
        engine_submit(&graph->engine, &task);
    }
    submit_join(graph, pack, rows);
}

struct view packs_fetch(struct graph *graph, struct task *task, struct block b, bool writes)
{
    struct pack *pack = find_pack(graph, b);
    pack->last_use = ++graph->packs.uses;
    struct range missing[2];
    range_extend(&pack->held.rows, b.rows, missing);
    if (writes) {
        missing[0].begin = b.rows.end;
        missing[1].end = b.rows.begin;
    }
    submit_packing(graph, pack, missing[0]);
    submit_packing(graph, pack, missing[1]);
    return use_rows(task, pack, b.rows, writes);
}

void packs_invalidate(struct packs *packs, struct block b)
{
    for (int form = 0; form < PACK_FORMS; form++) {
        for (int i = 0; i < PACKS_PER_FORM; i++) {
            struct block *held = &packs->pool[form][i].held;
            if (held->matrix == b.matrix && overlaps(held->cols, b.cols) &&
                overlaps(held->rows, b.rows))
                held->matrix = NULL;
        }
    }
}
