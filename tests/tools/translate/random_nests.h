/* Writes files of cases for inputs/compare.c. */
#ifndef ASHLAR_TESTS_TOOLS_TRANSLATE_RANDOM_NESTS_H
#define ASHLAR_TESTS_TOOLS_TRANSLATE_RANDOM_NESTS_H

/* Imperfect, triangular and guarded nests with any dependences, so that many must be refused.
 * Some store on a condition, and some mean something else under -DOTHER. */
void write_affine_nests(const char *path, unsigned seed, int count);

/* Products in any loop order and orientation, one for each of a list of updates. Two of them are
 * ordinary matrix products, and the last never reads two of its matrices. */
enum { RANDOM_PRODUCTS = 13 };
void write_products(const char *path, unsigned seed);

/* Matrix products whose factors are of any magnitude, in each association. */
enum { SCALED_PRODUCTS = 8 };
void write_scaled_products(const char *path, unsigned seed);

#endif
