/* A GPU's residues of the finished columns of the matrix that has the scales. A top-level column is
 * encoded at its first use, into the next slot of a ring, and serves every update until the ring
 * comes round. With too little memory for a slot, each update encodes what it needs as it goes. */
#ifndef ASHLAR_RUNTIME_DEVICE_ENCODINGS_H
#define ASHLAR_RUNTIME_DEVICE_ENCODINGS_H

#include "runtime/device/fleet.h"

struct encodings {
    bool wanted;         /* or else this GPU's updates are in doubles */
    int64_t slots;       /* may be 0 */
    struct residues all; /* slots side by side */
    struct view squares; /* a column for each slot */
    struct block *held;  /* by each slot */
};

/* The memory for this many of the factor's columns, or for as many as it could use. */
int64_t encodings_bytes(const struct fleet *fleet, int64_t depth);

void encodings_lay_out_host(struct fleet *fleet, struct carver *host);

/* The GPU's updates will be in integers, with the deepest ring that fits in this memory. */
void encodings_place(struct fleet *fleet, int place, struct memory memory);

/* `place` may be HOST. */
bool has_encodings(const struct fleet *fleet, int place);

/* A product may take the columns between two multiples of this, itself a multiple of the tile. */
int64_t encodings_depth(const struct fleet *fleet, int place);

/* Gives a placed task the kernel and operands for C -= L L1^H, and submits what must come first. */
void make_integer_update(struct fleet *fleet, struct block c, struct block l, struct task *task);

/* Empties every ring, as must be done before its first use too. */
void encodings_forget(struct fleet *fleet);

#endif
