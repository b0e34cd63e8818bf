#include "probe.h"

enum { REPEATS = 3, MOST_REPEATS = 9, HOST_WIDTHS = 5 };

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
    double seconds[MOST_REPEATS];
    for (int i = 0; i < MOST_REPEATS; i++) {
        const struct totals totals = run_trial(rig, dpotrf, 480, setting).totals;
        seconds[i] = (totals.wall - totals.busiest_thread) / (double)task_count(totals.host_work);
    }
    return quantile(seconds, MOST_REPEATS, 0.5);
}

/* Each kind's rate in several runs at one size. */
struct samples {
    int count;
    double rates[WORK_KINDS][MOST_REPEATS];
};

/* `latency` is in each task's time but not in its rate. It is never taken for over half. */
static void add_sample(struct samples *samples, const struct work_total *work, double latency)
{
    for (int kind = 0; kind < WORK_KINDS; kind++) {
        const double all = work[kind].seconds;
        const double seconds = fmax(all - latency * (double)work[kind].tasks, all / 2);
        samples->rates[kind][samples->count] = seconds > 0 ? work[kind].amount / seconds : 0;
    }
    samples->count++;
}

static double median_rate(struct samples *samples, enum work work)
{
    return quantile(samples->rates[work], samples->count, 0.5);
}

static void clear_curves(struct processor *processor, struct routine routine)
{
    for (enum work work = dominant_work(routine.kind); work <= panel_work(routine.kind); work++)
        processor->curves[routine.precision][work].count = 0;
}

static void add_points(struct processor *processor, struct routine routine, int64_t size,
                       struct samples *samples)
{
    for (enum work work = dominant_work(routine.kind); work <= panel_work(routine.kind); work++) {
        struct curve *curve = &processor->curves[routine.precision][work];
        if (median_rate(samples, work) > 0)
            curve->points[curve->count++] =
                (struct curve_point){(double)size, median_rate(samples, work)};
    }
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

void probe_cores(struct rig *rig, struct routine routine, int threads, double seconds,
                 struct processor *core)
{
    static const int64_t widths[FACTORIZATIONS][HOST_WIDTHS] = {{48, 96, 192, 288, 384},
                                                                {24, 48, 96, 144, 192}};
    const double deadline = rig_now(rig) + seconds;
    struct setting setting = plain_setting(rig, 0);
    OPTION(setting, NUM_THREADS) = threads;
    run_trial(rig, routine, 256, setting); /* starts the threads */
    const int64_t n = order_taking(rig, routine, setting, seconds / (REPEATS + 1) / HOST_WIDTHS);

    struct samples samples[HOST_WIDTHS] = {0};
    for (int round = 0; round < REPEATS && (round == 0 || rig_now(rig) < deadline); round++) {
        for (int w = 0; w < HOST_WIDTHS && 3 * widths[routine.kind][w] <= n; w++) {
            OPTION(setting, NARROW_WIDTH) = widths[routine.kind][w];
            OPTION(setting, TILE) = routine.kind == FACTOR_QR ? 576 : widths[routine.kind][w];
            const struct trial trial = run_trial(rig, routine, n, setting);
            add_sample(&samples[w], trial.totals.host_work, 0);
        }
    }
    clear_curves(core, routine);
    for (int w = 0; w < HOST_WIDTHS && samples[w].count; w++) {
        add_points(core, routine, widths[routine.kind][w], &samples[w]);
        if (routine.kind == FACTOR_CHOLESKY)
            core->copy_rate = median_rate(&samples[w], WORK_COPY);
    }
}

static struct setting gpu_alone(const struct rig *rig, int device, int64_t tile)
{
    struct setting setting = plain_setting(rig, UINT64_C(1) << device);
    OPTION(setting, TILE) = tile;
    OPTION(setting, HOST_WIDTH) = 0;
    setting.one_at_a_time = true;
    return setting;
}

/* The time of a product too small to matter. The first run starts the libraries. */
static double probe_latency(struct rig *rig, int device)
{
    run_trial(rig, dpotrf, 32, gpu_alone(rig, device, 8));
    const struct trial trial = run_trial(rig, dpotrf, 64, gpu_alone(rig, device, 8));
    const struct work_total *products = &trial.totals.gpu_work[WORK_GEMM];
    return products->tasks ? products->seconds / (double)products->tasks : 0;
}

/* The next size takes up to 3.4 times as long as the last. */
void probe_gpu(struct rig *rig, struct routine routine, int device, double seconds,
               struct processor *gpu)
{
    gpu->latency = probe_latency(rig, device);
    const double deadline = rig_now(rig) + seconds;
    clear_curves(gpu, routine);
    for (const int64_t *tile = gpu_tiles; *tile; tile++) {
        const double start = rig_now(rig);
        const int64_t n = 3 * *tile;
        struct samples samples = {0};
        if (!rig->predicted && n > largest_order(routine.precision))
            return;
        do {
            const struct trial trial = run_trial(rig, routine, n, gpu_alone(rig, device, *tile));
            if (!trial.gpus)
                return;
            add_sample(&samples, trial.totals.gpu_work, gpu->latency);
        } while (samples.count < REPEATS && rig_now(rig) < deadline);
        add_points(gpu, routine, *tile, &samples);
        gpu->upload_rate = fmax(gpu->upload_rate, median_rate(&samples, WORK_UPLOAD));
        gpu->download_rate = fmax(gpu->download_rate, median_rate(&samples, WORK_DOWNLOAD));
        if (rig_now(rig) + 3.4 * (rig_now(rig) - start) > deadline)
            return;
    }
}
