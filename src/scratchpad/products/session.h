/* One call's use of a back end, by a product or a nest. The back end's first failure is kept. After
 * it no transfer or access starts, but those that have started are still ended. */
#ifndef ASHLAR_SCRATCHPAD_PRODUCTS_SESSION_H
#define ASHLAR_SCRATCHPAD_PRODUCTS_SESSION_H

#include <ashlar/scratchpad.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    SCRATCHPAD_OPTIONS = ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL + 1,
    PLAN_FIGURES = ASHLAR_PLAN_BYTES + 1
};

/* The part of a scratchpad that is the same with and without an operating system. */
struct ashlar_scratchpad {
    ashlar_dma dma;
    void *state;
    int64_t cache_bytes[3]; /* 0 where a cache's size is not known */
    _Atomic int64_t options[SCRATCHPAD_OPTIONS], figures[PLAN_FIGURES];
    atomic_bool described; /* some option has been set */

    bool cores_copy; /* it is `memcpy`, with its own `get` */
    bool unbounded;  /* it is `direct` with no limit, so that calls could share it */
    bool pooled;     /* no user has its handle, and its calls need not take turns */
};

static inline void note_figures(ashlar_scratchpad *pad, int64_t rows, int64_t cols, int64_t depth,
                                int64_t threads, int64_t helpers, int64_t bytes)
{
    if (pad->pooled)
        return;
    const int64_t figures[PLAN_FIGURES] = {rows, cols, depth, threads, helpers, bytes};
    for (int figure = 0; figure < PLAN_FIGURES; figure++)
        atomic_store_explicit(&pad->figures[figure], figures[figure], memory_order_relaxed);
}

struct session {
    ashlar_scratchpad *pad;
    const struct block_kernels *kernels;
    int64_t threads;
    void *platform;
    bool cores_read_global; /* read once, since the option may be set during a call */
    _Atomic(const char *) failure;
    int64_t refused_bytes; /* of an allocation that failed */

    /* The routine's statistics. The tasks are those of computation. */
    int64_t threads_used, tile;
    _Atomic int64_t host_tasks, device_tasks;
};

/* Whether an operand at this address is in global memory, and is moved by being packed. */
static inline bool moves_by_packing(const struct session *session, const void *address)
{
    return session->cores_read_global && session->pad->dma.is_global(session->pad->state, address);
}

/* Takes an answer of the back end's. True if that is success. */
bool session_note(struct session *session, const char *cause);

/* Reports the refusal or the failure, if there was one. */
ashlar_status session_status(const struct session *session, const char *routine);

/* NULL for no bytes, and from the first refusal on. NULL may be released. */
char *session_allocate(struct session *session, ashlar_memory memory, int64_t bytes);
void session_release(struct session *session, ashlar_memory memory, char *allocation);

/* What has been started and not yet waited for. A third first waits for the two before it. */
struct transfers {
    ashlar_event events[2];
    int count;
};

enum direction { GET, PUT };

void transfer_start(struct session *session, enum direction direction, ashlar_region from,
                    ashlar_region to, struct transfers *pending);
void transfers_wait(struct session *session, struct transfers *pending);

/* The regions that one kernel has told the back end's `watch` of. */
struct accesses {
    struct session *session;
    ashlar_region *regions; /* with room for them all */
    int count;
};

/* False if the kernel must not run. */
bool access_begin(struct accesses *held, ashlar_access access, ashlar_region region);
void accesses_end(struct accesses *held);

#endif
