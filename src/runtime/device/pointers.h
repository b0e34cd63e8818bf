/* Tells CUDA's pointers from the host's, without loading or starting CUDA. */
#ifndef ASHLAR_RUNTIME_DEVICE_POINTERS_H
#define ASHLAR_RUNTIME_DEVICE_POINTERS_H

#include <stdbool.h>

/* Whether the process has loaded CUDA's driver. If not, all its memory is the host's. */
bool cuda_is_loaded(void);

/* Managed memory is either's. */
enum memory_owner { OWNER_HOST, OWNER_EITHER, OWNER_DEVICE };

/* Only if CUDA is loaded. */
enum memory_owner owner_of_memory(const void *address);

#endif
