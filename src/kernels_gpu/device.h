/* Devices and their memory. A device_ function is the member of struct device_driver so named. */
#ifndef ASHLAR_KERNELS_GPU_DEVICE_H
#define ASHLAR_KERNELS_GPU_DEVICE_H

#include "base/primitives/device_driver.h"
#include "kernels_gpu/failure.h"

/* A device's primary context, made current for a while. */
struct visit {
    CUcontext previous; /* NULL if the thread had none */
};

/* Every visit is ended, even one that failed to begin. */
struct visit visit_begin(struct failure *failure, int device);
void visit_end(struct visit visit);

/* Of the current context. A reset of its device changes it. */
unsigned long long context_id(struct failure *failure);

enum memory_kind { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_PAGEABLE };

/* On the current device. Gives NULL if this or an earlier step has failed. */
void *memory_allocate(struct failure *failure, enum memory_kind kind, int64_t bytes);

/* NULL is ignored. CUDA waits here for the whole device, so keep it out of a running call. */
void memory_release(struct failure *failure, enum memory_kind kind, void *memory);

int device_count(void);
bool device_describe(int device, struct device_info *info);
int device_current(void);
bool device_prove(int device, struct proof *proof);
int64_t device_free_bytes(int device);
void *device_allocate(int device, int64_t bytes);
void device_release(int device, void *memory);
void *device_allocate_pinned(int device, int64_t bytes);
void device_release_pinned(int device, void *memory);
bool device_reach_peer(int device, int peer);

#endif
