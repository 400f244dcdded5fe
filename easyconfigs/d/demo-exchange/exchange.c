#include "exchange.h"

#include <mpi.h>
#include <stats.h>
#include <stdlib.h>

enum { ROUNDS = 101 };

double exchange_latency(int bytes)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *message = calloc((size_t)bytes, 1);
    double seconds[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = MPI_Wtime();
        if (rank == 0)
            MPI_Send(message, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(message, bytes, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(message, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
        seconds[round] = (MPI_Wtime() - start) / 2;
    }
    free(message);
    return stats_median(seconds, ROUNDS);
}
