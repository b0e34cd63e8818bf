/* The unknowns u are the row exponents and then the column exponents. A nonzero entry is an edge
 * between two of them, with the equation u_i + u_j = -log2 |a_ij|. Conjugate gradients solve the
 * normal equations, with each unknown's degree as the preconditioner. */
#include "tools/ashlar/solve/equilibrate.h"

#include "tools/common/failure.h"

#include <stdlib.h>

struct edge {
    uint32_t row, column;
};

struct unknown {
    double value, residual, direction, product, degree;
};

/* Returns the number of edges, and sets the degrees and the right-hand side. */
static int64_t list_edges(const struct matrix *a, struct edge *edges, struct unknown *u)
{
    int64_t count = 0;
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++)
            if (entry(a, i, j) != 0) {
                const struct edge edge = edges[count++] = (struct edge){i, a->rows + j};
                const double size = log2(larger_part(entry(a, i, j)));
                u[edge.row].residual -= size, u[edge.column].residual -= size;
                u[edge.row].degree++, u[edge.column].degree++;
            }
    return count;
}

static double preconditioned_residual(const struct unknown *u)
{
    return u->degree > 0 ? u->residual / u->degree : 0;
}

/* Multiplies the direction by the normal matrix, and returns its square in that matrix's norm. */
static double multiply(const struct edge *edges, int64_t count, struct unknown *u)
{
    double square = 0;
    for (int64_t k = 0; k < count; k++) {
        const double sum = u[edges[k].row].direction + u[edges[k].column].direction;
        u[edges[k].row].product += sum, u[edges[k].column].product += sum;
        square += sum * sum;
    }
    return square;
}

void scale_geometrically(const struct matrix *a, int *row)
{
    const int64_t n = a->rows + a->columns;
    struct unknown *u = allocate(n, sizeof *u);
    struct edge *edges = allocate(a->rows * a->columns, sizeof *edges);
    const int64_t edge_count = list_edges(a, edges, u);
    double previous = INFINITY;
    for (int64_t step = 0; step < 2 * n; step++) {
        double square = 0;
        for (int64_t k = 0; k < n; k++)
            square += u[k].residual * preconditioned_residual(&u[k]);
        if (square < 1e-8)
            break;
        for (int64_t k = 0; k < n; k++) {
            u[k].direction = preconditioned_residual(&u[k]) + square / previous * u[k].direction;
            u[k].product = 0;
        }
        const double length = square / multiply(edges, edge_count, u);
        for (int64_t k = 0; k < n; k++) {
            u[k].value += length * u[k].direction;
            u[k].residual -= length * u[k].product;
        }
        previous = square;
    }
    for (int64_t i = 0; i < a->rows; i++)
        row[i] = (int)lround(u[i].value);
    free(edges);
    free(u);
}
