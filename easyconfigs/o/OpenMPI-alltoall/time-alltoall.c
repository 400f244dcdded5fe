// Prints the duration of one MPI_Alltoall in microseconds for each argument, which is the message
// size in bytes for each peer.
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WARM_UP_CALLS = 5, TIMED_CALLS = 100 };

static _Noreturn void abort_with_error(const char *reason, const char *size)
{
    fprintf(stderr, "time-alltoall: %s: %s\n", reason, size);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static double measure_call_seconds(const char *size)
{
    char *end;
    long bytes = strtol(size, &end, 10);
    if (*end || bytes < 1 || bytes > INT_MAX)
        abort_with_error("not a size in bytes", size);
    int rank_count;
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    char *send_buffer = calloc((size_t)rank_count, (size_t)bytes);
    char *receive_buffer = calloc((size_t)rank_count, (size_t)bytes);
    if (!send_buffer || !receive_buffer)
        abort_with_error("no memory for this size", size);

    double start = 0;
    for (int call = -WARM_UP_CALLS; call < TIMED_CALLS; call++) {
        if (call == 0) {
            MPI_Barrier(MPI_COMM_WORLD);
            start = MPI_Wtime();
        }
        MPI_Alltoall(send_buffer, (int)bytes, MPI_BYTE, receive_buffer, (int)bytes, MPI_BYTE,
                     MPI_COMM_WORLD);
    }
    double seconds = (MPI_Wtime() - start) / TIMED_CALLS;
    free(send_buffer);
    free(receive_buffer);
    return seconds;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 1; i < argc; i++) {
        double seconds = measure_call_seconds(argv[i]), max_seconds = 0;
        MPI_Reduce(&seconds, &max_seconds, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
        if (rank == 0)
            printf("%.1f\n", max_seconds * 1e6);
    }
    return MPI_Finalize();
}
