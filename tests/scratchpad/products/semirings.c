/* The semiring products against plain loops. Small whole numbers make every result exact. */
#include <math.h>
#include <string.h>

#include "scratchpad/products/cases.h"

/* Not commutative: a * b is b if a is finite. */
#define ASHLAR_SEMIRING_NAME min_second
#define ASHLAR_SEMIRING_TYPE double
#define ASHLAR_SEMIRING_ZERO INFINITY
#define ASHLAR_SEMIRING_ADD(x, y) ASHLAR_MIN(x, y)
#define ASHLAR_SEMIRING_MULTIPLY(x, y) ASHLAR_SELECT((x) < INFINITY, y, x)
#include <ashlar/define_semiring.h>

/* No semiring: the result tells the order of the updates, and a stray zero in B or A would trap. */
#define HASH(c, a, b, salt) ((c)*31 + (salt) / (a)-7 * ((salt) / (b)))
#define ASHLAR_SEMIRING_NAME hashing
#define ASHLAR_SEMIRING_TYPE uint32_t
#define ASHLAR_SEMIRING_UPDATE(c, a, b) HASH(c, a, b, *(const uint32_t *)constants)
#include <ashlar/define_semiring.h>

enum { MIN_SECOND = ASHLAR_OR_AND + 1, KINDS };

static const double zeros_of[KINDS] = {0,        INFINITY,  -INFINITY, 0,       INFINITY,
                                       INFINITY, -INFINITY, 0,         INFINITY};

static ashlar_context *context;

static double add(int kind, double x, double y)
{
    return kind == ASHLAR_PLUS_TIMES ? x + y : zeros_of[kind] > 0 ? fmin(x, y) : fmax(x, y);
}

/* Zero annihilates, even the opposite infinity. */
static double multiply(int kind, double x, double y)
{
    if (x == zeros_of[kind] || y == zeros_of[kind])
        return zeros_of[kind];
    return (double[]){x * y, x + y, x + y, x * y, x * y, fmax(x, y), fmin(x, y), 1, y}[kind];
}

static double draw(int kind)
{
    bool positive = kind == ASHLAR_MAX_TIMES || kind == ASHLAR_MIN_TIMES;
    int64_t chance = random_between(0, 999);
    if (chance < (kind == ASHLAR_OR_AND ? 850 : 400))
        return zeros_of[kind];
    if (chance == 999 && kind != ASHLAR_PLUS_TIMES)
        return kind == ASHLAR_MIN_TIMES ? 0 : zeros_of[kind] > 0 ? -INFINITY : INFINITY;
    return (double)random_between(positive ? 1 : -40, 40);
}

static struct dense draw_matrix(int kind, int64_t rows, int64_t cols)
{
    struct dense a = zeros(rows, cols);
    for (int64_t i = 0; i < rows * cols; i++)
        a.data[i] = draw(kind);
    return a;
}

static ashlar_scratchpad *random_pad(void)
{
    static const char *const names[] = {"direct", "strict", "direct",
                                        "strict", "memcpy", "threads"};
    ashlar_scratchpad *pad = new_pad(context, ashlar_dma_named(names[random_between(0, 5)]),
                                     random_between(32, random_between(0, 5) ? 200 : 1500) << 10);
    set_pad(pad, ASHLAR_SCRATCHPAD_CORES_READ_GLOBAL, random_between(0, 2) == 0);
    use_random_kernels(context);
    set_pad(pad, ASHLAR_SCRATCHPAD_THREADS, random_between(1, 3));
    set_pad(pad, ASHLAR_SCRATCHPAD_L1_BYTES, random_between(2, 32) << 10);
    return pad;
}

