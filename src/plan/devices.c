#include "plan/devices.h"

#include "base/errors.h"
#include "plan/tuned.h"
#include "runtime/device/strips.h"

/* Untuned, a GPU is worth starting for work that would take the host this long, and several times
 * as long as moving the data would. */
#define GPU_WORTHWHILE_SECONDS 0.25
#define GPU_LINK_BYTES_PER_SECOND 10e9

enum { NARROWEST_TILE = 32 };

/* Untuned, integers pay on a card with the first gain from a small order, even in shallow products;
 * and with the second from a large one, in deep products. */
#define GAIN_OF_WEAK_DOUBLES 4
#define LEAST_INTEGER_GAIN 1.4
enum { WEAK_INTEGER_ORDER = 2048, STRONG_INTEGER_ORDER = 24576 };
enum { STRONG_INTEGER_DEPTH = 4096 };

static bool would_pay_untuned(const struct options *options, const struct problem *problem)
{
    if (is_small(options, problem))
        return false;
    double seconds = 2 * real_cost(problem) /
                     rough_host_rate(options, problem->a.precision, options_threads(options));
    double moving = 2 * (bytes_of(problem->a) + bytes_of(problem->b)) / GPU_LINK_BYTES_PER_SECOND;
    return seconds > GPU_WORTHWHILE_SECONDS && seconds > 2 * moving;
}

/* Starts CUDA. */
static int visible_count(const struct settings *settings)
{
    return settings->experiment.predicted ? settings->experiment.table->rates.gpu_count
                                          : plugin_get()->count;
}

static uint64_t gpus_that_pay(const struct settings *settings, const struct problem *problem)
{
    bool untuned = would_pay_untuned(&settings->options, problem);
    if (!(untuned || tuned_gpus_may_pay(settings, problem)) ||
        !(settings->experiment.predicted || plugin_may_find_gpus()))
        return 0;
    uint64_t all = (UINT64_C(1) << visible_count(settings)) - 1;
    enum verdict verdict = all ? tuned_verdict(settings, problem, all) : VERDICT_NONE;
    return verdict == VERDICT_PAYS || (verdict == VERDICT_NONE && untuned) ? all : 0;
}

ashlar_status choose_gpus(const struct settings *settings, const struct problem *problem,
                          uint64_t *gpus)
{
    const int64_t *value = settings->options.value;
    int64_t wanted = value[ASHLAR_OPTION_GPUS], host_width = value[ASHLAR_OPTION_HOST_WIDTH];
    *gpus = 0;
    if (wanted == 0 || (host_width != ASHLAR_AUTO && host_width == value[ASHLAR_OPTION_TILE]))
        return ASHLAR_SUCCESS;
    if (wanted == ASHLAR_AUTO) {
        *gpus = gpus_that_pay(settings, problem);
        return ASHLAR_SUCCESS;
    }
    int count = visible_count(settings);
    uint64_t visible = (UINT64_C(1) << count) - 1;
    if (wanted == ASHLAR_ALL_GPUS || count == 0)
        wanted = (int64_t)visible;
    if (wanted & ~visible)
        return fail(ASHLAR_ERROR_SETTING, "ASHLAR_GPUS names GPU %d, but only %d are visible",
                    __builtin_ctzll(wanted & ~visible), count);
    *gpus = wanted;
    return ASHLAR_SUCCESS;
}

ashlar_status choose_holder(const struct settings *settings, int device, uint64_t *gpus)
{
    *gpus = UINT64_C(1) << device;
    if (settings->options.value[ASHLAR_OPTION_GPUS] & *gpus)
        return ASHLAR_SUCCESS;
    return fail(ASHLAR_ERROR_SETTING, "an array is on GPU %d, which ASHLAR_GPUS leaves out",
                device);
}

