/* Cholesky's update as one int8 product for each modulus. residues.h has the scheme. */
#include <pthread.h>

#include "kernels_gpu/blas.h"
#include "kernels_gpu/launch.h"
#include "kernels_gpu/methods.h"

void integers_encode(const struct executor *x, struct view l, struct view scales,
                     struct residues to, struct view squares)
{
    struct grid grid = {ceil_div(l.rows, ENCODE_ROWS), ENCODE_ROWS,
                        (unsigned)min64(ENCODE_LANES, to.depth / RESIDUE_UNIT)};
    LAUNCH(x->stream, encode, grid, l, scales, squares, to);
}

/* The arguments that depend on the moduli alone. */
static struct decode_arguments weights;

static void find_weights(void)
{
    static const unsigned moduli[MODULI] = {MODULUS_LIST};
    __uint128_t product = 1;
    for (int m = 0; m < MODULI; m++)
        product *= moduli[m];
    weights.product = (int64_t)(product >> PRODUCT_SHIFT);
    for (int m = 0; m < MODULI; m++) {
        unsigned p = moduli[m], others = (unsigned)(product / p % p), y = 1;
        while (y * others % p != 1)
            y++;
        __uint128_t weight = (((__uint128_t)y << 96) + p / 2) / p;
        weights.high[m] = (uint64_t)(weight >> 32);
        weights.low[m] = (uint32_t)weight;
    }
}

/* How C is cut, so that each piece's sums fit in the scratch. */
struct pieces {
    int64_t height, width;
    int64_t depth; /* of their own residues, or 0 */
};

/* As near to square as C's width allows. */
static struct pieces cut(struct view c, int64_t depth, int64_t room)
{
    int64_t width = round_up(c.cols, RESIDUE_UNIT);
    while (width > RESIDUE_UNIT && gram_bytes(width, width, depth) > room)
        width = round_up(width / 2, RESIDUE_UNIT);
    int64_t fixed = gram_bytes(0, width, depth), each = gram_bytes(1, width, depth) - fixed;
    return (struct pieces){(room - fixed) / each / RESIDUE_UNIT * RESIDUE_UNIT, width, depth};
}

/* The piece's own residues, after its sums: first those of its columns, and then of its rows. */
static struct residues encode_piece(const struct executor *x, struct pieces p, struct view l,
                                    int64_t i, int64_t j, struct decode_arguments *k)
{
    int64_t rows = p.width + p.height;
    struct residues own = {x->scratch + gram_bytes(p.height, p.width, 0), p.depth, p.depth,
                           rows * p.depth};
    struct view squares = view_of(PRECISION_D, own.bytes + MODULI * own.plane, rows, 1, rows);
    if (i == j)
        integers_encode(x, view_rows(l, j, k->c.cols), k->col_scales, own, squares);
    struct residues lower = own;
    lower.bytes += p.width * own.pitch;
    k->squares = view_rows(squares, p.width, k->c.rows);
    integers_encode(x, view_rows(l, i, k->c.rows), k->row_scales, lower, k->squares);
    return own;
}

void integers_subtract_gram(const struct executor *x, struct view l, struct view scales,
                            struct residues residues, struct view squares, struct view c)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_weights);
    int32_t *sums = (int32_t *)x->scratch;
    struct pieces p =
        cut(c, residues.bytes ? 0 : round_up(l.cols, RESIDUE_UNIT), x->scratch_end - x->scratch);
    struct decode_arguments k = weights;
    k.sums = sums;
    for (int64_t j = 0; j < c.cols; j += p.width) {
        for (int64_t i = j; i < c.rows; i += p.height) {
            k.c = view_block(c, i, j, min64(p.height, c.rows - i), min64(p.width, c.cols - j));
            k.row_scales = view_rows(scales, i, k.c.rows);
            k.col_scales = view_rows(scales, j, k.c.cols);
            k.shift = i - j;
            k.ld = round_up(k.c.rows, RESIDUE_UNIT);
            int64_t cols = round_up(k.c.cols, RESIDUE_UNIT);
            k.plane = k.ld * cols;
            if (residues.bytes) {
                k.squares = view_rows(squares, i, k.c.rows);
                blas_multiply_residues(x->stream, residues, i, k.ld, j, cols, sums);
            } else {
                struct residues own = encode_piece(x, p, l, i, j, &k);
                blas_multiply_residues(x->stream, own, p.width, k.ld, 0, cols, sums);
            }
            launch(x->stream, &own_decode, segments(k.c), &k);
        }
    }
}
