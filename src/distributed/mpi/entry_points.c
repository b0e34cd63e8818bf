/* The typed entry points. This file is compiled once for each precision. */
#include "distributed/mpi/grid.h"
#include "kernels_cpu/precision.h"

#define PUBLIC(name) LETTERED(ashlar_mpi_, name)

static struct network *network_of(ashlar_grid *grid)
{
    return (struct network *)grid;
}

static struct cyclic_array array_of(const void *data, const ashlar_cyclic *layout)
{
    if (!layout)
        return (struct cyclic_array){.data = data};
    return (struct cyclic_array){
        data,      true, layout->row_block, layout->col_block, layout->first_row, layout->first_col,
        layout->ld};
}

ashlar_status PUBLIC(potrf)(ashlar_grid *grid, char uplo, int64_t n, scalar *a,
                            const ashlar_cyclic *layout_a, int64_t *pivot)
{
    return ashlar_private_grid_cholesky(network_of(grid), PRECISION, GRID_POTRF, uplo, n, 0,
                                        array_of(a, layout_a), array_of(NULL, NULL), pivot);
}

ashlar_status PUBLIC(potrs)(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs, const scalar *a,
                            const ashlar_cyclic *layout_a, scalar *b, const ashlar_cyclic *layout_b)
{
    return ashlar_private_grid_cholesky(network_of(grid), PRECISION, GRID_POTRS, uplo, n, nrhs,
                                        array_of(a, layout_a), array_of(b, layout_b), NULL);
}

ashlar_status PUBLIC(posv)(ashlar_grid *grid, char uplo, int64_t n, int64_t nrhs, scalar *a,
                           const ashlar_cyclic *layout_a, scalar *b, const ashlar_cyclic *layout_b,
                           int64_t *pivot)
{
    return ashlar_private_grid_cholesky(network_of(grid), PRECISION, GRID_POSV, uplo, n, nrhs,
                                        array_of(a, layout_a), array_of(b, layout_b), pivot);
}

ashlar_status PUBLIC(qr_factor)(ashlar_grid *grid, int64_t m, int64_t n, scalar *a,
                                const ashlar_cyclic *layout_a, ashlar_mpi_qr **qr)
{
    return ashlar_private_grid_qr(network_of(grid), PRECISION, m, n, array_of(a, layout_a), qr);
}

ashlar_status PUBLIC(qr_apply)(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans, int64_t n,
                               const scalar *a, scalar *c, const ashlar_cyclic *layout_c)
{
    return ashlar_private_grid_use_qr(network_of(grid), PRECISION, false, qr, trans, n, a,
                                      array_of(c, layout_c), NULL);
}

ashlar_status PUBLIC(qr_solve)(ashlar_grid *grid, const ashlar_mpi_qr *qr, char trans, int64_t nrhs,
                               const scalar *a, scalar *b, const ashlar_cyclic *layout_b,
                               int64_t *pivot)
{
    return ashlar_private_grid_use_qr(network_of(grid), PRECISION, true, qr, trans, nrhs, a,
                                      array_of(b, layout_b), pivot);
}
