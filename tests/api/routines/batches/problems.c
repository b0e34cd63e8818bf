#include "api/routines/batches/problems.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

bool only_solves(enum routine routine)
{
    return routine == POTRS || routine == GETRS;
}

static size_t size_of(char type)
{
    return type == 's' ? 4 : type == 'z' ? 16 : 8;
}

struct stored member(struct stack stack, int64_t i)
{
    stack.first.data = (char *)stack.first.data + i * stack.stride * size_of(stack.first.type);
    return stack.first;
}

struct stack new_stack(struct setup s, const struct dense *matrices, int64_t count, bool is_tau)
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

struct problem *new_problem(struct setup s, enum routine routine, int64_t m, int64_t n,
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

struct dense as_given(struct setup s, const struct problem *p, int64_t i)
{
    return p->routine <= POSV ? triangle(s.uplo, p->a[i], NAN) : p->a[i];
}

#define ARRAY(stored) (stored).data, (stored).ld

ashlar_status call_single(struct setup s, const struct problem *p, enum routine routine,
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

struct run prepare(struct setup s, const struct problem *p)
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

ashlar_status call_batch(struct setup s, const struct problem *p, enum routine routine,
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

struct run run_problem(struct setup s, const struct problem *p)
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

bool have_same_bits(struct dense a, struct dense b)
{
    return !memcmp(a.data, b.data, a.rows * a.cols * sizeof *a.data);
}

void expect_same_bits(const struct problem *p, struct run r, int64_t i, struct run other, int64_t j)
{
    expect(have_same_bits(load(member(r.a, i)), load(member(other.a, j))));
    expect(have_same_bits(load(member(r.b, i)), load(member(other.b, j))));
    expect(!memcmp(r.ipiv + i * r.stride_ipiv, other.ipiv + j * other.stride_ipiv,
                   min64(p->m, p->n) * sizeof(int64_t)));
    expect_equal(r.pivots[i], other.pivots[j]);
}

struct setup untiled(struct setup s)
{
    set_tiles(s, ASHLAR_AUTO, ASHLAR_AUTO, ASHLAR_AUTO);
    return s;
}

void make_dependent(const struct problem *p, struct dense a, int64_t k, double multiple)
{
    for (int64_t i = 0; i < a.rows; i++)
        *at(a, i, k) = multiple * *at(a, i, 0);
    for (int64_t j = 0; (p->routine <= POSV || a.rows < a.cols) && j < a.cols; j++)
        *at(a, k, j) = multiple * *at(a, 0, j);
}
