#include "api/process/probes.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* What follows the field's name on its line, or "". */
static const char *find_field(int thread, const char *field, char line[256])
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/status", thread);
    FILE *file = fopen(path, "r");
    bool found = false;
    while (file && !found && fgets(line, 256, file))
        found = strncmp(line, field, strlen(field)) == 0;
    if (file)
        fclose(file);
    return found ? line + strlen(field) : "";
}

uint64_t thread_status(int thread, const char *field, int base)
{
    char line[256];
    return strtoull(find_field(thread, field, line), NULL, base);
}

int64_t process_status(const char *field)
{
    return (int64_t)thread_status(getpid(), field, 10);
}

int ashlar_threads(int *ids, int most)
{
    glob_t tasks;
    int count = 0;
    glob("/proc/self/task/*", 0, NULL, &tasks);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        char line[256];
        int id = (int)strtol(strrchr(tasks.gl_pathv[i], '/') + 1, NULL, 10);
        if (strcmp(find_field(id, "Name:\t", line), "ashlar\n") == 0 && count++ < most)
            ids[count - 1] = id;
    }
    globfree(&tasks);
    return count;
}

bool factors_exactly(ashlar_context *context, int64_t n)
{
    double *a = allocate(n * n, sizeof *a);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j; i < n; i++)
            a[i + j * n] = (double)j + 1;
    bool right = ashlar_dpotrf(context, ASHLAR_COL_MAJOR, 'L', n, a, n, NULL) == ASHLAR_SUCCESS;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            right &= a[i + j * n] == (i >= j);
    free(a);
    return right;
}

static int status_of_child(bool (*holds)(void))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* cmocka's handlers would go on to the next test. */
        for (int number = 1; number < NSIG; number++)
            signal(number, SIG_DFL);
        alarm(120);
        exit(holds() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

bool holds_in_child(bool (*holds)(void))
{
    return status_of_child(holds) == 0;
}

void expect_in_child(bool (*holds)(void))
{
    expect_equal(status_of_child(holds), 0);
}
