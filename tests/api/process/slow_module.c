/* Stands in for a plug-in that is slow to load. It signals its start, and leaves a variable
 * at its end. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor)) static void load_slowly(void)
{
    kill(getpid(), SIGUSR1);
    usleep(100000);
    setenv("SLOW_MODULE_HAS_LOADED", "1", 1);
}
