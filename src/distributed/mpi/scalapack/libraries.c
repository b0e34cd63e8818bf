#include "distributed/mpi/scalapack/libraries.h"

#include <dlfcn.h>
#include <stdio.h>

/* MPIs differ in their handles and constants, so only the very library that Ashlar was linked with
 * will do. A profiler may replace MPI_ names, but leaves the PMPI_ ones. */
static scalapack_server *find_server(void)
{
    static const char witness[] = "PMPI_Initialized";
    void *library = dlopen(ASHLAR_MPI_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    scalapack_server *server = NULL;
    const char *cause = "the program's MPI is not the one that Ashlar was built with";
    if (!library || !(*(void **)&server = dlsym(library, "ashlar_private_mpi_scalapack")))
        cause = dlerror();
    else if (dlsym(library, witness) == dlsym(RTLD_DEFAULT, witness))
        return server;
    fprintf(stderr, "ashlar: warning: %s; every call goes to the real ScaLAPACK\n", cause);
    return NULL;
}

/* BLACS allows one thread only, so this needs no lock. */
bool ashlar_took(const struct scalapack_call *call, int *info)
{
    static scalapack_server *server;
    static bool sought;
    if (!sought)
        server = find_server();
    sought = true;
    return server && server(call, info);
}

void *real_routine(const char *symbol, int *info)
{
    void *routine = dlsym(RTLD_NEXT, symbol);
    if (!routine) {
        fprintf(stderr,
                "ashlar: error: no ScaLAPACK follows the drop-in, to take this call of %s\n",
                symbol);
        *info = NO_RESULT;
    }
    return routine;
}
