#include "kernels_gpu/sim/threads.h"

#include "kernels_gpu/sim/fibers.h"
#include "kernels_gpu/sim/queue.h"

#include <string.h>

enum { MOST_THREADS = FIBERS, MOST_DEPTH = 64, MOST_BLOCKS_ACROSS = 65535 };

struct sim_place sim_place;

static struct running {
    const struct operation *op;
    bool trapped;
} running;

bool sim_trap(const char *rule)
{
    if (!running.trapped)
        queue_trap(running.op->kernel->name, rule);
    running.trapped = true;
    return false;
}

static void *reach(const void *address, int64_t bytes)
{
    static uint4 nowhere;
    if ((uintptr_t)address & (bytes - 1))
        sim_trap("an address is misaligned");
    char *data = running.trapped ? NULL : device_bytes(running.op->device, address, bytes);
    if (!data)
        sim_trap("an address is outside the device's allocations");
    return data ? (void *)data : &nowhere;
}

const void *sim_reach(const void *address, int64_t bytes)
{
    return reach(address, bytes);
}

/* A wrong bit low in a significand, or in one residue. */
void sim_store(void *address, const void *value, int64_t bytes)
{
    char *data = memcpy(reach(address, bytes), value, bytes);
    if (running.op->miscomputes)
        data[bytes - 3] ^= 0x40;
}

void sim_raise(void *address, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (bits > *(const uint64_t *)reach(address, sizeof bits))
        sim_store(address, &bits, sizeof bits);
}

void sim_barrier(void)
{
    if (!fiber_yield())
        sim_trap("only some of a block's threads reach a barrier");
}

static void run_thread(void)
{
    running.op->kernel->enter(running.op->arguments);
}

static void become(unsigned thread)
{
    dim3 size = sim_place.block_size;
    sim_place.thread = (dim3){thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
}

/* Runs a thread to its next barrier, and says so, or to its end. */
static bool resume(unsigned thread)
{
    become(thread);
    return fiber_run(thread, run_thread);
}

static void shuffle(unsigned *order, unsigned count)
{
    for (unsigned i = 1; i < count; i++) {
        int64_t j = random_below(i + 1);
        unsigned moved = order[i];
        order[i] = order[j];
        order[j] = moved;
    }
}

/* If the first thread meets no barrier then none may, and the others need no stacks of their own.
 */
static void run_block(unsigned *order, unsigned count)
{
    const struct sim_kernel *kernel = running.op->kernel;
    shuffle(order, count);
    memset(kernel->first_shared, NAN_BYTE, kernel->end_shared - kernel->first_shared);
    if (!resume(order[0])) {
        for (unsigned i = 1; i < count; i++) {
            become(order[i]);
            run_thread();
        }
        return;
    }
    unsigned waiting = 1;
    for (unsigned i = 1; i < count; i++)
        waiting += resume(order[i]);
    while (waiting > 0) {
        if (waiting < count)
            sim_trap("only some of a block's threads reach a barrier");
        shuffle(order, count);
        waiting = 0;
        for (unsigned i = 0; i < count; i++)
            waiting += fiber_is_aside(order[i]) && resume(order[i]);
    }
}

static uint64_t volume(dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

static void run_kernel(const struct operation *op)
{
    static unsigned order[MOST_THREADS];
    unsigned count = (unsigned)volume(op->block);
    uint64_t blocks = volume(op->grid);
    bool backwards = random_below(2);
    for (unsigned i = 0; i < count; i++)
        order[i] = i;
    running.op = op;
    running.trapped = false;
    sim_place.block_size = op->block;
    for (uint64_t i = 0; i < blocks && !running.trapped; i++) {
        uint64_t b = backwards ? blocks - 1 - i : i;
        sim_place.block =
            (dim3){b % op->grid.x, b / op->grid.x % op->grid.y, b / op->grid.x / op->grid.y};
        run_block(order, count);
    }
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream)
{
    call_begin(__func__);
    const struct sim_kernel *kernel = func;
    struct handle *queue = handle_of(HANDLE_STREAM, stream);
    struct operation op = {.run = run_kernel,
                           .kernel = kernel,
                           .grid = gridDim,
                           .block = blockDim,
                           .device = call_device(),
                           .miscomputes = call_flaws() & SIM_WRONG_KERNELS};
    require(volume(blockDim) > 0 && volume(blockDim) <= MOST_THREADS && blockDim.z <= MOST_DEPTH,
            cudaErrorInvalidConfiguration, "%s has blocks of %u x %u x %u threads", kernel->name,
            blockDim.x, blockDim.y, blockDim.z);
    require(volume(gridDim) > 0 && gridDim.x <= INT32_MAX && gridDim.y <= MOST_BLOCKS_ACROSS &&
                gridDim.z <= MOST_BLOCKS_ACROSS,
            cudaErrorInvalidConfiguration, "%s has a grid of %u x %u x %u blocks", kernel->name,
            gridDim.x, gridDim.y, gridDim.z);
    require(sharedMem == 0 && kernel->argument_bytes <= KERNEL_ARGUMENT_BYTES,
            cudaErrorNotSupported, "dynamic shared memory and large arguments are not simulated");
    if (call_flaws() & SIM_NO_KERNELS)
        call_refuse(cudaErrorNoKernelImageForDevice);
    if (call_ok())
        memcpy(op.arguments, args[0], kernel->argument_bytes);
    queue_add(stream, &op);
    if (call_ok()) {
        count_launch(queue);
        machine_device(op.device)->counts.kernels++;
    }
    return call_end();
}
