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

/* ---- Which ---- */

static bool would_pay_untuned(const struct draft *draft)
{
    double seconds = draft->flops / rough_host_rate(draft, draft->threads);
    double bytes = view_bytes(draft->problem->a) + view_bytes(draft->problem->b);
    return seconds > GPU_WORTHWHILE_SECONDS && seconds > 4 * bytes / GPU_LINK_BYTES_PER_SECOND;
}

/* Starts CUDA. */
static int visible_count(const struct draft *draft)
{
    return modelled(draft) ? modelled(draft)->gpu_count : plugin_get()->count;
}

static uint64_t gpus_that_pay(const struct draft *draft)
{
    if (draft->is_small)
        return 0;
    bool untuned = would_pay_untuned(draft);
    if (!(untuned || tuned_gpus_may_pay(draft)) || !(modelled(draft) || plugin_may_find_gpus()))
        return 0;
    uint64_t all = all_gpus(visible_count(draft));
    enum verdict verdict = all ? tuned_verdict(draft, all) : VERDICT_NONE;
    return verdict == VERDICT_PAYS || (verdict == VERDICT_NONE && untuned) ? all : 0;
}

static ashlar_status take_named_gpus(struct draft *draft, uint64_t named)
{
    int count = visible_count(draft);
    if (named == ASHLAR_ALL_GPUS || count == 0)
        named = all_gpus(count);
    if (named & ~all_gpus(count))
        return fail(ASHLAR_ERROR_SETTING, "ASHLAR_GPUS names GPU %d, but only %d are visible",
                    __builtin_ctzll(named & ~all_gpus(count)), count);
    draft->gpus = named;
    return ASHLAR_SUCCESS;
}

ashlar_status choose_gpus(struct draft *draft, const struct limits *limits)
{
    const int64_t *value = draft->options.value;
    int64_t wanted = value[ASHLAR_OPTION_GPUS], host_width = value[ASHLAR_OPTION_HOST_WIDTH];
    ashlar_status status = ASHLAR_SUCCESS;
    if (limits->resident) {
        draft->gpus = wanted & UINT64_C(1) << limits->holder;
        return draft->gpus
                   ? ASHLAR_SUCCESS
                   : fail(ASHLAR_ERROR_SETTING,
                          "an array is on GPU %d, which ASHLAR_GPUS leaves out", limits->holder);
    }
    if (wanted == 0 || limits->left_out == ASHLAR_ALL_GPUS ||
        limits->lacking & draft->problem->algorithm->needs ||
        (host_width != ASHLAR_AUTO && host_width == value[ASHLAR_OPTION_TILE]))
        return ASHLAR_SUCCESS;
    if (wanted == ASHLAR_AUTO)
        draft->gpus = gpus_that_pay(draft);
    else
        status = take_named_gpus(draft, wanted);
    draft->gpus &= ~limits->left_out;
    return status;
}

/* ---- How ---- */

/* How many times as fast the GPUs multiply doubles as integers, roughly and at the least. */
static double rough_integer_gain(uint64_t gpus, const struct machine_rates *machine)
{
    double least = INFINITY;
    for (uint64_t left = gpus; left; left &= left - 1) {
        int device = __builtin_ctzll(left);
        if (machine) {
            const struct curve *curves = gpu_rates(machine, device)->curves[PRECISION_D];
            least = fmin(least, top_rate(&curves[WORK_INTEGER]) / top_rate(&curves[WORK_GEMM]));
        } else {
            const struct device_info *info = &plugin_get()->devices[device];
            least = fmin(least, info->integer_rate / fmax(1, info->double_rate));
        }
    }
    return least;
}

static bool integers_pay(const struct draft *draft, double gain)
{
    int64_t asked = draft->options.value[ASHLAR_OPTION_GPU_PRODUCTS];
    if (asked == ASHLAR_AUTO)
        asked = tuned_products(draft);
    if (asked != ASHLAR_AUTO)
        return asked == ASHLAR_PRODUCTS_INTEGER;
    int64_t least = draft->hardware.weak_doubles ? WEAK_INTEGER_ORDER : STRONG_INTEGER_ORDER;
    return gain >= LEAST_INTEGER_GAIN && draft->problem->a.cols >= least;
}

