#include "support/setups.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

#include "kernels_gpu/sim/control.h"

static ashlar_context *context;
static void *plugin;
static const struct sim_control *control;
static int64_t gpu_count;
static int kernel_count;
static int64_t kernels[8];

bool setups_begin(bool on_gpus)
{
    if (ashlar_context_create(&context))
        return false;
    for (int k = 0; ashlar_kernels_name(k); k++)
        if (!ashlar_set_option(context, ASHLAR_OPTION_KERNELS, k))
            kernels[kernel_count++] = k;
    const char *path = getenv("ASHLAR_CUDA_PLUGIN");
    plugin = on_gpus && path ? dlopen(path, RTLD_NOW) : NULL;
    control = plugin_symbol(SIM_CONTROL_SYMBOL);
    if (control)
        control->set_multiprocessors(SLOW_GPU, 132 / SLOWER_BY);
    if (on_gpus && ashlar_gpu_count(&gpu_count)) {
        print_error("no GPUs: %s\n", ashlar_last_error());
        return false;
    }
    return true;
}

void *plugin_symbol(const char *name)
{
    return plugin ? dlsym(plugin, name) : NULL;
}

void setups_end(void)
{
    free_kept();
    ashlar_context_destroy(context);
}

const struct sim_control *simulator(void)
{
    return control;
}

int setup_count(void)
{
    return 8 * (gpu_count ? 4 : kernel_count);
}

void set_option(ashlar_context *target, ashlar_option option, int64_t value)
{
    expect_equal(ashlar_set_option(target, option, value), ASHLAR_SUCCESS);
}

int64_t statistic(ashlar_statistic which)
{
    int64_t value = -1;
    expect_equal(ashlar_last_statistic(which, &value), ASHLAR_SUCCESS);
    return value;
}

void set_tiles(struct setup s, int64_t tile, int64_t host_width, int64_t narrow_width)
{
    set_option(s.context, ASHLAR_OPTION_TILE, tile);
    set_option(s.context, ASHLAR_OPTION_HOST_WIDTH, host_width);
    set_option(s.context, ASHLAR_OPTION_NARROW_WIDTH, narrow_width);
    describe_case("setup %d: %c, layout %d, uplo %c, tiles %" PRId64 "/%" PRId64 "/%" PRId64,
                  s.number, s.type, s.layout, s.uplo, tile, host_width, narrow_width);
}

struct setup setup_number(int number)
{
    free_kept();
    seed_random(number);
    if (control) {
        expect_equal(control->violations(), 0);
        control->reseed(number);
    }
    int side = number % (setup_count() / 8), rest = number / (setup_count() / 8);
    struct setup s = {context,
                      number,
                      "dzsc"[rest % 4],
                      (rest + rest / 4) % 2 ? ASHLAR_ROW_MAJOR : ASHLAR_COL_MAJOR,
                      "LU"[random_between(0, 1)],
                      gpu_count > 0};
    int64_t gpus = gpu_count ? side % gpu_count + 1 : 0;
    set_option(context, ASHLAR_OPTION_GPUS, ((INT64_C(1) << gpus) - 1) << (gpu_count - gpus));
    set_option(context, ASHLAR_OPTION_KERNELS,
               kernels[gpu_count ? random_between(0, kernel_count - 1) : side]);
    set_option(context, ASHLAR_OPTION_NUM_THREADS, random_between(1, 5));
    set_option(context, ASHLAR_OPTION_INNER_BLOCK,
               random_between(0, 1) ? ASHLAR_AUTO : random_between(1, 12));
    set_option(context, ASHLAR_OPTION_GPU_MEMORY, ASHLAR_AUTO);
    set_option(context, ASHLAR_OPTION_DIRECT_DOWNLOAD, ASHLAR_AUTO);
    set_option(context, ASHLAR_OPTION_GPU_PRODUCTS, ASHLAR_AUTO);
    expect_equal(ashlar_set_progress(context, NULL, NULL), ASHLAR_SUCCESS);

    int64_t tile = random_between(0, 3) ? random_between(9, 60) : random_between(5, 12);
    int64_t host_width = random_between(0, 3) ? random_between(0, tile - 1) : 0;
    if (random_between(0, 7) == 0)
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    else
        set_tiles(s, tile, host_width, random_between(3, tile));
    return s;
}

struct setup setup_or_direct(int number, int rounds)
{
    struct setup s = setup_number(number);
    if (!s.on_gpus && number / setup_count() % (rounds + 1) == rounds)
        set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    return s;
}
