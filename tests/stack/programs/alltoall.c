// Calls MPI_Alltoall 100 times, and checks the received data.
// Usage: alltoall world|duplicate INTEGERS
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { CALL_COUNT = 100, MAX_INTEGERS = 1 << 16 };

int main(int argc, char **argv)
{
    static int sent[MAX_INTEGERS], received[MAX_INTEGERS];
    int rank, rank_count;
    MPI_Init(&argc, &argv);
    MPI_Comm communicator = MPI_COMM_WORLD;
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &rank_count);
    int count_per_rank = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (count_per_rank < 1 || count_per_rank > MAX_INTEGERS / rank_count)
        return MPI_Abort(communicator, 2);
    if (strcmp(argv[1], "duplicate") == 0)
        MPI_Comm_dup(MPI_COMM_WORLD, &communicator);

    for (int i = 0; i < count_per_rank * rank_count; i++)
        sent[i] = rank * rank_count + i / count_per_rank;
    for (int call = 0; call < CALL_COUNT; call++)
        MPI_Alltoall(sent, count_per_rank, MPI_INT, received, count_per_rank, MPI_INT,
                     communicator);
    for (int i = 0; i < count_per_rank * rank_count; i++)
        if (received[i] != i / count_per_rank * rank_count + rank)
            return MPI_Abort(communicator, 1);
    return MPI_Finalize();
}
