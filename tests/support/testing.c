#include "support/testing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static _Thread_local uint64_t state;
static _Thread_local char current_case[300];

void seed_random(uint64_t seed)
{
    state = seed;
}

/* The top 53 bits of a linear congruential sequence, folded once. */
static uint64_t next_random(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return ((state ^ state >> 29) * 0xd6e8feb86659fd93U) >> 11;
}

int64_t random_between(int64_t least, int64_t most)
{
    return least + (int64_t)((next_random() >> 12) % (uint64_t)(most - least + 1));
}

double random_real(void)
{
    return (double)next_random() * 0x1p-52 - 1;
}

void describe_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void expect_at(bool holds, const char *text, const char *file, int line)
{
    if (holds)
        return;
    print_error("%s:%d: %s\n  in case: %s\n", file, line, text, current_case);
    _fail(file, line);
}

void expect_equal_at(int64_t got, int64_t want, const char *text, const char *file, int line)
{
    if (got != want)
        print_error("got %" PRId64 ", expected %" PRId64 "\n", got, want);
    expect_at(got == want, text, file, line);
}

void expect_small_at(double ratio, const char *text, const char *file, int line)
{
    if (!(ratio < 30))
        print_error("the ratio is %g\n", ratio);
    expect_at(ratio < 30, text, file, line);
}

int repeats(int count)
{
    return ASHLAR_SANITIZED ? (count + 4) / 5 : count;
}

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory)
        abort();
    return memory;
}

struct allocation {
    struct allocation *next;
    void *memory;
};

static _Thread_local struct allocation *allocations;

void *keep(int64_t count, size_t size)
{
    struct allocation *allocation = allocate(1, sizeof *allocation);
    *allocation = (struct allocation){allocations, allocate(count, size)};
    allocations = allocation;
    return allocation->memory;
}

void free_kept(void)
{
    while (allocations) {
        struct allocation *next = allocations->next;
        free(allocations->memory);
        free(allocations);
        allocations = next;
    }
}

void *map_sparse(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    expect(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}
