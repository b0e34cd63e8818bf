#include "compat/tally.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/stderr_line.h"
#include "compat/symbol.h"

#define VARIABLE "ASHLAR_TALLY"

enum {
    ROWS = 251 /* over twice the routines */,
    SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL
};

struct row {
    _Atomic uint64_t name; /* its letters */
    _Atomic int64_t taken, ns, passed_on;
};

static struct row *rows;
static const off_t bytes = ROWS * sizeof *rows;
static _Thread_local int64_t began_ns;

static bool map_rows(int file)
{
    void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    rows = mapped == MAP_FAILED ? NULL : mapped;
    return rows;
}

/* The name is the runner's descriptor, since a program may close its own before it starts others.
 */
bool tally_create(void)
{
    char path[64];
    int file = memfd_create("ashlar-tally", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), file);
    return file >= 0 && ftruncate(file, bytes) == 0 && fcntl(file, F_ADD_SEALS, SEALS) == 0 &&
           map_rows(file) && setenv(VARIABLE, path, true) == 0;
}

/* After the runner has gone, the name may be another file's. The seals and the size tell. */
static void join(void)
{
    DEFER_PTHREAD_CANCEL;
    const char *path = secure_getenv(VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;
    if (file < 0)
        return;
    int seals = fcntl(file, F_GET_SEALS);
    if (seals >= 0 && (seals & SEALS) == SEALS && lseek(file, 0, SEEK_END) == bytes)
        map_rows(file);
    close(file);
}

bool tally_is_kept(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, join);
    return rows;
}

static struct row *row_of(const char *symbol)
{
    int length;
    const char *routine = routine_in(symbol, &length);
    uint64_t name = 0;
    memcpy(&name, routine, length);
    for (uint64_t k = name % ROWS;; k = (k + 1) % ROWS) {
        uint64_t holder = rows[k].name;
        if ((!holder && atomic_compare_exchange_strong(&rows[k].name, &holder, name)) ||
            holder == name)
            return &rows[k];
    }
}

static int64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

bool tally_begin(void)
{
    if (tally_is_kept())
        began_ns = clock_ns();
    return rows;
}

void tally_end(const char *symbol)
{
    struct row *row = row_of(symbol);
    row->ns += clock_ns() - began_ns;
    row->taken++;
}

void tally_passed_on(const char *symbol)
{
    if (tally_is_kept())
        row_of(symbol)->passed_on++;
}

struct line {
    char name[sizeof(uint64_t)];
    int64_t taken, ns, passed_on;
};

static int longest_first(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return a->ns == b->ns ? strcmp(a->name, b->name) : a->ns < b->ns ? 1 : -1;
}

static void print_line(const struct line *line)
{
    stderr_line("ashlar: %-7s %12" PRId64 " %12.6f %12" PRId64 "\n", line->name, line->taken,
                1e-9 * (double)line->ns, line->passed_on);
}

void tally_print(void)
{
    struct line lines[ROWS], total = {.name = "total"};
    int count = 0;
    for (const struct row *row = rows; row < rows + ROWS; row++) {
        uint64_t name = row->name;
        struct line line = {"", row->taken, row->ns, row->passed_on};
        memcpy(line.name, &name, sizeof name - 1);
        total.taken += line.taken;
        total.ns += line.ns;
        total.passed_on += line.passed_on;
        if (name)
            lines[count++] = line;
    }
    if (count == 0) {
        stderr_line("ashlar: summary: no call reached the drop-ins\n");
        return;
    }
    qsort(lines, count, sizeof *lines, longest_first);
    stderr_line("ashlar: summary  calls taken      seconds    passed on\n");
    for (int k = 0; k < count; k++)
        print_line(&lines[k]);
    print_line(&total);
}
