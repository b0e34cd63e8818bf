#include "runtime/timing/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/threads.h"

enum { BUFFER_BYTES = 64 << 10, EVENT_BYTES = 1024, NAMED_LANES = 4093 };

static const char ending[] = "\n]}\n";

struct trace {
    struct trace *next;
    int references;
    bool lasting;
    unsigned generation;

    pthread_mutex_t lock; /* guards the rest */
    int file, process;
    bool failed;
    off_t written; /* the file's length without its ending */
    size_t used;
    int named[NAMED_LANES]; /* a cache: a lane that falls out of it is named again */
    char buffer[BUFFER_BYTES];
    char pattern[];
};

static struct trace *traces;

struct trace *trace_get(const char *pattern, bool lasting)
{
    struct trace *trace = traces;
    while (trace &&
           (trace->generation != process_generation() || strcmp(trace->pattern, pattern) != 0))
        trace = trace->next;
    if (!trace) {
        size_t bytes = strlen(pattern) + 1;
        if (!(trace = calloc(1, sizeof *trace + bytes)))
            return NULL;
        memcpy(trace->pattern, pattern, bytes);
        trace->file = -1;
        trace->generation = process_generation();
        trace->lock = BRIEF_LOCK;
        trace->next = traces;
        traces = trace;
    }
    trace->lasting |= lasting;
    trace->references++;
    return trace;
}

const char *trace_pattern(const struct trace *trace)
{
    return trace->pattern;
}

void trace_hold(struct trace *trace)
{
    trace->references++;
}

void trace_drop(struct trace *trace)
{
    if (!trace || --trace->references > 0 || trace->lasting)
        return;
    struct trace **link = &traces;
    while (*link != trace)
        link = &(*link)->next;
    *link = trace->next;
    if (trace->file >= 0)
        close(trace->file);
    free(trace);
}

__attribute__((format(printf, 2, 3))) static void print(struct trace *trace, const char *format,
                                                        ...)
{
    va_list arguments;
    va_start(arguments, format);
    trace->used +=
        vsnprintf(trace->buffer + trace->used, BUFFER_BYTES - trace->used, format, arguments);
    va_end(arguments);
}

/* The buffer and a new ending go over the old ending. */
static bool write_buffer(struct trace *trace)
{
    size_t events = trace->used;
    print(trace, "%s", ending);
    ssize_t wanted = (ssize_t)trace->used;
    trace->used = 0;
    errno = ENOSPC; /* the cause of a short write */
    if (!trace->failed && pwrite(trace->file, trace->buffer, wanted, trace->written) == wanted) {
        trace->written += (off_t)events;
        return true;
    }
    if (!trace->failed && trace->written && ftruncate(trace->file, trace->written) == 0)
        pwrite(trace->file, ending, strlen(ending), trace->written);
    trace->failed = true;
    return false;
}

/* A program that has closed a standard stream may still write to it. */
static int above_standard_streams(int file)
{
    if (file < 0 || file > STDERR_FILENO)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

/* Returns the descriptor or -1, with errno EWOULDBLOCK if another process has the file. */
static int claim_file(const char *pattern, bool add_id)
{
    char path[PATH_MAX + 32];
    int length = 0;
    for (; *pattern && length < PATH_MAX; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p') {
            length += sprintf(path + length, "%d", (int)getpid());
            pattern++;
        } else {
            path[length++] = *pattern;
        }
    }
    path[length] = '\0';
    if (add_id)
        sprintf(path + length, ".%d", (int)getpid());
    int file =
        above_standard_streams(open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
    if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(file);
        return -1;
    }
    return file;
}

static bool start_file(struct trace *trace)
{
    trace->file = claim_file(trace->pattern, false);
    if (trace->file < 0 && errno == EWOULDBLOCK)
        trace->file = claim_file(trace->pattern, true);
    if (trace->file < 0)
        return false;
    trace->process = getpid();
    trace->failed = false;
    trace->used = 0;
    print(trace,
          "{\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"Ashlar\"}}",
          trace->process);
    /* EINVAL is from a device, such as /dev/null. */
    if ((ftruncate(trace->file, 0) == 0 || errno == EINVAL) && write_buffer(trace))
        return true;
    close(trace->file);
    trace->file = -1;
    return false;
}

bool trace_open(struct trace **trace)
{
    if ((*trace)->generation != process_generation()) {
        struct trace *own = trace_get((*trace)->pattern, (*trace)->lasting);
        if (!own)
            return false;
        *trace = own;
    }
    return (*trace)->file >= 0 || start_file(*trace);
}

/* Times are printed as integers, since the program's locale may have a decimal comma. */
void trace_add(struct trace *trace, int lane, const char *lane_name, struct span span)
{
    pthread_mutex_lock(&trace->lock);
    if (trace->named[lane % NAMED_LANES] != lane)
        print(trace,
              ",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"thread_name\","
              "\"args\":{\"name\":\"%s\"}}",
              trace->process, lane, lane_name);
    trace->named[lane % NAMED_LANES] = lane;
    int64_t duration = span.end - span.begin;
    print(trace,
          ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"name\":\"%s%s\",\"ts\":%" PRId64
          ".%03d,\"dur\":%" PRId64 ".%03d,\"args\":{\"rows\":%" PRId64 ",\"cols\":%" PRId64,
          trace->process, lane, span.name, span.predicted ? " (prediction)" : "", span.begin / 1000,
          (int)(span.begin % 1000), duration / 1000, (int)(duration % 1000), span.rows, span.cols);
    if (span.matrix)
        print(trace,
              ",\"row\":%" PRId64 ",\"col\":%" PRId64 ",\"tile\":\"%s(%" PRId64 ",%" PRId64 ")\"",
              span.row, span.col, span.matrix, span.row / span.tile, span.col / span.tile);
    print(trace, "}}");
    if (trace->used > BUFFER_BYTES - EVENT_BYTES)
        write_buffer(trace);
    pthread_mutex_unlock(&trace->lock);
}

void trace_flush(struct trace *trace)
{
    pthread_mutex_lock(&trace->lock);
    write_buffer(trace);
    pthread_mutex_unlock(&trace->lock);
}
