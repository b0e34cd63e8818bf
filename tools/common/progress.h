/* One line of progress on stderr. It appears only on a terminal, and only once the command has
 * worked for half a second. */
#ifndef ASHLAR_TOOLS_COMMON_PROGRESS_H
#define ASHLAR_TOOLS_COMMON_PROGRESS_H

/* Seconds on a monotonic clock. */
double now(void);

/* Starts a phase of the work. The name is kept, and NULL hides the phase. */
void progress_phase(const char *name);

/* The share of the phase that is done. */
void progress_update(double fraction);

/* Erases the line. Safe in a signal handler. */
void progress_clear(void);

#endif
