/* QR's eliminations for a grid: each process row factors its own rows of a panel as one domain, and
 * a binary tree joins the domains in the row that has the diagonal. */
#ifndef ASHLAR_DISTRIBUTED_GRID_TREE_H
#define ASHLAR_DISTRIBUTED_GRID_TREE_H

#include "algorithms/qr/elimination.h"
#include "runtime/axis.h"

/* As elimination_list_make. The list's rows are rows_of_process, and its sizes this process's. */
bool grid_tree_make(struct elimination_list *list, struct tiling tiling, const struct axis *axis,
                    int64_t rows, int64_t cols);

#endif
