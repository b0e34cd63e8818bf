/* The runtime's own time for each task of a real graph. One thread submits the tasks and plays all
 * the workers, which run no kernels. The window is always full, which is the worst case. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/cholesky/cholesky.h"
#include "algorithms/qr/qr.h"
#include "host/case.h"
#include "plan/plan.h"
#include "runtime/timing/virtual_clock.h"

enum { MOST_THREADS = 4096 };

bool parse_tasks(const char *text, struct tasks_case *c)
{
    static char *const keys[] = {"qr", "n", "threads", "window", NULL};
    int64_t *const fields[] = {&c->qr, &c->n, &c->threads, &c->window};
    char copy[128], *rest = copy, *value;
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy ||
        strcmp(strsep(&rest, ","), "tasks") != 0)
        return false;
    *c = (struct tasks_case){.n = 30000, .threads = 64};
    while (rest && *rest) {
        int key = getsubopt(&rest, keys, &value);
        if (key < 0 || !value || (*fields[key] = strtoll(value, NULL, 10)) < 0)
            return false;
    }
    return c->n >= 1000 && c->n <= INT32_MAX && c->threads > 0 && c->threads <= MOST_THREADS &&
           c->window <= 1 << 20;
}

/* The engine's first hook after it takes its lock is run_until, and its last is the crew's. */
static struct {
    struct graph graph;
    struct task *running[MOST_THREADS]; /* a ring, in which tasks end in turn */
    int64_t taken, done, submitted;
    bool is_adding;
    int64_t locked_ns, since;
} player;

static void run_until(struct stand_in *stand_in, int live)
{
    (void)stand_in;
    struct engine *engine = &player.graph.engine;
    player.since = player.since ? player.since : now_ns();
    while (scheduler_live(engine->scheduler) > live) {
        struct task *task;
        while (player.taken - player.done < engine->job.threads &&
               (task = scheduler_take(engine->scheduler, QUEUE_HOST)) && engine_admit(engine, task))
            player.running[player.taken++ % MOST_THREADS] = task;
        player.is_adding = false;
        engine_finish(engine, player.running[player.done++ % MOST_THREADS], 0);
    }
    player.is_adding = true;
}

static void count_task(struct stand_in *stand_in)
{
    (void)stand_in;
    player.submitted++;
}

static void stop_timing(struct crew *crew)
{
    (void)crew;
    if (!player.is_adding || !player.since)
        return;
    player.locked_ns += now_ns() - player.since;
    player.since = 0;
}

static void play(const struct tasks_case *c, struct resources *resources)
{
    static struct stand_in stand_in = {run_until, count_task};
    static struct crew crew = {stop_timing, stop_timing};
    static const struct table untuned;
    struct settings settings = {.experiment.table = &untuned};
    for (int option = 0; option < OPTIONS; option++)
        settings.options.value[option] = ASHLAR_AUTO;
    settings.options.value[ASHLAR_OPTION_GPUS] = 0;
    settings.options.value[ASHLAR_OPTION_NUM_THREADS] = c->threads;
    struct view a = view_of(PRECISION_D, virtual_region(0), c->n, c->n, c->n);
    struct problem problem = {c->qr ? &qr_factor : &cholesky,
                              c->qr ? a : view_shaped(a, SHAPE_LOWER),
                              .details = &(struct qr){.tree = ASHLAR_TREE_COLUMN}};
    struct graph *graph = &player.graph;
    graph_init(graph, resources, &settings.progress);
    plan_make(&settings, &problem, &(struct limits){0}, &graph->plan);
    graph->plan.window = c->window ? (int)c->window : graph->plan.window;
    graph->engine.stand_in = &stand_in;
    graph->engine.crew = &crew;
    problem.in_graph.a = graph_add_matrix(graph, problem.a, graph->plan.tiling, MATRIX_FACTORED);
    if (!problem.algorithm->reserve(graph, &problem) || !graph_start(graph))
        abort();
    problem.algorithm->loop(graph, &problem);
    engine_wait(&graph->engine);
    graph_finish(graph);
    free(graph->owned);
}

void run_tasks(struct bench_state *state, const void *argument)
{
    struct resources *resources = resources_make();
    if (!resources)
        abort();
    int64_t total_ns = 0;
    player.locked_ns = player.submitted = 0;
    while (bench_next(state)) {
        int64_t start = now_ns();
        play(argument, resources);
        bench_took(state, 1e-9 * (double)(now_ns() - start));
        total_ns += now_ns() - start;
    }
    double tasks = (double)player.submitted;
    bench_counter(state, "microseconds_per_task", 1e-3 * (double)total_ns / tasks);
    bench_counter(state, "locked_microseconds_per_task", 1e-3 * (double)player.locked_ns / tasks);
    resources_drop(resources);
}
