#include <exchange.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != 2) {
        fprintf(stderr, "pingpong needs 2 ranks, not %d\n", ranks);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    if (rank == 0)
        printf("pingpong on 2 ranks\n%10s %14s\n", "bytes", "latency (us)");
    for (int bytes = 1; bytes <= 1 << 20; bytes *= 32) {
        double seconds = exchange_latency(bytes);
        if (rank == 0)
            printf("%10d %14.2f\n", bytes, seconds * 1e6);
    }
    return MPI_Finalize();
}
