/* Each primitive of a plug-in, real or simulated, against plain loops in four precisions. */
#include "kernels_gpu/rig.h"

#include <math.h>

/* No size is a multiple of anything, and the last makes cuBLAS and cuSOLVER work in blocks. */
static const struct size {
    int64_t m, n, k;
} sizes[] = {{1, 1, 1}, {7, 2, 3}, {139, 71, 37}};

enum { SIZES = sizeof sizes / sizeof *sizes, LARGEST_SIZE = 139 };

static struct executor executor;
static const struct executor *const x = &executor;

static int set_up(void **state)
{
    if (load_plugin(state) != 0)
        return -1;
    executor.ops = &driver->primitives;
    executor.stream = stream_on(0, STREAM_SOLVER);
    executor.scratch =
        driver->allocate(0, scratch_view_bytes(PRECISION_Z, LARGEST_SIZE, LARGEST_SIZE));
    return executor.scratch ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    if (executor.stream) {
        driver->close_stream(executor.stream);
        driver->release(0, executor.scratch);
    }
    return 0;
}

/* Runs a check in each precision and size, with each setting of `bits` options. */
static void for_every_case(int bits, void (*check)(enum precision, struct size, int options))
{
    for (int p = 0; p < PRECISIONS; p++)
        for (int s = 0; s < SIZES; s++)
            for (int options = 0; options < 1 << bits; options++)
                check(p, sizes[s], options);
    if (sim)
        assert_int_equal(sim->violations(), 0);
}

static struct matrix uploaded(enum precision p, int64_t rows, int64_t cols, bool adjoint)
{
    struct matrix m = matrix_new(p, rows, cols, adjoint);
    matrix_upload(x->stream, m);
    return m;
}

static struct view triangle(struct view v, bool upper, bool unit)
{
    enum shape shape = upper ? SHAPE_UPPER : SHAPE_LOWER;
    return unit ? view_unit(v, shape) : view_shaped(v, shape);
}

static void fill_with_nan(struct view v)
{
    for (int64_t j = 0; j < v.cols; j++)
        for (int64_t i = 0; i < v.rows; i++)
            element_set(v, i, j, NAN);
}

/* Gives a diagonal that outweighs the rest of any row, in either triangle. */
static void make_dominant(struct view v)
{
    for (int64_t i = 0; i < v.rows; i++)
        element_set(v, i, i, 2 * (double)v.rows);
}

/* Asserts C = alpha A B + beta C within `written`, and no other change. */
static void assert_updated(struct matrix c, struct view written, double alpha, struct view a,
                           struct view b, double beta)
{
    for (int64_t j = 0; j < written.cols; j++) {
        for (int64_t i = 0; i < written.rows; i++) {
            double complex expected = alpha * element_of_product(a, b, i, j) +
                                      (beta == 0 ? 0 : beta * element_get(c.input, i, j));
            if (element_is_stored(written, i, j))
                assert_close(a.precision, element_get(written, i, j), expected, (double)a.cols);
        }
    }
    assert_untouched_outside(c, written);
}

static void check_gemm(enum precision p, struct size s, int options)
{
    struct matrix a = uploaded(p, s.m, s.k, options & 1), b = uploaded(p, s.k, s.n, options & 2);
    struct matrix c = matrix_new(p, s.m, s.n, false);
    double beta = options & 4 ? 0 : 0.5;
    if (beta == 0)
        fill_with_nan(c.input);
    matrix_upload(x->stream, c);
    x->ops->gemm(x, -1.5, a.device, b.device, beta, c.device);
    matrix_download(x->stream, c);
    assert_updated(c, c.output, -1.5, a.input, b.input, beta);
    matrix_free(a);
    matrix_free(b);
    matrix_free(c);
}

static void gemm_takes_adjoints_and_does_not_read_c_if_beta_is_zero(void **state)
{
    (void)state;
    for_every_case(3, check_gemm);
}

static void check_herk(enum precision p, struct size s, int options)
{
    struct matrix a = uploaded(p, s.n, s.k, options & 1), c = uploaded(p, s.n, s.n, false);
    bool upper = options & 2;
    x->ops->herk(x, -1, a.device, 1, triangle(c.device, upper, false));
    matrix_download(x->stream, c);
    for (int64_t i = 0; i < s.n; i++) {
        assert_true(cimag(element_get(c.output, i, i)) == 0);
        element_set(c.input, i, i, creal(element_get(c.input, i, i)));
    }
    assert_updated(c, triangle(c.output, upper, false), -1, a.input, view_adjoint(a.input), 1);
    matrix_free(a);
    matrix_free(c);
}

static void herk_updates_one_triangle_and_leaves_its_diagonal_real(void **state)
{
    (void)state;
    for_every_case(2, check_herk);
}

