#include "support/matrices.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FOR_ELEMENTS(i, j, a)                  \
    for (int64_t j = 0; (j) < (a).cols; (j)++) \
        for (int64_t i = 0; (i) < (a).rows; (i)++)

struct dense zeros(int64_t rows, int64_t cols)
{
    return (struct dense){rows, cols, keep(rows * cols, sizeof(double complex))};
}

struct dense identity(int64_t rows, int64_t cols)
{
    struct dense a = zeros(rows, cols);
    for (int64_t i = 0; i < rows && i < cols; i++)
        *at(a, i, i) = 1;
    return a;
}

struct dense part(struct dense a, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    struct dense b = zeros(rows, cols);
    FOR_ELEMENTS (i, j, b)
        *at(b, i, j) = row + i < a.rows && col + j < a.cols ? *at(a, row + i, col + j) : NAN;
    return b;
}

struct dense scaled(struct dense a, double factor)
{
    struct dense b = zeros(a.rows, a.cols);
    FOR_ELEMENTS (i, j, b)
        *at(b, i, j) = *at(a, i, j) * factor;
    return b;
}

struct dense difference(struct dense a, struct dense b)
{
    expect(a.rows == b.rows && a.cols == b.cols);
    struct dense c = zeros(a.rows, a.cols);
    FOR_ELEMENTS (i, j, c)
        *at(c, i, j) = *at(a, i, j) - *at(b, i, j);
    return c;
}

struct dense op(char trans, struct dense a)
{
    if (trans == 'N')
        return a;
    struct dense b = zeros(a.cols, a.rows);
    FOR_ELEMENTS (i, j, b)
        *at(b, i, j) = trans == 'C' ? conj(*at(a, j, i)) : *at(a, j, i);
    return b;
}

struct dense product(struct dense a, struct dense b)
{
    expect(a.cols == b.rows);
    struct dense c = zeros(a.rows, b.cols);
    if (a.rows && a.cols && b.cols)
        cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)a.rows, (int)b.cols,
                    (int)a.cols, &(double complex){1}, a.data, (int)a.rows, b.data, (int)b.rows,
                    &(double complex){0}, c.data, (int)c.rows);
    return c;
}

static bool in_triangle(char uplo, int64_t i, int64_t j)
{
    return uplo == 'L' ? i >= j : i <= j;
}

struct dense triangle(char uplo, struct dense a, double rest)
{
    struct dense b = zeros(a.rows, a.cols);
    FOR_ELEMENTS (i, j, b)
        *at(b, i, j) = in_triangle(uplo, i, j) ? *at(a, i, j) : rest;
    return b;
}

struct dense hermitian(char uplo, struct dense a)
{
    struct dense b = zeros(a.rows, a.cols);
    FOR_ELEMENTS (i, j, b)
        *at(b, i, j) = i == j                    ? creal(*at(a, i, i))
                       : in_triangle(uplo, i, j) ? *at(a, i, j)
                                                 : conj(*at(a, j, i));
    return b;
}

bool other_triangle_is_nan(char uplo, struct dense a)
{
    FOR_ELEMENTS (i, j, a)
        if (!in_triangle(uplo, i, j) && !isnan(creal(*at(a, i, j))))
            return false;
    return true;
}

double norm(struct dense a)
{
    double largest = 0;
    for (int64_t j = 0; j < a.cols; j++) {
        double sum = 0;
        for (int64_t i = 0; i < a.rows; i++)
            sum += cabs(*at(a, i, j));
        if (isnan(sum))
            return sum;
        largest = fmax(largest, sum);
    }
    return largest;
}

bool is_complex_type(char type)
{
    return type == 'c' || type == 'z';
}

static bool is_single_type(char type)
{
    return type == 's' || type == 'c';
}

double epsilon(char type)
{
    return (is_single_type(type) ? FLT_EPSILON : DBL_EPSILON) / 2;
}

static struct dense rounded(char type, struct dense a)
{
    return load(store(type, ASHLAR_COL_MAJOR, a));
}

struct dense random_matrix(char type, int64_t rows, int64_t cols)
{
    struct dense a = zeros(rows, cols);
    FOR_ELEMENTS (i, j, a) {
        *at(a, i, j) = random_real();
        *at(a, i, j) += random_real() * I;
    }
    return rounded(type, a);
}

