/* A back end that is as unforgiving as the table's contract allows. A transfer happens only when it
 * is waited for, fresh memory and a get's target hold NaN until then, and every region in use is
 * checked against every other. */
#include <stdlib.h>
#include <string.h>

#include "base/threads.h"
#include "scratchpad/dma/arena.h"
#include "scratchpad/dma/back_ends.h"

enum use { GET, PUT, KERNEL };

/* A transfer in flight, or a kernel's access, which has only one of the two regions. */
struct claim {
    enum use use;
    ashlar_region read, written;
    int64_t number;   /* of a transfer */
    pthread_t thread; /* of a kernel */
    struct claim *next;
};

struct strict {
    struct arena arena;
    pthread_mutex_t lock;
    struct claim *claims;
    int64_t transfers;
};

static uintptr_t start_of(const ashlar_region *r)
{
    return (uintptr_t)r->data;
}

static uintptr_t end_of(const ashlar_region *r)
{
    return start_of(r) + (r->lines - 1) * r->pitch + r->width;
}

/* Of b's lines, only the first that ends after a line of a starts can be the one that meets it. It
 * checks what the nests find with regions_meet, so it shares no code with that. */
static bool overlap(const ashlar_region *a, const ashlar_region *b)
{
    if (!a->data || !b->data || end_of(a) <= start_of(b) || end_of(b) <= start_of(a))
        return false;
    for (int64_t i = 0; i < a->lines; i++) {
        int64_t from = (int64_t)(start_of(a) - start_of(b)) + i * a->pitch;
        int64_t line = from < b->width ? 0 : b->lines == 1 ? 1 : (from - b->width) / b->pitch + 1;
        if (line < b->lines && line * b->pitch < from + a->width)
            return true;
    }
    return false;
}

static bool is_allocated(const struct strict *strict, const ashlar_region *r)
{
    uintptr_t base = (uintptr_t)strict->arena.memory.data;
    return start_of(r) >= base && end_of(r) <= base + strict->arena.used;
}

static bool is_well_formed(const ashlar_region *r)
{
    return r->data && r->width > 0 && r->lines > 0 && (r->lines == 1 || r->pitch >= r->width);
}

/* Nothing is wrong with two reads, or with two accesses by one thread's kernel. */
static const char *conflict(const struct claim *old, const struct claim *new)
{
    if (old->use == KERNEL && new->use == KERNEL && pthread_equal(old->thread, new->thread))
        return NULL;
    if (overlap(&old->written, &new->read))
        return old->use == KERNEL ? "a buffer was read while a kernel was writing it"
                                  : "a transfer's target was read before the wait";
    if (overlap(&old->written, &new->written) || overlap(&old->read, &new->written))
        return old->use == KERNEL ? "a buffer was reused while a kernel was using it"
                                  : "a buffer was reused before the wait for its transfer";
    return NULL;
}

/* Sets a transfer's number. */
static const char *add_claim(struct strict *strict, struct claim *wanted)
{
    const char *cause = NULL;
    pthread_mutex_lock(&strict->lock);
    for (const struct claim *old = strict->claims; old && !cause; old = old->next)
        cause = conflict(old, wanted);
    struct claim *claim = cause ? NULL : malloc(sizeof *claim);
    if (claim) {
        wanted->number = wanted->use == KERNEL ? 0 : ++strict->transfers;
        *claim = *wanted;
        claim->next = strict->claims;
        strict->claims = claim;
    }
    pthread_mutex_unlock(&strict->lock);
    return cause ? cause : claim ? NULL : "out of memory";
}

/* Ends the transfer with this number, or with number 0, this thread's access to the region. */
static bool end_claim(struct strict *strict, int64_t number, const ashlar_region *region)
{
    pthread_mutex_lock(&strict->lock);
    struct claim **link = &strict->claims, *claim;
    for (; (claim = *link); link = &claim->next)
        if (claim->number == number &&
            (number || (pthread_equal(claim->thread, pthread_self()) &&
                        (claim->read.data == region->data || claim->written.data == region->data))))
            break;
    bool found = claim != NULL;
    if (found && number)
        copy_at_once(NULL, &claim->read, &claim->written, NULL);
    if (found)
        *link = claim->next;
    pthread_mutex_unlock(&strict->lock);
    free(claim);
    return found;
}

