/* Batches in host memory. */
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "api/routines/suites.h"
#include "base/view.h"

enum routine { POTRF, POTRS, POSV, GETRF, GETRS, GESV, GEQRF, GELS, ROUTINES };
enum { MOST = 150 };

/* B is geqrf's tau too. The matrices are those before any factorization. */
struct problem {
    enum routine routine;
    char trans;
    int64_t m, n, nrhs, count;
    struct dense a[MOST], b[MOST];
};

/* An array of matrices, with NaN wherever they are not. */
struct stack {
    struct stored first;
    int64_t stride;
    size_t bytes;
};

struct run {
    struct stack a, b;
    int64_t *ipiv, stride_ipiv, *pivots;
};

static bool only_solves(enum routine routine)
{
    return routine == POTRS || routine == GETRS;
}

static bool has_b(enum routine routine)
{
    return routine != POTRF && routine != GETRF && routine != GEQRF;
}

static size_t size_of(char type)
{
    return type == 's' ? 4 : type == 'z' ? 16 : 8;
}

static struct stored member(struct stack stack, int64_t i)
{
    stack.first.data = (char *)stack.first.data + i * stack.stride * size_of(stack.first.type);
    return stack.first;
}

/* Close together, with gaps, or interleaved. A tau has no leading dimension to interleave by. */
static struct stack new_stack(struct setup s, const struct dense *matrices, int64_t count,
                              bool is_tau)
{
    int64_t rows = matrices->rows, cols = matrices->cols, way = random_between(0, 3 - is_tau);
    int64_t inner = s.layout == ASHLAR_ROW_MAJOR ? cols : rows, outer = rows + cols - inner;
    int64_t ld = way == 3 ? count * (inner + 1) : inner + (way == 2 && !is_tau);
    struct stack stack = {{s.type, s.layout, rows, cols, ld, NULL},
                          way == 3 ? inner + 1 : ld * outer + way / 2 * 3,
                          ((way == 3 ? 1 : count) * (ld * outer + 3)) * size_of(s.type)};
    stack.first.data = memset(keep((int64_t)stack.bytes, 1), 0xff, stack.bytes);
    for (int64_t i = 0; i < count; i++)
        store_into(member(stack, i), matrices[i]);
    return stack;
}

static bool gaps_are_intact(struct stack stack, int64_t count)
{
    stack.first.data = memcpy(keep((int64_t)stack.bytes, 1), stack.first.data, stack.bytes);
    int64_t inner = stack.first.layout == ASHLAR_ROW_MAJOR ? stack.first.cols : stack.first.rows;
    size_t size = size_of(stack.first.type);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < stack.first.rows + stack.first.cols - inner; j++)
            memset((char *)member(stack, i).data + j * stack.first.ld * size, 0xff, inner * size);
    const unsigned char *bytes = stack.first.data;
    return bytes[0] == 0xff && !memcmp(bytes, bytes + 1, stack.bytes - 1);
}

/* Far from singular, and for LU with its rows out of order. */
static struct dense good_matrix(struct setup s, const struct problem *p)
{
    if (p->routine <= POSV)
        return dominant_matrix(s.type, p->n);
    struct dense a = random_matrix(s.type, p->m, p->n);
    int64_t k = min64(p->m, p->n), shift = random_between(0, k - 1);
    for (int64_t j = 0; p->routine == GELS && j < k; j++)
        *at(a, (j + shift) % k, j) = 4 + 2 * floor(sqrt((double)k));
    return a;
}

static struct problem *new_problem(struct setup s, enum routine routine, int64_t m, int64_t n,
                                   int64_t count)
{
    struct problem *p = keep(1, sizeof *p);
    bool any_shape = routine == GETRF || routine >= GEQRF;
    const char *letters = routine == GETRS ? "NTC" : routine == GELS ? "NCN" : "NNN";
    *p = (struct problem){routine,
                          letters[random_between(0, 2)],
                          any_shape ? m : n,
                          n,
                          random_between(0, 1) ? 1 : random_between(2, 11),
                          .count = count};
    for (int64_t i = 0; i < count; i++) {
        p->a[i] = good_matrix(s, p);
        p->b[i] = routine == GEQRF ? zeros(min64(m, n), 1)
                                   : random_matrix(s.type, max64(p->m, n), p->nrhs);
    }
    describe_case("setup %d: routine %d, %c, layout %d, %c, %c, %" PRId64 " x %" PRId64 ", %" PRId64
                  " sides, count %" PRId64,
                  s.number, routine, s.type, s.layout, s.uplo, p->trans, p->m, n, p->nrhs, count);
    return p;
}

