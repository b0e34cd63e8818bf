/* From doubles to residues, and from sums of their products back to doubles. */
#include "kernels_gpu/own/language.h"

/* From -128 to 127. A GPU has no 64-bit division, so it goes by parts of 20 bits. */
DEVICE uint32_t residue_byte(int64_t value, int p)
{
    int sum = (int)(value >> 40) * (int)((INT64_C(1) << 40) % p) +
              (int)(value >> 20 & 0xfffff) * ((1 << 20) % p) + (int)(value & 0xfffff);
    int residue = sum % p;
    return (uint32_t)(residue > 127 ? residue - p : residue < -128 ? residue + p : residue) & 0xff;
}

DEVICE uint32_t residue_word(const int64_t *values, int p)
{
    return residue_byte(values[0], p) | residue_byte(values[1], p) << 8 |
           residue_byte(values[2], p) << 16 | residue_byte(values[3], p) << 24;
}

/* RESIDUE_UNIT columns of row i. Returns their sum of squares. */
DEVICE double encode_unit(struct encode_arguments k, int64_t i, int64_t first)
{
    const int moduli[MODULI] = {MODULUS_LIST};
    double scale = get_double(k.scales, i, 0), squares = 0;
    int64_t values[RESIDUE_UNIT];
    UNROLLED
    for (int j = 0; j < RESIDUE_UNIT; j++) {
        double x = first + j < k.l.cols ? get_double(k.l, i, first + j) * scale : 0;
        squares += x * x;
        values[j] = fabs(x) <= LONGEST_ROW ? llrint(x) : 0;
    }
    UNROLLED
    for (int m = 0; m < MODULI; m++) {
        uint4 words = {residue_word(values, moduli[m]), residue_word(values + 4, moduli[m]),
                       residue_word(values + 8, moduli[m]), residue_word(values + 12, moduli[m])};
        STORE(uint4, k.to.bytes + m * k.to.plane + i * k.to.pitch + first, words);
    }
    return squares;
}

KERNEL(encode)
{
    __shared__ double squares[ENCODE_LANES][ENCODE_ROWS];
    int64_t i = my_index();
    double sum = 0;
    for (int64_t unit = threadIdx.y; i < k.l.rows && unit < k.to.depth / RESIDUE_UNIT;
         unit += blockDim.y)
        sum += encode_unit(k, i, unit * RESIDUE_UNIT);
    squares[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || i >= k.l.rows)
        return;
    for (unsigned lane = 1; lane < blockDim.y; lane++)
        sum += squares[lane][threadIdx.x];
    STORE(double, address_of(k.squares, i, 0), sum);
}

/* The inner product over 2^PRODUCT_SHIFT. By the Chinese remainder theorem, the product over P is
 * the sum of s y / p, modulo 1, and 64-bit fractions take that modulo as they wrap. The last three
 * bits are noise. Without them, a product that a double can hold comes out exact, and a pivot that
 * is exactly zero stays so. */
DEVICE int64_t inner_product(struct decode_arguments k, int64_t i, int64_t j)
{
    uint64_t fraction = 0;
    UNROLLED
    for (int m = 0; m < MODULI; m++) {
        int64_t s = LOAD(int32_t, k.sums + m * k.plane + j * k.ld + i);
        fraction += (uint64_t)s * k.high[m] + (uint64_t)((s * k.low[m] + 0x80000000) >> 32);
    }
    return (__mul64hi((int64_t)fraction, k.product) + 4) & ~INT64_C(7);
}

DEVICE bool is_too_long(struct view squares, int64_t i)
{
    double sum = 0;
    for (int64_t part = 0; part < squares.cols; part++)
        sum += get_double(squares, i, part);
    return !(sum <= LONGEST_ROW * LONGEST_ROW);
}

/* 1 / x for a power of two, without a division. */
DEVICE double inverse_power(double x)
{
    return __longlong_as_double(INT64_C(0x7fe0000000000000) - __double_as_longlong(x));
}

KERNEL(decode)
{
    int64_t j = my_column(k.c);
    double col_factor = ldexp(-inverse_power(get_double(k.col_scales, j, 0)), PRODUCT_SHIFT);
    FOR_MY_ROWS (i, k.c) {
        if (i + k.shift < j)
            continue;
        double row_factor = inverse_power(get_double(k.row_scales, i, 0));
        double result =
            fma((double)inner_product(k, i, j) * row_factor, col_factor, get_double(k.c, i, j));
        bool doomed = i + k.shift == j && is_too_long(k.squares, i);
        STORE(double, address_of(k.c, i, j), doomed ? -INFINITY : result);
    }
}
