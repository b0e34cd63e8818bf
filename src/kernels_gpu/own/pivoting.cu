/* Partial pivoting: a narrow panel, and the exchanges of rows. */
#include "kernels_gpu/own/language.h"

DEVICE int64_t partner_of(struct view pivots, int64_t row)
{
    return row + LOAD(pivot_offset, address_of(pivots, 0, row));
}

/* A run of exchanges is a permutation of at most twice as many rows. A thread takes one of those,
 * and follows it back through the run to its source. Two threads with one row store one value. */
KERNEL(laswp)
{
    __shared__ int64_t partners[LASWP_RUN];
    int64_t first_col = (int64_t)blockIdx.x * LASWP_COLS, count = k.pivots.cols;
    int run = (int)blockDim.x, me = (int)threadIdx.x, step = k.backward ? -1 : 1;
    for (int64_t done = 0; done < count; done += run) {
        int64_t first = k.backward ? count - 1 - done : done;
        int length = count - done < run ? (int)(count - done) : run;
        if (me < length && threadIdx.y == 0)
            partners[me] = partner_of(k.pivots, first + (int64_t)me * step);
        __syncthreads();
        int64_t to = me >= length ? -1 : threadIdx.y ? partners[me] : first + (int64_t)me * step;
        int64_t from = to;
        for (int i = length - 1; i >= 0; i--) {
            int64_t row = first + (int64_t)i * step;
            from = from == row ? partners[i] : from == partners[i] ? row : from;
        }
        number moved[LASWP_COLS];
        UNROLLED
        for (int j = 0; j < LASWP_COLS; j++)
            moved[j] =
                from != to && first_col + j < k.a.cols ? get(k.a, from, first_col + j) : real(0);
        __syncthreads();
        UNROLLED
        for (int j = 0; j < LASWP_COLS; j++)
            if (from != to && first_col + j < k.a.cols)
                set(k.a, to, first_col + j, moved[j]);
    }
}

/* LAPACK's measure of a pivot, in the view's precision. */
DEVICE double size_of(struct view v, number z)
{
    double size = fabs(z.x) + fabs(z.y);
    return has_floats(v) ? (float)size : size;
}

/* cuCdiv takes the reciprocal of the divisor's size, which may be out of range. */
DEVICE number quotient(struct view v, number z, number by)
{
    if (!has_two_parts(v))
        return real(z.x / by.x);
    double size = fmax(fabs(by.x), fabs(by.y));
    return cuCdiv(make_cuDoubleComplex(z.x / size, z.y / size),
                  make_cuDoubleComplex(by.x / size, by.y / size));
}

struct candidate {
    double size;
    int64_t row;
};

DEVICE struct candidate better(struct candidate a, struct candidate b)
{
    return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
}

/* For the whole block: the first of the largest, which is NaN only if the diagonal's element is. */
DEVICE int64_t find_pivot(struct view a, int64_t j)
{
    __shared__ struct candidate found[GETF2_THREADS];
    struct candidate best = {size_of(a, get(a, j, j)), j};
    for (int64_t i = j + threadIdx.x; i < a.rows; i += blockDim.x) {
        struct candidate next = {size_of(a, get(a, i, j)), i};
        best = better(best, next);
    }
    found[threadIdx.x] = best;
    __syncthreads();
    for (unsigned i = 0; i < blockDim.x; i++)
        best = better(best, found[i]);
    return best.row;
}

/* For the whole block: step j of the elimination. Returns the row that it exchanged with j. */
DEVICE int64_t eliminate(struct view a, int64_t j)
{
    int64_t row = find_pivot(a, j);
    for (int64_t col = threadIdx.x; col < a.cols; col += blockDim.x) {
        number kept = get(a, j, col);
        set(a, j, col, get(a, row, col));
        set(a, row, col, kept);
    }
    __syncthreads();
    number pivot = get(a, j, j);
    for (int64_t i = j + 1 + threadIdx.x; i < a.rows; i += blockDim.x) {
        if (pivot.x != 0 || pivot.y != 0)
            set(a, i, j, quotient(a, get(a, i, j), pivot));
        number l = get(a, i, j);
        for (int64_t col = j + 1; col < a.cols; col++)
            set(a, i, col, cuCsub(get(a, i, col), cuCmul(l, get(a, j, col))));
    }
    __syncthreads();
    return row;
}

KERNEL(getf2)
{
    for (int64_t j = 0; j < k.a.cols; j++) {
        int64_t row = eliminate(k.a, j);
        if (threadIdx.x == 0)
            STORE(pivot_offset, address_of(k.pivots, 0, j), (pivot_offset)(row - j));
    }
}

KERNEL(getf2_each)
{
    struct view a = member(k.a, blockIdx.x);
    for (int64_t j = 0; j < a.cols; j++) {
        int64_t row = eliminate(a, j);
        if (threadIdx.x == 0)
            STORE(int, k.ipiv + blockIdx.x * a.cols + j, (int)row + 1);
    }
}
