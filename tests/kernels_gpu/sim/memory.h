/* Simulated memory. A device address lies in a mapping that can be neither read nor written, and
 * the bytes are kept elsewhere, where only a region leads. They start as NaN. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_MEMORY_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_MEMORY_H

#include "kernels_gpu/sim/machine.h"

enum allocation_kind {
    ALLOCATION_DEVICE,
    ALLOCATION_PINNED,
    ALLOCATION_REGISTERED,
    ALLOCATION_MANAGED
};

/* In bytes: `height` runs of `width`, which start `pitch` apart. */
struct extent {
    int64_t pitch, width, height;
};

/* Memory that has passed its checks. `data` is NULL if it failed them or is empty. */
struct region {
    char *data;
    struct extent extent;
    struct allocation *owner; /* NULL for pageable memory */
};

static inline struct extent contiguous(int64_t bytes)
{
    return (struct extent){.pitch = bytes, .width = bytes, .height = 1};
}

/* These belong to the current device. An allocation that finds no room refuses the call. */
void *allocate_on_device(int64_t bytes);
void *allocate_on_host(enum allocation_kind kind, int64_t bytes); /* pinned or managed */
void register_pinned(void *address, int64_t bytes);

/* Requires an allocation that starts there and that no queued work uses. */
void release(enum allocation_kind kind, void *address);

/* Frees or unpins all that was made while the current device was current. */
void release_all(void);

/* Where these bytes are, if the device may use them; or NULL. */
char *device_bytes(int device, const void *address, int64_t bytes);

/* Requires that the extent lies within one allocation: the current device's, or a managed one. */
struct region device_region(const char *name, const void *address, struct extent extent);

/* The same for an allocation of a peer that the current device has enabled. */
struct region peer_region(const char *name, const void *address, struct extent extent);

/* What kind of memory holds the address, and the device that made it. False if it is pageable. */
bool identify(const void *address, enum allocation_kind *kind, int *device);

/* The device of a region that has an owner. */
int region_device(struct region region);

/* As device_region for a column-major matrix, with the rules for its sizes and alignment. */
struct region device_matrix(const char *name, enum precision precision, const void *address,
                            int64_t rows, int64_t cols, int64_t ld);

/* Requires host memory and, if `pinned`, that the extent lies within one pinned allocation. */
struct region host_region(const char *name, const void *address, struct extent extent, bool pinned);

/* Requires that an output shares no byte with an input of the same pitch. */
void require_apart(struct region output, struct region input);

/* Counts an operation that uses the region into the queues (1) or out of them (-1). */
void region_hold(struct region region, int change);

/* These two need no lock. */
void region_fill(struct region region, int byte);
void region_copy(struct region from, struct region to);

enum { NAN_BYTE = 0xff }; /* repeated, it is NaN in every precision */

#endif
