/* The numbers of the host tasks that have run, kept so that a run after a GPU's failure can leave
 * them out. It has no lock of its own. */
#ifndef ASHLAR_RUNTIME_SCHEDULE_JOURNAL_H
#define ASHLAR_RUNTIME_SCHEDULE_JOURNAL_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is an empty one. */
struct journal {
    uint64_t *bits;
    int64_t words;
    bool incomplete; /* it could not grow */
};

void journal_add(struct journal *journal, int64_t number);
bool journal_has(const struct journal *journal, int64_t number);
void journal_free(struct journal *journal);

#endif
