/* Turns a request on blocks into a task on views: where it runs, how urgent it is, and which copy
 * of each operand it takes. */
#include "runtime/device/encodings.h"
#include "runtime/device/recovery.h"
#include "runtime/device/replicas.h"
#include "runtime/device/strips.h"
#include "runtime/graph/graph.h"

/* A panel is critical, and so is the update that the next panel is waiting for: one whose output
 * comes right after the input's columns. */
bool request_is_critical(const struct request *request)
{
    const struct block *output = &request->operand[0];
    if (request->critical || request->kernel->flags & KERNEL_CRITICAL)
        return true;
    for (int i = request->kernel->outputs; i < TASK_OPERANDS; i++) {
        struct range input = request->operand[i].cols;
        if (request->operand[i].matrix == output->matrix && input.end <= output->cols.begin &&
            output->cols.begin < input.end + min64(length(input), output->matrix->tiling.tile))
            return true;
    }
    return false;
}

static enum stream_role role_of(const struct task *task)
{
    if (task->kernel->flags & KERNEL_SOLVER)
        return STREAM_SOLVER;
    return task->priority == PRIORITY_CRITICAL ? STREAM_PANEL : STREAM_UPDATE;
}

static struct view locate(struct graph *graph, struct task *task, struct block b, bool writes)
{
    if (writes)
        packs_invalidate(&graph->packs, b);
    if (task->place != HOST)
        return replicas_fetch(&graph->fleet, task, b, writes);
    fleet_publish(&graph->fleet, b.matrix, b.cols);
    if (b.shared && packs_can_hold(graph, b))
        return packs_fetch(graph, task, b, false);
    add_home_access(task, b, writes);
    return home_view(b);
}

struct view graph_use_on_host(struct graph *graph, struct task *task, struct block b, bool writes)
{
    b.shared = false;
    if (writes)
        replicas_written(&graph->fleet, HOST, b);
    return locate(graph, task, b, writes);
}

static int place_of(const struct graph *graph, const struct request *request)
{
    const struct block *output = &request->operand[0];
    return owner_of(&graph->fleet.owners, &output->matrix->tiling, output->cols.begin);
}

static bool is_in_integers(const struct graph *graph, const struct request *request)
{
    return request->is_gram && has_encodings(&graph->fleet, place_of(graph, request));
}

static void locate_operands(struct graph *graph, const struct request *request, struct task *task)
{
    for (int i = 0; i < TASK_OPERANDS; i++) {
        struct block b = request->operand[i];
        struct view v = view_of(graph->plan.precision, NULL, length(b.rows), length(b.cols), 1);
        if (!view_is_empty(v))
            v = locate(graph, task, b, i < request->kernel->outputs);
        v.shape = b.shape;
        v.unit = b.unit;
        task->operand[i] = b.adjoint ? view_adjoint(v) : v;
    }
    /* A lone buffer is still needed for the panel before. */
    struct block output = request->operand[0];
    if (request->packs_output && task->place == HOST && graph->plan.packs.count[PACK_PLAIN] > 1 &&
        packs_can_hold(graph, output))
        task->operand[TASK_OPERANDS - 1] = packs_fetch(graph, task, output, true);
}

static void submit_task(struct graph *graph, const struct request *request, int64_t number)
{
    struct task task = {
        .kernel = request->kernel,
        .place = place_of(graph, request),
        .priority = request_is_critical(request) ? PRIORITY_CRITICAL : PRIORITY_BULK,
        .alpha = request->alpha,
        .pivot_offset = request->operand[0].cols.begin + request->pivot_shift,
        .number = number,
    };
    task.role = role_of(&task);
    if (is_in_integers(graph, request))
        make_integer_update(&graph->fleet, request->operand[0], request->operand[1], &task);
    else
        locate_operands(graph, request, &task);
    engine_submit(&graph->engine, &task);
    for (int i = 0; i < request->kernel->outputs; i++)
        if (!view_is_empty(task.operand[i]))
            replicas_written(&graph->fleet, task.place, request->operand[i]);
}

/* The first of the request's spanning columns that one task can take. */
static struct range first_piece(const struct graph *graph, const struct request *request,
                                struct block b)
{
    if (is_in_integers(graph, request)) {
        struct tiling runs = {.tile = encodings_depth(&graph->fleet, place_of(graph, request))};
        return top_tile(&runs, b.cols.begin, b.cols.end);
    }
    if (place_of(graph, request) != HOST && fleet_has_side_by_side(&graph->fleet, b.matrix))
        return b.cols;
    return top_tile(&b.matrix->tiling, b.cols.begin, b.cols.end);
}

static void submit_unless_done(struct graph *graph, const struct request *request, int64_t number)
{
    struct block output = request->operand[0];
    strips_next_task(&graph->fleet);
    if (!recovery_has_result(&graph->fleet, number, output))
        submit_task(graph, request, graph_planned_on_host(graph, output) ? number : 0);
}

static void submit_in_pieces(struct graph *graph, const struct request *request, int64_t number)
{
    struct request piece = *request;
    for (struct block rest = request->operand[__builtin_ctz(request->spanning)];
         !is_empty(rest.cols);) {
        struct range cols = first_piece(graph, request, rest);
        for (unsigned left = request->spanning; left; left &= left - 1)
            piece.operand[__builtin_ctz(left)].cols = cols;
        submit_unless_done(graph, &piece, number);
        rest.cols.begin = cols.end;
    }
}

static void submit_numbered(struct graph *graph, const struct request *request)
{
    bool journaled = graph_planned_on_host(graph, request->operand[0]);
    int64_t number = graph->fleet.submitted + (journaled || !request->continues);
    (request->spanning ? submit_in_pieces : submit_unless_done)(graph, request, number);
    graph->fleet.submitted = number;
}

void graph_submit(struct graph *graph, const struct request *request)
{
    struct block output = request->operand[0];
    if (is_empty(output.rows) || is_empty(output.cols) || graph_has_stopped(graph))
        return;
    if (graph->intercept)
        graph->intercept(graph, request);
    else if (graph->fleet.count == 0)
        submit_task(graph, request, 0);
    else
        submit_numbered(graph, request);
}
