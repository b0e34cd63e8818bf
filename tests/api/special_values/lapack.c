/* The factorizations and solvers on special values. */
#include <inttypes.h>
#include <math.h>

#include "api/special_values/reference.h"

enum routine { POTRF, POTRS, POTRI, TRTRS, MIXED_POSV, GEQRF, ORMQR, ORGQR, GELS, ROUTINES };

struct problem {
    struct setup s;
    enum routine routine;
    char trans, diag, side;
    struct stored a, b, tau; /* B is also C; and X, once the routine has run */
    int64_t info;
    int alarms;
};

static struct problem on_reference(struct problem p)
{
    char type = p.s.type, *uplo = &p.s.uplo;
    bool is_complex = is_complex_type(type);
    struct stored a = p.a = by_columns(p.a), b = p.b = by_columns(p.b);
    p.tau = by_columns(p.tau);
    const int *m = INTEGER(a.rows), *n = INTEGER(a.cols), *nrhs = INTEGER(b.cols);
    int info = 0, lwork = 8192 + (int)(a.rows * (a.cols + b.cols));
    void *work = keep(lwork, 48), *tau = p.tau.data;
    switch (p.routine) {
    case POTRF:
    case POTRI:
        p.alarms =
            REFERENCE(type, p.routine == POTRF ? "potrf" : "potri", uplo, n, MATRIX(a), &info);
        break;
    case POTRS:
    case MIXED_POSV: /* whose own refinement reads the diagonal's imaginary parts */
        p.alarms = REFERENCE(type, p.routine == POTRS ? "potrs" : "posv", uplo, n, nrhs, MATRIX(a),
                             MATRIX(b), &info);
        break;
    case TRTRS:
        p.alarms =
            REFERENCE(type, "trtrs", uplo, &p.trans, &p.diag, n, nrhs, MATRIX(a), MATRIX(b), &info);
        break;
    case GEQRF:
        p.alarms = REFERENCE(type, "geqrf", m, n, MATRIX(a), tau, work, &lwork, &info);
        break;
    case ORMQR:
        p.alarms =
            REFERENCE(type, is_complex ? "unmqr" : "ormqr", &p.side, &p.trans, INTEGER(b.rows),
                      nrhs, n, MATRIX(a), tau, MATRIX(b), work, &lwork, &info);
        break;
    case ORGQR:
        p.alarms = REFERENCE(type, is_complex ? "ungqr" : "orgqr", m, n, n, MATRIX(a), tau, work,
                             &lwork, &info);
        break;
    default:
        p.alarms = REFERENCE(type, "gels", &p.trans, m, n, nrhs, MATRIX(a), MATRIX(b), work, &lwork,
                             &info);
    }
    p.info = info;
    return p;
}

#define ARRAY(x) p->x.data, p->x.ld
#define RUN(real_name, complex_name, ...) \
    CALL_EITHER(p->s.type, real_name, complex_name, p->s.context, p->s.layout, __VA_ARGS__)

static ashlar_status call_ashlar(struct problem *p, struct stored given_b)
{
    int64_t m = p->a.rows, n = p->a.cols, nrhs = p->b.cols;
    char uplo = p->s.uplo;
    switch (p->routine) {
    case POTRF:
        return RUN(potrf, potrf, uplo, n, ARRAY(a), &p->info);
    case POTRS:
        return RUN(potrs, potrs, uplo, n, nrhs, ARRAY(a), ARRAY(b));
    case POTRI:
        return RUN(potri, potri, uplo, n, ARRAY(a), &p->info);
    case TRTRS:
        return RUN(trtrs, trtrs, uplo, p->trans, p->diag, n, nrhs, ARRAY(a), ARRAY(b), &p->info);
    case MIXED_POSV:
        return p->s.type == 'd' ? ashlar_dsposv(p->s.context, p->s.layout, uplo, n, nrhs, ARRAY(a),
                                                given_b.data, given_b.ld, ARRAY(b), NULL, &p->info)
                                : ashlar_zcposv(p->s.context, p->s.layout, uplo, n, nrhs, ARRAY(a),
                                                given_b.data, given_b.ld, ARRAY(b), NULL, &p->info);
    case GEQRF:
        return RUN(geqrf, geqrf, m, n, ARRAY(a), p->tau.data);
    case ORMQR:
        return RUN(ormqr, unmqr, p->side, p->trans, p->b.rows, nrhs, n, ARRAY(a), p->tau.data,
                   ARRAY(b));
    case ORGQR:
        return RUN(orgqr, ungqr, m, n, n, ARRAY(a), p->tau.data);
    default:
        return RUN(gels, gels, p->trans, m, n, nrhs, ARRAY(a), ARRAY(b), &p->info);
    }
}

static struct problem on_ashlar(struct problem p, bool trapping)
{
    struct stored given_b = duplicate(p.b);
    begin_watching(trapping);
    ashlar_status status = call_ashlar(&p, given_b);
    p.alarms = end_watching();
    expect_equal(status != ASHLAR_SUCCESS, p.info != 0);
    return p;
}

