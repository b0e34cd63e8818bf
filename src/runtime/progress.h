/* A call's progress callback, and how far its graphs have come. */
#ifndef ASHLAR_RUNTIME_PROGRESS_H
#define ASHLAR_RUNTIME_PROGRESS_H

#include <ashlar/ashlar.h>

struct progress {
    ashlar_progress_callback callback;
    void *user;
    double cost, done; /* in the kernels' multiply-adds */
    int64_t next_ns;
};

#endif
