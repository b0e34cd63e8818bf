/* Counts the threads that are inside the machine's LAPACK, and keeps them out while it would not
 * survive them: across a fork, which would leave its locks held; during exit, which unmaps its
 * buffers; and when it has no buffer for one more. */
#ifndef ASHLAR_KERNELS_CPU_LAPACK_GATE_H
#define ASHLAR_KERNELS_CPU_LAPACK_GATE_H

#include <stdbool.h>

#include "base/process.h"

/* process_once, for the set-up that loads the library. An exit waits for it. */
void lapack_gate_load(struct once *loading);

/* Before a call's first kernel. False if the library has no memory for even one thread. */
bool lapack_gate_prepare(void);

/* They do not nest. OpenBLAS runs on one thread from the first to enter until the last leaves. */
void lapack_gate_enter(void);
void lapack_gate_leave(void);

#endif