int64_t narrower_tile(const struct options *options, int64_t tile)
{
    int64_t half = round_up(tile / 2, NARROWEST_TILE);
    bool possible = options->value[ASHLAR_OPTION_TILE] == ASHLAR_AUTO && tile > NARROWEST_TILE &&
                    half >= 2 * options->value[ASHLAR_OPTION_HOST_WIDTH];
    return possible ? half : 0;
}

/* Out of core, each element that crosses the link serves one multiply-add for each column held. So
 * with fewer columns than this on each, the GPUs are slower than the host. */
static double columns_to_beat_the_host(const struct options *options, const struct graph_plan *plan)
{
    double host = rough_host_rate(options, plan->precision, options_threads(options));
    double elements = __builtin_popcountll(plan->gpus) * GPU_LINK_BYTES_PER_SECOND /
                      (double)element_bytes(plan->precision);
    return host / (is_complex(plan->precision) ? 8 : 2) / elements;
}

/* How many times as fast the GPUs multiply doubles as integers, roughly and at the least. */
static double rough_integer_gain(uint64_t gpus, const struct machine_rates *modelled)
{
    double least = INFINITY;
    for (uint64_t left = gpus; left; left &= left - 1) {
        int device = __builtin_ctzll(left);
        if (modelled) {
            const struct curve *curves = gpu_rates(modelled, device)->curves[PRECISION_D];
            least = fmin(least, top_rate(&curves[WORK_INTEGER]) / top_rate(&curves[WORK_GEMM]));
        } else {
            const struct device_info *info = &plugin_get()->devices[device];
            least = fmin(least, info->integer_rate / fmax(1, info->double_rate));
        }
    }
    return least;
}

void choose_products(const struct settings *settings, uint64_t gpus, unsigned methods,
                     struct problem *problem)
{
    const struct experiment *experiment = &settings->experiment;
    if (!gpus || is_single(problem->a.precision))
        return;
    double gain =
        rough_integer_gain(gpus, experiment->predicted ? &experiment->table->rates : NULL);
    problem->weak_doubles = gain >= GAIN_OF_WEAK_DOUBLES;
    if (!(methods & FAST_INTEGERS) || !(problem->steps & STEP_CHOLESKY) ||
        problem->a.precision != PRECISION_D || problem->given || gain == 0)
        return;
    int64_t asked = settings->options.value[ASHLAR_OPTION_GPU_PRODUCTS];
    if (asked == ASHLAR_AUTO)
        asked = tuned_products(settings, problem, gpus);
    int64_t least = problem->weak_doubles ? WEAK_INTEGER_ORDER : STRONG_INTEGER_ORDER;
    problem->integers = asked == ASHLAR_AUTO
                            ? gain >= LEAST_INTEGER_GAIN && problem->a.cols >= least
                            : asked == ASHLAR_PRODUCTS_INTEGER;
}

unsigned methods_for(const struct problem *problem)
{
    return (problem->steps & STEP_QR ? FAST_PANELS : 0) | (problem->integers ? FAST_INTEGERS : 0);
}

void plan_devices(const struct settings *settings, const struct problem *problem, bool resident,
                  struct graph_plan *plan)
{
    const struct options *options = &settings->options;
    int64_t tile = plan->tiling.tile;
    tuned_gpu_rates(settings, problem, plan->gpus, plan->gpu_rates);
    if (!problem->weak_doubles &&
        options->value[ASHLAR_OPTION_GPU_PRODUCTS] != ASHLAR_PRODUCTS_INTEGER)
        plan->integer_depth = STRONG_INTEGER_DEPTH;
    plan->direct_download = options->value[ASHLAR_OPTION_DIRECT_DOWNLOAD] == 1;
    plan->worthwhile_strips = narrower_tile(options, tile) ? ROOMY_STRIPS : LEAST_STRIPS;
    if (options->value[ASHLAR_OPTION_GPUS] == ASHLAR_AUTO && !resident)
        plan->worthwhile_strips =
            max64(plan->worthwhile_strips,
                  LEAST_STRIPS + (int64_t)columns_to_beat_the_host(options, plan) / tile);
}
