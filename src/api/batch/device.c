#include "api/batch/device.h"

#include <stdlib.h>

#include "api/batch/alone.h"
#include "api/passes.h"
#include "api/rank.h"

/* A library may put the batch along a grid's second or third dimension, which has MOST_SLOTS. */
enum { MOST_SLOTS = 65535, ARENA_BYTES = 1 << 28, MIRROR_BYTES = 1 << 26, ARRAYS = 3 };

/* In multiply-adds. NVIDIA's batched calls are meant for small matrices. */
#define LEAST_IN_TURN 0x1p27

struct shipment {
    struct call *call;
    const struct batch *batch;
    bool on_device[ARRAYS];
    bool in_turn;  /* the GPU takes each matrix as the single routine would */
    int64_t slots; /* the matrices that the GPU takes at a time, or 0 */
    int *notes;    /* the host's copy of `declined`, and then of `ipiv` */

    int64_t room; /* the matrices that the mirror takes */
    struct memory mirror;
    int64_t *pivots;

    bool has_written;
    int64_t failed, pivot; /* the first matrix that has failed, if `pivot` is not 0 */
};

struct strided {
    struct view *first;
    int64_t *stride;
};

static struct strided array_of(struct batch *batch, int which)
{
    return which == 0   ? (struct strided){&batch->a, &batch->stride_a}
           : which == 1 ? (struct strided){&batch->b, &batch->stride_b}
                        : (struct strided){&batch->tau, &batch->stride_tau};
}

static void note_pivot(struct shipment *s, int64_t index, int64_t pivot)
{
    s->has_written = true;
    if (s->batch->pivots)
        s->batch->pivots[index] = pivot;
    if (!s->pivot) {
        s->failed = index;
        s->pivot = pivot;
    }
}

/* The matrices before `index` are done. False if the call has failed or is cancelled. */
static bool go_on_from(struct shipment *s, int64_t index)
{
    struct progress *progress = &s->call->settings.progress;
    progress->cost = cost_of_one(s->batch) * (double)s->batch->count;
    progress->done = cost_of_one(s->batch) * (double)index;
    if (!s->call->status && progress_cancels(progress, NULL))
        call_fail_as_cancelled(s->call);
    return !s->call->status;
}

/* ---- On the host ---- */

/* One copy takes a matrix, or else the same column of every matrix. A triangle goes up by columns,
 * so that the other is not written. */
static void copy_array(struct call *call, struct strided device, char *host, int64_t count, bool up)
{
    struct view v = view_stored(*device.first);
    int64_t size = v.rows * v.cols, stride = *device.stride;
    v.shape = up ? v.shape : SHAPE_FULL;
    if (v.shape == SHAPE_FULL && v.ld == v.rows)
        v = view_of(v.precision, v.data, size, 1, size);
    bool singly = v.shape == SHAPE_FULL && (count < v.cols || stride < v.rows);
    for (int64_t k = 0; k < (singly ? count : v.cols) && !call->status; k++) {
        struct view there = v, here = view_of(v.precision, host, v.rows, v.cols, v.rows);
        if (singly) {
            there = view_moved(there, k * stride);
            here = view_moved(here, k * size);
        } else {
            int64_t top = v.shape == SHAPE_LOWER ? k : 0;
            int64_t rows = v.shape == SHAPE_UPPER ? k + 1 : v.rows - top;
            there = view_of(v.precision, view_block(there, top, k, 1, 1).data, rows, count, stride);
            here = view_of(v.precision, view_block(here, top, k, 1, 1).data, rows, count, size);
        }
        residence_copy(call, up ? here : there, up ? there : here, up);
    }
}

/* Copies a part's device arrays to the mirror, or its results back. Gives the part on the host. */
static struct batch mirror_part(struct shipment *s, struct batch part, bool up)
{
    struct batch mirrored = part;
    char *next = s->mirror.data;
    mirrored.pivots = s->pivots;
    for (int which = 0; which < ARRAYS; which++) {
        struct strided device = array_of(&part, which), host = array_of(&mirrored, which);
        struct view first = *device.first;
        int64_t count = *device.stride ? part.count : 1;
        if (!s->on_device[which])
            continue;
        if (!up || which > 0 || batch_factors(&part))
            copy_array(s->call, device, next, count, up);
        host.first->data = next;
        host.first->ld = view_stored(first).rows;
        *host.stride = count > 1 ? first.rows * first.cols : 0;
        next += count * (int64_t)view_bytes(first);
    }
    return mirrored;
}

