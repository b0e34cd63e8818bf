/* This program's loader finds neither hwloc nor Jansson. */
#include <ashlar/streaming.h>
#include <dlfcn.h>
#include <string.h>

#include "api/process/probes.h"

__attribute__((visibility("default"))) void *dlopen(const char *file, int mode)
{
    __typeof__(dlopen) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "dlopen");
    bool missing = file && (strcmp(file, HWLOC) == 0 || strcmp(file, JANSSON) == 0);
    return real(missing ? "libmissing.so" : file, mode);
}

__attribute__((visibility("default"))) void *dlmopen(Lmid_t nsid, const char *file, int mode)
{
    (void)nsid;
    return dlopen(file, mode);
}

static void a_factorization_needs_neither(void **state)
{
    (void)state;
    const char *description;
    expect(!ashlar_set_profile(NULL, PROFILES));
    expect(factors_exactly(NULL, 600));
    expect(!ashlar_profile_describe(NULL, &description));
    expect(strstr(description, "cannot use Jansson: libmissing.so"));
}

static void a_chip_is_refused_with_the_cause(void **state)
{
    (void)state;
    ashlar_chip *chip;
    expect_equal(ashlar_chip_load(CHIP, &chip), ASHLAR_ERROR_SETTING);
    expect(strstr(ashlar_last_error(), "cannot use Jansson: libmissing.so"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_factorization_needs_neither),
        cmocka_unit_test(a_chip_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
