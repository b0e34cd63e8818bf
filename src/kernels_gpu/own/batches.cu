/* What goes around the libraries' batched calls. */
#include "kernels_gpu/own/language.h"

/* A thread's element. Its matrix may be past the last. */
struct place {
    unsigned i, j, matrix;
};

DEVICE struct place my_place(int64_t rows, int64_t cols)
{
    unsigned index = (unsigned)my_index(), column = index / (unsigned)rows;
    struct place place = {index % (unsigned)rows, column % (unsigned)cols, column / (unsigned)cols};
    return place;
}

/* Of its larger part, and infinite unless it is finite. */
DEVICE double magnitude(number z)
{
    return isfinite(z.x) && isfinite(z.y) ? fmax(fabs(z.x), fabs(z.y)) : INFINITY;
}

KERNEL(gather)
{
    struct place at = my_place(k.to.first.rows, k.to.first.cols);
    if (at.matrix >= k.to.count)
        return;
    struct view from = member(k.from, at.matrix < k.from.count ? at.matrix : k.from.count - 1);
    struct view to = member(k.to, at.matrix);
    bool given = at.i < from.rows && is_within_shape(from, at.i, at.j);
    number z = given ? get(from, at.i, at.j) : real(0);
    if (k.hermitian && at.i == at.j)
        z.y = 0;
    double size = magnitude(z);
    if (isinf(size) || (size > 0 && size < k.least)) {
        STORE(int, k.declined + at.matrix, 1);
        z = real(0);
    }
    set(to, at.i, at.j, z);
}

KERNEL(scatter)
{
    struct place at = my_place(k.to.first.rows, k.to.first.cols);
    if (at.matrix >= k.to.count || !is_within_shape(k.to.first, at.i, at.j) ||
        LOAD(int, k.declined + at.matrix))
        return;
    number z = get(member(k.from, at.matrix), at.i, at.j);
    if (k.to.first.shape != SHAPE_FULL && at.i == at.j)
        z.y = 0;
    set(member(k.to, at.matrix), at.i, at.j, z);
}

KERNEL(point)
{
    if (my_index() < k.stack.count)
        STORE(char *, (char **)k.stack.pointers + my_index(), member(k.stack, my_index()).data);
}

KERNEL(vet)
{
    struct place at = my_place(k.a.first.rows, k.a.first.cols);
    if (at.matrix < k.a.count && is_within_shape(k.a.first, at.i, at.j) &&
        magnitude(get(member(k.a, at.matrix), at.i, at.j)) > k.most)
        STORE(int, k.declined + at.matrix, 1);
}

KERNEL(vet_steps)
{
    int64_t rows = k.a.first.rows, steps = rows < k.a.first.cols ? rows : k.a.first.cols;
    struct place at = my_place(steps, 1);
    if (at.matrix >= k.a.count)
        return;
    number z = get(member(k.a, at.matrix), at.i, at.i);
    double most = has_floats(k.a.first) ? 0x1p40 : 0x1p400;
    bool sound = magnitude(z) <= most && magnitude(z) >= 1 / most &&
                 !(k.info && LOAD(int, k.info + at.matrix));
    if (k.tau.first.data) {
        number tau = get(member(k.tau, at.matrix), at.i, 0);
        sound = sound && z.y == 0 && magnitude(tau) < 2;
    }
    int64_t partner = k.ipiv ? LOAD(int, k.ipiv + my_index()) : rows;
    if (partner <= at.i || partner > rows) {
        STORE(int, k.ipiv + my_index(), (int)rows);
        sound = false;
    }
    if (!sound)
        STORE(int, k.declined + at.matrix, 1);
}

KERNEL(norms)
{
    struct place at = my_place(k.to.first.rows, k.to.first.cols);
    if (at.matrix >= k.to.count)
        return;
    double sum = 0;
    for (int64_t i = 0; at.i == at.j && i <= at.j; i++) {
        number z = get(member(k.r, at.matrix), i, at.j);
        sum += z.x * z.x + z.y * z.y;
    }
    set(member(k.to, at.matrix), at.i, at.j, real(sqrt(sum)));
}

KERNEL(reflect)
{
    struct place at = my_place(1, k.b.first.cols);
    if (at.matrix >= k.b.count)
        return;
    struct view v = member(k.v, at.matrix), b = member(k.b, at.matrix);
    for (int64_t step = 0; step < v.cols; step++) {
        int64_t j = k.adjoint ? step : v.cols - 1 - step;
        number tau = get(member(k.tau, at.matrix), j, 0), sum = get(b, j, at.j);
        for (int64_t i = j + 1; i < v.rows; i++)
            sum = cuCadd(sum, cuCmul(cuConj(get(v, i, j)), get(b, i, at.j)));
        sum = cuCmul(k.adjoint ? cuConj(tau) : tau, sum);
        for (int64_t i = j; i < v.rows; i++)
            set(b, i, at.j, cuCsub(get(b, i, at.j), i == j ? sum : cuCmul(get(v, i, j), sum)));
    }
}
