#include "runtime/graph/resources.h"

#include <stdlib.h>

static bool is_ours(const struct resources *resources)
{
    return resources && resources->generation == process_generation();
}

struct resources *resources_make(void)
{
    struct resources *resources = calloc(1, sizeof *resources);
    if (!resources)
        return NULL;
    resources->references = 1;
    resources->generation = process_generation();
    resources->lock = resources->workers.lock = BRIEF_LOCK;
    return resources;
}

struct resources *resources_share(struct resources **kept)
{
    pthread_mutex_t *lock = process_lock_to_read();
    struct resources *resources = is_ours(*kept) ? *kept : NULL;
    if (resources)
        resources->references++;
    pthread_mutex_unlock(lock);
    if (resources)
        return resources;
    process_lock();
    resources = *kept = is_ours(*kept) ? *kept : resources_make();
    if (resources)
        resources->references++;
    process_unlock();
    return resources;
}

void resources_drop(struct resources *resources)
{
    if (!is_ours(resources) || --resources->references > 0)
        return;
    workers_destroy(&resources->workers);
    for (int i = 0; i < resources->idle_workspace_count; i++)
        memory_free(&resources->idle_workspaces[i]);
    gpu_pool_destroy(&resources->gpus);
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
