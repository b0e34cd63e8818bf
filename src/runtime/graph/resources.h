/* All that a context keeps between calls: workers, workspaces and GPU state. The context and each
 * running call hold a reference, and the last one to let go frees it. */
#ifndef ASHLAR_RUNTIME_GRAPH_RESOURCES_H
#define ASHLAR_RUNTIME_GRAPH_RESOURCES_H

#include "runtime/device/gpu_pool.h"
#include "runtime/schedule/workers.h"

enum { KEPT_WORKSPACES = 256 };

struct resources {
    atomic_int references;
    unsigned generation;
    struct workers workers;

    pthread_mutex_t lock; /* guards the idle workspaces */
    int idle_workspace_count;
    struct memory idle_workspaces[KEPT_WORKSPACES];
    struct gpu_pool gpus;
};

/* With one reference. NULL if out of memory. */
struct resources *resources_make(void);

/* A new reference to *kept, which is made first if it is NULL or belongs to the parent process.
 * NULL if out of memory. The process lock guards *kept. */
struct resources *resources_share(struct resources **kept);

/* NULL is ignored, and so are a parent process's resources. */
void resources_drop(struct resources *resources);

bool resources_take_workspace(struct resources *resources, int64_t bytes, struct memory *workspace);
void resources_return_workspace(struct resources *resources, struct memory *workspace);

#endif
