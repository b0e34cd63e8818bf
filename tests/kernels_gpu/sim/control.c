#include "kernels_gpu/sim/machine.h"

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
    struct device *card = &machine_lock()->devices[device];
    card->memory_bytes = bytes ? bytes : SIM_DEFAULT_MEMORY;
    card->counts.most_bytes_held = card->counts.bytes_held;
    machine_unlock();
}

static void set_multiprocessors(int device, int count)
{
    machine_lock()->devices[device].multiprocessors = count;
    machine_unlock();
}

static void set_double_slowdown(int device, int ratio)
{
    machine_lock()->devices[device].double_slowdown = ratio;
    machine_unlock();
}

static void set_flaws(unsigned flaws)
{
    machine_lock()->flaws = flaws;
    machine_unlock();
}

static void *foreign_context(int device)
{
    struct context *context = &machine_lock()->devices[device].foreign;
    machine_unlock();
    return context;
}

static void choose_call(int64_t n, bool passing)
{
    struct machine *machine = machine_lock();
    machine->fail_at = n ? machine->calls + n : 0;
    machine->failure_passes = passing;
    machine_unlock();
}

static void fail_call(int64_t n)
{
    choose_call(n, false);
}

static void refuse_call(int64_t n)
{
    choose_call(n, true);
}

static void fail_again(int64_t n)
{
    machine_lock()->fail_every = n;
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
    machine->fail_at = machine->fail_every = 0;
    machine->failure_passes = false;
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
    .set_multiprocessors = set_multiprocessors,
    .set_double_slowdown = set_double_slowdown,
    .set_flaws = set_flaws,
    .foreign_context = foreign_context,
    .fail_call = fail_call,
    .refuse_call = refuse_call,
    .fail_again = fail_again,
    .faulted = faulted,
    .clear_faults = clear_faults,
    .calls = calls,
    .counts = counts,
    .violations = violations,
    .last_violation = last_violation,
};
