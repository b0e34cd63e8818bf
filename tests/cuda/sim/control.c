#include "cuda/sim/machine.h"

#include <string.h>

static void reseed(uint64_t seed)
{
    machine_lock()->random = seed;
    machine_unlock();
}

static void set_gpus(int count)
{
    machine_lock()->gpus = count;
    machine_unlock();
}

static void set_memory(int device, int64_t bytes)
{
    machine_lock()->devices[device].memory_bytes = bytes ? bytes : SIM_DEFAULT_MEMORY;
    machine_unlock();
}

static void fail_call(int64_t n)
{
    struct machine *machine = machine_lock();
    machine->fail_at = n ? machine->calls + n : 0;
    machine_unlock();
}

static uint64_t faulted(void)
{
    const struct machine *machine = machine_lock();
    uint64_t devices = 0;
    for (int d = 0; d < SIM_MAX_GPUS; d++)
        devices |= (uint64_t)(machine->devices[d].fault != cudaSuccess) << d;
    machine_unlock();
    return devices;
}

static void clear_faults(void)
{
    struct machine *machine = machine_lock();
    machine->fail_at = 0;
    for (int d = 0; d < SIM_MAX_GPUS; d++)
        machine->devices[d].fault = cudaSuccess;
    machine_unlock();
}

static int64_t calls(void)
{
    int64_t count = machine_lock()->calls;
    machine_unlock();
    return count;
}

static struct sim_device_counts counts(int device)
{
    struct sim_device_counts copy = machine_lock()->devices[device].counts;
    machine_unlock();
    return copy;
}

static int64_t violations(void)
{
    int64_t count = machine_lock()->violations;
    machine_unlock();
    return count;
}

static const char *last_violation(void)
{
    static _Thread_local char copy[SIM_MESSAGE_BYTES];
    memcpy(copy, machine_lock()->last_violation, sizeof copy);
    machine_unlock();
    return copy;
}

const struct sim_control ashlar_sim_control = {
    .reseed = reseed,
    .set_gpus = set_gpus,
    .set_memory = set_memory,
    .fail_call = fail_call,
    .faulted = faulted,
    .clear_faults = clear_faults,
    .calls = calls,
    .counts = counts,
    .violations = violations,
    .last_violation = last_violation,
};
