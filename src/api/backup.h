/* A copy of A, from which an algorithm that replaces A can start again after a GPU has failed. */
#ifndef ASHLAR_API_BACKUP_H
#define ASHLAR_API_BACKUP_H

#include "api/call.h"

/* Makes call->backup if it is needed, and frees it if not. False if out of memory or cancelled.
 * This comes before the graph starts, since the graph then holds the workers. */
bool backup_prepare(struct call *call, bool needed);

/* Once the graph has finished. It fails the call if that was cancelled meanwhile. */
void backup_restore(struct call *call);

#endif
