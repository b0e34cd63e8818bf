#include "algorithms/qr/elimination.h"

#include <stdlib.h>

/* Appends to a list, or only counts if it has no items yet. */
struct builder {
    struct elimination_list *list;
    struct range cols;
    int64_t record;
};

static void append(struct builder *b, enum elimination_kind kind, int64_t top, struct range rows)
{
    struct elimination_list *list = b->list;
    int64_t width = length(b->cols);
    if (list->items)
        list->items[list->count] =
            (struct elimination){kind, b->cols, range(top, top + width), rows, b->record};
    list->count++;
    b->record += kind == ELIMINATE_SQUARE ? width : 2 * width;
    list->record_rows = max64(list->record_rows, b->record);
    if (kind == ELIMINATE_DOMAIN)
        list->tallest_domain = max64(list->tallest_domain, width + length(rows));
    else
        list->tallest_square = max64(list->tallest_square, length(rows));
}

static void append_domain(struct builder *b, int64_t top, int64_t end)
{
    append(b, ELIMINATE_DOMAIN, top, range(top + length(b->cols), end));
}

static void flat_tree(struct builder *b)
{
    const struct elimination_list *list = b->list;
    struct range diagonal = top_tile(&list->tiling, b->cols.begin, list->rows);
    append_domain(b, diagonal.begin, diagonal.end);
    FOR_TOP_TILES (i, &list->tiling, range(diagonal.end, list->rows))
        append(b, ELIMINATE_SQUARE, diagonal.begin, i);
}

/* Domain 0 starts on the diagonal. A last domain too short for a triangle joins the one above. */
static void binary_tree(struct builder *b, int64_t height)
{
    int64_t rows = b->list->rows, width = length(b->cols), diagonal = b->cols.begin;
    int64_t origin = diagonal - diagonal % b->list->tiling.tile;
    int64_t domains = (rows - width - origin) / height + 1;
    for (int64_t d = 0; d < domains; d++)
        append_domain(b, max64(origin + d * height, diagonal),
                      d + 1 < domains ? origin + (d + 1) * height : rows);
    for (int64_t gap = 1; gap < domains; gap *= 2) {
        for (int64_t d = 0; d + gap < domains; d += 2 * gap) {
            int64_t lower = origin + (d + gap) * height;
            append(b, ELIMINATE_TRIANGLE, max64(origin + d * height, diagonal),
                   range(lower, lower + width));
        }
    }
}

static void build(struct elimination_list *list, int64_t height)
{
    list->count = 0;
    FOR_TILE_COLUMNS (k, &list->tiling, range(0, list->cols)) {
        struct builder b = {.list = list, .cols = k};
        if (list->tree == ASHLAR_TREE_FLAT)
            flat_tree(&b);
        else if (list->tree == ASHLAR_TREE_BINARY)
            binary_tree(&b, height);
        else
            append_domain(&b, k.begin, list->rows);
    }
}

bool elimination_list_make(struct elimination_list *list, ashlar_tree tree, struct tiling tiling,
                           int64_t height, int64_t rows, int64_t cols)
{
    *list = (struct elimination_list){.tree = tree, .tiling = tiling, .rows = rows, .cols = cols};
    build(list, height);
    list->items = malloc(max64(list->count, 1) * sizeof *list->items);
    if (list->items)
        build(list, height);
    return list->items != NULL;
}

struct range panel_items(const struct elimination_list *list, int64_t first)
{
    int64_t end = min64(first + 1, list->count);
    while (end < list->count && list->items[end].cols.begin == list->items[first].cols.begin)
        end++;
    return range(first, end);
}

struct range panel_items_before(const struct elimination_list *list, int64_t end)
{
    int64_t first = max64(end - 1, 0);
    while (first > 0 && list->items[first - 1].cols.begin == list->items[first].cols.begin)
        first--;
    return range(first, end);
}