void choose_methods(struct draft *draft, const struct limits *limits, struct graph_plan *plan)
{
    double gain = is_single(plan->precision) ? 0 : rough_integer_gain(draft->gpus, modelled(draft));
    struct hardware *hardware = &draft->hardware;
    const struct algorithm *algorithm = draft->problem->algorithm;
    unsigned off = limits->lacking | draft->settings->experiment.methods_off;
    plan->methods = (algorithm->methods & ~off) | algorithm->needs;
    hardware->gpus = count_gpus(draft->gpus);
    hardware->resident = limits->resident;
    hardware->weak_doubles = gain >= GAIN_OF_WEAK_DOUBLES;
    hardware->integers = plan->methods & FAST_INTEGERS && plan->precision == PRECISION_D &&
                         !limits->is_part && gain != 0 && integers_pay(draft, gain);
    if (!hardware->integers)
        plan->methods &= ~FAST_INTEGERS;
}

/* In flop/s, by place, from the cards' attributes. Returns their sum. */
static double rough_gpu_rates(const struct draft *draft, double *rates)
{
    double sum = 0;
    for (uint64_t left = draft->gpus; left; left &= left - 1) {
        const struct device_info *info = &plugin_get()->devices[__builtin_ctzll(left)];
        sum += *rates++ = fmax(1, draft->hardware.integers                 ? info->integer_rate
                                  : is_single(draft->problem->a.precision) ? info->single_rate
                                                                           : info->double_rate);
    }
    return sum;
}

double rough_host_share(const struct draft *draft, const struct graph_plan *plan)
{
    double host = rough_host_rate(draft, plan->threads), rates[MAX_GPUS];
    return worthwhile_share(host / (host + rough_gpu_rates(draft, rates)));
}

/* The tile to try after one that the GPUs could not hold enough columns of, or 0. */
static int64_t narrower_tile(const struct options *options, int64_t tile)
{
    int64_t half = round_up(tile / 2, NARROWEST_TILE);
    bool possible = options->value[ASHLAR_OPTION_TILE] == ASHLAR_AUTO && tile > NARROWEST_TILE &&
                    half >= 2 * options->value[ASHLAR_OPTION_HOST_WIDTH];
    return possible ? half : 0;
}

/* Out of core, each element that crosses the link serves one multiply-add for each column held. So
 * with fewer columns than this on each, the GPUs are slower than the host. */
static double columns_to_beat_the_host(const struct draft *draft, enum precision precision)
{
    double elements =
        count_gpus(draft->gpus) * GPU_LINK_BYTES_PER_SECOND / (double)element_bytes(precision);
    return rough_host_rate(draft, draft->threads) / (is_complex(precision) ? 8 : 2) / elements;
}

void plan_devices(const struct draft *draft, const struct limits *limits, struct graph_plan *plan)
{
    const int64_t *value = draft->options.value;
    int64_t tile = plan->tiling.tile, cap = value[ASHLAR_OPTION_GPU_MEMORY];
    if (!tuned_gpu_rates(draft, plan->gpu_rates))
        rough_gpu_rates(draft, plan->gpu_rates);
    plan->gpu_memory = cap == ASHLAR_AUTO ? INT64_MAX : cap;
    if (!draft->hardware.weak_doubles &&
        value[ASHLAR_OPTION_GPU_PRODUCTS] != ASHLAR_PRODUCTS_INTEGER)
        plan->integer_depth = STRONG_INTEGER_DEPTH;
    plan->direct_download = value[ASHLAR_OPTION_DIRECT_DOWNLOAD] == 1;
    plan->worthwhile_strips =
        narrower_tile(&draft->settings->options, tile) ? ROOMY_STRIPS : LEAST_STRIPS;
    if (is_left_to_us(draft, ASHLAR_OPTION_GPUS) && !limits->resident)
        plan->worthwhile_strips =
            max64(plan->worthwhile_strips,
                  LEAST_STRIPS + (int64_t)columns_to_beat_the_host(draft, plan->precision) / tile);
}

/* Narrower tiles are for when no GPU is large enough. */
struct limits plan_retreat(const struct settings *settings, struct limits limits,
                           const struct graph *graph)
{
    const struct fleet *fleet = &graph->fleet;
    uint64_t faulty = graph->engine.outcome.faults.gpus, all = graph->plan.gpus;
    limits.lacking |= fleet->lacking;
    if (fleet->lacking && !faulty)
        return limits;
    limits.tile =
        fleet->too_small == all ? narrower_tile(&settings->options, graph->plan.tiling.tile) : 0;
    if (!limits.tile)
        limits.left_out |= faulty ? faulty : fleet->too_small ? fleet->too_small : all;
    return limits;
}
