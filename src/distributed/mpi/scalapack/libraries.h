/* The two libraries that can take a call. The drop-in links neither, nor any MPI: one of its own
 * could come before the program's in the search for symbols. */
#ifndef ASHLAR_DISTRIBUTED_MPI_SCALAPACK_LIBRARIES_H
#define ASHLAR_DISTRIBUTED_MPI_SCALAPACK_LIBRARIES_H

#include "distributed/mpi/blacs.h"

/* As scalapack_server. Always false, after one warning, if the program's MPI is not Ashlar's. */
bool ashlar_took(const struct scalapack_call *call, int *info);

/* The program's routine of that name. If there is none, that is reported, and `info` is set. */
void *real_routine(const char *symbol, int *info);

#endif
