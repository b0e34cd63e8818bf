#include "distributed/mpi/grid.h"

void network_post(struct network *network, struct message *message, bool sends, void *data,
                  int bytes)
{
    ashlar_grid *grid = (ashlar_grid *)network;
    MPI_Request *request = &grid->requests[grid->count];
    grid->messages[grid->count++] = message;
    if (sends)
        MPI_Isend(data, bytes, MPI_BYTE, message->peer, message->tag, grid->comm, request);
    else
        MPI_Irecv(data, bytes, MPI_BYTE, message->peer, message->tag, grid->comm, request);
    message->bytes = sends ? 0 : bytes;
}

void network_test_all(struct network *network)
{
    ashlar_grid *grid = (ashlar_grid *)network;
    int complete = 0, left = 0;
    MPI_Testsome(grid->count, grid->requests, &complete, grid->indices, grid->statuses);
    for (int i = 0; i < complete; i++) {
        struct message *message = grid->messages[grid->indices[i]];
        if (message->bytes) /* a send's status has no count */
            MPI_Get_count(&grid->statuses[i], MPI_BYTE, &message->bytes);
        message->complete = true;
    }
    for (int i = 0; i < grid->count; i++) {
        if (grid->requests[i] != MPI_REQUEST_NULL) {
            grid->requests[left] = grid->requests[i];
            grid->messages[left++] = grid->messages[i];
        }
    }
    grid->count = left;
}

void network_largest(struct network *network, int64_t *values, int count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX,
                  ((ashlar_grid *)network)->comm);
}
