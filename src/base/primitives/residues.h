/* Rows of a Cholesky factor as 8-bit integers, whose products are exact (Ozaki, Uchino and
 * Imamura's second scheme).
 *
 * Row i of L has the norm sqrt(a_ii). A power of two scales that to just under sqrt(P / 2), where P
 * is the product of the moduli, and the row is rounded to integers of about 54 bits. By
 * Cauchy-Schwarz the inner product of two rows is then under P / 2, so its residues determine it.
 */
#ifndef ASHLAR_BASE_PRIMITIVES_RESIDUES_H
#define ASHLAR_BASE_PRIMITIVES_RESIDUES_H

#include <stdint.h>

/* Pairwise coprime. With one fewer, the backward error is several times that of doubles. */
#define MODULUS_LIST 256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199

/* Just under sqrt(P / 2). A row that passes the first belongs to no definite matrix, and the second
 * leaves room for rounding errors under it. */
#define LONGEST_ROW 2.692e16
#define SCALED_ROW 2.690e16

enum {
    MODULI = 14,
    RESIDUE_UNIT = 16, /* tensor cores want every size and address to be a multiple of it */
};

/* One plane of bytes for each modulus, stored by rows. RESIDUE_UNIT more rows may be read. */
struct residues {
    char *bytes;
    int64_t depth;        /* a row's bytes, with zeros for padding; under 2^17 others */
    int64_t pitch, plane; /* between rows, and between planes */
};

#endif
