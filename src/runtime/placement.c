/* Turns a request on blocks into a task on views: where it runs, how urgent it is, and which copy
 * of each operand it takes. */
#include "runtime/graph.h"
#include "runtime/recovery.h"
#include "runtime/replicas.h"
#include "runtime/strips.h"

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
            output->cols.begin < input.end + length(input))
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
        return replicas_fetch(graph, task, b, writes);
    graph_publish(graph, b.matrix, b.cols);
    if (b.shared && packs_can_hold(graph, b))
        return packs_fetch(graph, task, b);
    add_home_access(task, b, writes);
    return home_view(b);
}

struct view graph_use_on_host(struct graph *graph, struct task *task, struct block b, bool writes)
{
    b.shared = false;
    if (writes)
        replicas_written(graph, HOST, b);
    return locate(graph, task, b, writes);
}

static void submit_task(struct graph *graph, const struct request *request, int64_t number)
{
    const struct block *output = &request->operand[0];
    struct task task = {
        .kernel = request->kernel,
        .place = owner_of(&graph->owners, &output->matrix->tiling, output->cols.begin),
        .priority = request_is_critical(request) ? PRIORITY_CRITICAL : PRIORITY_BULK,
        .alpha = request->alpha,
        .pivot_offset = output->cols.begin + request->pivot_shift,
        .number = number,
    };
    task.role = role_of(&task);
    for (int i = 0; i < TASK_OPERANDS; i++) {
        struct block b = request->operand[i];
        struct view v = view_of(graph->plan.precision, NULL, length(b.rows), length(b.cols), 1);
        if (!view_is_empty(v))
            v = locate(graph, &task, b, i < request->kernel->outputs);
        v.shape = b.shape;
        v.unit = b.unit;
        task.operand[i] = b.adjoint ? view_adjoint(v) : v;
    }
    engine_submit(&graph->engine, &task);
    for (int i = 0; i < request->kernel->outputs; i++)
        if (!view_is_empty(task.operand[i]))
            replicas_written(graph, task.place, request->operand[i]);
}

static void submit_numbered(struct graph *graph, const struct request *request)
{
    struct block output = request->operand[0];
    bool journaled = graph_planned_on_host(graph, output);
    int64_t number = graph->submitted + (journaled || !request->continues);
    strips_next_task(graph);
    if (!recovery_has_result(graph, number, output))
        submit_task(graph, request, journaled ? number : 0);
    graph->submitted = number;
}

void graph_submit(struct graph *graph, const struct request *request)
{
    struct block output = request->operand[0];
    if (is_empty(output.rows) || is_empty(output.cols))
        return;
    if (graph->intercept)
        graph->intercept(graph, request);
    else if (graph->engine.gpu_count == 0)
        submit_task(graph, request, 0);
    else
        submit_numbered(graph, request);
}