static struct dense as_given(struct setup s, const struct problem *p, int64_t i)
{
    return p->routine <= POSV ? triangle(s.uplo, p->a[i], NAN) : p->a[i];
}

#define ARRAY(stored) (stored).data, (stored).ld

static ashlar_status call_single(struct setup s, const struct problem *p, enum routine routine,
                                 struct stored a, int64_t *ipiv, struct stored b, int64_t *pivot)
{
#define SINGLE(name, ...) CALL(s.type, name, s.context, s.layout, __VA_ARGS__)
    int64_t m = p->m, n = p->n, nrhs = p->nrhs;
    return routine == POTRF   ? SINGLE(potrf, s.uplo, n, ARRAY(a), pivot)
           : routine == POTRS ? SINGLE(potrs, s.uplo, n, nrhs, ARRAY(a), ARRAY(b))
           : routine == POSV  ? SINGLE(posv, s.uplo, n, nrhs, ARRAY(a), ARRAY(b), pivot)
           : routine == GETRF ? SINGLE(getrf, m, n, ARRAY(a), ipiv, pivot)
           : routine == GETRS ? SINGLE(getrs, p->trans, n, nrhs, ARRAY(a), ipiv, ARRAY(b))
           : routine == GESV  ? SINGLE(gesv, n, nrhs, ARRAY(a), ipiv, ARRAY(b), pivot)
           : routine == GEQRF ? SINGLE(geqrf, m, n, ARRAY(a), b.data)
                              : SINGLE(gels, p->trans, m, n, nrhs, ARRAY(a), ARRAY(b), pivot);
}

static struct run prepare(struct setup s, const struct problem *p)
{
    struct dense *given = keep(p->count, sizeof *given);
    for (int64_t i = 0; i < p->count; i++)
        given[i] = as_given(s, p, i);
    struct run r = {.a = new_stack(s, given, p->count, false)};
    r.b = new_stack(s, p->b, p->count, p->routine == GEQRF);
    r.stride_ipiv = min64(p->m, p->n) + random_between(0, 1);
    r.ipiv = keep(p->count * r.stride_ipiv, sizeof(int64_t));
    r.pivots = keep(p->count + 1, sizeof(int64_t));
    for (int64_t i = 0; i <= p->count; i++)
        r.pivots[i] = i == p->count || !(only_solves(p->routine) || p->routine == GEQRF) ? -1 : 0;
    return r;
}

#define STACK(stack) ARRAY((stack).first), (stack).stride

static ashlar_status call_batch(struct setup s, const struct problem *p, enum routine routine,
                                struct run r)
{
#define BATCH(name, ...) CALL(s.type, name##_batch, s.context, s.layout, __VA_ARGS__)
#define IPIV r.ipiv, r.stride_ipiv
    int64_t m = p->m, n = p->n, k = p->nrhs, count = p->count;
    return routine == POTRF   ? BATCH(potrf, s.uplo, n, STACK(r.a), count, r.pivots)
           : routine == POTRS ? BATCH(potrs, s.uplo, n, k, STACK(r.a), STACK(r.b), count)
           : routine == POSV  ? BATCH(posv, s.uplo, n, k, STACK(r.a), STACK(r.b), count, r.pivots)
           : routine == GETRF ? BATCH(getrf, m, n, STACK(r.a), IPIV, count, r.pivots)
           : routine == GETRS ? BATCH(getrs, p->trans, n, k, STACK(r.a), IPIV, STACK(r.b), count)
           : routine == GESV  ? BATCH(gesv, n, k, STACK(r.a), IPIV, STACK(r.b), count, r.pivots)
           : routine == GEQRF
               ? BATCH(geqrf, m, n, STACK(r.a), r.b.first.data, r.b.stride, count)
               : BATCH(gels, p->trans, m, n, k, STACK(r.a), STACK(r.b), count, r.pivots);
}

