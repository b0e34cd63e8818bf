/* A caller may have only 32 KiB of stack, and one BLAS kernel can take all of that. So deep work
 * moves to a spare stack when the thread's own is short. A thread keeps its spare until it ends. */
#ifndef ASHLAR_BASE_STACK_H
#define ASHLAR_BASE_STACK_H

#include <stdbool.h>

/* What deep work may take. Jansson takes about 160 KiB for the deepest text that it accepts. */
enum { DEEP_STACK_BYTES = 256 << 10 };

/* False if the caller's deep work may need a spare stack, and there is no memory for one. */
bool stack_reserve(void);

/* Calls the function on this thread. With no spare to be had, it takes the stack as it is. It is
 * exported for the drop-ins, under the version ASHLAR_PRIVATE. */
__attribute__((visibility("default"))) void
ashlar_private_run_deep(void (*function)(void *argument), void *argument);

#endif