/* Orthonormal columns, by Gram-Schmidt done twice. */
static struct dense random_orthonormal(char type, int64_t rows, int64_t cols)
{
    struct dense q = random_matrix(type, rows, cols);
    for (int64_t j = 0; j < cols; j++) {
        for (int64_t k = 0; k < 2 * j; k++) {
            double complex dot;
            cblas_zdotc_sub((int)rows, at(q, 0, k % j), 1, at(q, 0, j), 1, &dot);
            cblas_zaxpy((int)rows, &(double complex){-dot}, at(q, 0, k % j), 1, at(q, 0, j), 1);
        }
        cblas_zdscal((int)rows, 1 / cblas_dznrm2((int)rows, at(q, 0, j), 1), at(q, 0, j), 1);
    }
    return q;
}

static struct dense graded(struct dense u, double condition)
{
    struct dense a = zeros(u.rows, u.cols);
    FOR_ELEMENTS (i, j, a)
        *at(a, i, j) = *at(u, i, j) * pow(condition, j ? -(double)j / (double)(u.cols - 1) : 0);
    return a;
}

struct dense conditioned_matrix(char type, int64_t rows, int64_t cols, double condition)
{
    int64_t rank = rows < cols ? rows : cols;
    struct dense u = random_orthonormal(type, rows, rank), v = random_orthonormal(type, cols, rank);
    return rounded(type, product(graded(u, condition), op('C', v)));
}

struct dense definite_matrix(char type, int64_t n, double condition)
{
    struct dense u = random_orthonormal(type, n, n);
    return rounded(type, hermitian('L', product(graded(u, condition), op('C', u))));
}

struct dense dominant_matrix(char type, int64_t n)
{
    struct dense a = hermitian('L', random_matrix(type, n, n));
    for (int64_t i = 0; i < n; i++)
        *at(a, i, i) = 2 * (double)n;
    return a;
}

static size_t element_size(char type)
{
    return (is_single_type(type) ? sizeof(float) : sizeof(double)) *
           (is_complex_type(type) ? 2 : 1);
}

static int64_t offset_of(struct stored s, int64_t i, int64_t j)
{
    return s.layout == ASHLAR_COL_MAJOR ? i + j * s.ld : j + i * s.ld;
}

size_t bytes_of(struct stored s)
{
    return s.ld * (s.layout == ASHLAR_COL_MAJOR ? s.cols : s.rows) * element_size(s.type);
}

void store_into(struct stored s, struct dense a)
{
    FOR_ELEMENTS (i, j, a) {
        double complex z = *at(a, i, j);
        int64_t k = offset_of(s, i, j);
        if (s.type == 's')
            ((float *)s.data)[k] = (float)creal(z);
        else if (s.type == 'd')
            ((double *)s.data)[k] = creal(z);
        else if (s.type == 'c')
            ((float complex *)s.data)[k] = (float complex)z;
        else
            ((double complex *)s.data)[k] = z;
    }
}

/* Bytes of all ones are a NaN in both precisions. */
static struct stored blank(struct stored s)
{
    s.data = memset(keep((int64_t)bytes_of(s), 1), 0xff, bytes_of(s));
    return s;
}

struct stored store(char type, int layout, struct dense a)
{
    int64_t ld = (layout == ASHLAR_COL_MAJOR ? a.rows : a.cols) + random_between(0, 3);
    struct stored s = blank((struct stored){type, layout, a.rows, a.cols, ld ? ld : 1, NULL});
    store_into(s, a);
    return s;
}

struct dense load(struct stored s)
{
    struct dense a = zeros(s.rows, s.cols);
    FOR_ELEMENTS (i, j, a) {
        int64_t k = offset_of(s, i, j);
        *at(a, i, j) = s.type == 's'   ? ((float *)s.data)[k]
                       : s.type == 'd' ? ((double *)s.data)[k]
                       : s.type == 'c' ? ((float complex *)s.data)[k]
                                       : ((double complex *)s.data)[k];
    }
    return a;
}

struct stored duplicate(struct stored s)
{
    struct stored copy = blank(s);
    memcpy(copy.data, s.data, bytes_of(s));
    return copy;
}

bool same_bits(struct stored a, struct stored b)
{
    return bytes_of(a) == bytes_of(b) && memcmp(a.data, b.data, bytes_of(a)) == 0;
}

bool padding_is_intact(struct stored s)
{
    size_t line = s.ld * element_size(s.type);
    size_t used = (s.layout == ASHLAR_COL_MAJOR ? s.rows : s.cols) * element_size(s.type);
    for (size_t start = 0; start < bytes_of(s); start += line)
        for (size_t byte = used; byte < line; byte++)
            if (((unsigned char *)s.data)[start + byte] != 0xff)
                return false;
    return true;
}
