/* What a call shares with other threads' calls. The linker sends these functions' calls here. */
#include <ashlar/ashlar.h>

#include "base/threads.h"
#include "support/testing.h"

static int whole_locks, scans;

// NOLINTBEGIN(bugprone-reserved-identifier)
void __real_process_lock(void);
void __wrap_process_lock(void);
int __real_dl_iterate_phdr(void *visit, void *argument);
int __wrap_dl_iterate_phdr(void *visit, void *argument);

void __wrap_process_lock(void)
{
    whole_locks++;
    __real_process_lock();
}

int __wrap_dl_iterate_phdr(void *visit, void *argument)
{
    scans++;
    return __real_dl_iterate_phdr(visit, argument);
}
// NOLINTEND(bugprone-reserved-identifier)

static void factor(int64_t n)
{
    static double a[400 * 400], tau[400];
    for (int64_t i = 0; i < n * n; i++)
        a[i] = i % (n + 1) == 0;
    expect_equal(ashlar_dpotrf(NULL, ASHLAR_COL_MAJOR, 'L', n, a, n, NULL), 0);
    expect_equal(ashlar_dgeqrf(NULL, ASHLAR_COL_MAJOR, n, n, a, n, tau), 0);
}

/* The orders take the direct way, the short way and a scheduler. The loader's list, whose lock is
 * the process's too, is read once in a millisecond at most. */
static void only_a_first_call_takes_the_process_lock(void **state)
{
    (void)state;
    expect_equal(ashlar_set_option(NULL, ASHLAR_OPTION_NUM_THREADS, 1), 0);
    factor(400);
    expect(whole_locks > 0 && scans > 0);
    whole_locks = scans = 0;
    int64_t start = now_ns();
    for (int i = 0; i < 1000; i++)
        factor(i == 0 ? 400 : i == 1 ? 100 : 4);
    expect_equal(whole_locks, 0);
    expect(scans <= 1 + (now_ns() - start) / 1000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_first_call_takes_the_process_lock)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
