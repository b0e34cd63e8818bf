#include "runtime/device/encodings.h"

#include "runtime/device/replicas.h"
#include "runtime/device/site.h"
#include "runtime/device/strips.h"

/* Deeper products gain little, and this keeps their sums far within 32 bits. */
enum { DEEPEST = 16384 };

/* Both take C or only its sizes; L or only its sizes; the rows' scales; and their squares. */

static int64_t run_encode(const struct executor *x, const struct task *task)
{
    x->ops->encode(x, task->operand[1], task->operand[2], task->residues, task->operand[3]);
    return 0;
}

static int64_t run_update(const struct executor *x, const struct task *task)
{
    const struct view *operand = task->operand;
    x->ops->subtract_gram(x, operand[1], operand[2], task->residues, operand[3], operand[0]);
    return 0;
}

static double cost_of_update(const struct task *task)
{
    struct view c = task->operand[0];
    return ((double)c.rows - (double)c.cols / 2) * (double)c.cols * (double)task->operand[1].cols;
}

static const struct kernel encode_kernel = {"ENCODE", WORK_COPY, KERNEL_COPY, .run = run_encode};
static const struct kernel update_kernel = {"INTEGER GSMM", WORK_INTEGER, .outputs = 1,
                                            .run = run_update, .cost = cost_of_update};

static int64_t order_of(const struct graph *graph)
{
    return graph->scales->home.rows;
}

static int64_t column_width(const struct graph *graph)
{
    return round_up(graph->plan.tiling.tile, RESIDUE_UNIT);
}

static int64_t slot_bytes(const struct graph *graph)
{
    int64_t row_bytes = MODULI * column_width(graph) + (int64_t)sizeof(double);
    return round_up((order_of(graph) + RESIDUE_UNIT) * row_bytes, SCRATCH_ALIGNMENT);
}

/* With half the order, a column takes at most two deep products. */
static int64_t most_slots(const struct graph *graph)
{
    return ceil_div(min64(order_of(graph) / 2, DEEPEST), column_width(graph));
}

int64_t encodings_bytes(const struct graph *graph, int64_t depth)
{
    return min64(ceil_div(depth, graph->plan.tiling.tile), most_slots(graph)) * slot_bytes(graph);
}

void encodings_lay_out_host(struct graph *graph, struct carver *host)
{
    for (int place = 0; graph->scales && place < graph->engine.gpu_count; place++) {
        struct block *held = carve(host, most_slots(graph) * (int64_t)sizeof *held);
        if (host->base)
            graph->sites[place].encodings.held = held;
    }
}

static void forget(struct encodings *ring)
{
    for (int64_t slot = 0; slot < ring->slots; slot++)
        ring->held[slot] = (struct block){0};
}

void encodings_place(struct graph *graph, int place, struct memory memory)
{
    struct encodings *ring = &graph->sites[place].encodings;
    ring->wanted = true;
    ring->slots = min64(memory.bytes / slot_bytes(graph), most_slots(graph));
    int64_t rows = order_of(graph) + RESIDUE_UNIT, pitch = ring->slots * column_width(graph);
    ring->all = (struct residues){memory.data, pitch, pitch, rows * pitch};
    ring->squares =
        view_of(PRECISION_D, memory.data + MODULI * ring->all.plane, rows, ring->slots, rows);
    forget(ring);
}

void encodings_forget(struct graph *graph)
{
    for (int place = 0; place < graph->engine.gpu_count; place++)
        forget(&graph->sites[place].encodings);
}

bool has_encodings(const struct graph *graph, int place)
{
    return graph->scales && place != HOST && graph->sites[place].encodings.wanted;
}

int64_t encodings_depth(const struct graph *graph, int place)
{
    return max64(graph->sites[place].encodings.slots, 1) * graph->plan.tiling.tile;
}

static struct range slots_of(const struct encodings *ring, struct block l)
{
    int64_t tile = l.matrix->tiling.tile, first = l.cols.begin / tile % ring->slots;
    return range(first, first + ceil_div(length(l.cols), tile));
}

static void use_ring(struct graph *graph, struct task *task, struct block l, bool writes)
{
    const struct encodings *ring = &graph->sites[task->place].encodings;
    struct range slots = slots_of(ring, l);
    task->operand[3] =
        view_block(ring->squares, l.rows.begin, slots.begin, length(l.rows), length(slots));
    task->residues = ring->all;
    task->residues.bytes += l.rows.begin * ring->all.pitch + slots.begin * column_width(graph);
    task->residues.depth = length(slots) * column_width(graph);
    task_add_access(task, ring->all.bytes, l.rows, slots, writes);
}

static void use_scales(struct graph *graph, struct task *task, struct block l)
{
    task->operand[2] =
        replicas_fetch(graph, task, block(graph->scales, l.rows, range(0, 1)), false);
}

static struct view sizes_of(struct block b)
{
    return view_of(PRECISION_D, NULL, length(b.rows), length(b.cols), 1);
}

static void encode_unless_held(struct graph *graph, int place, struct block l)
{
    const struct encodings *ring = &graph->sites[place].encodings;
    struct block *held = &ring->held[slots_of(ring, l).begin];
    if (held->cols.begin == l.cols.begin && held->cols.end == l.cols.end &&
        contains(held->rows, l.rows))
        return;
    *held = l;
    struct task task = {.kernel = &encode_kernel,
                        .place = place,
                        .role = STREAM_PANEL,
                        .priority = PRIORITY_CRITICAL,
                        .operand = {sizes_of(l)}};
    task.operand[1] = replicas_fetch(graph, &task, l, false);
    use_scales(graph, &task, l);
    use_ring(graph, &task, l, true);
    engine_submit(&graph->engine, &task);
    strips_next_task(graph);
}

void make_integer_update(struct graph *graph, struct block c, struct block l, struct task *task)
{
    task->kernel = &update_kernel;
    if (graph->sites[task->place].encodings.slots == 0) {
        task->operand[0] = replicas_fetch(graph, task, c, true);
        task->operand[1] = replicas_fetch(graph, task, l, false);
        use_scales(graph, task, l);
        return;
    }
    FOR_TOP_TILES (k, &l.matrix->tiling, l.cols)
        encode_unless_held(graph, task->place, block(l.matrix, l.rows, k));
    task->operand[0] = replicas_fetch(graph, task, c, true);
    task->operand[1] = sizes_of(l);
    use_scales(graph, task, l);
    use_ring(graph, task, l, false);
}
