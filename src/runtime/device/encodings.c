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
    x->ops->subtract_gram(x, operand[1], operand[2], task->residues, operand[3],
                          view_shaped(operand[0], SHAPE_FULL));
    return 0;
}

static const struct kernel encode_kernel = {"ENCODE", WORK_COPY, KERNEL_COPY, .run = run_encode};
static const struct kernel update_kernel = {"INTEGER GSMM", WORK_INTEGER, .outputs = 1,
                                            .run = run_update, .cost = cost_of_product};

static int64_t order_of(const struct fleet *fleet)
{
    return fleet->scales->home.rows;
}

static int64_t column_width(const struct fleet *fleet)
{
    return round_up(fleet->plan->tiling.tile, RESIDUE_UNIT);
}

static int64_t slot_bytes(const struct fleet *fleet)
{
    int64_t row_bytes = MODULI * column_width(fleet) + (int64_t)sizeof(double);
    return round_up((order_of(fleet) + RESIDUE_UNIT) * row_bytes, SCRATCH_ALIGNMENT);
}

/* With half the order, a column takes at most two deep products. */
static int64_t most_slots(const struct fleet *fleet)
{
    return ceil_div(min64(order_of(fleet) / 2, DEEPEST), column_width(fleet));
}

int64_t encodings_bytes(const struct fleet *fleet, int64_t depth)
{
    return min64(ceil_div(depth, fleet->plan->tiling.tile), most_slots(fleet)) * slot_bytes(fleet);
}

void encodings_lay_out_host(struct fleet *fleet, struct carver *host)
{
    for (int place = 0; fleet->scales && place < fleet->count; place++) {
        struct block *held = carve(host, most_slots(fleet) * (int64_t)sizeof *held);
        if (host->base)
            fleet->sites[place].encodings.held = held;
    }
}

void encodings_place(struct fleet *fleet, int place, struct memory memory)
{
    struct encodings *ring = &fleet->sites[place].encodings;
    ring->wanted = true;
    ring->slots = min64(memory.bytes / slot_bytes(fleet), most_slots(fleet));
    int64_t rows = order_of(fleet) + RESIDUE_UNIT, pitch = ring->slots * column_width(fleet);
    ring->all = (struct residues){memory.data, pitch, pitch, rows * pitch};
    ring->squares =
        view_of(PRECISION_D, memory.data + MODULI * ring->all.plane, rows, ring->slots, rows);
}

void encodings_forget(struct fleet *fleet)
{
    for (int place = 0; place < fleet->count; place++)
        for (int64_t slot = 0; slot < fleet->sites[place].encodings.slots; slot++)
            fleet->sites[place].encodings.held[slot] = (struct block){0};
}

bool has_encodings(const struct fleet *fleet, int place)
{
    return fleet->scales && place != HOST && fleet->sites[place].encodings.wanted;
}

int64_t encodings_depth(const struct fleet *fleet, int place)
{
    return max64(fleet->sites[place].encodings.slots, 1) * fleet->plan->tiling.tile;
}

static struct range slots_of(const struct encodings *ring, struct block l)
{
    int64_t tile = l.matrix->tiling.tile, first = l.cols.begin / tile % ring->slots;
    return range(first, first + ceil_div(length(l.cols), tile));
}

static void use_ring(struct fleet *fleet, struct task *task, struct block l, bool writes)
{
    const struct encodings *ring = &fleet->sites[task->place].encodings;
    struct range slots = slots_of(ring, l);
    task->operand[3] =
        view_block(ring->squares, l.rows.begin, slots.begin, length(l.rows), length(slots));
    task->residues = ring->all;
    task->residues.bytes += l.rows.begin * ring->all.pitch + slots.begin * column_width(fleet);
    task->residues.depth = length(slots) * column_width(fleet);
    task_add_access(task, ring->all.bytes, l.rows, slots, writes);
}

static void use_scales(struct fleet *fleet, struct task *task, struct block l)
{
    task->operand[2] =
        replicas_fetch(fleet, task, block(fleet->scales, l.rows, range(0, 1)), false);
}

static struct view sizes_of(struct block b)
{
    return view_of(PRECISION_D, NULL, length(b.rows), length(b.cols), 1);
}

static void encode_unless_held(struct fleet *fleet, int place, struct block l)
{
    const struct encodings *ring = &fleet->sites[place].encodings;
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
    task.operand[1] = replicas_fetch(fleet, &task, l, false);
    use_scales(fleet, &task, l);
    use_ring(fleet, &task, l, true);
    engine_submit(fleet->engine, &task);
    strips_next_task(fleet);
}

void make_integer_update(struct fleet *fleet, struct block c, struct block l, struct task *task)
{
    task->kernel = &update_kernel;
    if (fleet->sites[task->place].encodings.slots == 0) {
        task->operand[0] = view_shaped(replicas_fetch(fleet, task, c, true), SHAPE_LOWER);
        task->operand[1] = replicas_fetch(fleet, task, l, false);
        use_scales(fleet, task, l);
        return;
    }
    FOR_TOP_TILES (k, &l.matrix->tiling, l.cols)
        encode_unless_held(fleet, task->place, block(l.matrix, l.rows, k));
    task->operand[0] = view_shaped(replicas_fetch(fleet, task, c, true), SHAPE_LOWER);
    task->operand[1] = sizes_of(l);
    use_scales(fleet, task, l);
    use_ring(fleet, task, l, false);
}

/* Several GPUs need work at hand while a panel travels between them. So their updates come due
 * sooner, and leave half of a ring free for the next panels. */
enum { SHARED_DEPTH = 4096 };

int64_t fleet_update_depth(const struct fleet *fleet, const struct matrix *factor)
{
    int64_t tile = factor->tiling.tile, depth = INT64_MAX;
    for (int place = 0; place < fleet->count; place++)
        if (has_encodings(fleet, place))
            depth = min64(depth, encodings_depth(fleet, place));
    if (depth < INT64_MAX && fleet->count > 1)
        return min64(max64(depth / tile / 2, 1), ceil_div(SHARED_DEPTH, tile)) * tile;
    if (depth < INT64_MAX)
        return depth;
    return fleet_has_side_by_side(fleet, factor) ? top_columns(factor) * tile : tile;
}
