#include "runtime/gpu_pool.h"

void gpu_pool_init(struct gpu_pool *pool)
{
    lock_init(&pool->lock);
    pthread_cond_init(&pool->returned, NULL);
}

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

/* The smallest arena that is ample, or else the largest. */
static struct gpu *take_idle(struct gpu_pool *pool, int device, int64_t ample)
{
    struct gpu **best = NULL;
    for (struct gpu **link = &pool->idle; *link; link = &(*link)->next) {
        int64_t bytes = (*link)->arena.bytes, so_far = best ? (*best)->arena.bytes : -1;
        if ((*link)->device == device &&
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
        faulty |= gpu->driver->failure(gpu->streams[role]) != NULL;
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
    struct gpu *gpu = take_idle(pool, device, needs->arena.ample);
    enum gpu_answer answer =
        gpu ? GPU_READY : gpu_open(plugin_get()->driver, device, &pool->held[device], &gpu);
    if (!gpu)
        return answer;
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

enum gpu_answer gpu_pool_take(struct gpu_pool *pool, int device, const struct gpu_needs *needs,
                              bool may_wait, struct gpu **taken)
{
    *taken = NULL;
    if (needs->arena.worthwhile > min64(needs->cap, plugin_get()->devices[device].memory_bytes))
        return GPU_TOO_SMALL;
    pthread_mutex_lock(&pool->lock);
    enum gpu_answer answer;
    while ((answer = try_to_take(pool, device, needs, taken)) == GPU_TOO_SMALL && may_wait &&
           pool->taken[device] > 0)
        pthread_cond_wait(&pool->returned, &pool->lock);
    pool->taken[device] += answer == GPU_READY;
    pthread_mutex_unlock(&pool->lock);
    return answer;
}

void gpu_pool_return(struct gpu_pool *pool, struct gpu *gpu)
{
    pthread_mutex_lock(&pool->lock);
    pool->taken[gpu->device]--;
    put_back(pool, gpu, false);
    pthread_cond_broadcast(&pool->returned);
    pthread_mutex_unlock(&pool->lock);
}
