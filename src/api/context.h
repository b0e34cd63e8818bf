/* What the rest of the project needs of a context. */
#ifndef ASHLAR_API_CONTEXT_H
#define ASHLAR_API_CONTEXT_H

#include "api/options.h"

struct progress;
struct resources;

/* A copy of the settings, for a call to start with. */
ashlar_status context_snapshot(ashlar_context *context, struct options *options,
                               struct progress *progress);

/* A reference that the caller must drop, or NULL if out of memory. */
struct resources *context_resources(ashlar_context *context);

/* For the drop-ins: as ashlar_context_create, but a bad variable is reported through `warn` and
 * then ignored. It is exported under the version ASHLAR_PRIVATE. */
__attribute__((visibility("default"))) ashlar_status
ashlar_private_context_create(ashlar_context **context, void (*warn)(const char *message));

#endif
