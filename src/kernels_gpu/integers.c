/* Cholesky's update as one int8 product for each modulus. runtime/residues.h has the scheme. */
#include "kernels_gpu/blas.h"
#include "kernels_gpu/launch.h"
#include "kernels_gpu/methods.h"

#include <math.h>

void integers_encode(const struct executor *x, struct view l, struct view scales,
                     struct residues to, struct view squares)
{
    struct grid grid = {ceil_div(l.rows, ENCODE_ROWS), ENCODE_ROWS,
                        (unsigned)min64(ENCODE_LANES, to.depth / RESIDUE_UNIT)};
    LAUNCH(x->stream, encode, grid, l, scales, squares, to);
}

static void find_weights(struct decode_arguments *k)
{
    static const unsigned moduli[MODULI] = {MODULUS_LIST};
    __uint128_t product = 1;
    for (int m = 0; m < MODULI; m++)
        product *= moduli[m];
    k->product = (int64_t)(product >> PRODUCT_SHIFT);
    for (int m = 0; m < MODULI; m++) {
        unsigned p = moduli[m], others = (unsigned)(product / p % p), y = 1;
        while (y * others % p != 1)
            y++;
        __uint128_t weight = (((__uint128_t)y << 96) + p / 2) / p;
        k->high[m] = (uint64_t)(weight >> 32);
        k->low[m] = (uint32_t)weight;
    }
}

static int64_t whole_units(int64_t count)
{
    return count / RESIDUE_UNIT * RESIDUE_UNIT;
}

/* C goes in pieces whose sums fit in the scratch, as near to square as its width allows. */
void integers_subtract_gram(const struct executor *x, struct residues l, struct view squares,
                            struct view scales, struct view c)
{
    int32_t *sums = (int32_t *)x->scratch;
    int64_t room = (x->scratch_end - x->scratch) / MODULI / (int64_t)sizeof *sums;
    int64_t width = min64(round_up(c.cols, RESIDUE_UNIT), whole_units((int64_t)sqrt((double)room)));
    int64_t height = whole_units(room / width);
    struct decode_arguments k = {.sums = sums};
    find_weights(&k);
    for (int64_t j = 0; j < c.cols; j += width) {
        for (int64_t i = j; i < c.rows; i += height) {
            k.c = view_block(c, i, j, min64(height, c.rows - i), min64(width, c.cols - j));
            k.row_scales = view_rows(scales, i, k.c.rows);
            k.col_scales = view_rows(scales, j, k.c.cols);
            k.squares = view_rows(squares, i, k.c.rows);
            k.shift = i - j;
            k.ld = round_up(k.c.rows, RESIDUE_UNIT);
            int64_t cols = round_up(k.c.cols, RESIDUE_UNIT);
            k.plane = k.ld * cols;
            blas_multiply_residues(x->stream, l, i, k.ld, j, cols, sums);
            launch(x->stream, &own_decode, segments(k.c), &k);
        }
    }
}
