// The native half of Rank.java. It uses neither of JNI's arguments, and so needs no jni.h.
#include <mpi.h>
#include <stddef.h>

int Java_Rank_start(void *environment, void *type);
int Java_Rank_finish(void *environment, void *type);

int Java_Rank_start(void *environment, void *type)
{
    (void)environment, (void)type;
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int Java_Rank_finish(void *environment, void *type)
{
    (void)environment, (void)type;
    return MPI_Finalize();
}