/* The routines that only solve get their factors from a batch too. */
static struct run run(struct setup s, const struct problem *p)
{
    struct run r = prepare(s, p), unreported = r;
    unreported.pivots = NULL;
    if (only_solves(p->routine))
        call_batch(s, p, p->routine - 1, unreported);
    ashlar_status status = call_batch(s, p, p->routine, r);
    int64_t first = 0;
    while (r.pivots[first] == 0)
        first++;
    char named[48];
    snprintf(named, sizeof named, "_batch: matrix %" PRId64 ":", first);
    expect_equal(status, first == p->count    ? ASHLAR_SUCCESS
                         : p->routine <= POSV ? ASHLAR_ERROR_NOT_POSITIVE_DEFINITE
                                              : ASHLAR_ERROR_RANK_DEFICIENT);
    expect(!status || strstr(ashlar_last_error(), named));
    expect(r.pivots[p->count] == -1);
    expect(gaps_are_intact(r.a, p->count) && gaps_are_intact(r.b, p->count));
    return r;
}

/* A wide gels leaves the adjoint of its adjoint's factors, whose R is checked by R^H R. */
static void check_gels(struct setup s, const struct problem *p, int64_t i, struct dense f,
                       struct dense x)
{
    struct dense a = op(p->trans, p->a[i]), b = part(p->b[i], 0, 0, a.rows, p->nrhs);
    struct dense solution = part(x, 0, 0, a.cols, p->nrhs);
    if (a.rows <= a.cols) {
        expect_small(solve_ratio(s.type, a, solution, b));
        expect_small(least_norm_ratio(s.type, a, solution));
    } else {
        expect_small(least_squares_ratio(s.type, a, solution, b));
        struct dense rest = part(x, a.cols, 0, a.rows - a.cols, p->nrhs);
        struct dense residual = difference(b, product(a, solution));
        struct dense excess =
            difference(product(op('C', rest), rest), product(op('C', residual), residual));
        expect_small(norm(excess) /
                     (norm(product(op('C', b), b)) * (double)a.rows * epsilon(s.type)));
    }
    char to_tall = p->m < p->n ? 'C' : 'N';
    int64_t k = min64(p->m, p->n);
    struct dense tall = op(to_tall, p->a[i]),
                 r = triangle('U', part(op(to_tall, f), 0, 0, k, k), 0);
    expect_small(error_ratio(s.type, product(op('C', r), r), product(op('C', tall), tall)));
}

static void check_member(struct setup s, const struct problem *p, struct run r, int64_t i)
{
    struct dense a = p->a[i], f = load(member(r.a, i)), x = load(member(r.b, i));
    expect_equal(r.pivots[i], 0);
    if (p->routine <= POSV) {
        expect_small(cholesky_ratio(s.type, s.uplo, a, f));
        expect(other_triangle_is_nan(s.uplo, f));
    } else if (p->routine <= GESV) {
        expect_small(lu_ratio(s.type, a, f, r.ipiv + i * r.stride_ipiv));
    } else if (p->routine == GEQRF) {
        struct dense q = reference_q(f, x, x.rows);
        expect_small(orthogonality_ratio(s.type, q));
        expect_small(
            error_ratio(s.type, product(q, triangle('U', part(f, 0, 0, x.rows, p->n), 0)), a));
    } else {
        check_gels(s, p, i, f, x);
    }
    if (p->routine <= GESV && has_b(p->routine))
        expect_small(solve_ratio(s.type, op(p->trans, a), x, p->b[i]));
}

static bool have_same_bits(struct dense a, struct dense b)
{
    return !memcmp(a.data, b.data, a.rows * a.cols * sizeof *a.data);
}

static void expect_same_bits(const struct problem *p, struct run r, int64_t i, struct run other,
                             int64_t j)
{
    expect(have_same_bits(load(member(r.a, i)), load(member(other.a, j))));
    expect(have_same_bits(load(member(r.b, i)), load(member(other.b, j))));
    expect(!memcmp(r.ipiv + i * r.stride_ipiv, other.ipiv + j * other.stride_ipiv,
                   min64(p->m, p->n) * sizeof(int64_t)));
    expect_equal(r.pivots[i], other.pivots[j]);
}

static struct setup untiled(struct setup s)
{
    set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    return s;
}

static void check_all(struct setup s, const struct problem *p)
{
    struct run r = run(s, p);
    for (int64_t i = 0; i < p->count; i++)
        check_member(s, p, r, i);
}

