/* Triangular solves with no packing, for few right-hand sides or a small triangle. A step finds a
 * few unknowns of each right-hand side, and reads as many of the triangle's stored columns. So the
 * triangle is read once, in the order in which it lies. */
#include "kernels_cpu/native/native.h"

/* The unknowns of a step, and the right-hand sides that share its loads. */
enum { STEP = 4, TOGETHER = IS_COMPLEX ? 1 : 2 };

/* S X = B or S^H X = B, for a stored triangle S. */
struct system {
    const scalar *s;
    scalar *x;
    int64_t n, lds, ldx, count;
    bool unit;
};

/* All are constants. */
struct form {
    bool adjoint, forward, divides;
    int unknowns, sides;
};

/* A step's stored columns, from row 0, and the rows of those that lie off its diagonal block. */
struct step {
    const scalar *s;
    int64_t lds, ldx, first, begin, end;
    bool unit;
    scalar reciprocals[STEP];
};

/* X[rows] -= S[rows, step] y */
SPECIALIZED void subtract_columns(const struct step *p, struct form f, scalar *x,
                                  scalar y[TOGETHER][STEP])
{
    /* From the diagonal outwards, with vectors that stay in place from step to step. */
    int64_t rows = p->end - p->begin, odd = (uint64_t)rows % WIDTH;
    for (int64_t k = 0; k < odd; k++) {
        int64_t i = f.forward ? p->begin + k : p->end - 1 - k;
        UNROLLED
        for (int r = 0; r < f.sides; r++) {
            scalar sum = x[i + r * p->ldx];
            UNROLLED
            for (int c = 0; c < f.unknowns; c++) {
                int j = f.forward ? c : f.unknowns - 1 - c;
                sum -= times(p->s[i + j * p->lds], y[r][j]);
            }
            x[i + r * p->ldx] = sum;
        }
    }
    for (int64_t k = odd; k < rows; k += WIDTH) {
        int64_t i = f.forward ? p->begin + k : p->end - WIDTH - k;
        vec sum[TOGETHER];
        UNROLLED
        for (int r = 0; r < f.sides; r++)
            sum[r] = vec_load(x + i + r * p->ldx);
        UNROLLED
        for (int c = 0; c < f.unknowns; c++) {
            int j = f.forward ? c : f.unknowns - 1 - c;
            vec column = vec_in_register(vec_load(p->s + i + j * p->lds));
            UNROLLED
            for (int r = 0; r < f.sides; r++)
                sum[r] = vec_scale_add(column, -y[r][j], sum[r]);
        }
        UNROLLED
        for (int r = 0; r < f.sides; r++)
            vec_store(x + i + r * p->ldx, sum[r]);
    }
}

/* y -= S[rows, step]^H X[rows] */
SPECIALIZED void subtract_dots(const struct step *p, struct form f, const scalar *x,
                               scalar y[TOGETHER][STEP])
{
    int64_t rows = p->end - p->begin, k = 0;
    if (rows >= WIDTH) {
        vec sum[TOGETHER][STEP][PARTS] = {0};
        for (; k + WIDTH <= rows; k += WIDTH) {
            int64_t i = f.forward ? p->begin + k : p->end - WIDTH - k;
            UNROLLED
            for (int j = 0; j < f.unknowns; j++) {
                vec column = vec_in_register(vec_load(p->s + i + j * p->lds));
                UNROLLED
                for (int r = 0; r < f.sides; r++) {
                    vec known = vec_load(x + i + r * p->ldx);
                    sum[r][j][0] = vec_fma(column, known, sum[r][j][0]);
                    if (IS_COMPLEX)
                        sum[r][j][PARTS - 1] =
                            vec_fma(vec_swap_parts(column), known, sum[r][j][PARTS - 1]);
                }
            }
        }
        UNROLLED
        for (int j = 0; j < f.sides * f.unknowns; j++)
            y[j / f.unknowns][j % f.unknowns] -=
                vec_sum(vec_dot_terms(sum[j / f.unknowns][j % f.unknowns]));
    }
    for (; k < rows; k++) {
        int64_t i = f.forward ? p->begin + k : p->end - 1 - k;
        UNROLLED
        for (int j = 0; j < f.sides * f.unknowns; j++)
            y[j / f.unknowns][j % f.unknowns] -=
                times(conjugate(p->s[i + j % f.unknowns * p->lds]), x[i + j / f.unknowns * p->ldx]);
    }
}