/* Parts that must not be read hold `unread`. */
static struct dense with_rubbish(struct problem p, struct dense a, double unread)
{
    if (p.routine == GEQRF || p.routine == GELS)
        return a;
    a = triangle((char)(p.routine >= ORMQR ? 'L' : p.s.uplo), a, unread);
    for (int64_t i = 0; i < a.cols; i++) {
        double *parts = (double *)at(a, i, i);
        if (p.routine >= ORMQR || p.diag == 'U')
            parts[0] = parts[1] = unread;
        else if (p.routine == POTRF || p.routine == MIXED_POSV)
            parts[1] = unread;
    }
    return a;
}

/* Well conditioned, with the largest elements and the norms of columns between 1/2 and 2. */
static struct problem draw(struct setup s, enum routine routine, double unread)
{
    if (routine == MIXED_POSV)
        s.type = is_complex_type(s.type) ? 'z' : 'd';
    struct problem p = {s, routine, .trans = "NC"[random_between(0, 1)], .diag = 'N', .side = 'L'};
    if (p.trans == 'C' && !is_complex_type(s.type))
        p.trans = 'T';
    if (routine == TRTRS && random_between(0, 3) == 0)
        p.diag = 'U';
    int64_t n = random_between(1, random_between(0, 2) ? 40 : 4);
    int64_t m = n + (routine >= GEQRF ? random_between(0, 30) : 0);
    struct dense a = routine >= GEQRF ? scaled(conditioned_matrix(s.type, m, n, 1.2), 1.9)
                                      : scaled(dominant_matrix(s.type, n), 0.9 / (double)n);
    struct dense b = scaled(random_matrix(s.type, m, random_between(1, 12)), 1.3 / sqrt((double)m));
    if (routine == ORMQR && random_between(0, 1))
        p.side = 'R', b = op('T', b);
    p.a = store(s.type, s.layout, a);
    p.b = store(s.type, s.layout, b);
    p.tau = store(s.type, ASHLAR_COL_MAJOR, zeros(n, 1));
    if (routine == ORMQR || routine == ORGQR) {
        struct problem factored = p;
        factored.routine = GEQRF;
        factored = on_reference(factored);
        a = load(factored.a);
        p.tau = factored.tau;
    }
    store_into(p.a, with_rubbish(p, a, unread));
    describe_case("setup %d: %c routine %d, layout %d, %c%c%c%c, %" PRId64 " x %" PRId64, s.number,
                  s.type, routine, s.layout, s.uplo, p.trans, p.diag, p.side, m, n);
    return p;
}

static bool writes_b(enum routine routine)
{
    return routine != POTRF && routine != POTRI && routine != GEQRF && routine != ORGQR;
}

static struct dense result_of(struct problem p)
{
    struct dense all = load(writes_b(p.routine) ? p.b : p.a);
    return p.routine == POTRF || p.routine == POTRI ? triangle(p.s.uplo, all, 0) : all;
}

static void expect_same(struct problem got, struct problem want)
{
    expect_equal(got.info, want.info);
    expect_agreement(got.s.type, result_of(got), result_of(want), 1);
    expect_agreement(got.s.type, load(got.tau), load(want.tau), 1);
}

#define FOR_PROBLEMS(s, routine, rounds) \
    FOR_SETUPS_AND_DIRECT (s, rounds)    \
        for (enum routine routine = POTRF; (routine) < ROUTINES; (routine)++)

static void what_must_not_be_read_changes_nothing(void **state)
{
    (void)state;
    FOR_PROBLEMS (s, routine, 2) {
        struct problem p = draw(s, routine, random_between(0, 1) ? random_special() : 1e30);
        struct problem want = on_reference(p);
        expect_same(on_ashlar(p, true), want);
    }
}

/* QR's blocks carry such a value to elements that reflectors, one at a time, would spare. And where
 * it is in a triangle, the reference passes over some products by zero. */
static void an_infinity_or_nan_shows_in_the_result(void **state)
{
    (void)state;
    FOR_PROBLEMS (s, routine, 3) {
        struct problem p = draw(s, routine, 0);
        bool in_b = writes_b(routine) && random_between(0, 1);
        double special = random_special();
        spike(in_b ? p.b : p.a, special);
        if (routine == GELS && isinf(special))
            continue; /* the reference scales by its reciprocal */
        struct problem want = on_reference(p), got = on_ashlar(p, false);
        expect_equal(got.info, want.info);
        struct dense x = result_of(got), y = result_of(want);
        if (got.info == 0 && (routine == TRTRS || routine == POTRF))
            expect_agreement(p.s.type, x, y, 1);
        else if (got.info == 0)
            expect_equal(is_all_finite(x), is_all_finite(y));
        if (routine == TRTRS && !is_complex_type(s.type))
            expect_same_infinities(x, y);
        if (got.info == 0 && routine != MIXED_POSV && routine != GELS)
            expect(!(got.alarms & FE_INVALID) || has_nan(x));
    }
}

