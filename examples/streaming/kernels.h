/* Six kernels as nests for <ashlar/streaming.h>, in single precision on seeded data. */
#ifndef EXAMPLES_STREAMING_KERNELS_H
#define EXAMPLES_STREAMING_KERNELS_H

#include <ashlar/streaming.h>

#include <stddef.h>

/* It points into itself, so it stays where it was made. */
struct example {
    const char *name;
    int64_t n;
    int points; /* of a stencil */
    ashlar_nest nest;
    ashlar_loop loops[3];
    ashlar_array arrays[5]; /* the last in use is the output */
    int64_t elements[5];    /* 0 for a second listing of an array */
};

void make_matmul(struct example *e, int64_t n);    /* C += A B */
void make_syrk(struct example *e, int64_t n);      /* C += A^T A, both triangles */
void make_jacobi_1d(struct example *e, int64_t n); /* one sweep from A into C */
void make_jacobi_2d(struct example *e, int64_t n);
void make_stencil_9(struct example *e, int64_t n);
void make_spmv(struct example *e, int64_t n); /* y = 2 A x + y / 2, with 0 to 6 entries in a row */

/* Starts an example with no loops or arrays. */
void example_begin(struct example *e, const char *name, int64_t n);
void example_add_loop(struct example *e, int64_t begin, int64_t end, int independent);

/* Of 4-byte elements, which start as floats that hold small whole numbers. It exits if out of
 * memory. */
void *example_add_array(struct example *e, const char *name, int64_t rows, int64_t cols,
                        ashlar_use use);

void example_free(struct example *e);

/* Each kernel has one body. Given a probe it is the nest's `trace`, and given NULL its `kernel`. */
#define KERNEL_BODY __attribute__((always_inline)) static inline void

static inline void *element(const ashlar_window *w, int64_t row, int64_t col)
{
    return (char *)w->data + 4 * ((row - w->row) * w->ld + (col - w->col));
}

static inline const void *reach(ashlar_probe *probe, const ashlar_window *w, int array, int64_t row,
                                int64_t col)
{
    const void *address = element(&w[array], row, col);
    if (probe)
        ashlar_probe_touch(probe, array, address, ASHLAR_ACCESS_READ);
    return address;
}

static inline float load(ashlar_probe *probe, const ashlar_window *w, int array, int64_t row,
                         int64_t col)
{
    return *(const float *)reach(probe, w, array, row, col);
}

static inline void store(ashlar_probe *probe, const ashlar_window *w, int array, int64_t row,
                         int64_t col, float value)
{
    float *address = element(&w[array], row, col);
    if (probe)
        ashlar_probe_touch(probe, array, address, ASHLAR_ACCESS_WRITE);
    else
        *address = value;
}

#endif
