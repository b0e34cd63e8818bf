/* The simulated machine, and the frame of every simulated call.
 *
 * One lock guards the whole simulator. Unless stated, its functions need the lock, which call_begin
 * takes. A call checks all its arguments and then acts only if call_ok(). */
#ifndef ASHLAR_TESTS_KERNELS_GPU_SIM_MACHINE_H
#define ASHLAR_TESTS_KERNELS_GPU_SIM_MACHINE_H

#include "base/view.h"
#include "kernels_gpu/sim/control.h"

/* The simulator defines and exports what these declare. */
#pragma GCC visibility push(default)
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#pragma GCC visibility pop

#define SIM_DEFAULT_MEMORY ((int64_t)80 << 30)
enum { SIM_MAX_PITCH = INT32_MAX, SIM_MESSAGE_BYTES = 256 };

struct context {
    int device;
    unsigned long long id; /* 0 until it is opened, and after a reset */
};

/* The current one, or NULL. */
extern _Thread_local struct context *thread_context;

/* The latest that cudaSetDevice chose. The runtime goes back to it when there is no context. */
extern _Thread_local int thread_device;

struct device {
    struct context primary, foreign; /* the runtime's, and one that a program made itself */
    cudaError_t fault;               /* the error that sticks */
    int64_t memory_bytes;
    int multiprocessors, double_slowdown;
    uint64_t peers; /* a bit for each device whose memory it may read */
    int64_t queued; /* operations in all its streams */
    struct sim_device_counts counts;
};

struct machine {
    int gpus;
    struct device devices[SIM_MAX_GPUS];
    int first_card; /* the number of device 0 among the machine's cards */
    unsigned flaws; /* enum sim_flaw */
    unsigned long long contexts;
    uint64_t random;
    int64_t calls, fail_at, fail_every, violations;
    bool failure_passes; /* that of call number fail_at does not stick */
    char last_violation[SIM_MESSAGE_BYTES];
};

/* Takes the lock outside a call. */
struct machine *machine_lock(void);
void machine_unlock(void);

struct device *machine_device(int device);

/* The device's number among the machine's cards, which is the same in every process. */
int machine_card(int device);

/* Whether CUDA has started, and in this process. */
bool machine_is_usable(void);

/* The next number of the seeded sequence, from 0 to bound - 1. */
int64_t random_below(int64_t bound);

/* Takes the lock and counts the call. It fails at once if there is no driver, if it is the one that
 * was chosen to, or if an error sticks to the current device. As the runtime does, it gives a
 * thread with no context that of its device. */
void call_begin(const char *name);

/* The same for a call that needs no context. */
void call_begin_anywhere(const char *name);

/* The same for one that makes a device's primary context current. */
void call_begin_switching(const char *name, int device);

/* Each drops the lock and gives the call's status. An error lingers for cudaGetLastError. */
cudaError_t call_end(void);
cublasStatus_t call_end_cublas(void);
cusolverStatus_t call_end_cusolver(void);

bool call_ok(void);
bool call_is_chosen_to_fail(void);
int call_device(void);
int call_gpus(void);
unsigned call_flaws(void);

/* Ends the call with an error that breaks no rule and does not stick. */
void call_refuse(cudaError_t error);

/* Ends the call with an error that breaks no rule and sticks to a device. */
void call_stick(int device, cudaError_t error);

/* The same for one that does break a rule. */
void call_violate(int device, cudaError_t error, const char *rule);

/* Returns `holds`. If it is false, the call has broken a rule, and the error sticks. */
bool require(bool holds, cudaError_t error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Requires that the device is the current one. If not, the error sticks to `device`. */
bool require_current(int device, const char *what);

#endif
