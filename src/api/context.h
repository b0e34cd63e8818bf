/* What the rest of the project needs of a context. */
#ifndef ASHLAR_API_CONTEXT_H
#define ASHLAR_API_CONTEXT_H

#include <stdatomic.h>

#include "api/experiment.h"

enum { FAULT_TEXT_BYTES = 320 };

/* Only context.c uses the fields after the first, and under the process lock. */
struct ashlar_context {
    atomic_int plain_kernels;
    struct settings settings;
    struct resources *resources; /* NULL until a call needs them */
    uint64_t failed_gpus;
    char fault[FAULT_TEXT_BYTES];
};

extern ashlar_context default_context;

/* Its native kernels, if it lets a small call go direct and asks for no report of it. Else 0. */
static inline ashlar_kernels context_plain_kernels(ashlar_context *context)
{
    return atomic_load(&(context ? context : &default_context)->plain_kernels);
}

/* This never changes, so it needs no lock. */
static inline bool context_is_drop_in(const ashlar_context *context)
{
    return context && context->settings.is_drop_in;
}

/* A copy of the settings for a call to start with, whose trace is open. It has no profile, whose
 * count of references all callers would contend for. */
ashlar_status context_snapshot(ashlar_context *context, struct settings *settings);

/* Lets go of the profile and the trace, if there are any. */
void settings_drop(struct settings *settings);

/* References that the caller must drop. The second is NULL if out of memory. */
struct profile *context_profile(ashlar_context *context);
struct resources *context_resources(ashlar_context *context);

/* For ashlar_context_faults. */
void context_note_faults(ashlar_context *context, uint64_t gpus, const char *description);

/* For the drop-ins: as ashlar_context_create, but a bad variable is reported through `warn` and
 * then ignored. It is exported under the version ASHLAR_PRIVATE. */
__attribute__((visibility("default"))) ashlar_status
ashlar_private_context_create(ashlar_context **context, void (*warn)(const char *message));

#endif
