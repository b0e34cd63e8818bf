/* Copies that a GPU makes with no help from the host's cores: to and from pinned memory, a home in
 * its own memory, and a peer. The GPU transposes where the home is an adjoint. */
#ifndef ASHLAR_RUNTIME_DEVICE_DIRECT_COPIES_H
#define ASHLAR_RUNTIME_DEVICE_DIRECT_COPIES_H

#include "runtime/device/strips.h"

/* After a fault or a cancellation no transfer starts, since its column may lack some updates. */
enum { TRANSFER = KERNEL_COPY | KERNEL_TRANSFER };

/* To and from pinned memory. */
extern const struct kernel upload_kernel, download_kernel;

static inline struct task transfer_task(const struct kernel *kernel, int place,
                                        enum stream_role role)
{
    return (struct task){
        .kernel = kernel, .place = place, .role = role, .priority = PRIORITY_STAGING};
}

/* What the upload or the download stream needs. */
int64_t direct_scratch(struct fleet *fleet, enum stream_role role);

/* From the home to the strip on the upload stream, or back on the download stream. */
void submit_direct_copy(struct fleet *fleet, struct device_block d, enum stream_role role);

void submit_peer_copy(struct fleet *fleet, struct device_block from, struct device_block to);

#endif
