#include "runtime/resources.h"

#include <stdlib.h>

static bool is_ours(const struct resources *resources)
{
    return resources && resources->generation == process_generation();
}

struct resources *resources_share(struct resources **kept)
{
    if (!is_ours(*kept)) {
        struct resources *resources = calloc(1, sizeof *resources);
        if (!resources)
            return NULL;
        resources->references = 1;
        resources->generation = process_generation();
        workers_init(&resources->workers);
        lock_init(&resources->lock);
        *kept = resources;
    }
    (*kept)->references++;
    return *kept;
}

void resources_drop(struct resources *resources)
{
    if (!is_ours(resources) || --resources->references > 0)
        return;
    workers_destroy(&resources->workers);
    for (int i = 0; i < resources->idle_workspace_count; i++)
        memory_free(&resources->idle_workspaces[i]);
    while (resources->idle_gpus) {
        struct gpu *gpu = resources->idle_gpus;
        resources->idle_gpus = gpu->next;
        gpu_close(gpu);
    }
    pthread_mutex_destroy(&resources->lock);
    free(resources);
}

bool resources_take_workspace(struct resources *resources, int64_t bytes, struct memory *workspace)
{
    *workspace = (struct memory){0};
    pthread_mutex_lock(&resources->lock);
    if (resources->idle_workspace_count > 0)
        *workspace = resources->idle_workspaces[--resources->idle_workspace_count];
    pthread_mutex_unlock(&resources->lock);
    return memory_reserve(workspace, bytes);
}

void resources_return_workspace(struct resources *resources, struct memory *workspace)
{
    pthread_mutex_lock(&resources->lock);
    if (workspace->data && resources->idle_workspace_count < KEPT_WORKSPACES) {
        resources->idle_workspaces[resources->idle_workspace_count++] = *workspace;
        *workspace = (struct memory){0};
    }
    pthread_mutex_unlock(&resources->lock);
    memory_free(workspace);
}

static struct gpu *take_idle_gpu(struct resources *resources, int device)
{
    pthread_mutex_lock(&resources->lock);
    struct gpu **link = &resources->idle_gpus;
    while (*link && (*link)->device != device)
        link = &(*link)->next;
    struct gpu *gpu = *link;
    if (gpu)
        *link = gpu->next;
    pthread_mutex_unlock(&resources->lock);
    return gpu;
}

/* Before an arena grows, the other idle states give up their memory. */
enum gpu_answer resources_take_gpu(struct resources *resources, int device,
                                   const struct gpu_needs *needs, struct gpu **taken)
{
    const struct plugin *plugin = plugin_get();
    *taken = NULL;
    if (needs->arena.worthwhile > min64(needs->cap, plugin->devices[device].memory_bytes))
        return GPU_TOO_SMALL;
    struct gpu *gpu = take_idle_gpu(resources, device), *other;
    enum gpu_answer answer =
        gpu ? GPU_READY : gpu_open(plugin->driver, device, &resources->held[device], &gpu);
    if (!gpu)
        return answer;
    while (gpu->arena.bytes < needs->arena.ample && (other = take_idle_gpu(resources, device)))
        gpu_close(other);

    answer = gpu_reserve(gpu, needs);
    if (answer == GPU_READY)
        *taken = gpu;
    else if (answer == GPU_TOO_SMALL)
        resources_return_gpu(resources, gpu);
    else
        gpu_close(gpu);
    return answer;
}

void resources_return_gpu(struct resources *resources, struct gpu *gpu)
{
    for (int role = 0; role < STREAM_ROLES; role++) {
        if (gpu->driver->failure(gpu->streams[role])) {
            gpu_close(gpu);
            return;
        }
    }
    pthread_mutex_lock(&resources->lock);
    gpu->next = resources->idle_gpus;
    resources->idle_gpus = gpu;
    pthread_mutex_unlock(&resources->lock);
}
