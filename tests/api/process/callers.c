/* Callers with a small stack, and with a pthread_cancel pending. Each runs in a child of its own,
 * where it makes the process's first call. */
#include <ashlar/streaming.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/process/probes.h"
#include "api/process/tour.h"

/* The guard is too wide for any frame to step over. */
enum { SMALL_STACK = 32 << 10, GUARD = 1 << 20 };

static const char *const settings[] = {
    "ASHLAR_NUM_THREADS=1",
    "ASHLAR_KERNELS=blas ASHLAR_NUM_THREADS=1",
    "ASHLAR_KERNELS=blas ASHLAR_NUM_THREADS=3 ASHLAR_DMA=memcpy",
    ("ASHLAR_NUM_THREADS=3 ASHLAR_DMA=threads ASHLAR_VERBOSE=1 ASHLAR_TRACE=/dev/null "
     "ASHLAR_PROFILE=" PROFILES),
#ifdef __x86_64__
    "ASHLAR_KERNELS=avx2 ASHLAR_NUM_THREADS=1",
#endif
#ifdef SIMULATOR
    ("ASHLAR_GPUS=all ASHLAR_SIM_GPUS=2 ASHLAR_DMA=cuda ASHLAR_CUDA_PLUGIN=" SIMULATOR),
#endif
};

static const char *setting;

static struct tour begin_child(void)
{
    static char variables[4096];
    char *rest = variables;
    snprintf(variables, sizeof variables, "%s", setting);
    for (char *variable; (variable = strsep(&rest, " "));)
        putenv(variable);
    if (getenv("ASHLAR_VERBOSE") && freopen("/dev/null", "w", stderr))
        setbuf(stderr, NULL);
    tour_prepare();
    return (struct tour){.order = getenv("ASHLAR_GPUS") ? 70 : 260};
}

static void *tour_thread(void *tour)
{
    take_tour(tour);
    return tour;
}

static void with_each_setting(bool (*holds)(void))
{
    for (int i = 0; i < COUNT(settings); i++) {
        ashlar_context *context;
        setting = settings[i];
        describe_case("%s", setting);
        if (!strstr(setting, "avx2") ||
            (!ashlar_context_create(&context) &&
             !ashlar_set_option(context, ASHLAR_OPTION_KERNELS, ASHLAR_KERNELS_AVX2)))
            expect_in_child(holds);
    }
}

/* The thread's result, or NULL if it could not start. */
static void *on_stack(int bytes, void *(*main)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    void *result;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes); /* some systems allow none so small */
    pthread_attr_setguardsize(&attributes, GUARD);
    bool ran =
        !pthread_create(&thread, &attributes, main, argument) && !pthread_join(thread, &result);
    return ran ? result : NULL;
}

static bool a_small_stack_gives_the_same_bits(void)
{
    struct tour small = begin_child(), large = small;
    if (!on_stack(SMALL_STACK, tour_thread, &small))
        return false;
    take_tour(&large);
    return small.failures == 0 && small.digest == large.digest;
}

static void every_routine_works_in_32_kib_of_stack(void **state)
{
    (void)state;
    with_each_setting(a_small_stack_gives_the_same_bits);
}

static void *load_chip(void *path)
{
    ashlar_chip *chip;
    ashlar_status status = ashlar_chip_load(path, &chip);
    return status == ASHLAR_ERROR_SETTING && strstr(ashlar_last_error(), "depth") ? path : NULL;
}

/* A stack that has ended is used again for a smaller request, so the sizes rise. */
static bool each_stack_refuses_endless_nesting(void)
{
    static char path[] = "endless_nesting.json";
    FILE *file = fopen(path, "w");
    for (int level = 0; file && level < 10000; level++)
        fputs("{\"a\":", file);
    void *refused = file && fclose(file) == 0 ? path : NULL;
    for (int bytes = SMALL_STACK; refused && bytes <= 1 << 20; bytes += SMALL_STACK / 2)
        refused = on_stack(bytes, load_chip, path);
    return refused;
}

static void deeply_nested_json_overflows_no_stack(void **state)
{
    (void)state;
    expect_in_child(each_stack_refuses_endless_nesting);
}

static bool toured;

static void *tour_while_cancelled(void *tour)
{
    pthread_cancel(pthread_self());
    take_tour(tour);
    toured = true;
    pthread_testcancel();
    return tour;
}

static bool the_cancel_acts_after_the_tour(void)
{
    struct tour tour = begin_child();
    pthread_t thread;
    void *result;
    return !pthread_create(&thread, NULL, tour_while_cancelled, &tour) &&
           !pthread_join(thread, &result) && result == PTHREAD_CANCELED && toured &&
           tour.failures == 0;
}

static void no_call_is_a_cancellation_point(void **state)
{
    (void)state;
    with_each_setting(the_cancel_acts_after_the_tour);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_routine_works_in_32_kib_of_stack),
        cmocka_unit_test(deeply_nested_json_overflows_no_stack),
        cmocka_unit_test(no_call_is_a_cancellation_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
