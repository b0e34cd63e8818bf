#include "api/special_values/reference.h"

#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Those that follow the arguments stand for the letters' lengths, which are not read. */
typedef void routine(const void *, const void *, const void *, const void *, const void *,
                     const void *, const void *, const void *, const void *, const void *,
                     const void *, const void *, const void *, const void *, const void *,
                     const void *, size_t, size_t);

int call_reference(char type, const char *name, const void *arguments[16])
{
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%c%s_", type, name);
    routine *function;
    Dl_info library;
    *(void **)&function = dlsym(RTLD_DEFAULT, symbol);
    expect(dladdr(*(void **)&function, &library));
    void *handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (dlsym(handle, "openblas_get_config"))
        fail_msg("%s is OpenBLAS, not the reference library", library.dli_fname);
    dlclose(handle);
    const void **a = arguments;
    begin_watching(false);
    function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13],
             a[14], a[15], 1, 1);
    return end_watching();
}

struct stored by_columns(struct stored s)
{
    return store(s.type, ASHLAR_COL_MAJOR, load(s));
}

struct dense shifted(struct dense a, int exponent)
{
    struct dense result = zeros(a.rows, a.cols);
    for (int64_t i = 0; i < 2 * a.rows * a.cols; i++)
        ((double *)result.data)[i] = ldexp(((double *)a.data)[i], exponent);
    return result;
}

int top_exponent(char type)
{
    return (epsilon(type) > DBL_EPSILON ? FLT_MAX_EXP : DBL_MAX_EXP) - 1;
}

int subnormal_exponent(char type)
{
    return -top_exponent(type) - 7;
}

double random_special(void)
{
    return (double[]){INFINITY, -INFINITY, NAN}[random_between(0, 2)];
}

void spike(struct stored s, double value)
{
    struct dense a = load(s);
    if (a.rows > 0 && a.cols > 0)
        *at(a, random_between(0, a.rows - 1), random_between(0, a.cols - 1)) = value;
    store_into(s, a);
}

static bool is_finite(double complex z)
{
    return isfinite(creal(z)) && isfinite(cimag(z));
}

bool is_all_finite(struct dense a)
{
    bool all = true;
    for (int64_t i = 0; i < a.rows * a.cols; i++)
        all &= is_finite(a.data[i]);
    return all;
}

bool has_nan(struct dense a)
{
    bool any = false;
    for (int64_t i = 0; i < a.rows * a.cols; i++)
        any |= isnan(creal(a.data[i])) || isnan(cimag(a.data[i]));
    return any;
}

void expect_agreement(char type, struct dense got, struct dense want, double slack)
{
    double largest = DBL_MIN, error = 0;
    for (int64_t i = 0; i < got.rows * got.cols; i++) {
        double complex x = got.data[i], y = want.data[i];
        bool is_alike = is_finite(x) == is_finite(y);
        if (!is_alike)
            print_error("element (%d, %d) is %g%+gi, not %g%+gi\n", (int)(i % got.rows),
                        (int)(i / got.rows), creal(x), cimag(x), creal(y), cimag(y));
        expect(is_alike);
        if (is_finite(y)) {
            largest = fmax(largest, cabs(y / 2));
            error = fmax(error, cabs(x / 2 - y / 2));
        }
    }
    expect_small(error / largest / (slack * epsilon(type) * (double)(got.rows + got.cols + 1)));
}

void expect_same_infinities(struct dense got, struct dense want)
{
    for (int64_t i = 0; i < got.rows * got.cols; i++)
        if (isinf(creal(got.data[i])) || isinf(creal(want.data[i])))
            expect(got.data[i] == want.data[i]);
}

void begin_watching(bool trapping)
{
    feclearexcept(FE_ALL_EXCEPT);
    if (trapping)
        feenableexcept(ALARMS);
}

int end_watching(void)
{
    fedisableexcept(ALARMS);
    return fetestexcept(ALARMS);
}

/* With the argument "gpus", on those of the plug-in. A second one is a pattern for tests' names. */
int main(int argc, char **argv)
{
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    if (!setups_begin(argc > 1 && strcmp(argv[1], "gpus") == 0))
        return 1;
    int failed = blas_suite() + lapack_suite();
    setups_end();
    return failed != 0;
}
