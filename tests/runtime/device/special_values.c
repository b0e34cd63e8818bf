/* Numbers near the limits, and dependent columns, in device arrays. */
#include <float.h>
#include <math.h>

#include "runtime/device/job_runs.h"
#include "runtime/device/suites.h"

static struct run on_device(struct setup s)
{
    int64_t count = 0;
    expect_equal(ashlar_gpu_count(&count), 0);
    return (struct run){s, .kinds = {ARRAY_DEVICE, ARRAY_DEVICE, ARRAY_DEVICE},
                        .device = (int)count - 1};
}

static bool is_single_type(char type)
{
    return epsilon(type) > DBL_EPSILON;
}

static void qr_of_huge_columns_is_finite(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct run run = on_device(s);
        double size = is_single_type(s.type) ? 0x1p127 : 0x1p1023;
        struct dense a = scaled(conditioned_matrix(s.type, 4, 3, 1.2), 1.9);
        struct stored f = store(s.type, s.layout, scaled(a, size));
        struct stored tau = store(s.type, ASHLAR_COL_MAJOR, zeros(3, 1));
        void *pf = place(&run, f), *ptau = place(&run, tau);
        arm(&run);
        expect(succeeded(&run, CALL(s.type, geqrf, s.context, s.layout, 4, 3, pf, f.ld, ptau)));
        struct dense r = scaled(triangle('U', load(f), 0), 1 / size);
        expect_small(error_ratio(s.type, product(reference_q(load(f), load(tau), 4), r), a));
    }
}

static void a_subnormal_triangle_is_solved_and_estimated(void **state)
{
    (void)state;
    enum { SIDES = 150 }; /* for several of the host's tasks */
    FOR_SETUPS (s, 1) {
        struct run run = on_device(s);
        double tiny = (is_single_type(s.type) ? FLT_MIN : DBL_MIN) / 64;
        struct dense x = zeros(3, SIDES);
        for (int64_t j = 0; j < SIDES; j++)
            *at(x, j % 3, j) = (double)(j + 1);
        struct stored a = store(s.type, s.layout, scaled(identity(3, 3), tiny));
        struct stored b = store(s.type, s.layout, scaled(x, tiny));
        void *pa = place(&run, a), *pb = place(&run, b), *rcond = keep(1, sizeof(double));
        arm(&run);
        expect_equal(CALL(s.type, trcon, s.context, s.layout, '1', s.uplo, 'N', 3, pa, a.ld, rcond),
                     0);
        expect(fabs((is_single_type(s.type) ? *(float *)rcond : *(double *)rcond) - 1) < 1e-5);
        expect(succeeded(&run, CALL(s.type, trtrs, s.context, s.layout, s.uplo, 'T', 'N', 3, SIDES,
                                    pa, a.ld, pb, b.ld, NULL)));
        expect(norm(difference(load(b), x)) == 0);
    }
}

/* No diagonal element is small, so only the solves on the GPU can raise a doubt. */
static void gels_finds_a_singular_factor(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct run run = on_device(s);
        int64_t n = 10 - ilogb(epsilon(s.type)), pivot = 0;
        struct dense a = identity(n + 1, n);
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < j; i++)
                *at(a, i, j) = -1;
        struct stored f = store(s.type, s.layout, a);
        struct stored b = store(s.type, s.layout, random_matrix(s.type, n + 1, 2)),
                      before = duplicate(b);
        void *pf = place(&run, f), *pb = place(&run, b);
        arm(&run);
        expect_equal(
            CALL(s.type, gels, s.context, s.layout, 'N', n + 1, n, 2, pf, f.ld, pb, b.ld, &pivot),
            ASHLAR_ERROR_RANK_DEFICIENT);
        expect(succeeded(&run, ASHLAR_SUCCESS) && pivot == n && same_bits(b, before));
    }
}

static void zcposv_passes_over_the_diagonals_imaginary_parts(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        struct run run = on_device(s);
        struct dense a = dominant_matrix('z', 8), given = scaled(a, 1),
                     b = random_matrix('z', 8, 1);
        for (int64_t i = 0; i < 8; i++)
            *at(given, i, i) += (i % 2 ? 1e30 : 1e300) * I;
        struct stored f = store('z', s.layout, given), rhs = store('z', s.layout, b),
                      x = duplicate(rhs);
        void *pf = place(&run, f), *pb = place(&run, rhs), *px = place(&run, x);
        int64_t steps = -1;
        arm(&run);
        expect(succeeded(&run, ashlar_zcposv(s.context, s.layout, s.uplo, 8, 1, pf, f.ld, pb,
                                             rhs.ld, px, x.ld, &steps, NULL)));
        expect(steps >= 0);
        expect_small(solve_ratio('z', a, load(x), b));
    }
}

int special_value_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(qr_of_huge_columns_is_finite),
        cmocka_unit_test(a_subnormal_triangle_is_solved_and_estimated),
        cmocka_unit_test(gels_finds_a_singular_factor),
        cmocka_unit_test(zcposv_passes_over_the_diagonals_imaginary_parts),
    };
    return cmocka_run_group_tests_name("special values", tests, NULL, NULL);
}
