#include "plan/tuned.h"

#include "kernels_cpu/kernel_sets.h"

static enum factorization_kind kind_of(const struct problem *problem)
{
    return uses_qr(problem) ? FACTOR_QR : FACTOR_CHOLESKY;
}

static const struct choices *choices_for(const struct table *table, const struct problem *problem)
{
    return &table->choices[kind_of(problem)][problem->a.precision];
}

/* The tuner times square factorizations. Its word on sizes holds only for problems like them. */
static bool is_like_a_trial(const struct settings *settings, const struct problem *problem)
{
    return problem->steps & (STEP_CHOLESKY | STEP_QR) && !is_small(&settings->options, problem) &&
           problem->a.rows <= 2 * problem->a.cols && problem->a.cols <= 2 * problem->a.rows;
}

static const struct table *table_for(const struct settings *settings, uint64_t gpus)
{
    return settings->experiment.table ? settings->experiment.table
                                      : profile_table_for(settings->profile, gpus);
}

static void suggest(struct options *options, ashlar_option option, int64_t value)
{
    if (options->value[option] == ASHLAR_AUTO)
        options->value[option] = value;
}

static const struct host_choice *size_class(const struct choices *choices, int64_t n)
{
    const struct host_choice *nearest = NULL;
    double least = 0.51; /* octaves */
    for (int i = 0; i < choices->class_count; i++) {
        double distance = fabs(log2((double)n / (double)choices->classes[i].size));
        if (distance < least) {
            least = distance;
            nearest = &choices->classes[i];
        }
    }
    return nearest;
}

static bool can_run(int64_t kernels)
{
    return kernels == ASHLAR_KERNELS_BLAS ? !ashlar_blas_describe(NULL)
                                          : kernels == ASHLAR_AUTO || kernels_supported(kernels);
}

/* Widths trade a kernel's rate against parallelism, so they hold only for the tuned thread count
 * and kernels. A tile that is set keeps the profile out, and with it the bits stay the same. */
static void choose_for_host(const struct table *table, const struct problem *problem,
                            struct options *options)
{
    const struct host_choice *choice = size_class(choices_for(table, problem), problem->a.cols);
    if (!choice || options->value[ASHLAR_OPTION_TILE] != ASHLAR_AUTO || !can_run(choice->kernels))
        return;
    suggest(options, ASHLAR_OPTION_KERNELS, choice->kernels);
    suggest(options, ASHLAR_OPTION_INNER_BLOCK, choice->inner_block);
    if (options_threads(options) != table->rates.cores ||
        options_kernels(options) !=
            (choice->kernels == ASHLAR_AUTO ? best_kernels() : choice->kernels))
        return;
    suggest(options, ASHLAR_OPTION_TILE, choice->tile);
    suggest(options, ASHLAR_OPTION_NARROW_WIDTH, choice->narrow_width);
}

static const struct curve *dominant_curve(const struct processor *processor,
                                          const struct problem *problem)
{
    return curve_of(processor, problem->a.precision, dominant_work(kind_of(problem)));
}

static const struct curve *gpu_curve(const struct processor *gpu, const struct problem *problem)
{
    return problem->integers ? &gpu->curves[PRECISION_D][WORK_INTEGER]
                             : dominant_curve(gpu, problem);
}

static const struct processor *rates_of(const struct settings *settings, const struct table *table,
                                        int device)
{
    if (settings->experiment.predicted)
        return gpu_rates(&table->rates, device);
    return &table->rates.models[find_model(&table->rates, plugin_get()->devices[device].name)];
}

/* False if the table lacks one. */
static bool find_gpu_rates(const struct settings *settings, const struct table *table,
                           const struct problem *problem, uint64_t gpus, double *rates)
{
    for (uint64_t left = gpus; left; left &= left - 1) {
        *rates = top_rate(gpu_curve(rates_of(settings, table, __builtin_ctzll(left)), problem));
        if (*rates++ == 0)
            return false;
    }
    return true;
}

void tuned_gpu_rates(const struct settings *settings, const struct problem *problem, uint64_t gpus,
                     double *rates)
{
    const struct table *table = table_for(settings, gpus);
    if (table && find_gpu_rates(settings, table, problem, gpus, rates))
        return;
    for (uint64_t left = gpus; left; left &= left - 1)
        *rates++ = rough_gpu_rate(__builtin_ctzll(left), problem);
}

/* The host's rate over the GPUs': in this job, and when the table was tuned. */
struct odds {
    double now, tuned;
};

/* False if the table lacks a rate. */
static bool find_odds(const struct settings *settings, const struct table *table,
                      const struct problem *problem, uint64_t gpus, struct odds *odds)
{
    const struct machine_rates *machine = &table->rates;
    double core = top_rate(dominant_curve(&machine->core, problem)), ours = 0, theirs = 0;
    double rates[MAX_GPUS] = {0};
    if (!find_gpu_rates(settings, table, problem, gpus, rates))
        return false;
    for (int place = 0; place < __builtin_popcountll(gpus); place++)
        ours += rates[place];
    for (int device = 0; device < machine->gpu_count; device++)
        theirs += top_rate(gpu_curve(gpu_rates(machine, device), problem));
    odds->now = core * computing_threads(options_threads(&settings->options), gpus) / ours;
    odds->tuned =
        core * computing_threads(machine->cores, (UINT64_C(1) << machine->gpu_count) - 1) / theirs;
    return core > 0;
}

