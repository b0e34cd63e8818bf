#include "grading.h"

#include "failure.h"

#include <float.h>
#include <stdlib.h>

static int larger_row_first(const void *left, const void *right, void *sizes)
{
    const int64_t i = *(const int64_t *)left, j = *(const int64_t *)right;
    const double *size = sizes;
    return size[i] != size[j] ? (size[i] < size[j]) - (size[i] > size[j]) : (i > j) - (i < j);
}

/* A = op(P) A. */
static void permute_rows(struct matrix *a, char trans, const int64_t *order)
{
    struct matrix column = matrix_zeros(a->rows, 1, a->is_complex);
    for (int64_t j = 0; j < a->columns; j++) {
        for (int64_t i = 0; i < a->rows; i++)
            set_entry(&column, i, 0, entry(a, trans == 'N' ? order[i] : i, j));
        for (int64_t i = 0; i < a->rows; i++)
            set_entry(a, trans == 'N' ? i : order[i], j, entry(&column, i, 0));
    }
    matrix_free(&column);
}

struct grading grade(struct matrix *a)
{
    struct grading grading = {
        allocate(a->rows, sizeof(int64_t)), allocate(a->rows, sizeof(double)),
        factorize(METHOD_QR, matrix_random(a->columns, a->columns, a->is_complex))};
    double *sizes = allocate(a->rows, sizeof *sizes);
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++)
            sizes[i] = fmax(sizes[i], larger_part(entry(a, i, j)));
    for (int64_t i = 0; i < a->rows; i++)
        grading.order[i] = i;
    qsort_r(grading.order, (size_t)a->rows, sizeof(int64_t), larger_row_first, sizes);

    /* A reflector holds ratios of rows, so it loses a row that is beyond underflow from the first.
     * A size that is too large makes such a row show in the condition estimate. */
    const double least = a->rows > 0 ? sizes[grading.order[0]] * DBL_MIN : 0;
    for (int64_t i = 0; i < a->rows; i++)
        grading.row_sizes[i] = fmax(sizes[grading.order[i]], least);
    free(sizes);
    permute_rows(a, 'N', grading.order);
    factorization_apply_q(&grading.rotation, 'R', 'N', a);
    return grading;
}

void grading_free(struct grading *grading)
{
    free(grading->order);
    free(grading->row_sizes);
    factorization_free(&grading->rotation);
}

void grading_solve(const struct grading *grading, const struct factorization *f, char trans,
                   struct matrix *x)
{
    if (trans == 'N') { /* (P A G) (G^H X) = P B */
        permute_rows(x, 'N', grading->order);
        factorization_solve(f, 'N', x);
        factorization_apply_q(&grading->rotation, 'L', 'N', x);
    } else { /* (P A G)^H (P X) = G^H B */
        factorization_apply_q(&grading->rotation, 'L', 'C', x);
        factorization_solve(f, 'C', x);
        permute_rows(x, 'C', grading->order);
    }
}
