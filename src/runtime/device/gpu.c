#include "runtime/device/gpu.h"

#include <stdlib.h>

enum gpu_answer gpu_failure(const struct device_driver *driver)
{
    return driver->lacked_memory() ? GPU_TOO_SMALL : GPU_FAULTY;
}

enum gpu_answer gpu_open(const struct device_driver *driver, int device, bool bare, int64_t *held,
                         struct gpu **opened)
{
    *opened = NULL;
    struct gpu *gpu = malloc(sizeof *gpu);
    if (!gpu)
        return GPU_TOO_SMALL;
    *gpu = (struct gpu){.driver = driver, .device = device, .bare = bare, .held = held};
    for (int role = bare ? STREAM_SOLVER : 0; role < STREAM_ROLES; role++) {
        gpu->streams[role] = driver->open_stream(device, role);
        if (!gpu->streams[role]) {
            gpu_close(gpu);
            return gpu_failure(driver);
        }
    }
    *opened = gpu;
    return GPU_READY;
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

static void count_as(struct gpu *gpu, int64_t bytes)
{
    *gpu->held += bytes - gpu->counted;
    gpu->counted = bytes;
}

void gpu_trim(struct gpu *gpu)
{
    gpu->driver->release_solver(gpu->streams[STREAM_SOLVER]);
    drop(gpu, &gpu->arena, gpu->driver->release);
    count_as(gpu, 0);
}

/* The most that this state may hold, or -1. Some of the card is left for the kernels and workspaces
 * that CUDA's libraries load on first use. */
static int64_t room_for(const struct gpu *gpu, const struct gpu_needs *needs)
{
    int64_t room = max64(needs->cap - (*gpu->held - gpu->counted), 0);
    if (needs->arena.ample <= gpu->arena.bytes)
        return room;
    int64_t free = gpu->driver->free_bytes(gpu->device);
    if (free == 0 && !gpu->driver->lacked_memory())
        return -1;
    int64_t card = free + gpu->counted;
    return min64(room, card - min64(card / 8, INT64_C(1) << 30));
}

/* An arena that cannot be ample is not made again for a small gain. */
static int64_t arena_within(const struct gpu *gpu, const struct gpu_needs *needs, int64_t room)
{
    int64_t has = gpu->arena.bytes;
    bool serves = has >= needs->arena.ample ||
                  (room < needs->arena.ample && has >= max64(needs->arena.least, room - room / 8));
    return serves && has <= room ? has : min64(needs->arena.ample, room);
}

static enum gpu_answer reserve_within(struct gpu *gpu, const struct gpu_needs *needs, int64_t room)
{
    const struct device_driver *driver = gpu->driver;
    int64_t solver = needs->no_solver
                         ? gpu->counted - gpu->arena.bytes
                         : driver->reserve_solver(gpu->streams[STREAM_SOLVER], needs->precision,
                                                  needs->solver_rows, max64(needs->solver_cols, 1),
                                                  needs->solver_pivots);
    if (solver < 0)
        return gpu_failure(driver);
    int64_t bytes = arena_within(gpu, needs, room - solver);
    if (bytes != gpu->arena.bytes)
        drop(gpu, &gpu->arena, driver->release);
    count_as(gpu, solver + max64(bytes, 0));
    if (bytes < needs->arena.least)
        return GPU_TOO_SMALL;
    bool grown = grow(gpu, &gpu->arena, bytes, driver->allocate, driver->release) &&
                 grow(gpu, &gpu->pinned, needs->pinned_bytes, driver->allocate_pinned,
                      driver->release_pinned);
    return grown ? GPU_READY : gpu_failure(driver);
}

/* What earlier calls left may be in the way, so a second try starts with nothing. */
enum gpu_answer gpu_reserve(struct gpu *gpu, const struct gpu_needs *needs)
{
    int64_t room = room_for(gpu, needs);
    if (room < needs->arena.worthwhile)
        return room < 0 ? GPU_FAULTY : GPU_TOO_SMALL;
    for (int tries = gpu->counted > 0 ? 2 : 1; tries > 0; tries--) {
        enum gpu_answer answer = reserve_within(gpu, needs, room);
        if (answer != GPU_TOO_SMALL)
            return answer;
        gpu_trim(gpu);
    }
    return GPU_TOO_SMALL;
}

bool gpu_has_lapsed(const struct gpu *gpu)
{
    return gpu->streams[STREAM_SOLVER] && gpu->driver->has_lapsed(gpu->streams[STREAM_SOLVER]);
}

void gpu_close(struct gpu *gpu)
{
    for (int i = 0; i < GPU_THREADS; i++)
        runner_end(&gpu->runners[i]);
    if (gpu_has_lapsed(gpu))
        gpu->arena = gpu->pinned = (struct memory){0};
    for (int role = 0; role < STREAM_ROLES; role++)
        if (gpu->streams[role])
            gpu->driver->close_stream(gpu->streams[role]);
    drop(gpu, &gpu->arena, gpu->driver->release);
    drop(gpu, &gpu->pinned, gpu->driver->release_pinned);
    count_as(gpu, 0);
    free(gpu);
}
