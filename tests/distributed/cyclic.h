/* Test matrices on the grid. Every process makes the same whole matrix from the same seed, and
 * keeps its own part. A failed check aborts, which ends the whole job. */
#ifndef ASHLAR_TESTS_DISTRIBUTED_CYCLIC_H
#define ASHLAR_TESTS_DISTRIBUTED_CYCLIC_H

#include <ashlar/mpi.h>

#include "support/ratios.h"
#include "support/setups.h"

extern struct world {
    ashlar_context *context;
    ashlar_grid *grid;
    int64_t rows, cols, row, col;
    int rank, size;
    bool on_gpus;
} world;

struct part {
    char type;
    int64_t rows, cols; /* of the whole */
    ashlar_cyclic layout;
    struct stored local;
};

/* Seeds the random sequence, chooses threads and tiles at random, and gives a precision. */
char begin_case(int number);

/* With a random first process. */
ashlar_cyclic random_layout(int64_t block);

/* For another matrix with the same rows. */
ashlar_cyclic layout_beside(ashlar_cyclic a);

struct part scatter(char type, struct dense a, ashlar_cyclic layout);
struct dense gather(struct part p);

/* As CALL. */
#define CALL_MPI(type, name, ...)                      \
    ((type) == 's'   ? ashlar_mpi_s##name(__VA_ARGS__) \
     : (type) == 'd' ? ashlar_mpi_d##name(__VA_ARGS__) \
     : (type) == 'c' ? ashlar_mpi_c##name(__VA_ARGS__) \
                     : ashlar_mpi_z##name(__VA_ARGS__))

/* Each runs one file's tests, and returns how many failed. */
int result_suite(void);
int failure_suite(void);
int resource_suite(void);

/* What this process has done since `seen` was last zeroed. Only resource_suite's wrappers count. */
extern struct seen {
    int64_t bytes_received, longest_message, bytes_allocated, allocations;
    int64_t failing_allocation; /* the number of the one to refuse, or 0 */
    bool called_off_thread;
} seen;

#endif
