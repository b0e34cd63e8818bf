/* cmocka, with the headers that must come before it, and a seeded random sequence. */
#ifndef ASHLAR_TESTS_SUPPORT_TESTING_H
#define ASHLAR_TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Each thread has a sequence of its own. */
void seed_random(uint64_t seed);
int64_t random_between(int64_t least, int64_t most);

/* -1 to 1 */
double random_real(void);

/* Names the case that the next failure belongs to. */
__attribute__((format(printf, 1, 2))) void describe_case(const char *format, ...);

/* As cmocka's assertions, but they also print the case. */
#define expect(condition) expect_at(condition, #condition, __FILE__, __LINE__)
#define expect_equal(got, want) expect_equal_at(got, want, #got, __FILE__, __LINE__)

/* LAPACK's test of a scaled ratio. NaN fails. */
#define expect_small(ratio) expect_small_at(ratio, #ratio, __FILE__, __LINE__)

void expect_at(bool holds, const char *text, const char *file, int line);
void expect_equal_at(int64_t got, int64_t want, const char *text, const char *file, int line);
void expect_small_at(double ratio, const char *text, const char *file, int line);

/* `count`, or a share of it in a sanitizer's build, where everything is slower. */
int repeats(int count);

/* Never returns NULL. The memory is zeroed. */
void *allocate(int64_t count, size_t size);

/* The same, but it lasts until this thread calls free_kept. */
void *keep(int64_t count, size_t size);
void free_kept(void);

/* Address space of which only the touched pages take memory. munmap frees it. */
void *map_sparse(size_t bytes);

#endif