static void every_small_order_is_right(void **state)
{
    (void)state;
    FOR_SETUPS (s, 1) {
        for (int64_t n = 1; n <= 19; n++) {
            for (enum routine routine = 0; routine < ROUTINES; routine++) {
                int64_t m = random_between(0, 1) ? n : random_between(1, 24);
                check_all(s, new_problem(s, routine, m, n, random_between(1, n > 8 ? 5 : 20)));
            }
            free_kept();
        }
    }
}

static void larger_matrices_are_right_with_and_without_tiles(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        for (enum routine routine = 0; routine < ROUTINES; routine++) {
            int64_t n = random_between(0, 1) ? random_between(20, 64) : random_between(65, 90);
            int64_t m =
                random_between(0, 2) ? random_between(n - 15, n + 15) : random_between(1, 9);
            bool turned = random_between(0, 1);
            check_all(s, new_problem(s, routine, turned ? 3 * n / 2 : m, turned ? m : n, 2));
        }
    }
}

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

/* Column k, and for Cholesky row k, becomes a multiple of the first. */
static void make_dependent(const struct problem *p, struct dense a, int64_t k, double multiple)
{
    for (int64_t i = 0; i < a.rows; i++)
        *at(a, i, k) = multiple * *at(a, i, 0);
    for (int64_t j = 0; (p->routine <= POSV || a.rows < a.cols) && j < a.cols; j++)
        *at(a, k, j) = multiple * *at(a, 0, j);
}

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
            struct run before = run(s, p);
            int64_t offset = random_between(0, 2), shift = random_between(0, FLAWS - 1);
            for (int64_t i = offset; i < p->count; i += 3)
                spoil(s, p, i, (i / 3 + shift) % FLAWS);
            struct run after = run(s, p);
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
        struct run r = run(s, p);
        expect(r.pivots[0] == 0 && r.pivots[5] > 0);
        for (int64_t i = 0; i < p->count; i++)
            expect_like_single(s, p, r, i, DIAGONAL);
    }
}

static void the_bits_depend_on_neither_place_count_nor_threads(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        for (enum routine routine = s.number / 3 % 2; routine < ROUTINES; routine += 2) {
            int64_t n = random_between(0, 3) ? random_between(2, 18) : random_between(65, 70);
            struct problem *p =
                new_problem(s, routine, n + random_between(-1, 1), n, n > 18 ? 4 : MOST);
            struct problem *few = keep(1, sizeof *few);
            *few = *p;
            few->count = random_between(1, 4);
            for (int64_t i = 0; i < few->count; i++) {
                few->a[i] = p->a[p->count - 1 - i];
                few->b[i] = p->b[p->count - 1 - i];
            }
            set_option(s.context, ASHLAR_OPTION_NUM_THREADS, random_between(2, 5));
            struct run all = run(s, p);
            set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 1);
            struct run some = run(s, few);
            for (int64_t i = 0; i < few->count; i++)
                expect_same_bits(p, all, p->count - 1 - i, some, i);
            free_kept();
        }
    }
}

static void the_largest_matrices_take_all_threads_and_keep_their_bits(void **state)
{
    (void)state;
    for (int i = 0; i < repeats(3); i++) {
        struct setup s = untiled(setup_number(setup_count() / 8 * 4 - 1));
        set_option(s.context, ASHLAR_OPTION_GPUS, 0);
        int64_t n = (int64_t[]){380, 480, 600}[i];
        struct problem *p = new_problem(s, (enum routine[]){GELS, GESV, POSV}[i], n, n, 2);
        make_dependent(p, p->a[0], n - 9, 0);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 1);
        struct run one = run(s, p);
        set_option(s.context, ASHLAR_OPTION_NUM_THREADS, 9);
        struct run nine = run(s, p);
        expect(statistic(ASHLAR_STATISTIC_THREADS) == 9 && statistic(ASHLAR_STATISTIC_TILE) > 0);
        expect(nine.pivots[0] == n - 8 && nine.pivots[1] == 0);
        expect_same_bits(p, one, 1, nine, 1);
        expect_small(solve_ratio(s.type, op(p->trans, p->a[1]), load(member(nine.b, 1)), p->b[1]));
    }
}

