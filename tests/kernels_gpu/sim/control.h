/* How a test steers the CUDA simulator. libashlar_cuda_sim.so exports one table, which a test links
 * or finds with dlsym(plugin, SIM_CONTROL_SYMBOL). The real plug-in has no such symbol. Any thread
 * may call any member at any time. */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_CONTROL_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_CONTROL_H

#include <stdint.h>

#define SIM_CONTROL_SYMBOL "ashlar_sim_control"

/* Devices 2i and 2i + 1 are peers, and no others are. */
enum { SIM_MAX_GPUS = 16 };

enum sim_flaw {
    /* These give wrong values, with no error. ASHLAR_SIM_MISCOMPUTE sets the first two. */
    SIM_WRONG_KERNELS = 1,
    SIM_WRONG_INT8 = 2,
    SIM_WRONG_GEMM = 4,
    SIM_WRONG_BATCHES = 32,

    SIM_NO_KERNELS = 8,     /* a launch is refused, as for a card that the build has no code for */
    SIM_FAULTS_SPREAD = 16, /* as ASHLAR_SIM_FAULTS_SPREAD: an error sticks to every device */
};

struct sim_device_counts {
    /* Outstanding now. */
    int64_t allocations, bytes_held; /* device memory */
    int64_t pinned_allocations;      /* made while this device was current */
    int64_t handles;                 /* streams, events, and cuBLAS and cuSOLVER objects */

    /* Totals since the process began. Work counts when it is enqueued. */
    int64_t creations;                   /* allocations and handles of every kind */
    int64_t launches;                    /* cuBLAS and cuSOLVER routines, kernels and memsets */
    int64_t kernels, householder_panels; /* of those, the plug-in's own, and Xgeqrf */
    int64_t contexts;                    /* times that the primary one was opened */
    int64_t urgent_launches;             /* launches on a stream of high priority */
    int64_t bytes_up, bytes_down, bytes_from_peers;
    int64_t synchronizations; /* of a stream; a device-wide one is not simulated at all */

    int64_t most_bytes_held; /* since set_memory */
};

struct sim_control {
    /* As ASHLAR_SIM_SEED: restarts the sequence that orders the streams' work. */
    void (*reseed)(uint64_t seed);

    /* As ASHLAR_SIM_GPUS: 0 to SIM_MAX_GPUS, where 0 acts as no driver. */
    void (*set_gpus)(int count);

    /* What cudaMemGetInfo reports and cudaMalloc allows. 0 restores the default, 80 GiB. */
    void (*set_memory)(int device, int64_t bytes);

    /* Scales the card's attributes, which the library reads only once. The default is 132. */
    void (*set_multiprocessors)(int device, int count);

    /* Likewise: how many times slower doubles are than floats. The default is 2. */
    void (*set_double_slowdown)(int device, int ratio);

    /* A set of enum sim_flaw. The library tries each card's arithmetic only once. */
    void (*set_flaws)(unsigned flaws);

    /* A CUcontext on the device that is not its primary one, as cuCtxCreate would give. */
    void *(*foreign_context)(int device);

    /* Makes the n-th call from now fail, 1 being the next; 0 disarms. The error sticks to the
     * device that is current in that call: its queued work is lost, its queued downloads are left
     * half written, and its later calls fail. Calls that free something still free it. */
    void (*fail_call)(int64_t n);

    /* The same with an error that does not stick: the call does nothing, unless it frees something
     * or waits, and the device goes on. */
    void (*refuse_call)(int64_t n);

    /* After each failure that was asked for, makes the n-th call from it fail too; 0 disarms. */
    void (*fail_again)(int64_t n);

    /* Bit g is set while an error sticks to device g. */
    uint64_t (*faulted)(void);

    /* Disarms all three and heals every device. A plug-in stream that has failed stays failed. */
    void (*clear_faults)(void);

    /* CUDA, cuBLAS and cuSOLVER calls so far. Polls count, so the figure depends on timing. */
    int64_t (*calls)(void);

    struct sim_device_counts (*counts)(int device);

    /* Calls so far that broke a rule. Each is printed on stderr and sticks like a failed call.
     * Running out of memory and the failure that fail_call asks for are not violations. */
    int64_t (*violations)(void);

    /* The latest violation's message, or "". It lasts until the thread asks again. */
    const char *(*last_violation)(void);
};

__attribute__((visibility("default"))) extern const struct sim_control ashlar_sim_control;

#endif
