#include "tools/ashlar/commands/commands.h"

#include "api/experiment.h"
#include "tools/common/failure.h"
#include "tools/common/report.h"

#include <inttypes.h>

static void report_proof(int gpu)
{
    const struct proof *proof = ashlar_private_gpu_proof(gpu);
    if (!proof || !proof->sound) {
        report(stdout, "", "  %s: %s", proof ? "left out" : "not tried",
               proof ? proof->cause : ashlar_last_error());
        return;
    }
    char text[128] = "";
    for (unsigned method = 1, at = 0; method & ALL_FAST_METHODS; method *= 2)
        at += sprintf(text + at, "%s%s %s", at ? ", " : "", method_name(method),
                      proof->methods & method ? "passed" : "left off");
    report(stdout, "", "  %s%s%s", text, *proof->cause ? ": " : "", proof->cause);
}

static void report_gpus(void)
{
    int64_t count = 0;
    if (ashlar_gpu_count(&count) != ASHLAR_SUCCESS)
        report(stdout, "GPUs", "none: %s", ashlar_last_error());
    for (int64_t gpu = 0; gpu < count; gpu++) {
        const char *name = NULL;
        int64_t bytes = 0;
        require(ashlar_gpu_describe(gpu, &name, &bytes));
        report(stdout, gpu == 0 ? "GPUs" : "", "GPU %" PRId64 ": %s, %.1f GiB", gpu, name,
               (double)bytes / (1 << 30));
        if (option_value(NULL, ASHLAR_OPTION_GPUS) >> gpu & 1)
            report_proof((int)gpu);
    }
}

/* An option's value as its variable would give it. */
static const char *option_text(ashlar_option option, char text[static 256])
{
    const int64_t value = option_value(NULL, option);
    if (value == ASHLAR_AUTO)
        return "auto";
    if (option == ASHLAR_OPTION_KERNELS)
        return ashlar_kernels_name((ashlar_kernels)value);
    if (option == ASHLAR_OPTION_GPU_PRODUCTS)
        return value == ASHLAR_PRODUCTS_INTEGER ? "integer" : "float";
    if (option != ASHLAR_OPTION_GPUS) {
        sprintf(text, "%" PRId64, value);
        return text;
    }
    if (value == 0 || value == ASHLAR_ALL_GPUS)
        return value ? "all" : "none";
    for (int gpu = 0, length = 0; value >> gpu; gpu++)
        if (value >> gpu & 1)
            length += sprintf(text + length, length ? ",%d" : "%d", gpu);
    return text;
}

static void report_options(void)
{
    static const char *const names[] = {
        [ASHLAR_OPTION_NUM_THREADS] = "NUM_THREADS",
        [ASHLAR_OPTION_GPUS] = "GPUS",
        [ASHLAR_OPTION_TILE] = "TILE",
        [ASHLAR_OPTION_HOST_WIDTH] = "HOST_WIDTH",
        [ASHLAR_OPTION_NARROW_WIDTH] = "NARROW_WIDTH",
        [ASHLAR_OPTION_INNER_BLOCK] = "INNER_BLOCK",
        [ASHLAR_OPTION_KERNELS] = "KERNELS",
        [ASHLAR_OPTION_GPU_MEMORY] = "GPU_MEMORY",
        [ASHLAR_OPTION_VERBOSE] = "VERBOSE",
        [ASHLAR_OPTION_TIMING] = "TIMING",
        [ASHLAR_OPTION_DIRECT_DOWNLOAD] = "DIRECT_DOWNLOAD",
        [ASHLAR_OPTION_GPU_PRODUCTS] = "GPU_PRODUCTS",
    };
    char text[256];
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        report(stdout, k == 0 ? "options" : "", "ASHLAR_%s=%s", names[k],
               option_text((ashlar_option)k, text));
}

static void run_info(int argc, char **argv)
{
    read_options(&info_subcommand, argc, argv, (const struct parameter[]){{0}}, 0, 0);
    start_library();
    char text[256];
    report(stdout, "version", "%s", ashlar_version());
    report(stdout, "threads", "%s on the host", option_text(ASHLAR_OPTION_NUM_THREADS, text));
    report(stdout, "kernels", "%s", option_text(ASHLAR_OPTION_KERNELS, text));
    const char *blas = NULL;
    if (ashlar_blas_describe(&blas) == ASHLAR_SUCCESS)
        report(stdout, "BLAS", "%s", blas);
    else
        report(stdout, "BLAS", "none: %s", ashlar_last_error());
    report_gpus();
    const char *profile = NULL;
    require(ashlar_profile_describe(NULL, &profile));
    report(stdout, "profile", "%s", profile);
    report_options();
}

const struct subcommand info_subcommand = {
    .name = "info",
    .arguments = "",
    .summary = "Show the devices, libraries and options that Ashlar would use",
    .details = "Says why there is no GPU, BLAS library or tuning profile, if there is none, and\n"
               "what each GPU made of small problems with known answers. Each option is set by\n"
               "the environment variable that is shown.\n",
    .run = run_info,
};
