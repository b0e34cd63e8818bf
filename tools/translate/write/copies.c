#include "tools/translate/write/copies.h"

/* A stencil does not read the corners of its halo. */
enum { WIDEST_HALO = 4 };

/* What lies between two elements of an array exists. So do the first and last corners, if they are
 * on the page of an element that is read. */
const char *may_copy(const struct nest *nest, const struct piece *piece,
                     const struct access *const *accesses, bool written)
{
    const struct variable *array = accesses[0]->array;
    if (array->storage == EXPANDED)
        return "";
    const struct box box = box_around(nest, piece, accesses, written, written ? 0 : WIDEST_HALO);
    if (box.margin <= 0)
        return box.margin == 0 ? "" : NULL;
    const struct span offsets = offsets_of(nest, array, box.spans);
    return format("ASHLAR_ONE_PAGE(%s, %s, %d) && ASHLAR_ONE_PAGE(%s, %s - 1, -%d)", array->name,
                  offsets.begin, box.margin, array->name, offsets.end, box.margin);
}
