#include "runtime/schedule/journal.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_WORDS = 1024 };

void journal_add(struct journal *journal, int64_t number)
{
    if (number / 64 >= journal->words) {
        int64_t words = 2 * (number / 64) + SPARE_WORDS;
        uint64_t *bits = realloc(journal->bits, words * sizeof *bits);
        if (!bits) {
            journal->incomplete = true;
            return;
        }
        memset(bits + journal->words, 0, (words - journal->words) * sizeof *bits);
        journal->bits = bits;
        journal->words = words;
    }
    journal->bits[number / 64] |= UINT64_C(1) << number % 64;
}

bool journal_has(const struct journal *journal, int64_t number)
{
    return number / 64 < journal->words && journal->bits[number / 64] >> number % 64 & 1;
}

void journal_free(struct journal *journal)
{
    free(journal->bits);
    *journal = (struct journal){0};
}
