#include "kernels_gpu/sim/machine.h"

#include "kernels_cpu/lapack_library.h"
#include "kernels_gpu/sim/queue.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct machine machine;
static bool started, forked_after_start;

_Thread_local struct context *thread_context;
_Thread_local int thread_device;
static _Thread_local cudaError_t lingering;

/* The call that holds the lock. */
static struct call {
    const char *name;
    cudaError_t error;
    bool chosen, violated;
} call;

static int64_t setting(const char *name, int64_t unset, int64_t most)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return unset;
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (!*end && !errno && value >= 0 && value <= most)
        return value;
    /* To carry on would let a test pass that checked something else. */
    fprintf(stderr, "CUDA simulator: %s is '%s', but must be from 0 to %lld\n", name, text,
            (long long)most);
    abort();
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_in_child(void)
{
    forked_after_start = started;
    machine_unlock();
}

static void set_up(void)
{
    machine.gpus = (int)setting("ASHLAR_SIM_GPUS", 1, SIM_MAX_GPUS);
    machine.random = setting("ASHLAR_SIM_SEED", 1, INT64_MAX);
    machine.fail_at = setting("ASHLAR_SIM_FAIL_AT", 0, INT64_MAX);
    machine.first_card = (int)setting("ASHLAR_SIM_FIRST_CARD", 0, SIM_MAX_GPUS);
    machine.flaws =
        (setting("ASHLAR_SIM_MISCOMPUTE", 0, 1) ? SIM_WRONG_KERNELS | SIM_WRONG_INT8 : 0) |
        (setting("ASHLAR_SIM_FAULTS_SPREAD", 0, 1) ? SIM_FAULTS_SPREAD : 0);
    for (int d = 0; d < SIM_MAX_GPUS; d++)
        machine.devices[d] = (struct device){.primary.device = d,
                                             .foreign = {d, ++machine.contexts},
                                             .memory_bytes = SIM_DEFAULT_MEMORY,
                                             .multiprocessors = 132,
                                             .double_slowdown = 2};

    /* LAPACK's lock is taken under this one. Its fork handlers go in first, and so run second. */
    ashlar_private_lapack();
    pthread_atfork(lock_for_fork, machine_unlock, unlock_in_child);
}

struct machine *machine_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    pthread_mutex_lock(&lock);
    return &machine;
}

void machine_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

struct device *machine_device(int device)
{
    return &machine.devices[device];
}

int machine_card(int device)
{
    return machine.first_card + device;
}

bool machine_is_usable(void)
{
    return started && !forked_after_start && machine.gpus > 0;
}

/* SplitMix64 */
int64_t random_below(int64_t bound)
{
    uint64_t z = machine.random += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (int64_t)((z ^ z >> 31) % (uint64_t)bound);
}

void call_stick(int device, cudaError_t error)
{
    call_refuse(error);
    for (int d = 0; d < SIM_MAX_GPUS; d++) {
        if ((d == device || machine.flaws & SIM_FAULTS_SPREAD) && !machine.devices[d].fault) {
            machine.devices[d].fault = error;
            queue_abandon(d);
        }
    }
}

static void begin(const char *name)
{
    machine_lock();
    started = true;
    call = (struct call){.name = name, .chosen = ++machine.calls == machine.fail_at};
    if (machine.gpus == 0)
        call_refuse(cudaErrorInsufficientDriver);
    else if (forked_after_start)
        call_refuse(cudaErrorInitializationError);
}

static void open_primary(int device)
{
    if (device < 0 || device >= machine.gpus)
        call_refuse(cudaErrorInvalidDevice);
    if (!call_ok())
        return;
    thread_context = &machine.devices[device].primary;
    if (!thread_context->id) {
        thread_context->id = ++machine.contexts;
        machine.devices[device].counts.contexts++;
    }
}

static void fail_if_chosen(void)
{
    if (call.chosen)
        machine.fail_at += machine.fail_every;
    if (call.chosen && machine.failure_passes)
        call_refuse(cudaErrorLaunchOutOfResources);
    else if (call.chosen)
        call_stick(call_device(), cudaErrorLaunchFailure);
}

void call_begin_switching(const char *name, int device)
{
    begin(name);
    open_primary(device);
    fail_if_chosen();
}

void call_begin_anywhere(const char *name)
{
    begin(name);
    fail_if_chosen();
}

void call_begin(const char *name)
{
    begin(name);
    if (!thread_context || !thread_context->id)
        open_primary(call_device());
    fail_if_chosen();
    call_refuse(machine.devices[call_device()].fault);
}

cudaError_t call_end(void)
{
    cudaError_t error = call.error;
    machine_unlock();
    if (error != cudaSuccess)
        lingering = error;
    return error;
}

cublasStatus_t call_end_cublas(void)
{
    switch (call_end()) {
    case cudaSuccess:
        return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInvalidValue:
        return CUBLAS_STATUS_INVALID_VALUE;
    case cudaErrorNotSupported:
        return CUBLAS_STATUS_NOT_SUPPORTED;
    case cudaErrorMemoryAllocation:
        return CUBLAS_STATUS_ALLOC_FAILED;
    default:
        return CUBLAS_STATUS_EXECUTION_FAILED;
    }
}

cusolverStatus_t call_end_cusolver(void)
{
    switch (call_end()) {
    case cudaSuccess:
        return CUSOLVER_STATUS_SUCCESS;
    case cudaErrorInvalidValue:
        return CUSOLVER_STATUS_INVALID_VALUE;
    case cudaErrorMemoryAllocation:
        return CUSOLVER_STATUS_ALLOC_FAILED;
    default:
        return CUSOLVER_STATUS_EXECUTION_FAILED;
    }
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = lingering;
    lingering = cudaSuccess;
    machine_lock();
    cudaError_t fault = machine.devices[call_device()].fault;
    machine_unlock();
    return fault != cudaSuccess ? fault : error;
}

bool call_ok(void)
{
    return call.error == cudaSuccess;
}

bool call_is_chosen_to_fail(void)
{
    return call.chosen;
}

int call_device(void)
{
    return thread_context ? thread_context->device : thread_device;
}

int call_gpus(void)
{
    return machine.gpus;
}

unsigned call_flaws(void)
{
    return machine.flaws;
}

void call_refuse(cudaError_t error)
{
    if (call_ok())
        call.error = error;
}

void call_violate(int device, cudaError_t error, const char *rule)
{
    if (call.violated)
        return;
    call.violated = true;
    machine.violations++;
    snprintf(machine.last_violation, sizeof machine.last_violation, "%s: %s", call.name, rule);
    fprintf(stderr, "CUDA simulator: %s\n", machine.last_violation);
    call_stick(device, error);
}

bool require(bool holds, cudaError_t error, const char *format, ...)
{
    if (holds)
        return true;
    char rule[SIM_MESSAGE_BYTES - 64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rule, sizeof rule, format, arguments);
    va_end(arguments);
    call_violate(call_device(), error, rule);
    return false;
}

bool require_current(int device, const char *what)
{
    if (device == call_device())
        return true;
    char rule[SIM_MESSAGE_BYTES - 64];
    snprintf(rule, sizeof rule, "the %s belongs to device %d, but the current device is %d", what,
             device, call_device());
    call_violate(device, cudaErrorInvalidResourceHandle, rule);
    return false;
}
