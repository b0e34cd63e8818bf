/* The program's own arrays and streams. An array_ function is the member of struct device_driver so
 * named. */
#ifndef ASHLAR_KERNELS_GPU_ARRAYS_H
#define ASHLAR_KERNELS_GPU_ARRAYS_H

#include "base/primitives/device_driver.h"

bool array_pin(int device, void *memory, int64_t bytes);
void array_unpin(int device, void *memory);
bool array_locate(const void *address, struct location *location);
bool array_await(int device, void *cuda_stream);
bool array_copy_now(int device, struct view from, struct view to, bool up);

#endif
