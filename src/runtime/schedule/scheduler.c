#include "runtime/schedule/scheduler.h"

#include <stddef.h>
#include <string.h>

#include "runtime/schedule/dependencies.h"

/* On average. One task may have as many as there are slots. */
enum { EDGES_PER_SLOT = 8 };

struct edge {
    struct slot *successor;
    struct edge *next;
};

/* The scheduler's members share one cache line with the task's kernel, place and priority. */
struct slot {
    _Alignas(64) uint64_t rank; /* priority, then order of submission */
    uint64_t ticket;            /* 0 until issued */
    int waiting;                /* predecessors that have not released the task */
    bool live;
    struct edge *edges;
    struct slot *next_free;
    struct task task;
};

/* The rank is repeated, so that sifting reads no slot. */
struct entry {
    uint64_t rank;
    struct slot *slot;
};

/* A binary heap by rank. */
struct queue {
    int count;
    struct entry *heap;
};

/* A slot beyond the window, which the master has to itself. */
struct prepared {
    struct slot *slot;
    struct predecessors predecessors;
};

/* What was never used is in no free list, and costs no memory traffic. */
struct scheduler {
    int window, live, edges_left;
    struct slot *slots, *unused_slots, *free_slots;
    struct edge *unused_edges, *free_edges;
    struct queue *queues;

    /* The master's own, in another cache line. */
    _Alignas(64) struct dependencies *dependencies;
    uint64_t submitted, added;
    struct prepared ring[MOST_PREPARED]; /* task t is at t mod its size */
    int *lists, listed; /* the prepared tasks' predecessors, with room for two full lists */
};

static struct slot *slot_of(struct task *task)
{
    return (struct slot *)((char *)task - offsetof(struct slot, task));
}

struct scheduler *scheduler_lay_out(int window, int gpus, struct carver *carver)
{
    int slots = window + MOST_PREPARED, queues = gpu_queue(gpus, 0);
    struct scheduler *s = carve(carver, sizeof *s);
    struct scheduler parts = {.window = window, .edges_left = slots * EDGES_PER_SLOT};
    parts.dependencies = dependencies_lay_out(slots, carver);
    parts.slots = carve(carver, slots * (int64_t)sizeof(struct slot));
    parts.lists = carve(carver, slots * (int64_t)sizeof(int[2]));
    parts.unused_edges = carve(carver, parts.edges_left * (int64_t)sizeof(struct edge));
    parts.queues = carve(carver, queues * (int64_t)sizeof(struct queue));
    for (int q = 0; q < queues; q++) {
        struct entry *heap = carve(carver, window * (int64_t)sizeof(struct entry));
        if (s)
            parts.queues[q] = (struct queue){0, heap};
    }
    if (s) {
        *s = parts;
        for (int i = 0; i < MOST_PREPARED; i++)
            s->ring[i].slot = &s->slots[i];
        s->unused_slots = s->slots + MOST_PREPARED;
    }
    return s;
}

int scheduler_prepared(const struct scheduler *s)
{
    return (int)(s->submitted - s->added);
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
    for (; i > 0 && q->heap[(i - 1) / 2].rank > slot->rank; i = (i - 1) / 2)
        q->heap[i] = q->heap[(i - 1) / 2];
    q->heap[i] = (struct entry){slot->rank, slot};
}

struct task *scheduler_take(struct scheduler *s, int queue)
{
    struct queue *q = &s->queues[queue];
    if (q->count == 0)
        return NULL;
    struct slot *first = q->heap[0].slot;
    struct entry last = q->heap[--q->count];
    int i = 0;
    for (int child = 1; child < q->count; i = child, child = 2 * child + 1) {
        if (child + 1 < q->count && q->heap[child + 1].rank < q->heap[child].rank)
            child++;
        if (last.rank < q->heap[child].rank)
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

bool scheduler_prepare(struct scheduler *s, const struct task *task)
{
    if (scheduler_prepared(s) == 0)
        s->listed = 0;
    struct prepared *next = &s->ring[s->submitted % MOST_PREPARED];
    struct slot *slot = next->slot;
    slot->task = *task;
    memset(slot->task.after, 0, sizeof slot->task.after);
    slot->rank = (uint64_t)task->priority << 56 | s->submitted++;
    slot->ticket = slot->waiting = 0;
    slot->edges = NULL;
    struct predecessors found = dependencies_add(s->dependencies, (int)(slot - s->slots), task);
    next->predecessors = found;
    next->predecessors.slots = memcpy(s->lists + s->listed, found.slots, found.count * sizeof(int));
    s->listed += found.count;
    return scheduler_prepared(s) < MOST_PREPARED && s->listed <= s->window;
}

/* A predecessor's slot may have been prepared anew since, but then it is not live until later. */
bool scheduler_add(struct scheduler *s)
{
    struct prepared *oldest = &s->ring[s->added % MOST_PREPARED];
    if (s->live == s->window || s->edges_left < oldest->predecessors.count)
        return false;
    struct slot *slot = oldest->slot;
    for (int i = 0; i < oldest->predecessors.count; i++) {
        struct slot *before = &s->slots[oldest->predecessors.slots[i]];
        if (before->live && ordered_by_event(before, slot))
            follow_ticket(before, slot);
        else if (before->live)
            add_edge(s, before, slot);
    }
    slot->live = true;
    s->live++;
    if (slot->waiting == 0)
        make_ready(s, slot);
    s->added++;
    oldest->slot = s->free_slots ? s->free_slots : s->unused_slots++;
    s->free_slots = s->free_slots ? oldest->slot->next_free : NULL;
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
    struct slot *slot = slot_of(task);
    slot->ticket = ticket;
    release_successors(s, slot);
}

void scheduler_done(struct scheduler *s, struct task *task)
{
    struct slot *slot = slot_of(task);
    slot->live = false;
    release_successors(s, slot);
    slot->next_free = s->free_slots;
    s->free_slots = slot;
    s->live--;
}
