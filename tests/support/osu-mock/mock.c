// A mock of every OSU benchmark. It transfers one integer by point-to-point, one-sided and
// collective communication, and measures nothing.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static void print_library_and_command(char **arguments)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(library, &length);
    printf("library: %.*s\ncommand:", (int)strcspn(library, ",\n"), library);
    for (; *arguments; arguments++)
        printf(" %s", *arguments);
    putchar('\n');
}

int main(int argc, char **argv)
{
    int rank, rank_count, received = -1, correct_count = 0, fetched = -1, *exposed;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    int next = (rank + 1) % rank_count, previous = (rank + rank_count - 1) % rank_count;

    MPI_Sendrecv(&rank, 1, MPI_INT, next, 0, &received, 1, MPI_INT, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);

    MPI_Win window;
    // MPICH 4.0 over UCX misplaces windows as small as one integer.
    MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
    *exposed = rank;
    MPI_Win_fence(0, window);
    MPI_Get(&fetched, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    int is_correct = received == previous && fetched == next;
    MPI_Allreduce(&is_correct, &correct_count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("mock of %s: %d of %d ranks agree\n", argv[0], correct_count, rank_count);
        print_library_and_command(argv);
    }
    MPI_Finalize();
    return correct_count != rank_count;
}
