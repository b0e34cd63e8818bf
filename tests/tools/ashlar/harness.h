/* Runs the built command as a user would: from a shell, in an empty folder for each test. */
#ifndef ASHLAR_TESTS_TOOLS_ASHLAR_HARNESS_H
#define ASHLAR_TESTS_TOOLS_ASHLAR_HARNESS_H

#include "tools/ashlar/matrices/matrix.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

#define ARRAY "%%MatrixMarket matrix array "
#define COORDINATE "%%MatrixMarket matrix coordinate "

int enter_scratch(void **state);
int leave_scratch(void **state);

void write_text(const char *path, const char *text);
void write_matrix(const char *path, const struct matrix *a);

/* The start of a file. The text lasts until the next call. */
const char *read_text(const char *path);
struct matrix read_matrix(const char *path);

/* Starts a shell line with `ashlar` on its path. Its output goes to out.txt and err.txt. */
pid_t start(const char *line);

/* The exit code, or minus the signal that ended the process. Fails if it takes a minute. */
int finish(pid_t process);

/* Runs a shell line. It must exit with `code` and print `text`: on stdout if the code is 0, and
 * otherwise on stderr. */
void expect(const char *line, int code, const char *text);

/* The same, on one CPU that another program never leaves. */
void expect_beside_a_busy_program(const char *line, int code, const char *text);

void assert_contains(const char *text, const char *part);

/* The number after `name` at the start of a line of out.txt. */
double reported(const char *name);

/* The file has the shape of `expected`, and each entry is within `tolerance` times the expected
 * one's size, or within `tolerance` of an expected zero. */
void assert_file_holds(const char *path, const struct matrix *expected, double tolerance);

/* The size of a hidden file in the folder, such as a temporary one, or -1 if there is none. */
long hidden_file_size(void);

#endif
