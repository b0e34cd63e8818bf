#include "runtime/device/gpu_pool.h"

void gpu_pool_destroy(struct gpu_pool *pool)
{
    while (pool->idle) {
        struct gpu *gpu = pool->idle;
        pool->idle = gpu->next;
        gpu_close(gpu);
    }
    pthread_cond_destroy(&pool->returned);
    pthread_mutex_destroy(&pool->lock);
}

/* The idle states of the device that have lapsed, and `unwanted`. */
static void close_idle(struct gpu_pool *pool, int device, const struct gpu *unwanted)
{
    for (struct gpu **link = &pool->idle, *gpu; (gpu = *link);) {
        if (gpu == unwanted || (gpu->device == device && gpu_has_lapsed(gpu))) {
            *link = gpu->next;
            gpu_close(gpu);
        } else {
            link = &gpu->next;
        }
    }
}

/* The smallest arena that is ample, or else the largest. */
static struct gpu *take_idle(struct gpu_pool *pool, int device, const struct gpu_needs *needs)
{
    int64_t ample = needs->arena.ample;
    struct gpu **best = NULL;
    for (struct gpu **link = &pool->idle; *link; link = &(*link)->next) {
        int64_t bytes = (*link)->arena.bytes, so_far = best ? (*best)->arena.bytes : -1;
        if ((*link)->device == device && (*link)->bare == needs->bare &&
            (so_far < ample ? bytes > so_far : bytes >= ample && bytes < so_far))
            best = link;
    }
    struct gpu *gpu = best ? *best : NULL;
    if (gpu)
        *best = gpu->next;
    return gpu;
}

static void put_back(struct gpu_pool *pool, struct gpu *gpu, bool faulty)
{
    for (int role = 0; role < STREAM_ROLES; role++)
        faulty |= gpu->streams[role] && gpu->driver->failure(gpu->streams[role]);
    if (faulty) {
        gpu_close(gpu);
        return;
    }
    gpu->next = pool->idle;
    pool->idle = gpu;
}

/* The other idle states give up their memory before an arena grows, or if they are over the cap. */
static enum gpu_answer try_to_take(struct gpu_pool *pool, int device, const struct gpu_needs *needs,
                                   struct gpu **taken)
{
    close_idle(pool, device, NULL);
    struct gpu *gpu = take_idle(pool, device, needs);
    enum gpu_answer answer =
        gpu ? GPU_READY
            : gpu_open(plugin_get()->driver, device, needs->bare, &pool->held[device], &gpu);
    if (!gpu)
        return answer;
    if (gpu->bare && gpu->arena.bytes > 2 * needs->arena.ample)
        gpu_trim(gpu); /* the call's graphs will need the room */
    if (needs->arena.ample == 0) {
        *taken = gpu;
        return GPU_READY;
    }
    if (gpu->arena.bytes < needs->arena.ample || pool->held[device] > needs->cap)
        for (struct gpu *other = pool->idle; other; other = other->next)
            if (other->device == device && other->counted > 0)
                gpu_trim(other);
    answer = gpu_reserve(gpu, needs);
    if (answer == GPU_READY)
        *taken = gpu;
    else
        put_back(pool, gpu, answer == GPU_FAULTY);
    return answer;
}

bool gpu_might_serve(int device, const struct gpu_needs *needs)
{
    return needs->arena.worthwhile <= min64(needs->cap, plugin_get()->devices[device].memory_bytes);
}

/* In the order of arrival, or small calls could keep a large one waiting for ever. */
static enum gpu_answer wait_to_take(struct gpu_pool *pool, int device,
                                    const struct gpu_needs *needs, struct gpu **taken)
{
    for (unsigned turn = pool->arrived[device]++; turn != pool->served[device];)
        pthread_cond_wait(&pool->returned, &pool->lock);
    struct gpu_needs ample = *needs;
    ample.arena.least = ample.arena.worthwhile = needs->arena.ample;
    enum gpu_answer answer = GPU_TOO_SMALL;
    while (pool->taken[device] > 0 &&
           (answer = try_to_take(pool, device, &ample, taken)) == GPU_TOO_SMALL)
        pthread_cond_wait(&pool->returned, &pool->lock);
    pool->served[device]++;
    pthread_cond_broadcast(&pool->returned);
    return answer == GPU_TOO_SMALL ? try_to_take(pool, device, needs, taken) : answer;
}

enum gpu_answer gpu_pool_take(struct gpu_pool *pool, int device, const struct gpu_needs *needs,
                              bool may_wait, struct gpu **taken)
{
    *taken = NULL;
    pthread_mutex_lock(&pool->lock);
    enum gpu_answer answer = (may_wait && needs->arena.ample > 0 ? wait_to_take : try_to_take)(
        pool, device, needs, taken);
    pool->taken[device] += *taken && (*taken)->arena.data;
    pthread_mutex_unlock(&pool->lock);
    return answer;
}

void gpu_pool_return(struct gpu_pool *pool, struct gpu *gpu)
{
    pthread_mutex_lock(&pool->lock);
    pool->taken[gpu->device] -= gpu->arena.data != NULL;
    put_back(pool, gpu, false);
    pthread_cond_broadcast(&pool->returned);
    pthread_mutex_unlock(&pool->lock);
}

void gpu_pool_discard(struct gpu_pool *pool, int device, const struct gpu *gpu)
{
    pthread_mutex_lock(&pool->lock);
    close_idle(pool, device, gpu);
    pthread_mutex_unlock(&pool->lock);
}
