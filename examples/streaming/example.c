#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"

/* A C66x core starts two loads or stores in a cycle. */
void example_begin(struct example *e, const char *name, int64_t n)
{
    *e = (struct example){.name = name, .n = n};
    e->nest = (ashlar_nest){.size = sizeof(ashlar_nest),
                            .loops = e->loops,
                            .arrays = e->arrays,
                            .user = e,
                            .cycles_per_access = 0.5};
}

void example_add_loop(struct example *e, int64_t begin, int64_t end, int independent)
{
    e->loops[e->nest.loop_count++] = (ashlar_loop){begin, end, ASHLAR_AUTO, independent};
}

void *example_add_array(struct example *e, const char *name, int64_t rows, int64_t cols,
                        ashlar_use use)
{
    int64_t a = e->nest.array_count++;
    float *data = malloc(rows * cols * sizeof *data);
    if (!data) {
        fprintf(stderr, "out of memory for %s\n", name);
        exit(1);
    }
    uint32_t seed = (uint32_t)a;
    for (int64_t i = 0; i < rows * cols; i++) {
        seed = seed * 1664525 + 1013904223;
        data[i] = (float)(seed >> 29) - 3;
    }
    e->arrays[a] = (ashlar_array){name, data, sizeof *data, cols, use};
    e->elements[a] = rows * cols;
    return data;
}

void example_free(struct example *e)
{
    for (int64_t a = 0; a < e->nest.array_count; a++)
        if (e->elements[a])
            free(e->arrays[a].data);
}
