/* A singular or extreme matrix in a batch. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "api/routines/batches/problems.h"

enum flaw {
    ZERO_COLUMN,
    REPEATED_COLUMN,
    TEXTBOOK,
    ALL_ZEROS,
    DIAGONAL,
    HOLDS_NAN,
    HOLDS_INFINITY,
    TINY_A,
    HUGE_A,
    TINY_B,
    HUGE_B,
    FLAWS
};

static void spoil(struct setup s, struct problem *p, int64_t i, enum flaw flaw)
{
    bool is_single = epsilon(s.type) > DBL_EPSILON;
    double tiny = is_single ? 0x1p-132 : 0x1p-1030, huge = is_single ? 0x1p119 : 0x1p1015;
    int64_t order = min64(p->m, p->n), k = random_between(1, order - 1);
    struct dense a = p->a[i];
    if (flaw == TEXTBOOK || flaw == DIAGONAL)
        a = scaled(identity(p->m, p->n), 3);
    if (flaw == TEXTBOOK) {
        *at(a, 0, 0) = 1, *at(a, 0, 1) = p->routine <= POSV ? 3 : 2;
        *at(a, 1, 0) = 3, *at(a, 1, 1) = p->routine <= POSV ? 9 : 6;
    }
    if (flaw <= REPEATED_COLUMN)
        make_dependent(p, a, k, flaw == REPEATED_COLUMN && p->routine == GELS);
    if (flaw == HOLDS_NAN || flaw == HOLDS_INFINITY)
        *at(a, k, 0) = *at(a, 0, k) = flaw == HOLDS_NAN ? NAN : INFINITY;
    p->a[i] = scaled(a, flaw == ALL_ZEROS ? 0 : flaw == TINY_A ? tiny : flaw == HUGE_A ? huge : 1);
    p->b[i] = scaled(p->b[i], flaw == TINY_A || flaw == TINY_B ? tiny
                              : flaw == HUGE_B                 ? huge / 4096
                                                               : 1);
}

/* Finite if `want` is, and then near it. Subnormal numbers have few digits. */
static void expect_like(char type, struct dense got, struct dense want, bool is_subnormal)
{
    double largest = 0, error = 0;
    for (int64_t i = 0; i < got.rows * got.cols; i++) {
        if (!isfinite(cabs(want.data[i] / 2))) {
            expect(!isfinite(norm(got)));
            return;
        }
        largest = fmax(largest, cabs(want.data[i] / 2));
        double distance = cabs(got.data[i] / 2 - want.data[i] / 2);
        error = distance <= error || isnan(error) ? error : distance;
    }
    expect(error <= largest * (epsilon(type) * (is_subnormal ? 0x1p18 : 0x1p12)));
}

static void expect_like_single(struct setup s, const struct problem *p, struct run r, int64_t i,
                               enum flaw flaw)
{
    struct dense given = as_given(s, p, i);
    struct stored a = store(s.type, s.layout, given);
    struct stored b = new_stack(s, p->b + i, 1, p->routine == GEQRF).first;
    struct dense b_before = load(b), x = load(member(r.b, i)), f = load(member(r.a, i));
    int64_t pivot = 0, *ipiv = keep(p->n, sizeof *ipiv);
    if (only_solves(p->routine)) {
        store_into(a, f);
        memcpy(ipiv, r.ipiv + i * r.stride_ipiv, p->n * sizeof *ipiv);
    }
    call_single(s, p, p->routine, a, ipiv, b, &pivot);
    expect_equal(r.pivots[i], pivot);
    if (pivot)
        expect(have_same_bits(x, b_before));
    int64_t done = p->routine <= POSV && pivot ? pivot - 1 : p->n;
    bool is_subnormal = flaw == TINY_A || flaw == TINY_B;
    if (p->routine <= POSV)
        expect_like(s.type, triangle(s.uplo, part(f, 0, 0, done, done), 0),
                    triangle(s.uplo, part(load(a), 0, 0, done, done), 0), is_subnormal);
    else if (!(p->routine == GELS && pivot))
        expect_like(s.type, f, load(a), is_subnormal);
    expect_like(s.type, x, load(b), is_subnormal);
}

static void a_flawed_matrix_fares_as_alone_and_disturbs_no_other(void **state)
{
    (void)state;
    FOR_SETUPS (s, 2) {
        for (enum routine routine = 0; !s.on_gpus && routine < ROUTINES; routine++) {
            int64_t n = random_between(2, s.number % 3 ? 5 : 12),
                    m = max64(n + random_between(-2, 4), 2);
            struct problem *p = new_problem(untiled(s), routine, m, n, (int64_t)3 * FLAWS);
            struct run before = run_problem(s, p);
            int64_t offset = random_between(0, 2), shift = random_between(0, FLAWS - 1);
            for (int64_t i = offset; i < p->count; i += 3)
                spoil(s, p, i, (i / 3 + shift) % FLAWS);
            struct run after = run_problem(s, p);
            for (int64_t i = 0; i < p->count; i++) {
                enum flaw flaw = (i / 3 + shift) % FLAWS;
                if (i % 3 != offset)
                    expect_same_bits(p, before, i, after, i);
                else
                    expect_like_single(s, p, after, i, flaw);
                if (i % 3 == offset && flaw <= TEXTBOOK && !only_solves(routine) &&
                    routine != GEQRF)
                    expect(after.pivots[i] > 1);
            }
            free_kept();
        }
    }
}

/* The least singular value crosses the limit, while R's diagonal stays far from it. */
static void gels_judges_the_rank_as_it_does_alone(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        if (s.on_gpus)
            continue;
        struct problem *p = new_problem(untiled(s), GELS, 61, 60, 6);
        for (int64_t i = 0; i < p->count; i++) {
            p->a[i] = identity(p->m, p->n);
            for (int64_t j = 0; j < 10 * (i + 1); j++)
                for (int64_t row = 0; row < j; row++)
                    *at(p->a[i], row, j) = -1;
        }
        struct run r = run_problem(s, p);
        expect(r.pivots[0] == 0 && r.pivots[5] > 0);
        for (int64_t i = 0; i < p->count; i++)
            expect_like_single(s, p, r, i, DIAGONAL);
    }
}

static void an_exception_stands_only_if_a_result_shows_it(void **state)
{
    (void)state;
    for (int overflows = 0; overflows < 2; overflows++) {
        double a[] = {1, 0, -1, 1e-300, 1e-200}, b[] = {1, 1, 1, 1, overflows ? 1e200 : 1};
        feclearexcept(FE_ALL_EXCEPT);
        ashlar_dposv_batch(NULL, ASHLAR_COL_MAJOR, 'L', 1, 1, a, 1, 1, b, 1, 1, COUNT(a), NULL);
        int raised = fetestexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW);
        expect_equal(raised, overflows ? FE_OVERFLOW : 0);
    }
}

int batch_flaw_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flawed_matrix_fares_as_alone_and_disturbs_no_other),
        cmocka_unit_test(gels_judges_the_rank_as_it_does_alone),
        cmocka_unit_test(an_exception_stands_only_if_a_result_shows_it),
    };
    return cmocka_run_group_tests_name("flawed batches", tests, NULL, NULL);
}
