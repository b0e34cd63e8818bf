/* What the rest of the project needs of a context. */
#ifndef ASHLAR_API_CONTEXT_H
#define ASHLAR_API_CONTEXT_H

#include "api/options.h"

struct progress;
struct resources;

/* What a call starts with: a copy of the settings, and a reference that it must drop. */
ashlar_status context_snapshot(ashlar_context *context, struct options *options,
                               struct progress *progress, struct resources **resources);

/* For the drop-ins: as ashlar_context_create, but a bad variable is reported through `warn` and
 * then ignored. It is exported under the version ASHLAR_PRIVATE. */
__attribute__((visibility("default"))) ashlar_status
ashlar_private_context_create(ashlar_context **context, void (*warn)(const char *message));

#endif
