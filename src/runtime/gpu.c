#include "runtime/gpu.h"

#include <stdlib.h>

struct gpu *gpu_open(const struct device_driver *driver, int device, atomic_int_least64_t *held)
{
    struct gpu *gpu = malloc(sizeof *gpu);
    if (!gpu)
        return NULL;
    *gpu = (struct gpu){.driver = driver, .device = device, .held = held};
    for (int role = 0; role < STREAM_ROLES; role++) {
        gpu->streams[role] = driver->open_stream(device, role);
        if (!gpu->streams[role]) {
            gpu_close(gpu);
            return NULL;
        }
    }
    return gpu;
}

static void drop(struct gpu *gpu, struct memory *memory, void (*release)(int, void *))
{
    if (memory->data)
        release(gpu->device, memory->data);
    *memory = (struct memory){0};
}

static bool grow(struct gpu *gpu, struct memory *memory, int64_t bytes,
                 void *(*allocate)(int, int64_t), void (*release)(int, void *))
{
    if (memory->bytes >= bytes)
        return true;
    drop(gpu, memory, release);
    memory->data = allocate(gpu->device, bytes);
    memory->bytes = memory->data ? bytes : 0;
    return memory->data != NULL;
}

/* Returns the device's new total. */
static int64_t count_as(struct gpu *gpu, int64_t bytes)
{
    int64_t change = bytes - gpu->counted;
    gpu->counted = bytes;
    return atomic_fetch_add(gpu->held, change) + change;
}

bool gpu_reserve(struct gpu *gpu, const struct gpu_needs *needs)
{
    const struct device_driver *driver = gpu->driver;
    int64_t solver = driver->reserve_solver(gpu->streams[STREAM_SOLVER], needs->precision,
                                            needs->solver_rows, max64(needs->solver_cols, 1));
    if (solver < 0)
        return false;
    if (count_as(gpu, solver + max64(gpu->arena.bytes, needs->arena_bytes)) > needs->cap) {
        drop(gpu, &gpu->arena, driver->release);
        if (count_as(gpu, solver + needs->arena_bytes) > needs->cap)
            return false;
    }
    return grow(gpu, &gpu->arena, needs->arena_bytes, driver->allocate, driver->release) &&
           grow(gpu, &gpu->pinned, needs->pinned_bytes, driver->allocate_pinned,
                driver->release_pinned);
}

void gpu_close(struct gpu *gpu)
{
    for (int role = 0; role < STREAM_ROLES; role++)
        if (gpu->streams[role])
            gpu->driver->close_stream(gpu->streams[role]);
    drop(gpu, &gpu->arena, gpu->driver->release);
    drop(gpu, &gpu->pinned, gpu->driver->release_pinned);
    count_as(gpu, 0);
    free(gpu);
}
