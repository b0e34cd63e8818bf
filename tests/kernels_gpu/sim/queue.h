/* Handles, and the work that waits in streams.
 *
 * Work runs only while a call is waiting or polling for it, and then the device's streams take
 * turns in a seeded random order that only their event waits constrain. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_QUEUE_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_QUEUE_H

#include "kernels_gpu/sim/memory.h"

/* Reached when the stream has finished that many operations, and at once with no stream. */
struct mark {
    struct handle *stream;
    int64_t operations;
};

enum { OPERATION_REGIONS = 5, KERNEL_ARGUMENT_BYTES = 512 };

struct operation {
    void (*run)(const struct operation *op);       /* may be NULL */
    void (*interrupt)(const struct operation *op); /* instead, after a fault; may be NULL */
    struct mark after;
    struct region regions[OPERATION_REGIONS];
    bool from_peer; /* the first region is another device's */

    /* For arithmetic, in the terms of the Fortran BLAS. */
    enum precision precision;
    int m, n, k;
    char letters[4];
    double _Complex alpha, beta;
    bool miscomputes;

    /* For a batch: how many, and the bytes between neighbours in each region. */
    int count;
    int64_t strides[3];

    /* For one given by arrays of pointers: what those lead to, and the work on one matrix. */
    struct extent members[2];
    void (*run_member)(const struct operation *op, int index, struct region work);

    /* For one of the plug-in's own kernels. */
    const struct sim_kernel *kernel;
    dim3 grid, block;
    int device;
    _Alignas(16) char arguments[KERNEL_ARGUMENT_BYTES];

    struct operation *next;
};

enum handle_kind { HANDLE_STREAM, HANDLE_EVENT, HANDLE_CUBLAS, HANDLE_CUSOLVER, HANDLE_PARAMS };

/* Closed handles are reused but never freed, and a stream's counts carry on. A mark therefore
 * outlives its stream. */
struct handle {
    struct handle *next;
    enum handle_kind kind;
    bool open;
    bool urgent; /* a stream of high priority */
    int device;
    struct mark mark; /* an event's latest record; a library handle's stream */
    struct operation *first, *last;
    int64_t enqueued, finished;
};

/* On the current device. NULL if the call has failed. */
void *handle_open(enum handle_kind kind);

/* Requires an open handle of the kind. NULL if it is not. */
struct handle *handle_anywhere(enum handle_kind kind, const void *pointer);

/* The same, and it must be of the current device. */
struct handle *handle_of(enum handle_kind kind, const void *pointer);

/* Works on a faulted device too. A stream must be idle. */
void handle_close(enum handle_kind kind, const void *pointer);

/* Sets the stream of a cuBLAS or cuSOLVER handle. */
void handle_set_stream(enum handle_kind kind, const void *pointer, cudaStream_t stream);

/* Adds to the stream if the call is in order. */
void queue_add(cudaStream_t stream, const struct operation *op);

/* The same for a routine, on the stream of a cuBLAS or cuSOLVER handle. Returns its end. */
struct mark queue_launch(enum handle_kind kind, const void *pointer, const struct operation *op);

void count_launch(const struct handle *stream);

struct mark queue_end(struct handle *stream);

/* Runs some work, perhaps none, and returns whether the mark has been reached. */
bool queue_advance(struct mark goal);

/* Runs work until the mark is reached. */
void queue_finish(struct mark goal);

/* Waits for a stream, which may be any device's. */
void synchronize(cudaStream_t stream);

/* The operation that is running has broken a rule. The error sticks once it has ended. */
void queue_trap(const char *name, const char *rule);

/* Closes all the current device's handles, and drops their work. */
void queue_reset(void);

/* Interrupts all the work of a device. A peer with a copy from it still queued fails too. */
void queue_abandon(int device);

#endif
