/* A CPU with caches. No address is global, so nothing is transferred, and the scratchpad holds only
 * packed operands. It is one of the context's workspaces. */
#include <stdlib.h>

#include "api/context.h"
#include "runtime/graph/resources.h"
#include "scratchpad/dma/back_ends.h"

struct direct {
    ashlar_context *context;
    _Atomic int64_t free_bytes;
};

/* At the start of a workspace, before the allocation. */
struct loan {
    struct resources *resources;
    struct memory workspace;
    int64_t bytes;
};

static const char *init(void *context, int64_t bytes, void **state)
{
    const int64_t unlimited = INT64_C(1) << 48;
    struct direct *direct = *state = malloc(sizeof *direct);
    if (!direct)
        return "out of memory";
    *direct = (struct direct){context, bytes == ASHLAR_AUTO ? unlimited : min64(bytes, unlimited)};
    return NULL;
}

static int is_global(void *state, const void *address)
{
    (void)state, (void)address;
    return 0;
}

static int64_t capacity(void *state, ashlar_memory memory)
{
    return memory == ASHLAR_MEMORY_SCRATCHPAD ? ((struct direct *)state)->free_bytes : 0;
}

static void *allocate(void *state, ashlar_memory memory, int64_t bytes)
{
    struct direct *direct = state;
    if (bytes < 1 || bytes > capacity(state, memory))
        return NULL;
    struct loan loan = {.resources = context_resources(direct->context), .bytes = bytes};
    if (!loan.resources ||
        !resources_take_workspace(loan.resources, SCRATCH_ALIGNMENT + bytes, &loan.workspace)) {
        resources_drop(loan.resources);
        return NULL;
    }
    direct->free_bytes -= bytes;
    *(struct loan *)loan.workspace.data = loan;
    return loan.workspace.data + SCRATCH_ALIGNMENT;
}

static const char *release(void *state, ashlar_memory memory, void *allocation)
{
    (void)memory;
    struct loan loan = *(struct loan *)((char *)allocation - SCRATCH_ALIGNMENT);
    ((struct direct *)state)->free_bytes += loan.bytes;
    resources_return_workspace(loan.resources, &loan.workspace);
    resources_drop(loan.resources);
    return NULL;
}

const ashlar_dma direct_dma = {
    .size = sizeof(ashlar_dma),
    .name = "direct",
    .init = init,
    .finalize = free,
    .get = copy_at_once,
    .put = copy_at_once,
    .wait = nothing_to_wait_for,
    .is_global = is_global,
    .capacity = capacity,
    .allocate = allocate,
    .release = release,
};
