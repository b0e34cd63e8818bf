#include "runtime/schedule/parallel_loop.h"

struct loop {
    struct job job;
    struct workers *workers;
    void (*body)(void *argument, int64_t i);
    void *argument;
    int64_t count;
    _Atomic int64_t next;
};

/* False if no pass was left. */
static bool run_next(struct loop *loop)
{
    int64_t i = loop->next++;
    if (i < loop->count)
        loop->body(loop->argument, i);
    return i < loop->count;
}

static void serve(struct job *job, char *scratch)
{
    (void)scratch;
    struct loop *loop = (struct loop *)job;
    while (!workers_crowded(loop->workers, job)) {
        if (!run_next(loop)) {
            workers_withdraw(loop->workers, job);
            return;
        }
    }
}

void parallel_loop(struct workers *workers, int threads, int64_t count,
                   void (*body)(void *argument, int64_t i), void *argument)
{
    struct loop loop = {.job = {.serve = serve, .threads = count > 1 ? threads : 1},
                        .workers = workers,
                        .body = body,
                        .argument = argument,
                        .count = count};
    workers_open(workers, &loop.job);
    while (run_next(&loop))
        continue;
    workers_close(workers, &loop.job);
}
