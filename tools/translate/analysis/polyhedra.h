/* C code that isl derives from a nest. All but `applicability` hold where that does. */
#ifndef ASHLAR_TOOLS_TRANSLATE_ANALYSIS_POLYHEDRA_H
#define ASHLAR_TOOLS_TRANSLATE_ANALYSIS_POLYHEDRA_H

#include "tools/translate/model/nest.h"

/* A condition on the nest's variables: every piece has work, and every assumption holds. Refuses
 * if it never holds. */
const char *applicability(const struct nest *nest);

/* The least value, and one more than the greatest. */
struct span {
    const char *begin, *end, *count;
};

struct span cut_span(const struct nest *nest, const struct piece *piece, int loop);

/* Of one subscript, over all of an array's accesses. */
struct span array_span(const struct nest *nest, const struct variable *array, int dimension);

/* The same over some accesses of a piece, within a tile for which `tile_has_work` holds. For a
 * ragged piece it is for any tile, and may be wider, up to the array's span, or be empty. */
struct span tile_span(const struct nest *nest, const struct piece *piece,
                      const struct access *const *accesses, int dimension);
const char *tile_has_work(const struct nest *nest, const struct piece *piece);

/* The box around all the rectangles that the tiles take for some accesses. Each of its elements is
 * at most `margin` columns from one that those accesses are sure to reach, or with `stores` to
 * write. The margin is the least that holds, or -1 if that is over `most`. */
struct box {
    struct span spans[DIMENSIONS]; /* only if margin > 0 */
    int margin;
};

struct box box_around(const struct nest *nest, const struct piece *piece,
                      const struct access *const *accesses, bool stores, int most);

/* Loops that run some lines for each iteration of the piece, or of a tile of it. */
const char *loops_around(const struct nest *nest, const struct piece *piece, bool tiled,
                         const char *body);

#endif
