/* Open MPI leaks as it starts and as it ends, from components that it unloads, which a suppression
 * cannot name. So its start is not counted, and the one check for leaks comes before its end. */
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

#pragma GCC visibility push(default)

/* Its process manager leaks on a thread of its own. */
const char *__lsan_default_suppressions(void) /* NOLINT(bugprone-reserved-identifier) */
{
    return "leak:libpmix.so";
}

int MPI_Init(int *argc, char ***argv)
{
    return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &(int){0});
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    __lsan_disable();
    int status = PMPI_Init_thread(argc, argv, required, provided);
    __lsan_enable();
    return status;
}

int MPI_Finalize(void)
{
    __lsan_do_leak_check();
    return PMPI_Finalize();
}

#pragma GCC visibility pop
