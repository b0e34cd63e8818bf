#include "harness.h"

#include "tools/ashlar/matrices/matrix_file.h"
#include "tools/common/progress.h"

#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[PATH_MAX];

int enter_scratch(void **state)
{
    (void)state;
    const char *folder = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/ashlar-test-XXXXXX", folder ? folder : "/tmp");
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

int leave_scratch(void **state)
{
    (void)state;
    return chdir("/") || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        fail_msg("cannot open %s", path);
    return file;
}

void write_text(const char *path, const char *text)
{
    FILE *file = open_file(path, "w");
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void write_matrix(const char *path, const struct matrix *a)
{
    FILE *file = open_file(path, "w");
    assert_true(matrix_file_write(fileno(file), type_by_name(path), a, false));
    assert_int_equal(fclose(file), 0);
}

const char *read_text(const char *path)
{
    static char text[16384];
    FILE *file = open_file(path, "r");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

struct matrix read_matrix(const char *path)
{
    struct matrix_file file;
    matrix_file_open(&file, path,
                     &(struct table_hints){.traits.option = "", .limit = memory_limit()});
    matrix_file_settle(&file, NULL);
    return matrix_file_read(&file);
}

pid_t start(const char *line)
{
    const pid_t process = fork();
    assert_true(process >= 0);
    if (process > 0)
        return process;
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL); /* ignored if the tests run in the background */
    execl("/bin/sh", "sh", "-c", "PATH=$1:$PATH; exec </dev/null >out.txt 2>err.txt; eval \"$2\"",
          "sh", COMMAND_FOLDER, line, (char *)NULL);
    _exit(127);
}

int finish(pid_t process)
{
    int status = 0;
    for (const double deadline = now() + 60; waitpid(process, &status, WNOHANG) == 0; usleep(1000))
        if (now() > deadline) {
            kill(-process, SIGKILL);
            fail_msg("%s", "the command hangs");
        }
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("expected \"%s\" in:\n%s", part, text);
}

void expect(const char *line, int code, const char *text)
{
    const int actual = finish(start(line));
    /* A sanitizer's exit code can pass for the expected one. */
    if (actual != code || strstr(read_text("err.txt"), "Sanitizer"))
        fail_msg("%s\nended with %d, not %d with \"%s\":\n%s", line, actual, code, text,
                 read_text("err.txt"));
    assert_contains(read_text(code == 0 ? "out.txt" : "err.txt"), text);
}

void expect_beside_a_busy_program(const char *line, int code, const char *text)
{
    char both[512];
    const int cpu = sched_getcpu();
    snprintf(both, sizeof both,
             "taskset -c %d yes >/dev/null & trap \"kill $!\" EXIT; taskset -c %d %s", cpu, cpu,
             line);
    expect(both, code, text);
}

double reported(const char *name)
{
    char key[32];
    const int length = snprintf(key, sizeof key, "\n%s ", name);
    const char *line = strstr(read_text("out.txt"), key);
    return line ? strtod(line + length, NULL) : NAN;
}

void assert_file_holds(const char *path, const struct matrix *expected, double tolerance)
{
    struct matrix a = read_matrix(path);
    assert_int_equal(a.rows, expected->rows);
    assert_int_equal(a.columns, expected->columns);
    assert_int_equal(a.is_complex, expected->is_complex);
    for (int j = 0; j < a.columns; j++)
        for (int i = 0; i < a.rows; i++) {
            const double complex is = entry(&a, i, j), want = entry(expected, i, j);
            if (!(cabs(is - want) <= tolerance * (want == 0 ? 1 : cabs(want))))
                fail_msg("entry (%d, %d) is %.17g%+.17gi, not %.17g%+.17gi", i + 1, j + 1,
                         creal(is), cimag(is), creal(want), cimag(want));
        }
    matrix_free(&a);
}

long hidden_file_size(void)
{
    glob_t found;
    struct stat file;
    const bool exists = glob(".[!.]*", 0, NULL, &found) == 0 && stat(*found.gl_pathv, &file) == 0;
    globfree(&found);
    return exists ? file.st_size : -1;
}
