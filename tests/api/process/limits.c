/* The `blas` kernels near the process's limits. Each case is a child, which loads the BLAS anew. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "api/process/probes.h"

enum { NOBODY = 65534 };

static int64_t megabytes;

static bool leave_room(int64_t room)
{
    struct rlimit limit = {(process_status("VmSize:") << 10) + (room << 20), RLIM_INFINITY};
    return setrlimit(RLIMIT_AS, &limit) == 0;
}

static bool has_room_or_says_so(void)
{
    bool factored = leave_room(megabytes) && factors_exactly(NULL, 600);
    if (factored || megabytes >= 500)
        return factored;
    bool refused =
        strstr(ashlar_last_error(), "no room") || strstr(ashlar_last_error(), "out of memory");
    return refused && leave_room(2000) && factors_exactly(NULL, 600);
}

static void little_address_space_gives_a_status_or_fewer_threads(void **state)
{
    (void)state;
    for (megabytes = 20; megabytes <= 620; megabytes += 25) {
        describe_case("%d MiB left", (int)megabytes);
        expect_in_child(has_room_or_says_so);
    }
}

/* The limit does not bind root. */
static bool factors_with_no_more_threads(void)
{
    return (geteuid() != 0 || setuid(NOBODY) == 0) &&
           setrlimit(RLIMIT_NPROC, &(struct rlimit){1, 1}) == 0 && factors_exactly(NULL, 600) &&
           statistic(ASHLAR_STATISTIC_THREADS) == 1;
}

/* A fork ends the threads of the program's OpenBLAS. */
static bool forks_and_factors_with_no_more_threads(void)
{
    dlopen("libopenblas.so.0", RTLD_LAZY);
    return holds_in_child(factors_with_no_more_threads);
}

static void at_the_process_limit_the_caller_does_the_work(void **state)
{
    (void)state;
    expect_in_child(factors_with_no_more_threads);
    expect_in_child(forks_and_factors_with_no_more_threads);
}

static int openblas_threads(void)
{
    int (*get)(void);
    void *openblas = dlopen("libopenblas.so.0", RTLD_LAZY);
    *(void **)&get = openblas ? dlsym(openblas, "openblas_get_num_threads") : NULL;
    return get ? get() : 0;
}

static int default_threads;

static bool openblas_has_its_default_threads(void)
{
    return factors_exactly(NULL, 600) && openblas_threads() == default_threads;
}

static void without_limits_the_program_finds_its_blas_as_usual(void **state)
{
    (void)state;
    int ends[2];
    expect_equal(pipe(ends), 0);
    if (fork() == 0)
        _exit(write(ends[1], &(int){openblas_threads()}, sizeof(int)) < 0);
    expect_equal(read(ends[0], &default_threads, sizeof(int)), sizeof(int));
    expect_in_child(openblas_has_its_default_threads);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(little_address_space_gives_a_status_or_fewer_threads),
        cmocka_unit_test(at_the_process_limit_the_caller_does_the_work),
        cmocka_unit_test(without_limits_the_program_finds_its_blas_as_usual),
    };
    setenv("ASHLAR_KERNELS", "blas", 1);
    setenv("ASHLAR_NUM_THREADS", "4", 1);
    unsetenv("OPENBLAS_NUM_THREADS");
    setenv("OMP_NUM_THREADS", "2", 1); /* as on a machine of any size */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