static void check_one(int kind, char type)
{
    int64_t m = random_between(0, 110), n = random_between(0, 70),
            k = random_between(0, random_between(0, 1) ? 70 : 3);
    int layout = random_between(0, 1) ? ASHLAR_COL_MAJOR : ASHLAR_ROW_MAJOR;
    char transa = "NT"[random_between(0, 1)], transb = "NT"[random_between(0, 1)];
    double alpha = draw(kind), beta = draw(kind);
    for (int i = 0; i < 12 && beta == zeros_of[kind]; i++)
        beta = draw(kind);
    struct dense a = draw_matrix(kind, m, k), b = draw_matrix(kind, k, n),
                 c = draw_matrix(kind, m, n);
    struct stored sa = store(type, layout, op(transa, a)), sb = store(type, layout, op(transb, b));
    struct stored sc = store(type, layout, alpha == zeros_of[kind] ? scaled(c, NAN) : c);

    ashlar_scratchpad *pad = random_pad();
    expect_equal(type == 's'
                     ? ashlar_ssemiring_product(pad, ashlar_ssemiring(kind), layout, transa, transb,
                                                m, n, k, (float)alpha, sc.data, sc.ld, (float)beta,
                                                sa.data, sa.ld, sb.data, sb.ld)
                     : ashlar_dsemiring_product(
                           pad, kind == MIN_SECOND ? &min_second : ashlar_dsemiring(kind), layout,
                           transa, transb, m, n, k, alpha, sc.data, sc.ld, beta, sa.data, sa.ld,
                           sb.data, sb.ld),
                 ASHLAR_SUCCESS);
    ashlar_scratchpad_destroy(pad);
    struct dense got = load(sc);
    for (int64_t i = 0; i < m * n; i++) {
        double sum = multiply(kind, alpha, creal(c.data[i]));
        for (int64_t p = 0; p < k; p++)
            sum = add(kind, sum,
                      multiply(kind, multiply(kind, beta, creal(*at(a, i % m, p))),
                               creal(*at(b, p, i / m))));
        expect(got.data[i] == sum);
    }
    expect(padding_is_intact(sc));
}

static void every_semiring_matches_its_definition(void **state)
{
    (void)state;
    for (int number = 0; number < KINDS * repeats(120); number++) {
        int kind = number % KINDS;
        free_kept();
        seed_random(number);
        describe_case("case %d, of kind %d", number, kind);
        check_one(kind, kind == MIN_SECOND || number / KINDS % 2 ? 'd' : 's');
    }
}

static const ashlar_semiring_kernels *narrowest_only(int64_t vector_bytes)
{
    return vector_bytes == 16 ? hashing.kernels(16) : NULL;
}

static void any_update_runs_in_order_along_the_depth(void **state)
{
    (void)state;
    const ashlar_semiring narrow = {sizeof narrow, sizeof(uint32_t), narrowest_only};
    for (int number = 0; number < repeats(60); number++) {
        free_kept();
        seed_random(number);
        describe_case("case %d", number);
        int64_t n = random_between(1, 100), size = n * n;
        uint32_t *a = keep(4 * size, sizeof *a), *b = a + size, *c = b + size, *old = c + size,
                 salt = 1000003;
        for (int64_t i = 0; i < 3 * size; i++)
            a[i] = random_between(1, 9999);
        memcpy(old, c, size * sizeof *c);
        bool by_rows = number % 2;
        ashlar_scratchpad *pad = random_pad();
        expect_equal(ashlar_semiring_product(pad, number % 5 ? &hashing : &narrow,
                                             by_rows ? ASHLAR_ROW_MAJOR : ASHLAR_COL_MAJOR, 'N',
                                             'N', n, n, n, NULL, c, n, NULL, a, n, b, n, &salt),
                     ASHLAR_SUCCESS);
        ashlar_scratchpad_destroy(pad);
        int64_t down = by_rows ? n : 1, across = by_rows ? 1 : n;
        for (int64_t e = 0; e < size; e++) {
            int64_t i = e / down % n, j = e / across % n;
            for (int64_t p = 0; p < n; p++)
                old[e] = HASH(old[e], a[i * down + p * across], b[p * down + j * across], salt);
        }
        expect(memcmp(c, old, size * sizeof *c) == 0);
    }
}

static void expect_refusal(const ashlar_semiring *semiring, const char *message)
{
    float x = 1, c = 5;
    expect_equal(ashlar_ssemiring_product(NULL, semiring, ASHLAR_COL_MAJOR, 'N', 'N', 1, 1, 1, 1,
                                          &c, 1, 1, &x, 1, &x, 1),
                 ASHLAR_ERROR_ARGUMENT);
    expect_message(message);
    expect(c == 5);
}

static void an_unfit_semiring_is_refused(void **state)
{
    (void)state;
    assert_null(ashlar_ssemiring(99));
    expect_refusal(NULL, "ssemiring_product: semiring is NULL");
    expect_refusal(ashlar_dsemiring(ASHLAR_MIN_PLUS), "elements have 8 bytes, but must have 4");
    expect_refusal(ashlar_dsemiring(ASHLAR_PLUS_TIMES), "elements have 8 bytes, but must have 4");
    expect_refusal(&hashing, "alpha and beta must be NULL");
    expect_refusal(&(ashlar_semiring){0}, "semiring->size is 0");
    expect_refusal(&(ashlar_semiring){sizeof(ashlar_semiring), 4, NULL}, "no kernel");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_semiring_matches_its_definition),
        cmocka_unit_test(any_update_runs_in_order_along_the_depth),
        cmocka_unit_test(an_unfit_semiring_is_refused),
    };
    return run_with_context(tests, COUNT(tests), &context);
}
