#include "runtime/schedule/parallel_loop.h"

struct loop {
    struct job job;
    struct workers *workers;
    void (*body)(void *argument, int64_t i, char *scratch);
    void *argument;
    int64_t count;
    _Atomic int64_t next;
};

/* False if no pass was left. */
static bool run_next(struct loop *loop, char *scratch)
{
    int64_t i = loop->next++;
    if (i < loop->count)
        loop->body(loop->argument, i, scratch);
    return i < loop->count;
}

static void serve(struct job *job, char *scratch)
{
    struct loop *loop = (struct loop *)job;
    while (!workers_crowded(loop->workers, job)) {
        if (!run_next(loop, scratch)) {
            workers_withdraw(loop->workers, job);
            return;
        }
    }
}

void parallel_loop_with_scratch(struct workers *workers, int threads, int64_t count, char *scratch,
                                int64_t bytes,
                                void (*body)(void *argument, int64_t i, char *scratch),
                                void *argument)
{
    struct loop loop = {
        .job = {.serve = serve, .scratch_bytes = bytes, .threads = count > 1 ? threads : 1},
        .workers = workers,
        .body = body,
        .argument = argument,
        .count = count};
    workers_open(workers, &loop.job);
    while (run_next(&loop, scratch))
        continue;
    workers_close(workers, &loop.job);
}

struct bare_pass {
    void (*body)(void *argument, int64_t i);
    void *argument;
};

static void run_bare(void *bare_pass, int64_t i, char *scratch)
{
    (void)scratch;
    const struct bare_pass *pass = bare_pass;
    pass->body(pass->argument, i);
}

void parallel_loop(struct workers *workers, int threads, int64_t count,
                   void (*body)(void *argument, int64_t i), void *argument)
{
    parallel_loop_with_scratch(workers, threads, count, NULL, 0, run_bare,
                               &(struct bare_pass){body, argument});
}