static void check_trsm(enum precision p, struct size s, int options)
{
    struct matrix t = matrix_new(p, s.n, s.n, options & 1), b = uploaded(p, s.k, s.n, options & 2);
    bool upper = options & 4, unit = options & 8;
    for (int64_t j = 0; j < s.n; j++) /* well conditioned with its own diagonal, or with ones */
        for (int64_t i = 0; i < s.n; i++)
            element_set(t.input, i, j, element_get(t.input, i, j) / (double)s.n + (i == j) * 3);
    matrix_upload(x->stream, t);
    x->ops->trsm(x, triangle(t.device, upper, unit), b.device);
    matrix_download(x->stream, b);
    for (int64_t j = 0; j < s.n; j++)
        for (int64_t i = 0; i < s.k; i++)
            assert_close(p, element_of_product(b.output, triangle(t.input, upper, unit), i, j),
                         element_get(b.input, i, j), (double)s.n);
    assert_untouched_outside(b, b.output);
    matrix_free(t);
    matrix_free(b);
}

static void trsm_solves_from_either_side_with_any_triangle(void **state)
{
    (void)state;
    for_every_case(4, check_trsm);
}

static void a_wide_trsm_goes_by_halves_to_the_same_answer(void **state)
{
    (void)state;
    for (int options = 0; options < 8; options++)
        check_trsm(options % 3 ? PRECISION_D : PRECISION_C, (struct size){0, 263, 256}, options);
}

/* With a ragged last block and lane, and then by halves. */
static void the_own_kernel_solves_from_either_side_with_any_triangle(void **state)
{
    (void)state;
    struct proof proof;
    assert_true(driver->prove(0, &proof));
    if (!sim && !(proof.methods & FAST_PASSES))
        skip();
    executor.methods = FAST_PASSES;
    for (int options = 0; options < 32; options++)
        check_trsm(PRECISION_D, (struct size){0, options < 16 ? 125 : 173, 37}, options % 16);
    executor.methods = 0;
}

/* Downloads `to`, and asserts that `written` equals `from` and that nothing else changed. */
static void assert_copied(struct view from, struct matrix to, struct view written)
{
    matrix_download(x->stream, to);
    for (int64_t j = 0; j < written.cols; j++)
        for (int64_t i = 0; i < written.rows; i++)
            if (element_is_stored(written, i, j))
                assert_true(element_get(written, i, j) == element_get(from, i, j));
    assert_untouched_outside(to, written);
}

static void check_full_copy(enum precision p, struct size s, int options)
{
    struct matrix from = uploaded(p, s.m, s.n, options & 1), to = matrix_new(p, s.m, s.n, false);
    fill_with_nan(to.input);
    matrix_upload(x->stream, to);
    x->ops->copy(x, from.device, to.device);
    assert_copied(from.input, to, to.output);
    matrix_free(from);
    matrix_free(to);
}

static void copy_of_a_block_or_its_adjoint_is_exact(void **state)
{
    (void)state;
    for_every_case(1, check_full_copy);
}

static void check_triangle_copy(enum precision p, struct size s, int options)
{
    struct matrix from = uploaded(p, s.m, s.m, false), to = uploaded(p, s.m, s.m, false);
    bool upper = options & 1, strict = options & 2;
    x->ops->copy(x, triangle(from.device, upper, strict), to.device);
    assert_copied(from.input, to, triangle(to.output, upper, strict));
    matrix_free(from);
    matrix_free(to);
}

static void copy_of_a_triangle_writes_nothing_else(void **state)
{
    (void)state;
    for_every_case(2, check_triangle_copy);
}

static struct view diagonal(struct view v)
{
    return view_of(v.precision, v.data, 1, v.cols, v.ld + 1);
}

static void check_diagonal_copy(enum precision p, struct size s, int options)
{
    (void)options;
    struct matrix from = uploaded(p, s.n, s.n, false), to = uploaded(p, 1, s.n, false);
    x->ops->copy(x, diagonal(from.device), to.device);
    assert_copied(diagonal(from.input), to, to.output);
    matrix_free(from);
    matrix_free(to);
}

static void copy_gathers_a_diagonal(void **state)
{
    (void)state;
    for_every_case(0, check_diagonal_copy);
}

static void check_add(enum precision p, struct size s, int options)
{
    struct matrix from = uploaded(p, s.m, s.n, options & 1), to = uploaded(p, s.m, s.n, false);
    x->ops->add(x, -0.75, from.device, to.device);
    matrix_download(x->stream, to);
    for (int64_t j = 0; j < s.n; j++)
        for (int64_t i = 0; i < s.m; i++)
            assert_close(p, element_get(to.output, i, j),
                         element_get(to.input, i, j) - 0.75 * element_get(from.input, i, j), 1);
    assert_untouched_outside(to, to.output);
    matrix_free(from);
    matrix_free(to);
}

static void add_takes_a_block_or_its_adjoint(void **state)
{
    (void)state;
    for_every_case(1, check_add);
}

static void check_clear(enum precision p, struct size s, int options)
{
    bool unit = options & 1, wide = options & 2;
    struct matrix a = uploaded(p, wide ? s.n : s.m, wide ? s.m : s.n, false);
    x->ops->clear(x, unit ? view_unit(a.device, SHAPE_FULL) : a.device);
    matrix_download(x->stream, a);
    for (int64_t j = 0; j < a.output.cols; j++)
        for (int64_t i = 0; i < a.output.rows; i++)
            assert_true(element_get(a.output, i, j) == (unit && i == j));
    assert_untouched_outside(a, a.output);
    matrix_free(a);
}