/* The tuned split corrects the estimate from the rates. A side that the tuner left out stays out,
 * unless it is twice as strong in this job. */
static double host_share(const struct gpu_choice *choice, struct odds odds)
{
    if (choice->size && choice->host_width == 0 && odds.now < 2 * odds.tuned)
        return 0;
    if (choice->size && choice->host_width > 0 && choice->host_width < choice->tile) {
        double corrected = odds.now / odds.tuned * (double)choice->host_width /
                           (double)(choice->tile - choice->host_width);
        return corrected / (1 + corrected);
    }
    return worthwhile_share(odds.now / (1 + odds.now));
}

/* The best B grows about as the square root of n, until the kernel reaches its top rate. */
static int64_t tile_for(const struct table *table, const struct problem *problem, int gpus)
{
    const struct gpu_choice *choice = &choices_for(table, problem)->gpus;
    const struct curve *curve = gpu_curve(gpu_rates(&table->rates, 0), problem);
    double each = (double)problem->a.cols / gpus;
    double growth = each * table->rates.gpu_count / (double)choice->size;
    if (growth >= 1 && growth < 2)
        return choice->tile;
    int64_t scaled = 64 * llround(fmin((double)choice->tile * sqrt(growth), each / 4) / 64);
    return min64(max64(scaled, 32), max64(choice->tile, curve->count ? saturating_size(curve) : 0));
}

static void choose_for_gpus(const struct settings *settings, const struct table *table,
                            const struct problem *problem, uint64_t gpus, struct options *options)
{
    struct odds odds;
    if (!find_odds(settings, table, problem, gpus, &odds))
        return;
    static const struct gpu_choice untuned;
    const struct gpu_choice *choice = &choices_for(table, problem)->gpus;
    if (was_tuned_in_integers(choice) != problem->integers)
        choice = &untuned;
    if (choice->size && !is_tall_qr(problem)) {
        int64_t tile = tile_for(table, problem, __builtin_popcountll(gpus));
        suggest(options, ASHLAR_OPTION_TILE,
                max64(tile, 2 * options->value[ASHLAR_OPTION_HOST_WIDTH]));
    }
    suggest(options, ASHLAR_OPTION_TILE, hybrid_tile(options, problem, gpus));
    suggest(options, ASHLAR_OPTION_HOST_WIDTH,
            host_width_for(host_share(choice, odds), options->value[ASHLAR_OPTION_TILE]));
}

struct options tuned_options(const struct settings *settings, struct options options,
                             const struct problem *problem, uint64_t gpus)
{
    const struct table *table =
        gpus || is_like_a_trial(settings, problem) ? table_for(settings, gpus) : NULL;
    if (table && gpus)
        choose_for_gpus(settings, table, problem, gpus, &options);
    else if (table)
        choose_for_host(table, problem, &options);
    return options;
}

int64_t tuned_products(const struct settings *settings, const struct problem *problem,
                       uint64_t gpus)
{
    const struct table *table = table_for(settings, gpus);
    if (!table)
        return ASHLAR_AUTO;
    const struct gpu_choice *choice = &choices_for(table, problem)->gpus;
    if (choice->integers_from > 0 && problem->a.cols >= choice->integers_from)
        return ASHLAR_PRODUCTS_INTEGER;
    return problem->a.cols <= choice->floats_to ? ASHLAR_PRODUCTS_FLOAT : ASHLAR_AUTO;
}

static bool reaches(const struct table *table, const struct problem *problem)
{
    const struct gpu_choice *choice = &choices_for(table, problem)->gpus;
    return choice->from_size > 0 && min64(problem->a.rows, problem->a.cols) >= choice->from_size;
}

bool tuned_gpus_may_pay(const struct settings *settings, const struct problem *problem)
{
    if (!is_like_a_trial(settings, problem))
        return false;
    const struct table *table = settings->experiment.table;
    if (table)
        return reaches(table, problem);
    for (int rank = 0; (table = profile_table(settings->profile, rank)); rank++)
        if (reaches(table, problem))
            return true;
    return false;
}

/* A refusal holds only while the host is about as strong as it was. */
enum verdict tuned_verdict(const struct settings *settings, const struct problem *problem,
                           uint64_t gpus)
{
    const struct table *table =
        is_like_a_trial(settings, problem) ? table_for(settings, gpus) : NULL;
    struct odds odds;
    if (!table || !choices_for(table, problem)->gpus.size ||
        !find_odds(settings, table, problem, gpus, &odds))
        return VERDICT_NONE;
    if (reaches(table, problem))
        return VERDICT_PAYS;
    return 2 * odds.now > odds.tuned ? VERDICT_DOES_NOT_PAY : VERDICT_NONE;
}
