/* QR's trees. */
#include <stdlib.h>

#include "algorithms/qr/elimination.h"
#include "support/testing.h"

/* Four domains of one tile; the two rows left over are too few for a fifth. */
static void the_binary_tree_joins_domains_in_pairs(void **state)
{
    (void)state;
    struct elimination_list list;
    expect(elimination_list_make(&list, ASHLAR_TREE_BINARY, (struct tiling){4, 4, 4}, 4, 18, 4));
    const int64_t want[][3] = {{0, 4, 4}, {4, 8, 8},   {8, 12, 12}, {12, 16, 18},
                               {0, 4, 8}, {8, 12, 16}, {0, 8, 12}};
    expect_equal(list.count, COUNT(want));
    for (int i = 0; i < COUNT(want); i++) {
        const struct elimination *e = &list.items[i];
        expect_equal(e->kind, i < 4 ? ELIMINATE_DOMAIN : ELIMINATE_TRIANGLE);
        expect(e->top.begin == want[i][0] && e->rows.begin == want[i][1] &&
               e->rows.end == want[i][2]);
    }
    free(list.items);
}

static void the_flat_tree_takes_each_tile_in_turn(void **state)
{
    (void)state;
    struct elimination_list list;
    expect(elimination_list_make(&list, ASHLAR_TREE_FLAT, (struct tiling){4, 2, 2}, 4, 10, 4));
    struct range second = panel_items(&list, panel_items(&list, 0).end);
    const struct elimination *e = &list.items[second.begin];
    expect_equal(length(second), 3);
    expect(e[0].kind == ELIMINATE_DOMAIN && e[0].top.begin == 2 && is_empty(e[0].rows));
    expect(e[1].kind == ELIMINATE_SQUARE && e[1].top.begin == 2 && e[1].rows.begin == 4);
    expect(e[2].kind == ELIMINATE_SQUARE && e[2].rows.begin == 8 && e[2].rows.end == 10);
    free(list.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_binary_tree_joins_domains_in_pairs),
        cmocka_unit_test(the_flat_tree_takes_each_tile_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
