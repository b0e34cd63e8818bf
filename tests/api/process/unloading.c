/* This program does not link the library. */
#include <ashlar/ashlar.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/testing.h"

static void dlclose_with_idle_workers_is_clean(void **state)
{
    (void)state;
    setenv("ASHLAR_NUM_THREADS", "4", 1);
    setenv("ASHLAR_TILE", "1", 1);
    for (int round = 0; round < 20; round++) {
        void *library = dlopen(LIBRARY, RTLD_NOW);
        __typeof__(ashlar_dpotrf) *dpotrf;
        double a[4] = {4, 2, 2, 10};
        *(void **)&dpotrf = dlsym(library, "ashlar_dpotrf");
        expect_equal(dpotrf(NULL, ASHLAR_COL_MAJOR, 'L', 2, a, 2, NULL), 0);
        expect(a[0] == 2 && a[1] == 1 && a[3] == 3);
        expect_equal(dlclose(library), 0);
        usleep(1000);
    }
}

static void a_call_does_not_wait_for_a_librarys_constructor(void **state)
{
    (void)state;
    alarm(60);
    void *module = dlopen(EAGER_MODULE, RTLD_NOW | RTLD_LOCAL);
    alarm(0);
    assert_non_null(module);
    assert_true(*(const double *)dlsym(module, "eager_root") == 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dlclose_with_idle_workers_is_clean),
        cmocka_unit_test(a_call_does_not_wait_for_a_librarys_constructor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