static const char *start_transfer(struct strict *strict, struct claim claim, ashlar_event *event)
{
    const ashlar_region *local = claim.use == GET ? &claim.written : &claim.read;
    const ashlar_region *global = claim.use == GET ? &claim.read : &claim.written;
    const ashlar_region all = {strict->arena.memory.data, strict->arena.capacity, 1, 0};
    if (!is_well_formed(local) || !is_well_formed(global) || local->width != global->width ||
        local->lines != global->lines)
        return "a transfer's regions are empty, overlap themselves or differ in size";
    if (!is_allocated(strict, local))
        return "a transfer's local side is not in allocated scratchpad memory";
    if (overlap(&all, global))
        return "a transfer's global side is in the scratchpad";
    const char *cause = add_claim(strict, &claim);
    event->number = claim.number;
    return cause;
}

/* All bits set is a NaN in every precision. */
static const char *get(void *state, const ashlar_region *global, const ashlar_region *local,
                       ashlar_event *event)
{
    const char *cause =
        start_transfer(state, (struct claim){GET, *global, .written = *local}, event);
    for (int64_t line = 0; !cause && line < local->lines; line++)
        memset((char *)local->data + line * local->pitch, 0xff, local->width);
    return cause;
}

static const char *put(void *state, const ashlar_region *local, const ashlar_region *global,
                       ashlar_event *event)
{
    return start_transfer(state, (struct claim){PUT, *local, .written = *global}, event);
}

static const char *wait_for(void *state, ashlar_event event)
{
    return event.number && end_claim(state, event.number, NULL)
               ? NULL
               : "an event was waited for twice, or belongs to no transfer";
}

static const char *watch(void *state, ashlar_access access, const ashlar_region *region)
{
    if (access == ASHLAR_ACCESS_DONE)
        return end_claim(state, 0, region) ? NULL : "an access ended that had not begun";
    if (!is_well_formed(region))
        return "a kernel's region is empty or overlaps itself";
    if (!is_allocated(state, region))
        return arena_is_global(state, region->data)
                   ? "a kernel touched global memory"
                   : "a kernel touched scratchpad memory that is not allocated";
    struct claim claim = {.use = KERNEL, .thread = pthread_self()};
    *(access == ASHLAR_ACCESS_READ ? &claim.read : &claim.written) = *region;
    return add_claim(state, &claim);
}

static void *allocate(void *state, ashlar_memory memory, int64_t bytes)
{
    void *allocation = arena_allocate(state, memory, bytes);
    return allocation ? memset(allocation, 0xff, bytes) : NULL;
}

static const char *release(void *state, ashlar_memory memory, void *allocation)
{
    struct strict *strict = state;
    const char *cause = arena_release(state, memory, allocation);
    pthread_mutex_lock(&strict->lock);
    for (const struct claim *claim = strict->claims; claim && !cause; claim = claim->next)
        if (!is_allocated(strict,
                          claim->use == GET || !claim->read.data ? &claim->written : &claim->read))
            cause = "a buffer was released while it was in use";
    pthread_mutex_unlock(&strict->lock);
    return cause;
}

static const char *init(void *context, int64_t bytes, void **state)
{
    (void)context;
    const char *cause = arena_init(sizeof(struct strict), bytes, state);
    if (!cause)
        ((struct strict *)*state)->lock = BRIEF_LOCK;
    return cause;
}

static void finalize(void *state)
{
    struct strict *strict = state;
    for (struct claim *claim; (claim = strict->claims); free(claim))
        strict->claims = claim->next;
    pthread_mutex_destroy(&strict->lock);
    arena_finalize(state);
}

const ashlar_dma strict_dma = {
    .size = sizeof(ashlar_dma),
    .name = "strict",
    .init = init,
    .finalize = finalize,
    .get = get,
    .put = put,
    .wait = wait_for,
    .is_global = arena_is_global,
    .capacity = arena_capacity,
    .allocate = allocate,
    .release = release,
    .watch = watch,
};
