/* A symmetric or triangular matrix times a few vectors. A step reads a few of the stored columns,
 * for themselves and for their mirror image. So the triangle is read once, as it lies, and none of
 * its zeros is multiplied. */
#include "kernels_cpu/native/plain.h"

enum { STEP = IS_COMPLEX ? 2 : 4 };

/* y += S x, S^H x or both, without the diagonal of the lower triangle S. An upper one is taken from
 * its end, as are x and y. */
struct sweep {
    const scalar *s;
    int64_t n, ld, direction;
    bool conjugates; /* otherwise the mirror image is S^T */
};

/* All are constants. */
struct form {
    bool straight, mirror;
    int cols;
};

SPECIALIZED scalar mirrored(const struct sweep *w, scalar z)
{
    return w->conjugates ? conjugate(z) : z;
}

/* The step's columns start at `s`, and its part of x and y is in `near` and `sums`. The rows end at
 * the triangle's far edge, and start from that of the first whole vector. */
SPECIALIZED void add_vectors(const struct sweep *w, struct form f, const scalar *s, int64_t row,
                             const scalar *x, scalar *y, const scalar *near, scalar *sums)
{
    vec dots[STEP][PARTS] = {0};
    int64_t i = w->direction > 0 ? row : 1 - WIDTH - row;
    for (; row < w->n; row += WIDTH, i += w->direction * WIDTH) {
        vec far = vec_load(x + i), sum = vec_load(y + i);
        UNROLLED
        for (int j = 0; j < f.cols; j++) {
            vec column = vec_in_register(vec_load(s + i + j * w->ld));
            if (f.straight)
                sum = vec_scale_add(column, near[j], sum);
            if (f.mirror)
                dots[j][0] = vec_fma(column, far, dots[j][0]);
            if (f.mirror && IS_COMPLEX)
                dots[j][PARTS - 1] = vec_fma(vec_swap_parts(column), far, dots[j][PARTS - 1]);
        }
        if (f.straight)
            vec_store(y + i, sum);
    }
    if (!f.mirror)
        return;
    vec terms[STEP];
    UNROLLED
    for (int j = 0; j < f.cols; j++)
        terms[j] = dot_terms(dots[j], w->conjugates);
    fold_sums(terms, f.cols);
    UNROLLED
    for (int j = 0; j < f.cols; j++)
        sums[j] += scalar_in(terms, j);
}

SPECIALIZED void take_step(const struct sweep *w, struct form f, int64_t col, const scalar *x,
                           scalar *y)
{
    const int64_t d = w->direction;
    const scalar *s = w->s + col * w->ld;
    scalar near[STEP], sums[STEP];
    UNROLLED
    for (int j = 0; j < f.cols; j++) {
        near[j] = x[(col + j) * d];
        sums[j] = y[(col + j) * d];
        UNROLLED
        for (int k = 0; k < j; k++) {
            scalar element = s[(col + j) * d + k * w->ld];
            if (f.straight)
                sums[j] += times(element, near[k]);
            if (f.mirror)
                sums[k] += times(mirrored(w, element), near[j]);
        }
    }
    int64_t row = col + f.cols;
    for (; (uint64_t)(w->n - row) % WIDTH; row++) {
        scalar far = x[row * d], sum = y[row * d];
        UNROLLED
        for (int j = 0; j < f.cols; j++) {
            scalar element = s[row * d + j * w->ld];
            if (f.straight)
                sum += times(element, near[j]);
            if (f.mirror)
                sums[j] += times(mirrored(w, element), far);
        }
        if (f.straight)
            y[row * d] = sum;
    }
    if (row < w->n)
        add_vectors(w, f, s, row, x, y, near, sums);
    UNROLLED
    for (int j = 0; j < f.cols; j++)
        y[(col + j) * d] = sums[j];
}

/* Each of the `count` vectors x is followed by its y, and they are `apart` from each other. */
SPECIALIZED void sweep(struct sweep w, bool straight, bool mirror, scalar *x, int64_t apart,
                       int64_t count)
{
    const scalar *end = x + 2 * count * apart;
    int64_t col = 0;
    for (; col + STEP <= w.n; col += STEP)
        for (scalar *v = x; v < end; v += 2 * apart)
            take_step(&w, (struct form){straight, mirror, STEP}, col, v, v + apart);
    for (; col + 1 < w.n; col++)
        for (scalar *v = x; v < end; v += 2 * apart)
            take_step(&w, (struct form){straight, mirror, 1}, col, v, v + apart);
}

static void add_off_diagonal(const struct plain_matrix *t, int64_t n, scalar *x, int64_t apart,
                             int64_t count)
{
    int64_t first = t->shape == SHAPE_LOWER ? 0 : n - 1, direction = first ? -1 : 1;
    struct sweep w = {(const scalar *)t->data + first * (t->ld + 1), n, direction * t->ld,
                      direction, t->structure == HERMITIAN};
    if (!is_triangular(t))
        sweep(w, true, true, x + first, apart, count);
    else if (t->transposed)
        sweep(w, false, true, x + first, apart, count);
    else
        sweep(w, true, false, x + first, apart, count);
}

/* A product from the right is transposed, and conj(T) x is the conjugate of T conj(x). */
void plain_vectors(const struct plain_product *p, char *scratch)
{
    bool left = p->a.structure != GENERAL;
    const struct plain_matrix *factor = left ? &p->a : &p->b, *b = left ? &p->b : &p->a;
    struct plain_matrix t = {
        factor->data,     factor->ld, factor->structure, factor->shape, factor->transposed == left,
        factor->conjugate};
    bool conjugated = t.conjugate != (t.structure == HERMITIAN && t.transposed);
    int64_t n = p->k, count = left ? p->n : p->m, apart = round_up(n, WIDTH);
    scalar *x = (scalar *)scratch, alpha = scalar_of(&p->alpha), beta = scalar_of(&p->beta);
    for (int64_t r = 0; r < count; r++, x += 2 * apart) {
        const scalar *from = (const scalar *)b->data + r * (left ? b->ld : 1), *d = t.data;
        for (int64_t i = 0; i < n; i++, from += left ? 1 : b->ld, d += t.ld + 1) {
            scalar z = x[i] = conjugated ? conjugate(*from) : *from;
            x[apart + i] = t.structure == UNIT_TRIANGULAR ? z
                           : t.structure == HERMITIAN     ? z * re(*d)
                                                          : times(*d, z);
            STAY_SCALAR;
        }
    }
    if (n > 1)
        add_off_diagonal(&t, n, (scalar *)scratch, apart, count);
    const scalar *y = (const scalar *)scratch + apart;
    for (int64_t r = 0; r < count; r++, y += 2 * apart) {
        scalar *c = (scalar *)p->c.data + r * (left ? p->c.ld : 1);
        for (int64_t i = 0; i < n; i++, c += left ? 1 : p->c.ld) {
            add_to_scaled(c, beta, scaled_by(alpha, conjugated ? conjugate(y[i]) : y[i]));
            STAY_SCALAR;
        }
    }
}
