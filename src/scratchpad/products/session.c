#include "scratchpad/products/session.h"

#include <stddef.h>

#include "base/errors.h"

bool session_note(struct session *session, const char *cause)
{
    const char *none = NULL;
    if (cause)
        atomic_compare_exchange_strong(&session->failure, &none, cause);
    return !cause;
}

ashlar_status session_status(const struct session *session, const char *routine)
{
    const char *name = session->pad->dma.name, *cause = session->failure;
    if (session->refused_bytes)
        return fail(ASHLAR_ERROR_OUT_OF_MEMORY, "%s: the %s back end could not allocate %lld bytes",
                    routine, name, (long long)session->refused_bytes);
    if (cause)
        return fail(ASHLAR_ERROR_BACK_END, "%s: the %s back end failed: %s", routine, name, cause);
    return ASHLAR_SUCCESS;
}

char *session_allocate(struct session *session, ashlar_memory memory, int64_t bytes)
{
    if (!bytes || session->refused_bytes)
        return NULL;
    char *allocation = session->pad->dma.allocate(session->pad->state, memory, bytes);
    session->refused_bytes = allocation ? 0 : bytes;
    return allocation;
}

void session_release(struct session *session, ashlar_memory memory, char *allocation)
{
    if (allocation)
        session_note(session, session->pad->dma.release(session->pad->state, memory, allocation));
}

void transfer_start(struct session *session, enum direction direction, ashlar_region from,
                    ashlar_region to, struct transfers *pending)
{
    const ashlar_scratchpad *pad = session->pad;
    if (pending->count == 2)
        transfers_wait(session, pending);
    if (session->failure)
        return;
    const char *cause = (direction == GET ? pad->dma.get : pad->dma.put)(
        pad->state, &from, &to, &pending->events[pending->count]);
    pending->count += session_note(session, cause);
}

void transfers_wait(struct session *session, struct transfers *pending)
{
    for (int i = 0; i < pending->count; i++)
        session_note(session, session->pad->dma.wait(session->pad->state, pending->events[i]));
    pending->count = 0;
}

static bool tell(struct session *session, ashlar_access access, const ashlar_region *region)
{
    return session_note(session, session->pad->dma.watch(session->pad->state, access, region));
}

bool access_begin(struct accesses *held, ashlar_access access, ashlar_region region)
{
    struct session *session = held->session;
    if (session->pad->dma.watch && !session->failure && tell(session, access, &region))
        held->regions[held->count++] = region;
    return !session->failure;
}

void accesses_end(struct accesses *held)
{
    while (held->count > 0)
        tell(held->session, ASHLAR_ACCESS_DONE, &held->regions[--held->count]);
}
