/* Interleaved matrices: LANES of one size, stored so that a vector holds the same element of each.
 * Their algorithms are the scalar ones, and no lane ever meets another. */
#ifndef ASHLAR_KERNELS_CPU_NATIVE_INTERLEAVED_H
#define ASHLAR_KERNELS_CPU_NATIVE_INTERLEAVED_H

#include "kernels_cpu/simd/vector.h"

#define interleave_begin VARIANT(interleave_begin)
#define interleave VARIANT(interleave)
#define deinterleave VARIANT(deinterleave)
#define interleaved_potrf VARIANT(interleaved_potrf)
#define interleaved_getrf VARIANT(interleaved_getrf)
#define interleaved_laswp VARIANT(interleaved_laswp)
#define interleaved_geqrf VARIANT(interleaved_geqrf)
#define interleaved_reflect VARIANT(interleaved_reflect)
#define interleaved_norms VARIANT(interleaved_norms)
#define interleaved_reciprocals VARIANT(interleaved_reciprocals)
#define interleaved_solve VARIANT(interleaved_solve)

/* One element of each matrix: the real parts, and then any imaginary ones. */
typedef struct {
    vec part[PARTS];
} bundle;

/* Stored by columns. It is small enough to be passed in registers. */
struct interleaved {
    bundle *at;
    int16_t rows, cols, ld;
};

static inline struct interleaved interleaved_of(bundle *at, int64_t rows, int64_t cols, int64_t ld)
{
    return (struct interleaved){at, (int16_t)rows, (int16_t)cols, (int16_t)ld};
}

static inline bundle bundle_of(vec real_part, vec imaginary_part)
{
    bundle z;
    z.part[PARTS - 1] = imaginary_part;
    z.part[0] = real_part;
    return z;
}

static inline vec bundle_re(bundle z)
{
    return z.part[0];
}

static inline vec bundle_im(bundle z)
{
    return IS_COMPLEX ? z.part[PARTS - 1] : vec_zero();
}

static inline bundle bundle_conjugate(bundle z)
{
    return bundle_of(bundle_re(z), -bundle_im(z));
}

static inline vec bundle_squared(bundle z)
{
    vec square = bundle_re(z) * bundle_re(z);
    return IS_COMPLEX ? vec_fma(bundle_im(z), bundle_im(z), square) : square;
}

/* A group of the caller's matrices as they are stored, and where their interleaved copy is. */
struct strided_array {
    scalar *at;
    int64_t of[LANES]; /* each lane's distance from `at`; spare lanes repeat a matrix */
    int64_t rows, cols, ld;
    enum shape shape;
    bool adjoint;
    bundle *copy;
    int64_t copy_ld;
};

/* Sets all but `of`, from a view of one matrix. */
void interleave_begin(struct strided_array *array, struct view v, struct interleaved copy);

/* These touch only the elements within the shape. `left_out` has a bit for each lane. */
void interleave(const struct strided_array *array);
void deinterleave(const struct strided_array *array, unsigned left_out);

/* The group's ipiv, which is used where it is. */
struct exchanges {
    int64_t *at;
    int64_t of[LANES];
};

/* The next group's memory, of which `step` bytes are fetched with each column of this one. */
struct lookahead {
    uintptr_t next, end, step;
};

/* A vec_bits result has all bits set in the lanes that were plain: finite, far from the limits of
 * the range, and far from failing. The other lanes' results are rubbish. */

vec_bits interleaved_potrf(struct interleaved a, struct lookahead *ahead);
vec_bits interleaved_getrf(struct interleaved a, const struct exchanges *ipiv,
                           struct lookahead *ahead);
void interleaved_laswp(struct interleaved a, const struct exchanges *ipiv, bool backward);

/* Makes `count` reflectors, and applies their adjoints to all later columns. The columns' norms
 * must be plain. */
vec_bits interleaved_geqrf(struct interleaved a, int64_t count, bundle *tau,
                           struct lookahead *ahead);

/* C -= tau v v^H C, where v is as high as C and its first element counts as 1. */
void interleaved_reflect(const bundle *v, bundle tau, struct interleaved c);

/* The squared norms of the columns. */
vec_bits interleaved_norms(struct interleaved a, vec *norms);

/* Of the diagonal. */
vec_bits interleaved_reciprocals(struct interleaved a, bundle *reciprocals);

/* T^-1 B or T^-T B replaces B, for the leading triangle of A that is as high as B. With no
 * reciprocals, its diagonal is ones. */
void interleaved_solve(struct interleaved a, enum shape shape, bool transposed,
                       const bundle *reciprocals, struct interleaved b, struct lookahead *ahead);

#endif