static void clear_gives_zero_or_the_identity(void **state)
{
    (void)state;
    for_every_case(2, check_clear);
    check_clear(PRECISION_S, (struct size){1031, 1030, 0},
                1); /* more ones than the plug-in keeps */
}

/* Factors A, which is on the host, and gives the pivot. The columns before it must be right. */
static int64_t factor(struct matrix a)
{
    matrix_upload(x->stream, a);
    assert_int_equal(x->ops->potrf(x, a.device), 0);
    matrix_download(x->stream, a);
    int64_t pivot = driver->pivot(x->stream);
    assert_int_equal(driver->pivot(x->stream), 0);

    struct view l = view_shaped(a.output, SHAPE_LOWER);
    assert_untouched_outside(a, l);
    l = view_diagonal_block(l, 0, pivot ? pivot - 1 : l.cols);
    for (int64_t j = 0; j < l.cols; j++)
        for (int64_t i = j; i < l.rows; i++)
            assert_close(l.precision, element_of_product(l, view_adjoint(l), i, j),
                         element_get(a.input, i, j), 2 * (double)a.input.rows);
    return pivot;
}

static void check_potrf(enum precision p, struct size s, int options)
{
    (void)options;
    struct matrix a = matrix_new(p, s.m, s.m, false);
    make_dominant(a.input);
    assert_int_equal(factor(a), 0);
    matrix_free(a);
}

static void potrf_factors_the_lower_triangle(void **state)
{
    (void)state;
    for_every_case(0, check_potrf);
}

static void check_pivot(enum precision p, struct size s, int options)
{
    struct matrix a = matrix_new(p, s.m, s.m, false);
    int64_t last = s.m - 1, first = options & 1 ? last : s.m / 2;
    make_dominant(a.input);
    element_set(a.input, last, last, options & 2 ? -1 : NAN);
    element_set(a.input, first, first, options & 2 ? NAN : -1);
    assert_int_equal(factor(a), first + 1);
    matrix_free(a);
}

static void potrf_reports_the_first_pivot_that_is_negative_or_nan(void **state)
{
    (void)state;
    for_every_case(2, check_pivot);
}

/* A = (I - tau v v^H)^H A */
static void reflect(struct view v, double complex tau, struct view a)
{
    for (int64_t j = 0; j < a.cols; j++) {
        double complex w = conj(tau) * element_of_product(view_adjoint(v), a, 0, j);
        for (int64_t i = 0; i < a.rows; i++)
            element_set(a, i, j, element_get(a, i, j) - w * element_get(v, i, 0));
    }
}

static void check_geqrf(enum precision p, struct size s, int options)
{
    int64_t m = options & 1 ? s.m : s.n, n = s.n;
    struct matrix a = uploaded(p, m, n, false), t = uploaded(p, n, n, false);
    x->ops->geqrf(x, a.device, t.device);
    matrix_download(x->stream, a);
    matrix_download(x->stream, t);
    assert_untouched_outside(a, a.output);

    for (int64_t j = 0; j < n; j++) {
        struct view v = view_unit(view_block(a.output, j, j, m - j, 1), SHAPE_LOWER);
        double complex tau = element_get(t.output, j, j);
        /* The reflector is unitary if |tau|^2 v^H v = 2 Re tau. */
        assert_close(p, tau * conj(tau) * element_of_product(view_adjoint(v), v, 0, 0),
                     2 * creal(tau), (double)m);
        reflect(v, tau, view_rows(a.input, j, m - j));
        element_set(t.input, j, j, tau);
    }
    assert_untouched_outside(t, view_cols(t.output, 0, 0));
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m; i++)
            assert_close(p, element_get(a.input, i, j),
                         element_get(view_shaped(a.output, SHAPE_UPPER), i, j), (double)m);
    matrix_free(a);
    matrix_free(t);
}

static void geqrf_gives_reflectors_that_reduce_a_to_r(void **state)
{
    (void)state;
    for_every_case(1, check_geqrf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_takes_adjoints_and_does_not_read_c_if_beta_is_zero),
        cmocka_unit_test(herk_updates_one_triangle_and_leaves_its_diagonal_real),
        cmocka_unit_test(trsm_solves_from_either_side_with_any_triangle),
        cmocka_unit_test(a_wide_trsm_goes_by_halves_to_the_same_answer),
        cmocka_unit_test(the_own_kernel_solves_from_either_side_with_any_triangle),
        cmocka_unit_test(copy_of_a_block_or_its_adjoint_is_exact),
        cmocka_unit_test(copy_of_a_triangle_writes_nothing_else),
        cmocka_unit_test(copy_gathers_a_diagonal),
        cmocka_unit_test(add_takes_a_block_or_its_adjoint),
        cmocka_unit_test(clear_gives_zero_or_the_identity),
        cmocka_unit_test(potrf_factors_the_lower_triangle),
        cmocka_unit_test(potrf_reports_the_first_pivot_that_is_negative_or_nan),
        cmocka_unit_test(geqrf_gives_reflectors_that_reduce_a_to_r),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
