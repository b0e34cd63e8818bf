/* Pieces of the form C[i][j] = E(C[i][j], A[i][p], B[p][j]), as calls of the semiring layer. */
#ifndef ASHLAR_TOOLS_TRANSLATE_WRITE_PRODUCT_H
#define ASHLAR_TOOLS_TRANSLATE_WRITE_PRODUCT_H

#include "tools/translate/write/code.h"

/* False if the piece has another form. `name` starts the names of the definitions. */
bool product_step(const struct nest *nest, const struct piece *piece, const char *name,
                  struct step *step);

#endif