static void one_factor_serves_many_right_sides(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        int64_t n = s.number % 3 ? random_between(1, 20) : 66;
        struct problem *p =
            new_problem(s, random_between(0, 1) ? POTRS : GETRS, n, n, n > 20 ? 3 : 70);
        struct run r = prepare(s, p);
        int64_t pivot;
        call_single(s, p, p->routine - 1, r.a.first, r.ipiv, r.b.first, &pivot);
        r.a.stride = r.stride_ipiv = 0;
        expect_equal(call_batch(s, p, p->routine, r), ASHLAR_SUCCESS);
        for (int64_t i = 0; i < p->count; i++)
            expect_small(solve_ratio(s.type, op(p->trans, p->a[0]), load(member(r.b, i)), p->b[i]));
    }
}

static void expect_refusal(ashlar_status status, const char *words)
{
    expect_equal(status, ASHLAR_ERROR_ARGUMENT);
    describe_case("%s", ashlar_last_error());
    expect(strstr(ashlar_last_error(), words));
}

enum { COL = ASHLAR_COL_MAJOR };

static void bad_arguments_are_named_and_nothing_is_written(void **state)
{
    (void)state;
    double a[12] = {0}, b[12] = {0};
    int64_t ipiv[] = {1, 2, 2, 1}, pivots[] = {-1, -1};
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, a, 2, 4, -1, pivots), "count is -1");
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, a, 2, -4, 2, pivots), "stride is -4");
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, NULL, 2, 4, 2, pivots), "a is NULL");
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, a, 1, 4, 0, pivots), "lda is 1");
    expect_refusal(ashlar_dpotrf_batch(NULL, COL, 'L', 2, a, 2, INT64_MAX / 8, 2, pivots),
                   "address space");
    expect_refusal(ashlar_dpotrs_batch(NULL, COL, 'L', 2, 1, a, 2, INT64_MAX, b, 2, 2, 3),
                   "address space");
    expect_refusal(ashlar_dpotrs_batch(NULL, COL, 'L', 2, 1, a, 2, 0, b, 2, 0, 2), "stride_b is 0");
    expect_refusal(ashlar_dposv_batch(NULL, COL, 'L', 2, 1, a, 2, 0, b, 2, 2, 2, pivots),
                   "stride_a is 0");
    expect_refusal(ashlar_dgetrf_batch(NULL, COL, 2, 2, a, 2, 4, ipiv, 1, 2, pivots),
                   "stride_ipiv is 1");
    expect_refusal(ashlar_dgetrf_batch(NULL, COL, 2, 2, a, 2, 4, NULL, 2, 2, pivots),
                   "ipiv is NULL");
    expect_refusal(ashlar_dgeqrf_batch(NULL, COL, 2, 2, a, 2, 4, b, 1, 2), "stride_tau is 1");
    expect_refusal(ashlar_dgetrs_batch(NULL, COL, 'N', 2, 1, a, 2, 4, ipiv, 2, b, 2, 2, 2),
                   "matrix 1: ipiv[1] is 1");
    expect_refusal(ashlar_zgels_batch(NULL, COL, 'T', 0, 0, 0, NULL, 1, 0, NULL, 1, 0, 2, pivots),
                   "trans");
    for (int i = 0; i < COUNT(a); i++)
        expect(a[i] == 0 && b[i] == 0 && pivots[i % 2] == -1);
}

static void a_stride_is_refused_just_if_results_overlap(void **state)
{
    (void)state;
    seed_random(1);
    for (int trial = 0; trial < repeats(2000); trial++) {
        int64_t m = random_between(1, 3), n = random_between(1, 3), ld = random_between(m, 12);
        int64_t stride = random_between(0, 30), count = random_between(1, 5);
        float a[200] = {0}, tau[15];
        bool overlap = false;
        for (int64_t i = 0; i < count * m * n; i++)
            overlap |= a[i / (m * n) * stride + i / m % n * ld + i % m]++ > 0;
        expect_equal(ashlar_sgeqrf_batch(NULL, COL, m, n, a, ld, stride, tau, 3, count),
                     overlap ? ASHLAR_ERROR_ARGUMENT : ASHLAR_SUCCESS);
    }
}

