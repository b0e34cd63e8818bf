#include "compat/launch.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/stderr_line.h"
#include "compat/tally.h"

enum { RUNNER_FAILED = 125, NOT_RUNNABLE = 126, NOT_FOUND = 127 };

static pid_t program;

static bool complain(const char *action, const char *object)
{
    stderr_line("ashlar: cannot %s %.900s: %s\n", action, object, strerror(errno));
    return false;
}

static bool add_to_list(const char *variable, const char *item, bool goes_first)
{
    const char *others = getenv(variable);
    char *list;
    if (!others || !*others)
        return setenv(variable, item, true) == 0 || complain("set", variable);
    if (asprintf(&list, "%s:%s", goes_first ? item : others, goes_first ? others : item) < 0)
        return complain("set", variable);
    bool is_set = setenv(variable, list, true) == 0 || complain("set", variable);
    free(list);
    return is_set;
}

/* The loader splits LD_PRELOAD at spaces too. A folder with one goes on the search path instead. */
static bool preload(const char *folder, const char *name, const char *ending)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/libashlar_%s%s", folder, name, ending);
    if (access(path, R_OK) != 0)
        return complain("preload", path);
    return add_to_list("LD_PRELOAD", strchr(folder, ' ') ? basename(path) : path, true);
}

static bool preload_all(bool no_blas, bool ilp64)
{
    Dl_info own;
    char folder[PATH_MAX];
    if (!dladdr(&program, &own) || !realpath(own.dli_fname, folder))
        return complain("find", "the drop-ins");
    *strrchr(folder, '/') = '\0';
    bool has_space = strchr(folder, ' ');
    if (strpbrk(folder, has_space ? ":;" : ":")) {
        stderr_line("ashlar: the loader would split the name of the drop-ins' folder at its colon "
                    "or semicolon; install Ashlar elsewhere than in %.800s\n",
                    folder);
        return false;
    }
    const char *ending = strchr(basename(own.dli_fname), '.');
    return (!has_space || add_to_list("LD_LIBRARY_PATH", folder, false)) &&
           (no_blas || ilp64 || preload(folder, "blas", ending)) &&
           preload(folder, ilp64 ? "lapack64" : "lapack", ending);
}

static int become(char *const arguments[])
{
    execvp(arguments[0], arguments);
    int status = errno == ENOENT ? NOT_FOUND : NOT_RUNNABLE;
    complain("run", arguments[0]);
    return status;
}

/* A terminal signals the program itself, except that a hang-up goes only to a session's leader. */
static void relay(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    if (info->si_code <= SI_USER || (number != SIGINT && number != SIGQUIT))
        kill(program, number);
    errno = saved;
}

static void relay_signals(void)
{
    static const int relayed[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGTERM};
    const struct sigaction action = {.sa_sigaction = relay, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t k = 0; k < sizeof relayed / sizeof *relayed; k++)
        sigaction(relayed[k], &action, NULL);
}

/* Leaves no core file over the program's. */
static int end_as(const siginfo_t *end)
{
    if (end->si_code == CLD_EXITED)
        _exit(end->si_status);
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, end->si_status);
    signal(end->si_status, SIG_DFL);
    raise(end->si_status);
    pthread_sigmask(SIG_UNBLOCK, &fatal, NULL);
    _exit(128 + end->si_status);
}

/* The program starts with the runner's own mask and dispositions, and dies if the runner is killed.
 * It is reaped only once no signal can be relayed to its id. */
static int watch(char *const arguments[])
{
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    if ((program = fork()) == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGCHLD, on_child);
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
        _exit(become(arguments));
    }
    if (program > 0)
        relay_signals();
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    siginfo_t end;
    if (program < 0 || TEMP_FAILURE_RETRY(waitid(P_PID, program, &end, WEXITED | WNOWAIT)) != 0) {
        complain("run", arguments[0]);
        return RUNNER_FAILED;
    }
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    waitpid(program, NULL, 0);
    tally_print();
    return end_as(&end);
}

int ashlar_private_launch(char *const arguments[], bool summary, bool no_blas, bool ilp64)
{
    if (!preload_all(no_blas, ilp64) ||
        (summary && !tally_create() && !complain("keep", "a summary")))
        return RUNNER_FAILED;
    return summary ? watch(arguments) : become(arguments);
}