/* `first` is the run's index in the whole batch. */
static void compute_run(struct shipment *s, struct batch run, int64_t first)
{
    if (!go_on_from(s, first))
        return;
    s->call->tolerated =
        1U << ASHLAR_ERROR_NOT_POSITIVE_DEFINITE | 1U << ASHLAR_ERROR_RANK_DEFICIENT;
    batch_on_host(s->call, &run);
    call_tolerates_failure(s->call);
    for (int64_t i = 0; i < run.count && !s->call->status; i++)
        note_pivot(s, first + i, run.pivots[i]);
}

/* The matrices from `first` that the GPU has declined, or with NULL all of them. Those between two
 * such go to the mirror and back unchanged, which takes fewer copies. */
static void compute_on_host(struct shipment *s, int64_t first, int64_t count, const int *declined)
{
    for (int64_t begin = 0, end; begin < count && !s->call->status; begin = end) {
        end = begin + 1;
        if (declined && !declined[begin])
            continue;
        end = min64(begin + s->room, count);
        while (declined && !declined[end - 1])
            end--;
        struct batch part = batch_part(s->batch, first + begin, end - begin);
        struct batch mirrored = mirror_part(s, part, false);
        for (int64_t i = begin, next; i < end && !s->call->status; i = next + 1) {
            for (next = i; next < end && (!declined || declined[next]);)
                next++;
            if (next > i)
                compute_run(s, batch_part(&mirrored, i - begin, next - i), first + i);
        }
        mirror_part(s, part, true);
    }
}

/* ---- On the GPU ---- */

static int64_t steps_of(const struct batch *batch)
{
    return batch->ipiv ? batch->a.rows : 0;
}

static int64_t notes_bytes(const struct batch *batch, int64_t slots)
{
    return round_up(slots * (1 + steps_of(batch)) * (int64_t)sizeof(int), SCRATCH_ALIGNMENT);
}

/* The slots that it has found room for, or 0. Every part gets as many, since a library may choose
 * its method by their number. */
static int64_t hold_gpu(struct call *call, const struct batch *batch)
{
    int device = call->residence.device;
    int64_t (*scratch)(const struct batch *, int64_t) =
        plugin_get()->driver->primitives.batch_scratch;
    int64_t each = scratch(batch, SCRATCH_ALIGNMENT) / SCRATCH_ALIGNMENT;
    for (int64_t most = each ? min64(ARENA_BYTES / each, MOST_SLOTS) : 0; most > 0; most /= 2) {
        int64_t slots = most = ceil_div(batch->count, ceil_div(batch->count, most));
        if (!residence_hold(call, device, notes_bytes(batch, slots) + scratch(batch, slots)))
            continue;
        if (plugin_proof(device)->methods & FAST_BATCHES)
            return slots;
        call->lacking |= FAST_BATCHES;
        residence_let_go(call);
        break;
    }
    return 0;
}

static void copy_notes(const struct shipment *s, bool up)
{
    int64_t words = s->slots * (1 + steps_of(s->batch));
    struct view here = view_of(PRECISION_S, s->notes, words, 1, words), there = here;
    there.data = s->call->residence.held->arena.data;
    residence_copy(s->call, up ? here : there, up ? there : here, up);
}

