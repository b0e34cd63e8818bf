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
    bool is_corner; /* the step's columns have nothing off its diagonal block */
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
    int64_t rows = p->end - p->begin, odd = rows & (WIDTH - 1);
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
    if (f.adjoint && !f.is_corner)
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
    if (!f.adjoint && !f.is_corner)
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
    bool shares = TOGETHER > 1 && !f.divides && !f.is_corner;
    for (f.sides = TOGETHER; shares && r + TOGETHER <= s->count; r += TOGETHER)
        solve_sides(&p, f, s->x + r * s->ldx);
#pragma GCC unroll 1
    for (f.sides = 1; r < s->count; r++)
        solve_sides(&p, f, s->x + r * s->ldx);
    return true;
}

/* One unknown at a time. */
__attribute__((cold, noinline)) static void divide(const struct system *s, bool adjoint,
                                                   bool forward, int64_t done, int64_t unknowns)
{
    for (int64_t k = 0; k < unknowns; k++)
        take_step(s, (struct form){adjoint, forward, .divides = true, .unknowns = 1}, done + k);
}

/* The step with the shortest columns has from 1 to STEP unknowns, so that the others are whole. */
static inline int64_t corner_of(int64_t n)
{
    return ((n - 1) & (STEP - 1)) + 1;
}

SPECIALIZED void take_whole_steps(const struct system *system, bool adjoint, bool forward)
{
    struct system s = {system->s,   system->x,     system->n,   system->lds,
                       system->ldx, system->count, system->unit}; /* for registers */
    int64_t first = adjoint ? corner_of(s.n) : 0;
    for (int64_t done = first; done < first + s.n - corner_of(s.n); done += STEP)
        if (!take_step(&s, (struct form){adjoint, forward, .unknowns = STEP}, done))
            divide(system, adjoint, forward, done, STEP);
}

SPECIALIZED void take_corner(const struct system *s, bool adjoint, bool forward)
{
    int64_t unknowns = corner_of(s->n), done = adjoint ? 0 : s->n - unknowns;
    struct form f = {adjoint, forward, .is_corner = true};
    UNROLLED
    for (f.unknowns = 1; f.unknowns <= STEP; f.unknowns++)
        if (f.unknowns == unknowns && take_step(s, f, done))
            return;
    divide(s, adjoint, forward, done, unknowns);
}

/* A function for each of the four forms, so that a tiny system pays for no other's registers. */
#define FORM(body, adjoint, forward)                              \
    static void body##_##adjoint##forward(const struct system *s) \
    {                                                             \
        body(s, adjoint, forward);                                \
    }
#define EACH_FORM(body) FORM(body, 0, 0) FORM(body, 0, 1) FORM(body, 1, 0) FORM(body, 1, 1)
EACH_FORM(take_whole_steps)
EACH_FORM(take_corner)

static const struct {
    void (*take_whole_steps)(const struct system *s), (*take_corner)(const struct system *s);
} forms[2][2] = {{{take_whole_steps_00, take_corner_00}, {take_whole_steps_01, take_corner_01}},
                 {{take_whole_steps_10, take_corner_10}, {take_whole_steps_11, take_corner_11}}};

void solve_columns(const struct view *t, scalar *x, int64_t ldx, int64_t count)
{
    struct system s = {elements(*t), x, t->rows, t->ld, ldx, count, t->unit};
    bool adjoint = !t->adjoint, forward = t->shape == SHAPE_UPPER;
    if (!adjoint && s.n > STEP)
        forms[adjoint][forward].take_whole_steps(&s);
    forms[adjoint][forward].take_corner(&s);
    if (adjoint && s.n > STEP)
        forms[adjoint][forward].take_whole_steps(&s);
}
