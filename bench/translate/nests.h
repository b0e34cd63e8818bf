/* Arrays of a fixed size that cannot overlap, which is what a compiler optimises best. */
#ifndef ASHLAR_BENCH_TRANSLATE_NESTS_H
#define ASHLAR_BENCH_TRANSLATE_NESTS_H

#define MAX(x, y) ((x) > (y) ? (x) : (y))

extern double A[N][N], B[N][N], C[N][N];

void matrix_product(void);
void reliable_paths(void);

#endif