static void empty_batches_and_matrices_succeed(void **state)
{
    (void)state;
    double a[] = {4, -1}, b[] = {1, 2, 3, 4};
    int64_t pivots[] = {-1, -1};
    expect_equal(ashlar_dgesv_batch(NULL, COL, 2, 1, NULL, 2, 0, NULL, 0, NULL, 2, 0, 0, NULL), 0);
    expect_equal(ashlar_dgetrf_batch(NULL, COL, 0, 5, NULL, 1, 0, NULL, 0, 2, pivots), 0);
    expect(pivots[0] == 0 && pivots[1] == 0);
    expect_equal(ashlar_dposv_batch(NULL, COL, 'L', 1, 0, a, 1, 1, NULL, 1, 0, 2, pivots),
                 ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
    expect(a[0] == 2 && pivots[0] == 0 && pivots[1] == 1);
    expect_equal(ashlar_dgels_batch(NULL, COL, 'N', 0, 2, 1, NULL, 1, 0, b, 2, 2, 2, pivots), 0);
    expect(b[0] == 0 && b[3] == 0 && pivots[1] == 0);
}

static void offsets_pass_two_to_the_31(void **state)
{
    (void)state;
    const int64_t stride = INT64_C(1) << 30, count = 5;
    float *a = map_sparse(count * stride * sizeof *a);
    for (int64_t i = 0; i < count; i++)
        memcpy(a + i * stride, (float[]){4, 2, 2, (float)(1 + i * i)}, 4 * sizeof *a);
    expect_equal(ashlar_spotrf_batch(NULL, COL, 'L', 2, a, 2, stride, count, NULL),
                 ASHLAR_ERROR_NOT_POSITIVE_DEFINITE);
    for (int64_t i = 1; i < count; i++)
        expect(a[i * stride + 3] == (float)i);
    munmap(a, count * stride * sizeof *a);
}

static void an_exception_stands_only_if_a_result_shows_it(void **state)
{
    (void)state;
    for (int overflows = 0; overflows < 2; overflows++) {
        double a[] = {1, 0, -1, 1e-300, 1e-200}, b[] = {1, 1, 1, 1, overflows ? 1e200 : 1};
        feclearexcept(FE_ALL_EXCEPT);
        ashlar_dposv_batch(NULL, COL, 'L', 1, 1, a, 1, 1, b, 1, 1, COUNT(a), NULL);
        int raised = fetestexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW);
        expect_equal(raised, overflows ? FE_OVERFLOW : 0);
    }
}

static int cancel(void *user, double fraction)
{
    *(double *)user = fraction;
    return 1;
}

static void threads_follow_the_work_and_a_callback_cancels(void **state)
{
    (void)state;
    FOR_SETUPS_AND_DIRECT (s, 1) {
        struct problem *p =
            new_problem(s, POTRF, 0, s.number % 3 ? 32 : 70, s.number % 3 ? MOST : 12);
        struct run r = prepare(s, p);
        double fraction = -1;
        ashlar_set_progress(s.context, cancel, &fraction);
        expect_equal(call_batch(s, p, POTRF, r), ASHLAR_ERROR_CANCELLED);
        expect(fraction >= 0 && fraction < 1);
        ashlar_set_progress(s.context, NULL, NULL);
        set_option(untiled(s).context, ASHLAR_OPTION_NUM_THREADS, 3);
        run(s, p);
        expect(statistic(ASHLAR_STATISTIC_THREADS) == 3 &&
               statistic(ASHLAR_STATISTIC_HOST_TASKS) > 2);
        run(s, new_problem(s, POTRF, 0, 3, 40));
        expect_equal(statistic(ASHLAR_STATISTIC_THREADS), 1);
    }
}

int host_batch_suite(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_order_is_right),
        cmocka_unit_test(larger_matrices_are_right_with_and_without_tiles),
        cmocka_unit_test(a_flawed_matrix_fares_as_alone_and_disturbs_no_other),
        cmocka_unit_test(gels_judges_the_rank_as_it_does_alone),
        cmocka_unit_test(the_bits_depend_on_neither_place_count_nor_threads),
        cmocka_unit_test(the_largest_matrices_take_all_threads_and_keep_their_bits),
        cmocka_unit_test(one_factor_serves_many_right_sides),
        cmocka_unit_test(bad_arguments_are_named_and_nothing_is_written),
        cmocka_unit_test(a_stride_is_refused_just_if_results_overlap),
        cmocka_unit_test(empty_batches_and_matrices_succeed),
        cmocka_unit_test(offsets_pass_two_to_the_31),
        cmocka_unit_test(an_exception_stands_only_if_a_result_shows_it),
        cmocka_unit_test(threads_follow_the_work_and_a_callback_cancels),
    };
    return cmocka_run_group_tests_name("batches", tests, NULL, NULL);
}
