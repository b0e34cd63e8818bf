/* A Chrome trace file. Events go through a buffer of fixed size, and the file is whole JSON after
 * every write, so nothing need happen at exit. Contexts that name one path share one trace. */
#ifndef ASHLAR_RUNTIME_TIMING_TRACE_H
#define ASHLAR_RUNTIME_TIMING_TRACE_H

#include <stdbool.h>
#include <stdint.h>

struct trace;

/* Names are the library's own, and need no escaping. */
struct span {
    const char *name;
    int64_t begin, end; /* nanoseconds */
    int64_t rows, cols;
    bool predicted;
    const char *matrix;     /* NULL if the rows and columns are in none */
    int64_t row, col, tile; /* where they begin in it, and the order of its tiles */
};

/* The caller of this group holds the process lock. */

/* A new reference, or NULL if out of memory. Touches no file. "%p" is the process id. A `lasting`
 * trace stays open for the life of the process, so that later contexts add to it. */
struct trace *trace_get(const char *pattern, bool lasting);

/* Starts the file, unless that is done. In a forked child *trace is first replaced by the child's
 * own. If another process is writing the file, ".PID" is added to the name. False sets errno. */
bool trace_open(struct trace **trace);

const char *trace_pattern(const struct trace *trace);
void trace_hold(struct trace *trace);
void trace_drop(struct trace *trace); /* NULL is ignored */

/* Any thread may call these on an open trace. If a write fails, the file keeps what it had, and
 * later events are dropped. */
void trace_add(struct trace *trace, int lane, const char *lane_name, struct span span);
void trace_flush(struct trace *trace);

#endif
