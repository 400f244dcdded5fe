// Runs COMMAND. If it succeeds, appends a line to FILE with its wall seconds, its CPU seconds, and
// the peak RSS in KiB of its largest process. Usage: stopwatch FILE COMMAND...
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double get_monotonic_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double convert_to_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

// An orphan's CPU time is counted only after it is reaped. The wait for daemons times out after 1
// s.
static void reap_orphans(void)
{
    double deadline = get_monotonic_seconds() + 1;
    for (pid_t orphan = 0; orphan >= 0 && get_monotonic_seconds() < deadline;) {
        orphan = waitpid(-1, nullptr, WNOHANG);
        if (orphan == 0)
            usleep(1000);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: stopwatch FILE COMMAND...");
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        err(2, "prctl");

    pid_t child;
    int status = 0;
    double start = get_monotonic_seconds();
    if (posix_spawnp(&child, argv[2], nullptr, nullptr, argv + 2, environ) != 0)
        errx(127, "cannot start %s", argv[2]);
    for (pid_t exited_pid = 0; exited_pid != child;) {
        exited_pid = wait(&status);
        if (exited_pid < 0)
            err(2, "wait");
    }
    double wall_seconds = get_monotonic_seconds() - start;
    if (status != 0)
        return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);

    reap_orphans();
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    FILE *file = fopen(argv[1], "a");
    if (!file)
        err(2, "%s", argv[1]);
    fprintf(file, "%f %f %ld\n", wall_seconds,
            convert_to_seconds(usage.ru_utime) + convert_to_seconds(usage.ru_stime),
            usage.ru_maxrss);
    return fclose(file) != 0;
}
