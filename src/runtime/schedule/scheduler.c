#include "runtime/schedule/scheduler.h"

#include <string.h>

#include "runtime/schedule/dependencies.h"

/* On average. One task may have as many as there are slots. */
enum { EDGES_PER_SLOT = 8 };

struct edge {
    struct slot *successor;
    struct edge *next;
};

struct slot {
    struct task task; /* first, so that a task's address is its slot's */
    uint64_t rank;    /* priority, then order of submission */
    uint64_t ticket;  /* 0 until issued */
    int waiting;      /* predecessors that have not released the task */
    bool live;
    struct edge *edges;
    struct slot *next_free;
};

/* A binary heap by rank. */
struct queue {
    int count;
    struct slot **heap;
};

/* What was never used is in no free list, and costs no memory traffic. */
struct scheduler {
    int window, live, edges_left;
    struct slot *slots, *unused_slots, *free_slots;
    struct edge *unused_edges, *free_edges;
    struct queue *queues;

    /* The master's own, in another cache line. */
    _Alignas(64) struct dependencies *dependencies;
    uint64_t submitted;
    struct slot *next; /* being prepared, so there is one slot beyond the window */
    struct predecessors predecessors;
};

struct scheduler *scheduler_lay_out(int window, int gpus, struct carver *carver)
{
    int slots = window + 1, queues = gpu_queue(gpus, 0);
    struct scheduler *s = carve(carver, sizeof *s);
    struct scheduler parts = {.window = window, .edges_left = slots * EDGES_PER_SLOT};
    parts.dependencies = dependencies_lay_out(slots, carver);
    parts.slots = parts.next = carve(carver, slots * (int64_t)sizeof(struct slot));
    parts.unused_edges = carve(carver, parts.edges_left * (int64_t)sizeof(struct edge));
    parts.queues = carve(carver, queues * (int64_t)sizeof(struct queue));
    for (int q = 0; q < queues; q++) {
        struct slot **heap = carve(carver, window * (int64_t)sizeof(struct slot *));
        if (s)
            parts.queues[q] = (struct queue){0, heap};
    }
    if (s) {
        *s = parts;
        s->unused_slots = s->slots + 1;
    }
    return s;
}

int scheduler_live(const struct scheduler *s)
{
    return s->live;
}

int scheduler_ready(const struct scheduler *s, int queue)
{
    return s->queues[queue].count;
}

static int queue_of(const struct task *task)
{
    if (task->place != HOST)
        return gpu_queue(task->place, task->role);
    return task->kernel->flags & KERNEL_MASTER_ONLY ? QUEUE_MASTER : QUEUE_HOST;
}

static void make_ready(struct scheduler *s, struct slot *slot)
{
    struct queue *q = &s->queues[queue_of(&slot->task)];
    int i = q->count++;
    for (; i > 0 && q->heap[(i - 1) / 2]->rank > slot->rank; i = (i - 1) / 2)
        q->heap[i] = q->heap[(i - 1) / 2];
    q->heap[i] = slot;
}

struct task *scheduler_take(struct scheduler *s, int queue)
{
    struct queue *q = &s->queues[queue];
    if (q->count == 0)
        return NULL;
    struct slot *first = q->heap[0];
    struct slot *last = q->heap[--q->count];
    int i = 0;
    for (int child = 1; child < q->count; i = child, child = 2 * child + 1) {
        if (child + 1 < q->count && q->heap[child + 1]->rank < q->heap[child]->rank)
            child++;
        if (last->rank < q->heap[child]->rank)
            break;
        q->heap[i] = q->heap[child];
    }
    q->heap[i] = last;
    return &first->task;
}

static bool ordered_by_event(const struct slot *before, const struct slot *after)
{
    return before->ticket && before->task.place == after->task.place;
}

static void follow_ticket(const struct slot *before, struct slot *after)
{
    uint64_t *last = &after->task.after[before->task.role];
    if (*last < before->ticket)
        *last = before->ticket;
}

static void add_edge(struct scheduler *s, struct slot *before, struct slot *after)
{
    struct edge *edge = s->free_edges ? s->free_edges : s->unused_edges++;
    s->free_edges = s->free_edges ? edge->next : NULL;
    s->edges_left--;
    *edge = (struct edge){after, before->edges};
    before->edges = edge;
    after->waiting++;
}

void scheduler_prepare(struct scheduler *s, const struct task *task)
{
    struct slot *slot = s->next;
    slot->task = *task;
    memset(slot->task.after, 0, sizeof slot->task.after);
    slot->rank = (uint64_t)task->priority << 56 | s->submitted++;
    slot->ticket = slot->waiting = 0;
    slot->edges = NULL;
    s->predecessors = dependencies_add(s->dependencies, (int)(slot - s->slots), task);
}

bool scheduler_add(struct scheduler *s)
{
    if (s->live == s->window || s->edges_left < s->predecessors.count)
        return false;
    struct slot *slot = s->next;
    for (int i = 0; i < s->predecessors.count; i++) {
        struct slot *before = &s->slots[s->predecessors.slots[i]];
        if (before->live && ordered_by_event(before, slot))
            follow_ticket(before, slot);
        else if (before->live)
            add_edge(s, before, slot);
    }
    slot->live = true;
    s->live++;
    if (slot->waiting == 0)
        make_ready(s, slot);
    s->next = s->free_slots ? s->free_slots : s->unused_slots++;
    s->free_slots = s->free_slots ? s->next->next_free : NULL;
    return true;
}

static void release(struct scheduler *s, const struct slot *slot, struct slot *successor)
{
    if (--successor->waiting > 0)
        return;
    if (successor->task.kernel->flags & KERNEL_FOLLOWS &&
        successor->task.priority == PRIORITY_CRITICAL && slot->task.priority == PRIORITY_CRITICAL)
        successor->rank = slot->rank;
    make_ready(s, successor);
}

static void release_successors(struct scheduler *s, struct slot *slot)
{
    for (struct edge **link = &slot->edges, *edge; (edge = *link);) {
        if (ordered_by_event(slot, edge->successor)) {
            follow_ticket(slot, edge->successor);
        } else if (slot->live) {
            link = &edge->next;
            continue;
        }
        release(s, slot, edge->successor);
        *link = edge->next;
        edge->next = s->free_edges;
        s->free_edges = edge;
        s->edges_left++;
    }
}

void scheduler_issued(struct scheduler *s, struct task *task, uint64_t ticket)
{
    struct slot *slot = (struct slot *)task;
    slot->ticket = ticket;
    release_successors(s, slot);
}

void scheduler_done(struct scheduler *s, struct task *task)
{
    struct slot *slot = (struct slot *)task;
    slot->live = false;
    release_successors(s, slot);
    slot->next_free = s->free_slots;
    s->free_slots = slot;
    s->live--;
}
