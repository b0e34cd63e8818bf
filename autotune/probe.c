#include "autotune/probe.h"

enum { REPEATS = 3, OVERHEAD_REPEATS = 9, HOST_WIDTHS = 5 };

const int64_t gpu_tiles[] = {128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 0};

static const struct routine dpotrf = {FACTOR_CHOLESKY, PRECISION_D};

static int64_t task_count(const struct work_total *work)
{
    int64_t tasks = 0;
    for (int kind = 0; kind < WORK_KINDS; kind++)
        tasks += work[kind].tasks;
    return tasks;
}

double probe_task_seconds(struct rig *rig)
{
    struct setting setting = plain_setting(rig, 0);
    OPTION(setting, NUM_THREADS) = 1;
    OPTION(setting, TILE) = 48;
    double seconds[OVERHEAD_REPEATS];
    for (int i = 0; i < OVERHEAD_REPEATS; i++) {
        const struct totals totals = run_trial(rig, dpotrf, 480, setting).totals;
        seconds[i] = (totals.wall - totals.busiest_thread) / (double)task_count(totals.host_work);
    }
    return quantile(seconds, OVERHEAD_REPEATS, 0.5);
}

static struct routine lender_of(struct routine routine)
{
    return (struct routine){factorizations[routine.kind].updates_as, routine.precision};
}

static bool borrows(struct routine routine)
{
    return lender_of(routine).kind != routine.kind;
}

static bool lacks_borrowed_rates(const struct processor *processor, struct routine routine)
{
    return borrows(routine) &&
           processor->curves[routine.precision][dominant_work(routine.kind)].count == 0;
}

/* A routine's trials measure the kinds from this one to its panel. */
static enum work first_measured(struct routine routine)
{
    return borrows(routine) ? panel_work(routine.kind) : dominant_work(routine.kind);
}

static void clear_curves(struct processor *processor, struct routine routine)
{
    for (enum work work = first_measured(routine); work <= panel_work(routine.kind); work++)
        processor->curves[routine.precision][work].count = 0;
}

/* Keeps the better rate, if the curve has the size. */
static void add_point(struct curve *curve, int64_t size, double rate)
{
    struct curve_point *p = curve->points, *end = p + curve->count;
    while (p < end && p->size < (double)size)
        p++;
    if (p < end && p->size == (double)size) {
        p->rate = fmax(p->rate, rate);
    } else if (rate > 0) {
        memmove(p + 1, p, (end - p) * sizeof *p);
        *p = (struct curve_point){(double)size, rate};
        curve->count++;
    }
}

/* `latency` is in each task's time but not in its rate. It is never taken for over half. */
static double rate_of(struct work_total work, double latency)
{
    const double seconds = fmax(work.seconds - latency * (double)work.tasks, work.seconds / 2);
    return seconds > 0 ? work.amount / seconds : 0;
}

/* LU halves a panel until it fits in the cache, so the size of its tasks is their mean width. */
static void add_points(struct processor *processor, struct routine routine, int64_t n, int64_t size,
                       const struct work_total *totals)
{
    for (enum work work = first_measured(routine); work <= panel_work(routine.kind); work++)
        add_point(&processor->curves[routine.precision][work],
                  work == WORK_GETRF ? n / max64(1, totals[work].tasks) : size,
                  rate_of(totals[work], processor->latency));
}

/* An order that takes about this long, from runs that take less. */
static int64_t order_taking(struct rig *rig, struct routine routine, struct setting setting,
                            double seconds)
{
    const int64_t most = min64(largest_order(routine.precision), 20000);
    int64_t n = 192;
    double took = run_trial(rig, routine, n, setting).totals.wall;
    while (8 * took < seconds && 2 * n <= most)
        took = run_trial(rig, routine, n *= 2, setting).totals.wall;
    return min64(most, max64(192, (int64_t)((double)n * cbrt(seconds / took))));
}

static void probe_widths(struct rig *rig, struct routine routine, int64_t n, struct setting setting,
                         struct processor *core)
{
    static const int64_t tiles[HOST_WIDTHS] = {48, 96, 192, 288, 384};
    const bool is_narrow = factorizations[routine.kind].has_inner_block;
    for (int w = 0; w < HOST_WIDTHS && 3 * (tiles[w] >> is_narrow) <= n; w++) {
        const int64_t width = tiles[w] >> is_narrow;
        OPTION(setting, NARROW_WIDTH) = width;
        OPTION(setting, TILE) = is_narrow ? 576 : width;
        const struct trial trial = run_trial(rig, routine, n, setting);
        add_points(core, routine, n, width, trial.totals.host_work);
        core->copy_rate = fmax(core->copy_rate, rate_of(trial.totals.host_work[WORK_COPY], 0));
    }
}

