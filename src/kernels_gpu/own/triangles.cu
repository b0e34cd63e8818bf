/* Substitution with a triangle of doubles. */
#define LAUNCH_BOUNDS __launch_bounds__((SOLVE_ROWS) * (SOLVE_LANES), 2)
#include "kernels_gpu/own/language.h"

/* Unknowns are numbered in the order of their solution, in which every triangle is upper. */
DEVICE int64_t column_of(struct view t, int unknown)
{
    return t.shape == SHAPE_LOWER ? t.cols - 1 - unknown : unknown;
}

/* The rows of T for the unknowns of one lane, and its columns for those of this one. T is extended
 * as an identity. The diagonal holds reciprocals. */
DEVICE void fetch_square(struct view t, int from_lane, double *square)
{
    for (int e = (int)threadIdx.x; e < SOLVE_RUN * SOLVE_RUN; e += (int)blockDim.x) {
        int i = from_lane * SOLVE_RUN + e / SOLVE_RUN;
        int j = (int)threadIdx.y * SOLVE_RUN + e % SOLVE_RUN;
        bool is_stored = j < t.cols && i <= j - (int)t.unit;
        double element = is_stored ? get_double(t, column_of(t, i), column_of(t, j)) : i == j;
        square[e] = i == j ? 1 / element : element;
    }
}

DEVICE void solve_run(const double *diagonal, double *x)
{
    UNROLLED
    for (int i = 0; i < SOLVE_RUN; i++) {
        x[i] *= diagonal[i * SOLVE_RUN + i];
        UNROLLED
        for (int j = i + 1; j < SOLVE_RUN; j++)
            x[j] -= x[i] * diagonal[i * SOLVE_RUN + j];
    }
}

/* In each step one lane finishes its unknowns, and the later lanes take them from their own. Even
 * and odd steps have shared memory of their own, so that a step needs only one barrier. */
KERNEL(solve)
{
    __shared__ double diagonals[SOLVE_LANES][SOLVE_RUN * SOLVE_RUN];
    __shared__ double squares[2][SOLVE_LANES][SOLVE_RUN * SOLVE_RUN];
    __shared__ double solved[2][SOLVE_RUN][SOLVE_ROWS];
    int lane = (int)threadIdx.y, first = lane * SOLVE_RUN;
    int64_t row = my_index();
    int count = row < k.b.rows ? (int)k.b.cols - first : 0;
    double x[SOLVE_RUN];
    UNROLLED
    for (int j = 0; j < SOLVE_RUN; j++)
        x[j] = j < count ? get_double(k.b, row, column_of(k.t, first + j)) : 0;
    fetch_square(k.t, lane, diagonals[lane]);
    __syncthreads();

    for (int step = 0; step < (int)blockDim.y; step++) {
        double *square = squares[step % 2][lane];
        if (lane > step)
            fetch_square(k.t, step, square);
        if (lane == step) {
            solve_run(diagonals[lane], x);
            UNROLLED
            for (int j = 0; j < SOLVE_RUN; j++)
                solved[step % 2][j][threadIdx.x] = x[j];
        }
        __syncthreads();
        if (lane <= step)
            continue;
        UNROLLED
        for (int e = 0; e < SOLVE_RUN * SOLVE_RUN; e++)
            x[e % SOLVE_RUN] -= solved[step % 2][e / SOLVE_RUN][threadIdx.x] * square[e];
    }
    UNROLLED
    for (int j = 0; j < SOLVE_RUN; j++)
        if (j < count)
            STORE(double, address_of_double(k.b, row, column_of(k.t, first + j)), x[j]);
}
