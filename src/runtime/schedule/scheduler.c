#include "runtime/schedule/scheduler.h"

#include <string.h>

enum { BUCKET_BITS = 9, BUCKETS = 1 << BUCKET_BITS, WORDS = WINDOW / 64 };

/* An access that a later task might conflict with, in a list of reads or of writes. */
struct claim {
    struct claim *next, **link; /* link is NULL once the claim has left its list */
    const struct access *access;
    struct slot *slot;
};

struct slot {
    struct task task; /* first, so that a task's address is its slot's */
    uint64_t rank;    /* priority, then order of submission */
    uint64_t ticket;  /* 0 until issued */
    int waiting;      /* predecessors that have not released the task */
    struct slot *next_free;
    struct claim claims[TASK_OPERANDS];
    uint64_t successors[WORDS]; /* a bit for each slot, so that edges cannot run out */
};

/* A binary heap by rank. */
struct queue {
    int count;
    struct slot *heap[WINDOW];
};

struct scheduler {
    int live;
    int touched; /* slots from here on were never used, and cost no memory traffic */
    uint64_t submitted;
    struct slot *free;
    struct claim *reads[BUCKETS], *writes[BUCKETS];
    struct slot slots[WINDOW];
    struct queue queues[];
};

int64_t scheduler_bytes(int gpus)
{
    return (int64_t)(sizeof(struct scheduler) + gpu_queue(gpus, 0) * sizeof(struct queue));
}

struct scheduler *scheduler_init(void *memory, int gpus)
{
    struct scheduler *s = memory;
    memset(s, 0, offsetof(struct scheduler, slots));
    for (int q = 0; q < gpu_queue(gpus, 0); q++)
        s->queues[q].count = 0;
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

static unsigned bucket_of(const struct access *access)
{
    return (uint64_t)(uintptr_t)access->object * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS);
}

static void link_claim(struct claim **list, struct claim *claim)
{
    claim->next = *list;
    claim->link = list;
    if (claim->next)
        claim->next->link = &claim->next;
    *list = claim;
}

static void unlink_claim(struct claim *claim)
{
    if (!claim->link)
        return;
    *claim->link = claim->next;
    if (claim->next)
        claim->next->link = claim->link;
    claim->link = NULL;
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
    ptrdiff_t index = after - s->slots;
    uint64_t bit = UINT64_C(1) << index % 64;
    if (ordered_by_event(before, after)) {
        follow_ticket(before, after);
    } else if (!(before->successors[index / 64] & bit)) {
        before->successors[index / 64] |= bit;
        after->waiting++;
    }
}

/* A claim that the new write covers leaves its list: whatever would conflict with it now conflicts
 * with the write, which follows it. */
static void follow_conflicts(struct scheduler *s, struct claim *list, struct slot *slot,
                             const struct access *access)
{
    for (struct claim *claim = list; claim; claim = claim->next) {
        const struct access *old = claim->access;
        if (old->object != access->object || !overlaps(old->rows, access->rows) ||
            !overlaps(old->cols, access->cols))
            continue;
        add_edge(s, claim->slot, slot);
        if (access->writes && contains(access->rows, old->rows) &&
            contains(access->cols, old->cols))
            unlink_claim(claim);
    }
}

void scheduler_add(struct scheduler *s, const struct task *task)
{
    struct slot *slot = s->free;
    if (slot)
        s->free = slot->next_free;
    else
        slot = &s->slots[s->touched++];
    s->live++;
    slot->task = *task;
    slot->rank = (uint64_t)task->priority << 56 | s->submitted++;
    slot->ticket = 0;
    slot->waiting = 0;
    memset(slot->task.after, 0, sizeof slot->task.after);
    memset(slot->successors, 0, sizeof slot->successors);

    const struct access *access = slot->task.access;
    for (int i = 0; i < task->access_count; i++) {
        follow_conflicts(s, s->writes[bucket_of(&access[i])], slot, &access[i]);
        if (access[i].writes)
            follow_conflicts(s, s->reads[bucket_of(&access[i])], slot, &access[i]);
    }
    for (int i = 0; i < task->access_count; i++) {
        slot->claims[i] = (struct claim){.access = &access[i], .slot = slot};
        link_claim((access[i].writes ? s->writes : s->reads) + bucket_of(&access[i]),
                   &slot->claims[i]);
    }
    if (slot->waiting == 0)
        make_ready(s, slot);
}

static void release_successors(struct scheduler *s, struct slot *slot, bool done)
{
    for (int word = 0; word * 64 < s->touched; word++) {
        for (uint64_t bits = slot->successors[word]; bits; bits &= bits - 1) {
            int bit = __builtin_ctzll(bits);
            struct slot *successor = &s->slots[word * 64 + bit];
            if (ordered_by_event(slot, successor))
                follow_ticket(slot, successor);
            else if (!done)
                continue;
            slot->successors[word] &= ~(UINT64_C(1) << bit);
            if (--successor->waiting > 0)
                continue;
            if (successor->task.kernel->flags & KERNEL_FOLLOWS &&
                successor->task.priority == slot->task.priority &&
                slot->task.priority == PRIORITY_CRITICAL)
                successor->rank = slot->rank;
            make_ready(s, successor);
        }
    }
}

void scheduler_issued(struct scheduler *s, struct task *task, uint64_t ticket)
{
    struct slot *slot = (struct slot *)task;
    slot->ticket = ticket;
    release_successors(s, slot, false);
}

void scheduler_done(struct scheduler *s, struct task *task)
{
    struct slot *slot = (struct slot *)task;
    release_successors(s, slot, true);
    for (int i = 0; i < task->access_count; i++)
        unlink_claim(&slot->claims[i]);
    slot->next_free = s->free;
    s->free = slot;
    s->live--;
}
