/* Runs each primitive and kernel on a small ragged problem whose answer is known. */
#ifndef ASHLAR_KERNELS_GPU_PROOF_H
#define ASHLAR_KERNELS_GPU_PROOF_H

#include "base/primitives/device_driver.h"

/* device_driver.prove */
bool prove_device(int device, struct proof *proof);

#endif
