/* Writes files of cases for inputs/compare.c. */
#ifndef ASHLAR_TESTS_TOOLS_TRANSLATE_RANDOM_NESTS_H
#define ASHLAR_TESTS_TOOLS_TRANSLATE_RANDOM_NESTS_H

/* Imperfect, triangular and guarded nests with any dependences, so that many must be refused. */
void write_affine_nests(const char *path, unsigned seed, int count);

/* Products in any loop order and orientation, one for each of a list of updates. Two of them are
 * ordinary matrix products. */
enum { RANDOM_PRODUCTS = 10 };
void write_products(const char *path, unsigned seed);

#endif
