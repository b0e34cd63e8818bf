/* Test matrices. Checks are made on `struct dense`, in double complex whatever the precision under
 * test, and Ashlar is given a `struct stored`. free_kept() frees them all. */
#ifndef ASHLAR_TESTS_SUPPORT_MATRICES_H
#define ASHLAR_TESTS_SUPPORT_MATRICES_H

#include <ashlar/ashlar.h>
#include <complex.h>

#include "support/testing.h"

struct dense {
    int64_t rows, cols;
    double complex *data;
};

static inline double complex *at(struct dense a, int64_t i, int64_t j)
{
    return &a.data[i + j * a.rows];
}

struct dense zeros(int64_t rows, int64_t cols);
struct dense identity(int64_t rows, int64_t cols);
struct dense part(struct dense a, int64_t row, int64_t col, int64_t rows, int64_t cols);
struct dense scaled(struct dense a, double factor);
struct dense difference(struct dense a, struct dense b);

/* `trans` is 'N', 'T' or 'C'. */
struct dense op(char trans, struct dense a);
struct dense product(struct dense a, struct dense b);

/* The triangle 'L' or 'U', with `rest` in the other. */
struct dense triangle(char uplo, struct dense a, double rest);

/* The Hermitian matrix of which `a` holds a triangle. */
struct dense hermitian(char uplo, struct dense a);

/* The 1-norm. It is NaN if an element is. */
double norm(struct dense a);

/* A precision is one of the letters s, d, c and z. Random elements are exact in it. */
bool is_complex_type(char type);
double epsilon(char type);
struct dense random_matrix(char type, int64_t rows, int64_t cols);

/* With singular values from 1 down to 1 / condition. */
struct dense conditioned_matrix(char type, int64_t rows, int64_t cols, double condition);
struct dense definite_matrix(char type, int64_t n, double condition);

/* Positive definite by its diagonal: quick to make at any size. */
struct dense dominant_matrix(char type, int64_t n);

struct stored {
    char type;
    int layout;
    int64_t rows, cols, ld;
    void *data;
};

/* With a random amount of NaN padding after each column or row. */
struct stored store(char type, int layout, struct dense a);

/* Into memory of the caller's, whose padding is left alone. */
void store_into(struct stored s, struct dense a);
struct dense load(struct stored s);
size_t bytes_of(struct stored s);
struct stored duplicate(struct stored s);
bool same_bits(struct stored a, struct stored b);
bool padding_is_intact(struct stored s);

/* Whether the triangle opposite `uplo` is all NaN. */
bool other_triangle_is_nan(char uplo, struct dense a);

/* Calls a routine in the precision `type`. */
#define CALL_EITHER(type, real_name, complex_name, ...)    \
    ((type) == 's'   ? ashlar_s##real_name(__VA_ARGS__)    \
     : (type) == 'd' ? ashlar_d##real_name(__VA_ARGS__)    \
     : (type) == 'c' ? ashlar_c##complex_name(__VA_ARGS__) \
                     : ashlar_z##complex_name(__VA_ARGS__))
#define CALL(type, name, ...) CALL_EITHER(type, name, name, __VA_ARGS__)

#endif
