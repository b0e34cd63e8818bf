/* The members of struct primitives that need the plug-in's own kernels. */
#ifndef ASHLAR_KERNELS_GPU_METHODS_H
#define ASHLAR_KERNELS_GPU_METHODS_H

#include "kernels_gpu/stream.h"

void passes_convert(const struct executor *x, struct view from, struct view to, double real_factor,
                    double imaginary_factor);
void passes_largest(const struct executor *x, struct view a, int64_t count, double *results);
double passes_hermitian_norm(const struct executor *x, struct view a);

void pivoting_getf2(const struct executor *x, struct view a, struct view pivots);
void pivoting_laswp(const struct executor *x, struct view a, struct view pivots, bool backward);

bool panel_geqrt(const struct executor *outer, struct view a, struct view t, struct view head);

int64_t batches_scratch(const struct batch *batch, int64_t slots);
void batches_compute(const struct executor *x, const struct batch *batch,
                     const struct batch_notes *notes);

void integers_encode(const struct executor *x, struct view l, struct view scales,
                     struct residues to, struct view squares);
void integers_subtract_gram(const struct executor *x, struct view l, struct view scales,
                            struct residues residues, struct view squares, struct view c);

#endif
