/* This program has a JSON library of its own, and links nothing of Ashlar's. */
#include <ashlar/streaming.h>
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "api/process/mapped.h"
#include "support/testing.h"

/* json-c and Jansson both have this name. */
__attribute__((visibility("default"))) void *json_object_get(void *object);

static int captured;

void *json_object_get(void *object)
{
    (void)object;
    captured++;
    return NULL;
}

static int count_foreign(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    const char *name = basename(object->dlpi_name);
    *(int *)count += !strstr(name, "libashlar") && !strstr(name, "libm.so");
    return 0;
}

static void the_drop_ins_bring_in_no_other_library(void **state)
{
    (void)state;
    int before = 0, after = 0;
    dl_iterate_phdr(count_foreign, &before);
    expect(dlopen(LAPACK_DROP_IN, RTLD_NOW | RTLD_GLOBAL));
    expect(dlopen(BLAS_DROP_IN, RTLD_NOW | RTLD_GLOBAL));
    dl_iterate_phdr(count_foreign, &after);
    expect_equal(after, before);
}

static void the_programs_json_library_is_not_called(void **state)
{
    (void)state;
    __typeof__(ashlar_chip_load) *load;
    ashlar_chip *chip;
    *(void **)&load = dlsym(dlopen(LAPACK_DROP_IN, RTLD_NOW), "ashlar_chip_load");
    expect_equal(load(CHIP, &chip), ASHLAR_SUCCESS);
    expect_equal(captured, 0);
}

static void what_a_call_opens_stays_out_of_the_programs_scope(void **state)
{
    (void)state;
    __typeof__(ashlar_profile_describe) *describe;
    __typeof__(ashlar_set_profile) *set_profile;
    const char *description;
    void *drop_in = dlopen(LAPACK_DROP_IN, RTLD_NOW | RTLD_GLOBAL);
    *(void **)&set_profile = dlsym(drop_in, "ashlar_set_profile");
    *(void **)&describe = dlsym(drop_in, "ashlar_profile_describe");
    expect(!set_profile(NULL, PROFILES) && !describe(NULL, &description));
    expect(is_mapped("libhwloc") && dlopen(JANSSON, RTLD_LAZY | RTLD_NOLOAD));
    expect(!dlsym(RTLD_DEFAULT, "hwloc_topology_init") && !dlsym(RTLD_DEFAULT, "json_loadb"));
    expect_equal(captured, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_drop_ins_bring_in_no_other_library),
        cmocka_unit_test(the_programs_json_library_is_not_called),
        cmocka_unit_test(what_a_call_opens_stays_out_of_the_programs_scope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