/* Element (i, j) of the step's diagonal block of S, or of S^H. */
SPECIALIZED scalar in_block(const struct step *p, struct form f, int i, int j)
{
    const scalar *block = p->s + p->first;
    return f.adjoint ? conjugate(block[j + i * p->lds]) : block[i + j * p->lds];
}

SPECIALIZED void solve_sides(const struct step *p, struct form f, scalar *x)
{
    scalar y[TOGETHER][STEP];
    UNROLLED
    for (int j = 0; j < f.sides * f.unknowns; j++)
        y[j / f.unknowns][j % f.unknowns] = x[p->first + j % f.unknowns + j / f.unknowns * p->ldx];
    if (f.adjoint)
        subtract_dots(p, f, x, y);
    UNROLLED
    for (int c = 0; c < f.unknowns; c++) {
        int j = f.forward ? c : f.unknowns - 1 - c;
        UNROLLED
        for (int r = 0; r < f.sides; r++) {
            if (!p->unit)
                y[r][j] =
                    f.divides ? y[r][j] / in_block(p, f, j, j) : times(y[r][j], p->reciprocals[j]);
            x[p->first + j + r * p->ldx] = y[r][j];
            UNROLLED
            for (int i = 0; i < f.unknowns; i++)
                if (f.forward ? i > j : i < j)
                    y[r][i] -= times(in_block(p, f, i, j), y[r][j]);
        }
    }
    if (!f.adjoint)
        subtract_columns(p, f, x, y);
}

/* False, with nothing done, if the step must divide and this form does not. */
SPECIALIZED bool take_step(const struct system *s, struct form f, int64_t done)
{
    int64_t first = f.forward ? done : s->n - done - f.unknowns;
    bool is_lower = f.forward != f.adjoint;
    struct step p = {s->s + first * s->lds,
                     s->lds,
                     s->ldx,
                     first,
                     .begin = is_lower ? first + f.unknowns : 0,
                     .end = is_lower ? s->n : first,
                     .unit = s->unit};
    UNROLLED
    for (int j = 0; j < f.unknowns; j++) {
        if (p.unit || f.divides)
            break;
        if (!is_invertible(in_block(&p, f, j, j)))
            return false;
        p.reciprocals[j] = inverse(in_block(&p, f, j, j));
    }
    int64_t r = 0;
    for (f.sides = TOGETHER; TOGETHER > 1 && !f.divides && r + TOGETHER <= s->count; r += TOGETHER)
        solve_sides(&p, f, s->x + r * s->ldx);
    for (f.sides = 1; r < s->count; r++)
        solve_sides(&p, f, s->x + r * s->ldx);
    return true;
}

__attribute__((cold, noinline)) static void divide(struct system s, struct form f, int64_t done)
{
    take_step(&s, (struct form){f.adjoint, f.forward, .divides = true, .unknowns = 1}, done);
}

/* The steps of one unknown are those with the shortest columns. */
SPECIALIZED void substitute(struct system s, bool adjoint, bool forward)
{
    struct form whole = {adjoint, forward, .unknowns = STEP};
    struct form single = {adjoint, forward, .unknowns = 1};
    for (int64_t done = 0; done < s.n;) {
        int64_t left = s.n - done;
        if (!LAST_RESORT && (adjoint ? left % STEP == 0 : left >= STEP) &&
            take_step(&s, whole, done))
            done += STEP;
        else if (!take_step(&s, single, done++))
            divide(s, single, done - 1);
    }
}

#define SUBSTITUTION(name, adjoint, forward)                                                       \
    static void name(const struct view *t, scalar *x, int64_t ldx, int64_t count)                  \
    {                                                                                              \
        substitute((struct system){elements(*t), x, t->rows, t->ld, ldx, count, t->unit}, adjoint, \
                   forward);                                                                       \
    }
SUBSTITUTION(backward_by_columns, false, false)
SUBSTITUTION(forward_by_columns, false, true)
SUBSTITUTION(backward_by_dots, true, false)
SUBSTITUTION(forward_by_dots, true, true)

void solve_columns(const struct view *t, scalar *x, int64_t ldx, int64_t count)
{
    static __typeof__(solve_columns) *const forms[2][2] = {
        {backward_by_dots, forward_by_dots}, {backward_by_columns, forward_by_columns}};
    forms[t->adjoint][t->shape == SHAPE_UPPER](t, x, ldx, count);
}
