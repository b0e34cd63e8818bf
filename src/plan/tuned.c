#include "plan/tuned.h"

static enum factorization_kind kind_of(const struct draft *draft)
{
    return draft->problem->algorithm->tiles->tuned_as;
}

static const struct choices *choices_for(const struct table *table, const struct draft *draft)
{
    return &table->choices[kind_of(draft)][draft->problem->a.precision];
}

/* The tuner times square factorizations. Its word on sizes holds only for problems like them. */
static bool is_like_a_trial(const struct draft *draft)
{
    struct view a = draft->problem->a;
    return draft->problem->algorithm->effect == FACTORS_A && !draft->is_small &&
           a.rows <= 2 * a.cols && a.cols <= 2 * a.rows;
}

static const struct table *table_for(const struct draft *draft, uint64_t gpus)
{
    const struct settings *settings = draft->settings;
    return settings->experiment.table ? settings->experiment.table
                                      : profile_table_for(settings->profile, gpus);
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
static void choose_for_host(struct draft *draft, const struct table *table)
{
    const struct host_choice *choice =
        size_class(choices_for(table, draft), draft->problem->a.cols);
    if (!choice || !is_left_to_us(draft, ASHLAR_OPTION_TILE) || !can_run(choice->kernels))
        return;
    suggest(draft, ASHLAR_OPTION_KERNELS, choice->kernels);
    suggest(draft, ASHLAR_OPTION_INNER_BLOCK, choice->inner_block);
    if (draft->threads != table->rates.cores ||
        options_kernels(&draft->options) !=
            (choice->kernels == ASHLAR_AUTO ? best_kernels() : choice->kernels))
        return;
    suggest(draft, ASHLAR_OPTION_TILE, choice->tile);
    suggest(draft, ASHLAR_OPTION_NARROW_WIDTH, choice->narrow_width);
}

static const struct curve *dominant_curve(const struct processor *processor,
                                          const struct draft *draft)
{
    return curve_of(processor, draft->problem->a.precision, dominant_work(kind_of(draft)));
}

static const struct curve *gpu_curve(const struct processor *gpu, const struct draft *draft)
{
    return draft->hardware.integers ? &gpu->curves[PRECISION_D][WORK_INTEGER]
                                    : dominant_curve(gpu, draft);
}

static const struct processor *rates_of(const struct draft *draft, const struct table *table,
                                        int device)
{
    if (modelled(draft))
        return gpu_rates(&table->rates, device);
    return &table->rates.models[find_model(&table->rates, plugin_get()->devices[device].name)];
}

/* Their sum, or 0 if the table lacks one. */
static double find_gpu_rates(const struct draft *draft, const struct table *table, uint64_t gpus,
                             double *rates)
{
    double sum = 0;
    for (uint64_t left = gpus; left; left &= left - 1) {
        sum += *rates = top_rate(gpu_curve(rates_of(draft, table, __builtin_ctzll(left)), draft));
        if (*rates++ == 0)
            return 0;
    }
    return sum;
}

bool tuned_gpu_rates(const struct draft *draft, double *rates)
{
    const struct table *table = table_for(draft, draft->gpus);
    return table && find_gpu_rates(draft, table, draft->gpus, rates) > 0;
}

/* The host's rate over the GPUs': in this job, and when the table was tuned. */
struct odds {
    double now, tuned;
};

/* False if the table lacks a rate. */
static bool find_odds(const struct draft *draft, const struct table *table, uint64_t gpus,
                      struct odds *odds)
{
    const struct machine_rates *machine = &table->rates;
    double core = top_rate(dominant_curve(&machine->core, draft)), rates[MAX_GPUS];
    double ours = find_gpu_rates(draft, table, gpus, rates), theirs = 0;
    if (ours == 0)
        return false;
    for (int device = 0; device < machine->gpu_count; device++)
        theirs += top_rate(gpu_curve(gpu_rates(machine, device), draft));
    odds->now = core * computing_threads(draft->threads, gpus) / ours;
    odds->tuned = core * computing_threads(machine->cores, all_gpus(machine->gpu_count)) / theirs;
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
static int64_t tile_for(const struct draft *draft, const struct table *table)
{
    const struct gpu_choice *choice = &choices_for(table, draft)->gpus;
    const struct curve *curve = gpu_curve(gpu_rates(&table->rates, 0), draft);
    double each = (double)draft->problem->a.cols / draft->hardware.gpus;
    double growth = each * table->rates.gpu_count / (double)choice->size;
    if (growth >= 1 && growth < 2)
        return choice->tile;
    int64_t scaled = 64 * llround(fmin((double)choice->tile * sqrt(growth), each / 4) / 64);
    return min64(max64(scaled, 32), max64(choice->tile, curve->count ? saturating_size(curve) : 0));
}

static void choose_for_gpus(struct draft *draft, const struct table *table)
{
    struct odds odds;
    if (!find_odds(draft, table, draft->gpus, &odds))
        return;
    static const struct gpu_choice untuned;
    const struct gpu_choice *choice = &choices_for(table, draft)->gpus;
    if (was_tuned_in_integers(choice) != draft->hardware.integers)
        choice = &untuned;
    if (choice->size && !is_tall(draft->problem))
        suggest(draft, ASHLAR_OPTION_TILE,
                max64(tile_for(draft, table), 2 * draft->options.value[ASHLAR_OPTION_HOST_WIDTH]));
    draft->host_share = host_share(choice, odds);
}

void follow_profile(struct draft *draft)
{
    const struct table *table =
        draft->gpus || is_like_a_trial(draft) ? table_for(draft, draft->gpus) : NULL;
    if (table)
        (draft->gpus ? choose_for_gpus : choose_for_host)(draft, table);
}

int64_t tuned_products(const struct draft *draft)
{
    const struct table *table = table_for(draft, draft->gpus);
    if (!table)
        return ASHLAR_AUTO;
    const struct gpu_choice *choice = &choices_for(table, draft)->gpus;
    if (choice->integers_from > 0 && draft->problem->a.cols >= choice->integers_from)
        return ASHLAR_PRODUCTS_INTEGER;
    return draft->problem->a.cols <= choice->floats_to ? ASHLAR_PRODUCTS_FLOAT : ASHLAR_AUTO;
}

static bool reaches(const struct table *table, const struct draft *draft)
{
    const struct gpu_choice *choice = &choices_for(table, draft)->gpus;
    return choice->from_size > 0 &&
           min64(draft->problem->a.rows, draft->problem->a.cols) >= choice->from_size;
}

bool tuned_gpus_may_pay(const struct draft *draft)
{
    if (!is_like_a_trial(draft))
        return false;
    const struct table *table = draft->settings->experiment.table;
    if (table)
        return reaches(table, draft);
    for (int rank = 0; (table = profile_table(draft->settings->profile, rank)); rank++)
        if (reaches(table, draft))
            return true;
    return false;
}

/* A refusal holds only while the host is about as strong as it was. */
enum verdict tuned_verdict(const struct draft *draft, uint64_t gpus)
{
    const struct table *table = is_like_a_trial(draft) ? table_for(draft, gpus) : NULL;
    struct odds odds;
    if (!table || !choices_for(table, draft)->gpus.size || !find_odds(draft, table, gpus, &odds))
        return VERDICT_NONE;
    if (reaches(table, draft))
        return VERDICT_PAYS;
    return 2 * odds.now > odds.tuned ? VERDICT_DOES_NOT_PAY : VERDICT_NONE;
}
