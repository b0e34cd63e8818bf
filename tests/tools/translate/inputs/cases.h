/* A file of cases is compiled twice, with CASES as `originals` and as `translations`. */
#ifndef ASHLAR_TESTS_TRANSLATE_CASES_H
#define ASHLAR_TESTS_TRANSLATE_CASES_H

/* Each of a, b and c has room for SIDE x SIDE or DEPTH^3 elements, and ld is SIDE. */
#ifndef SIDE
#define SIDE 112
#define DEPTH 23
#endif
#define PARAMETERS int n, int m, int ld, void *a, void *b, void *c
#define MATRICES(type)                                  \
    type(*A)[SIDE] = a, (*B)[SIDE] = b, (*C)[SIDE] = c; \
    (void)n, (void)m, (void)ld, (void)A, (void)B, (void)C
#define BOXES(type)                                                             \
    type(*A)[DEPTH][DEPTH] = a, (*B)[DEPTH][DEPTH] = b, (*C)[DEPTH][DEPTH] = c; \
    (void)n, (void)m, (void)ld, (void)A, (void)B, (void)C
#define VECTORS(type)            \
    type *A = a, *B = b, *C = c; \
    (void)n, (void)m, (void)ld, (void)A, (void)B, (void)C

/* Sums of WHOLE_DOUBLES are exact in any order. ODD_DOUBLES has NaN among them. A matrix of
 * DOMINANT_DOUBLES has a diagonal that outweighs the rest. */
enum data { DOUBLES, WHOLE_DOUBLES, ODD_DOUBLES, DOMINANT_DOUBLES, FLOATS, UNSIGNED };

struct test_case {
    const char *name; /* NULL at the end */
    void (*run)(PARAMETERS);
    enum data data;
};

extern const struct test_case originals[], translations[];

#endif
