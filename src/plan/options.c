#include "plan/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/errors.h"
#include "base/machine.h"
#include "kernels_cpu/kernel_sets.h"
#include "runtime/device/plugin.h"

/* A parser reads one value from *text, and moves *text past it. */

static bool parse_number(const char **text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(*text, &end, 10);
    bool valid = end != *text && errno == 0 && *value >= 0;
    *text = end;
    return valid;
}

static bool skip_word(const char **text, const char *word)
{
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static bool parse_bytes(const char **text, int64_t *value)
{
    if (!parse_number(text, value))
        return false;
    int shift = skip_word(text, "K")   ? 10
                : skip_word(text, "M") ? 20
                : skip_word(text, "G") ? 30
                                       : 0;
    return !__builtin_mul_overflow(*value, INT64_C(1) << shift, value);
}

static bool parse_gpus(const char **text, int64_t *value)
{
    *value = skip_word(text, "all") ? ASHLAR_ALL_GPUS : 0;
    if (*value || skip_word(text, "none"))
        return true;
    do {
        int64_t gpu;
        if (!parse_number(text, &gpu) || gpu >= MAX_GPUS)
            return false;
        *value |= INT64_C(1) << gpu;
    } while (skip_word(text, ","));
    return true;
}

static bool parse_kernels(const char **text, int64_t *value)
{
    for (*value = 0; *value < KERNEL_SETS; ++*value)
        if (skip_word(text, kernel_sets[*value].name))
            return true;
    return false;
}

static bool parse_products(const char **text, int64_t *value)
{
    *value = skip_word(text, "integer") ? ASHLAR_PRODUCTS_INTEGER : ASHLAR_PRODUCTS_FLOAT;
    return *value == ASHLAR_PRODUCTS_INTEGER || skip_word(text, "float");
}

enum { MOST_THREADS = 4096, WIDEST = 65536 };

static const struct option_rule {
    const char *variable;
    int64_t least, most;
    bool (*parse)(const char **text, int64_t *value);
    const char *expected;
} rules[OPTIONS] = {
    [ASHLAR_OPTION_NUM_THREADS] = {"ASHLAR_NUM_THREADS", 1, MOST_THREADS, parse_number,
                                   "1 to 4096"},
    [ASHLAR_OPTION_GPUS] = {"ASHLAR_GPUS", 0, ASHLAR_ALL_GPUS, parse_gpus,
                            "none, all, or a list such as 0,2"},
    [ASHLAR_OPTION_TILE] = {"ASHLAR_TILE", 1, WIDEST, parse_number, "1 to 65536"},
    [ASHLAR_OPTION_HOST_WIDTH] = {"ASHLAR_HOST_WIDTH", 0, WIDEST, parse_number, "0 to 65536"},
    [ASHLAR_OPTION_NARROW_WIDTH] = {"ASHLAR_NARROW_WIDTH", 1, WIDEST, parse_number, "1 to 65536"},
    [ASHLAR_OPTION_INNER_BLOCK] = {"ASHLAR_INNER_BLOCK", 1, WIDEST, parse_number, "1 to 65536"},
    [ASHLAR_OPTION_KERNELS] = {"ASHLAR_KERNELS", 0, KERNEL_SETS - 1, parse_kernels,
                               "blas, avx2, avx512 or neon"},
    [ASHLAR_OPTION_GPU_MEMORY] = {"ASHLAR_GPU_MEMORY", 0, INT64_MAX, parse_bytes,
                                  "a whole number of bytes, which K, M or G may follow"},
    [ASHLAR_OPTION_VERBOSE] = {"ASHLAR_VERBOSE", 0, 1, parse_number, "0 or 1"},
    [ASHLAR_OPTION_TIMING] = {"ASHLAR_TIMING", 0, 1, parse_number, "0 or 1"},
    [ASHLAR_OPTION_DIRECT_DOWNLOAD] = {"ASHLAR_DIRECT_DOWNLOAD", 0, 1, parse_number, "0 or 1"},
    [ASHLAR_OPTION_GPU_PRODUCTS] = {"ASHLAR_GPU_PRODUCTS", 0, 1, parse_products,
                                    "auto, float or integer"},
};

ashlar_status option_check_key(ashlar_option option)
{
    return (unsigned)option < OPTIONS
               ? ASHLAR_SUCCESS
               : fail(ASHLAR_ERROR_ARGUMENT, "option is %d, which names no option", (int)option);
}

ashlar_status option_check_value(ashlar_option option, int64_t value)
{
    const struct option_rule *rule = &rules[option];
    if (value == ASHLAR_AUTO)
        return ASHLAR_SUCCESS;
    if (value < rule->least || value > rule->most)
        return fail(ASHLAR_ERROR_SETTING, "%s is %" PRId64 ", but must be %s", rule->variable,
                    value, rule->expected);
    if (option == ASHLAR_OPTION_KERNELS && !kernels_supported(value))
        return fail(ASHLAR_ERROR_SETTING, "%s is %s, which this CPU cannot run", rule->variable,
                    kernel_sets[value].name);
    return ASHLAR_SUCCESS;
}

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

ashlar_status option_parse(ashlar_option option, const char *text, int64_t *value)
{
    const struct option_rule *rule = &rules[option];
    const char *rest = skip_spaces(text);
    *value = ASHLAR_AUTO;
    bool parsed = !*rest || skip_word(&rest, "auto") || rule->parse(&rest, value);
    if (!parsed || *skip_spaces(rest))
        return fail(ASHLAR_ERROR_SETTING, "%s is \"%.80s\", but must be %s", rule->variable, text,
                    rule->expected);
    return option_check_value(option, *value);
}

ashlar_status options_check_together(const struct options *options)
{
    int64_t tile = options->value[ASHLAR_OPTION_TILE];
    int64_t host_width = options->value[ASHLAR_OPTION_HOST_WIDTH];
    if (tile != ASHLAR_AUTO && host_width > tile)
        return fail(ASHLAR_ERROR_SETTING,
                    "ASHLAR_HOST_WIDTH is %" PRId64 ", but must be at most ASHLAR_TILE, %" PRId64,
                    host_width, tile);
    return ASHLAR_SUCCESS;
}

/* The variable is another library's, so a value that makes no sense is passed over, as it is there.
 * It may list a count for each level of nesting. */
static int64_t threads_in(const char *variable)
{
    const char *text = getenv(variable);
    int64_t threads;
    return text && parse_number(&text, &threads) && threads > 0 ? min64(threads, MOST_THREADS)
                                                                : ASHLAR_AUTO;
}

/* A drop-in stands in for either library, so it keeps within both limits. */
static int64_t blas_threads(void)
{
    int64_t openblas = threads_in("OPENBLAS_NUM_THREADS"), mkl = threads_in("MKL_NUM_THREADS");
    return openblas == ASHLAR_AUTO || (mkl != ASHLAR_AUTO && mkl < openblas) ? mkl : openblas;
}

ashlar_status options_from_environment(struct options *options, void (*warn)(const char *message))
{
    int64_t *value = options->value;
    for (int option = 0; option < OPTIONS; option++)
        value[option] = ASHLAR_AUTO;
    for (int option = 0; option < OPTIONS; option++) {
        const char *text = getenv(rules[option].variable);
        if (!text ||
            (!option_parse(option, text, &value[option]) && !options_check_together(options)))
            continue;
        if (!warn)
            return ASHLAR_ERROR_SETTING;
        warn(ashlar_last_error());
        value[option] = ASHLAR_AUTO;
    }
    if (value[ASHLAR_OPTION_NUM_THREADS] == ASHLAR_AUTO && warn)
        value[ASHLAR_OPTION_NUM_THREADS] = blas_threads();
    if (value[ASHLAR_OPTION_NUM_THREADS] == ASHLAR_AUTO)
        value[ASHLAR_OPTION_NUM_THREADS] = threads_in("OMP_NUM_THREADS");
    return ASHLAR_SUCCESS;
}

int options_threads(const struct options *options)
{
    return options_threads_up_to(options, MOST_CPUS);
}

int options_threads_up_to(const struct options *options, int useful)
{
    int64_t threads = options->value[ASHLAR_OPTION_NUM_THREADS];
    machine_follow();
    return threads == ASHLAR_AUTO ? machine_cores_up_to(useful) : (int)threads;
}

ashlar_kernels options_kernels(const struct options *options)
{
    int64_t kernels = options->value[ASHLAR_OPTION_KERNELS];
    return kernels == ASHLAR_AUTO ? best_kernels() : (ashlar_kernels)kernels;
}