static void compute_on_gpu(struct shipment *s, struct batch part)
{
    struct call *call = s->call;
    char *arena = call->residence.held->arena.data;
    int64_t steps = steps_of(&part);
    int *ipiv = s->notes + s->slots;
    if (part.routine == BATCH_GETRS) {
        for (int64_t i = 0; i < s->slots; i++)
            for (int64_t k = 0; k < steps; k++)
                ipiv[i * steps + k] =
                    (int)part.ipiv[min64(i, part.count - 1) * part.stride_ipiv + k];
        copy_notes(s, true);
    }
    struct batch_notes notes = {s->slots, (int *)arena, (int *)arena + s->slots,
                                rank_tolerance(call->precision, max64(part.a.rows, part.a.cols))};
    if (!call->status)
        pass_batch(call, &part, &notes, arena + notes_bytes(&part, s->slots));
    copy_notes(s, false);
    for (int64_t i = 0; i < part.count && !call->status; i++) {
        for (int64_t k = 0; k < steps && batch_factors(&part); k++)
            part.ipiv[i * part.stride_ipiv + k] = ipiv[i * steps + k];
        if (part.pivots)
            part.pivots[i] = 0;
    }
    s->has_written = true;
    call->statistics[ASHLAR_STATISTIC_GPUS] |= INT64_C(1) << call->residence.device;
    call->statistics[ASHLAR_STATISTIC_GPU_TASKS]++;
}

/* The call knows an array by its first element, so that moves along with the matrix. */
static void compute_in_turn(struct shipment *s, int64_t index)
{
    struct call *call = s->call;
    struct batch one = batch_part(s->batch, index, 1);
    for (int which = 0, known = 0; which < ARRAYS; which++)
        if (s->on_device[which])
            call->residence.arrays[known++].array.data = array_of(&one, which).first->data;
    one.tau = on_host(call, one.tau);
    int64_t pivot = compute_on_graphs(call, &one);
    if (call->status == ASHLAR_ERROR_OUT_OF_MEMORY) { /* so it has written nothing */
        call->status = ASHLAR_SUCCESS;
        compute_on_host(s, index, 1, NULL);
    } else {
        note_pivot(s, index, pivot);
    }
}

/* It takes all its memory before anything is written. */
static void prepare(struct shipment *s)
{
    struct call *call = s->call;
    struct batch batch = *s->batch;
    int64_t each = 0;
    bool all_on_device = true;
    for (int which = 0; which < ARRAYS; which++) {
        struct view v = *array_of(&batch, which).first;
        s->on_device[which] = !view_is_empty(v) && is_on_device(call, v);
        each += s->on_device[which] ? (int64_t)view_bytes(v) : 0;
        all_on_device &= s->on_device[which] || view_is_empty(v);
    }
    if (all_on_device && (cost_of_one(&batch) >= LEAST_IN_TURN ||
                          call->settings.options.value[ASHLAR_OPTION_TILE] != ASHLAR_AUTO))
        s->in_turn = residence_hold(call, call->residence.device, 0);
    else if (all_on_device)
        s->slots = hold_gpu(call, &batch);
    s->room = clamp(MIRROR_BYTES / (each + (int64_t)sizeof *s->pivots), 1, batch.count);
    s->notes = call_allocate(call, notes_bytes(&batch, s->slots));
    s->pivots = call_allocate(call, s->room * (int64_t)sizeof *s->pivots);
    if (!call->status && !memory_reserve(&s->mirror, s->room * each))
        call_fail(call, ASHLAR_ERROR_OUT_OF_MEMORY, "out of memory for a copy on the host");
}

void batch_on_device(struct call *call, const struct batch *batch)
{
    struct shipment s = {call, batch, .slots = 0};
    prepare(&s);
    int64_t step = s.in_turn ? 1 : s.slots ? s.slots : batch->count;
    for (int64_t first = 0; first < batch->count && go_on_from(&s, first); first += step) {
        int64_t count = min64(step, batch->count - first);
        if (s.slots)
            compute_on_gpu(&s, batch_part(batch, first, count));
        if (s.in_turn)
            compute_in_turn(&s, first);
        else
            compute_on_host(&s, first, count, s.slots ? s.notes : NULL);
    }
    if (call->status == ASHLAR_ERROR_OUT_OF_MEMORY && s.has_written) /* the inputs are spent */
        call->status = ASHLAR_ERROR_DEVICE;
    if (s.pivot)
        batch_fail_at(call, batch, s.failed, s.pivot);
    memory_free(&s.mirror);
    free(s.pivots);
    free(s.notes);
}
