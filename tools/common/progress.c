#include "tools/common/progress.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double first_delay = 0.5, redraw_delay = 0.1;

static const char *phase;
static double next_draw;
static volatile sig_atomic_t drawn;

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void progress_phase(const char *name)
{
    if (next_draw == 0)
        next_draw = now() + first_delay;
    phase = isatty(STDERR_FILENO) ? name : NULL;
    if (drawn)
        next_draw = now();
    progress_update(0);
}

void progress_update(double fraction)
{
    if (!phase || now() < next_draw)
        return;
    next_draw = now() + redraw_delay;
    drawn = true;
    fprintf(stderr, "\r%3.0f%% %-27.27s", 100 * fraction, phase);
}

void progress_clear(void)
{
    static const char blank[] = "\r                                  \r";
    if (drawn)
        drawn = write(STDERR_FILENO, blank, sizeof blank - 1) < 0;
}