/* The reference runs at scale 1, where it has no faults of its own. */
static void check_scale(struct problem p, int exponent, double slack)
{
    int a_shift = p.routine == ORMQR || p.diag == 'U' ? 0 : exponent, b_shift = exponent,
        result = 0;
    if (p.routine == POTRF)
        result = exponent / 2, a_shift = 2 * result;
    else if (p.routine == POTRS || p.routine == POTRI)
        a_shift = exponent / 2, result = (p.routine == POTRS ? exponent : 0) - 2 * a_shift;
    else if (p.routine == GEQRF || a_shift == 0)
        result = exponent;
    struct problem got = p;
    got.a = store(p.s.type, p.s.layout, shifted(load(p.a), a_shift));
    got.b = store(p.s.type, p.s.layout, shifted(load(p.b), b_shift));
    store_into(p.a, shifted(load(got.a), -a_shift));
    store_into(p.b, shifted(load(got.b), -b_shift));
    struct dense want = result_of(on_reference(p)), x = result_of(got = on_ashlar(got, true));
    expect_equal(got.info, 0);
    if (p.routine == GEQRF)
        x = triangle('U', x, 0), want = triangle('U', want, 0);
    if (p.routine == GELS && p.trans == 'N')
        x = part(x, 0, 0, p.a.cols, x.cols), want = part(want, 0, 0, p.a.cols, x.cols);
    expect_agreement(p.s.type, shifted(x, -result), want, slack);
}

static void huge_and_subnormal_numbers_keep_their_digits(void **state)
{
    (void)state;
    FOR_PROBLEMS (s, routine, 2) {
        if (routine == ORGQR)
            continue;
        struct problem p = draw(s, routine, NAN);
        int top = top_exponent(p.s.type), bottom = subnormal_exponent(p.s.type);
        check_scale(p, top - (routine < GEQRF), 1);
        check_scale(p, top / 2 + 8, 1);
        check_scale(p, routine == POTRI ? 4 - top : bottom, 256);
    }
}

/* In a real precision, and with a real diagonal, none of these columns needs a reflector. */
static void reduced_columns_are_left_as_they_are(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        struct problem p = draw(s, GEQRF, 0);
        int64_t n = random_between(3, 12), reduced = random_between(1, n),
                m = s.number % 2 ? 8300 : 40;
        struct dense a = random_matrix(s.type, m, n);
        for (int64_t j = 0; j < reduced; j++)
            for (int64_t i = j; i < m; i++)
                *at(a, i, j) = i == j ? creal(*at(a, i, j)) : 0;
        p.a = store(s.type, s.layout, reduced == n ? identity(m, n) : a);
        p.tau = store(s.type, ASHLAR_COL_MAJOR, zeros(n, 1));
        struct problem want = on_reference(p), got = on_ashlar(p, true);
        expect_same(got, want);
        expect(norm(part(load(got.tau), 0, 0, reduced, 1)) == 0);

        /* Every pivot is then zero, and R's signs are still the reference's. */
        store_into(p.a, part(identity(m + n, 2 * n), 0, n, m, n));
        want = on_reference(p);
        expect_same(on_ashlar(p, true), want);
    }
}

static void a_zero_pivot_has_the_references_number(void **state)
{
    (void)state;
    FOR_PROBLEMS (s, routine, 1) {
        if (routine == POTRS || routine >= GEQRF)
            continue;
        struct problem p = draw(s, routine, NAN);
        struct dense a = load(p.a);
        int64_t k = random_between(0, a.cols - 1);
        *at(a, k, k) = random_between(0, 1) ? 0.0 : -0.0;
        store_into(p.a, a);
        struct problem want = on_reference(p);
        expect_equal(want.info, p.diag == 'U' ? 0 : k + 1);
        expect_equal(on_ashlar(p, true).info, want.info);
    }
}

static void the_callers_own_flags_stay(void **state)
{
    (void)state;
    struct problem p = draw(setup_number(0), GEQRF, 0);
    store_into(p.a, shifted(load(p.a), 600));
    begin_watching(false);
    feraiseexcept(FE_INVALID);
    ashlar_status status = call_ashlar(&p, p.b);
    expect_equal(end_watching(), FE_INVALID);
    expect_equal(status, ASHLAR_SUCCESS);
}

int lapack_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_must_not_be_read_changes_nothing),
        cmocka_unit_test(an_infinity_or_nan_shows_in_the_result),
        cmocka_unit_test(huge_and_subnormal_numbers_keep_their_digits),
        cmocka_unit_test(reduced_columns_are_left_as_they_are),
        cmocka_unit_test(a_zero_pivot_has_the_references_number),
        cmocka_unit_test(the_callers_own_flags_stay),
    };
    return cmocka_run_group_tests_name("LAPACK", tests, NULL, NULL);
}
