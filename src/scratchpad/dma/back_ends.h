/* The built-in back ends. Each `init` takes the context as `user`. */
#ifndef ASHLAR_SCRATCHPAD_DMA_BACK_ENDS_H
#define ASHLAR_SCRATCHPAD_DMA_BACK_ENDS_H

#include <ashlar/scratchpad.h>

extern const ashlar_dma direct_dma, memcpy_dma, threads_dma, strict_dma, cuda_dma;

/* memcpy_dma's transfers, which have ended when they return, and its wait. */
const char *copy_at_once(void *state, const ashlar_region *from, const ashlar_region *to,
                         ashlar_event *event);
const char *nothing_to_wait_for(void *state, ashlar_event event);

#endif
