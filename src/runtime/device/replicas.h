/* Keeps the GPUs' copies of a matrix up to date, by submitting the tasks that move them.
 *
 * A wide tile column is written only by its owner, and goes home when it is finished. Other places
 * read it from there, or from the owner if they are its peers. */
#ifndef ASHLAR_RUNTIME_DEVICE_REPLICAS_H
#define ASHLAR_RUNTIME_DEVICE_REPLICAS_H

#include "runtime/device/fleet.h"

/* The block on the task's GPU, with the task's access to it declared. Submits the copies that bring
 * it up to date. */
struct view replicas_fetch(struct fleet *fleet, struct task *task, struct block b, bool writes);

/* A task that writes the block has been submitted at `place`. */
void replicas_written(struct fleet *fleet, int place, struct block b);

#endif
