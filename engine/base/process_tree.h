// Identifies other processes through /proc, and terminates this process's descendants.
#pragma once

#include <sys/types.h>

// Returns false if this process is in a PID namespace that still has the outer namespace's /proc.
bool proc_matches_pid_namespace(void);
// Returns the start time of `pid`, which distinguishes it from a later process with the same ID.
// Returns "ended" for a zombie, and nullptr if the process is not visible.
const char *process_get_start_time(pid_t pid);
// Makes each descendant that is orphaned from now on a child of this process.
void descendants_become_subreaper(void);
// Reaps children until none has exited for 20 ms. This usually saves descendants_kill() its scan of
// all processes on the host. SIGCHLD must be blocked.
void descendants_wait_briefly(void);
// Kills all descendants and waits until they have exited.
void descendants_kill(void);
