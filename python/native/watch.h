/* Ctrl-C and progress, while a call runs without the GIL. */
#ifndef ASHLAR_PYTHON_WATCH_H
#define ASHLAR_PYTHON_WATCH_H

#include <Python.h>
#include <ashlar/ashlar.h>
#include <stdbool.h>

/* A progress callback closes the short paths, so only one of two contexts has it. */
enum { PLAIN, WATCHED, CONTEXTS };
extern ashlar_context *contexts[CONTEXTS];

/* The variable is a ContextVar that holds None, or a function of a step's name and a fraction. */
ashlar_status watch_start(PyObject *variable);

struct watch {
    const char *step;
    int64_t done, parts; /* of a step that is a loop of calls */
    bool is_long, takes_signals, has_raised;
    double last_look;
    PyObject *report;
    PyThreadState *thread;
    struct watch *outer;
};

/* Releases the GIL. Only a long step is looked after. False with an exception set. */
bool watch_begin(struct watch *watch, const char *step, bool is_long);

/* Between the calls of a loop. False if the step must stop. */
bool watch_next(struct watch *watch);

/* Takes the GIL again. False with an exception set, from a signal handler or the report. */
bool watch_end(struct watch *watch);

#endif