static struct routines with_lenders(const struct routines *routines, const struct processor *core)
{
    struct routines all = *routines;
    for (const struct routine *r = routines->list; r < routines->list + routines->count; r++) {
        bool is_needed = lacks_borrowed_rates(core, *r);
        for (int i = 0; i < all.count; i++)
            is_needed &=
                all.list[i].kind != lender_of(*r).kind || all.list[i].precision != r->precision;
        if (is_needed)
            all.list[all.count++] = lender_of(*r);
    }
    return all;
}

/* Each pass goes over all the routines, so that one slow spell spoils no routine's rates. */
void probe_cores(struct rig *rig, const struct routines *routines, int threads, double seconds,
                 struct processor *core)
{
    const struct routines all = with_lenders(routines, core);
    const double deadline = rig_now(rig) + seconds;
    const int passes = seconds > 60 ? 2 * REPEATS : REPEATS;
    struct setting setting = plain_setting(rig, 0);
    OPTION(setting, NUM_THREADS) = threads;
    run_trial(rig, dpotrf, 400, setting); /* starts the threads */
    int64_t orders[FACTORIZATIONS * PRECISIONS] = {0};
    for (int r = 0; r < all.count; r++) {
        clear_curves(core, all.list[r]);
        orders[r] = order_taking(rig, all.list[r], setting,
                                 seconds / all.count / (passes + 1) / HOST_WIDTHS);
    }
    core->copy_rate = 0;
    for (int pass = 0; pass < passes && (pass == 0 || rig_now(rig) < deadline); pass++)
        for (int r = 0; r < all.count; r++)
            probe_widths(rig, all.list[r], orders[r], setting, core);
}

static struct setting gpu_alone(const struct rig *rig, int device, int64_t tile)
{
    struct setting setting = plain_setting(rig, UINT64_C(1) << device);
    OPTION(setting, TILE) = tile;
    OPTION(setting, HOST_WIDTH) = 0;
    OPTION(setting, GPU_PRODUCTS) = ASHLAR_PRODUCTS_FLOAT;
    setting.one_at_a_time = true;
    return setting;
}

/* With three columns, every product is one tile deep. */
static void probe_integers(struct rig *rig, int device, int64_t tile, struct processor *gpu)
{
    struct setting setting = gpu_alone(rig, device, tile);
    OPTION(setting, GPU_PRODUCTS) = ASHLAR_PRODUCTS_INTEGER;
    const struct trial trial = run_trial(rig, dpotrf, 3 * tile, setting);
    add_point(&gpu->curves[PRECISION_D][WORK_INTEGER], tile,
              rate_of(trial.totals.gpu_work[WORK_INTEGER], gpu->latency));
}

/* The time of a product too small to matter. The first run starts the libraries. */
static double probe_latency(struct rig *rig, int device)
{
    run_trial(rig, dpotrf, 32, gpu_alone(rig, device, 8));
    const struct trial trial = run_trial(rig, dpotrf, 64, gpu_alone(rig, device, 8));
    const struct work_total *products = &trial.totals.gpu_work[WORK_GEMM];
    return products->tasks ? products->seconds / (double)products->tasks : 0;
}

/* The next size takes up to 3.4 times as long as the last. A panel alone needs only one tile. */
void probe_gpu(struct rig *rig, struct routine routine, int device, double seconds,
               struct processor *gpu)
{
    if (lacks_borrowed_rates(gpu, routine))
        probe_gpu(rig, lender_of(routine), device, seconds /= 2, gpu);
    gpu->latency = probe_latency(rig, device);
    const double deadline = rig_now(rig) + seconds;
    clear_curves(gpu, routine);
    if (has_integer_form(routine))
        gpu->curves[PRECISION_D][WORK_INTEGER].count = 0;
    if (routine.kind == FACTOR_QR)
        gpu->householder_rows = 0;
    for (const int64_t *tile = gpu_tiles; *tile; tile++) {
        const double start = rig_now(rig);
        const int64_t n = (borrows(routine) ? 1 : 3) * *tile;
        if (!rig->predicted && n > largest_order(routine.precision))
            return;
        for (int i = 0; i < REPEATS && (i == 0 || rig_now(rig) < deadline); i++) {
            const struct trial trial = run_trial(rig, routine, n, gpu_alone(rig, device, *tile));
            const struct work_total *work = trial.totals.gpu_work;
            if (!trial.gpus)
                return;
            add_points(gpu, routine, n, *tile, work);
            if (has_integer_form(routine))
                probe_integers(rig, device, *tile, gpu);
            if (i == 0) /* a smaller tile's copies are mostly latency, which is uncertain */
                gpu->upload_rate = gpu->download_rate = 0;
            gpu->upload_rate = fmax(gpu->upload_rate, rate_of(work[WORK_UPLOAD], gpu->latency));
            gpu->download_rate =
                fmax(gpu->download_rate, rate_of(work[WORK_DOWNLOAD], gpu->latency));
        }
        if (rig_now(rig) + 3.4 * (rig_now(rig) - start) > deadline)
            return;
    }
}
