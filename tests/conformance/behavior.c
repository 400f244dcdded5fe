// Scenarios of normal program behavior, which behavior.bats runs inside builds.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) check_condition(condition, #condition, __LINE__)

static constexpr int ITERATION_COUNT = 2000;
static constexpr int TIMER_MICROSECONDS = 200;
static constexpr int DIRECTORY_DEPTH = 30;
static constexpr int CONTENDER_COUNT = 4;

static void check_condition(bool condition_value, const char *text, int line)
{
    if (condition_value)
        return;
    fprintf(stderr, "line %d: %s: %s\n", line, text, strerror(errno));
    exit(1);
}

static void use_temporary_directory(const char *directory, const char *prefix)
{
    char path[PATH_MAX], descriptor_path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%sXXXXXX", directory, prefix);
    int file = mkstemp(path);
    CHECK(file >= 0 && unlink(path) == 0 && fchmod(file, 0644) == 0 &&
          futimens(file, nullptr) == 0);
    snprintf(descriptor_path, sizeof descriptor_path, "/proc/self/fd/%d", file);
    CHECK(open(descriptor_path, O_RDWR) >= 0);

    file = open(directory, O_TMPFILE | O_RDWR, 0600);
    snprintf(descriptor_path, sizeof descriptor_path, "/proc/self/fd/%d", file);
    CHECK(file >= 0 && linkat(AT_FDCWD, descriptor_path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0);
    CHECK(open(path, O_RDONLY) >= 0 && unlink(path) == 0);

    snprintf(path, sizeof path, "%s/%sXXXXXX", directory, prefix);
    CHECK(mkdtemp(path) != nullptr && rmdir(path) == 0);

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%ssocket", directory, prefix);
    int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(bind(server, (struct sockaddr *)&address, sizeof address) == 0 && listen(server, 1) == 0);
    CHECK(connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    CHECK(unlink(address.sun_path) == 0);
}

static void contend_for_lock_file(const char *prefix)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/tmp/%slock", prefix);
    for (int process = 0; process < CONTENDER_COUNT; process++) {
        if (fork() != 0)
            continue;
        for (int i = 0; i < ITERATION_COUNT / CONTENDER_COUNT; i++) {
            int file = open(path, O_CREAT | O_EXCL | O_WRONLY, 0600);
            CHECK(file >= 0 ? close(file) == 0 && unlink(path) == 0 : errno == EEXIST);
        }
        _exit(0);
    }
    for (int status; wait(&status) > 0;)
        CHECK(status == 0);
}

static void use_temporary_files(const char *prefix)
{
    FILE *stream = tmpfile();
    CHECK(stream && fputs("text", stream) >= 0 && fclose(stream) == 0);
    contend_for_lock_file(prefix);
    use_temporary_directory("/tmp", prefix);
    use_temporary_directory("/var/tmp", prefix);
    use_temporary_directory("/dev/shm", prefix);
    CHECK(shm_open(prefix, O_CREAT | O_EXCL | O_RDWR, 0600) >= 0);
    CHECK(shm_open(prefix, O_RDONLY, 0) >= 0 && shm_unlink(prefix) == 0);
    puts("done");
}

static void *wait_forever(void *)
{
    for (;;)
        pause();
    return nullptr;
}

static void change_process_settings(void)
{
    pthread_t thread;
    char name[16];
    CHECK(pthread_create(&thread, nullptr, wait_forever, nullptr) == 0);
    CHECK(pthread_setname_np(thread, "renamed") == 0);
    CHECK(pthread_getname_np(thread, name, sizeof name) == 0);
    CHECK(open("/proc/self/oom_score_adj", O_WRONLY) >= 0);
    CHECK(prctl(PR_SET_DUMPABLE, 0) == 0 && creat("written", 0644) >= 0);
    printf("thread name: %s\n", name);
}

static volatile sig_atomic_t signal_count;

static void count_signal(int)
{
    signal_count++;
}

// Without SA_RESTART, as Python and Perl install their handlers.
static void install_handler(int signal)
{
    CHECK(sigaction(signal, &(struct sigaction){.sa_handler = count_signal}, nullptr) == 0);
}

static void set_timer(long microseconds)
{
    struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    CHECK(setitimer(ITIMER_REAL, &timer, nullptr) == 0);
}

static int count_interruption(int result)
{
    return result < 0 && errno == EINTR;
}

static void make_file_calls(const char *label, bool starts_children)
{
    int interrupted_count = 0;
    signal_count = 0;
    for (int i = 0; i < ITERATION_COUNT || !signal_count; i++) {
        if (starts_children && i % 8 == 0 && fork() == 0)
            _exit(0);
        interrupted_count += count_interruption(mkdir("directory", 0755));
        interrupted_count += count_interruption(access("directory", F_OK));
        interrupted_count += count_interruption(rmdir("directory"));
        int file = open("/dev/null", O_WRONLY);
        interrupted_count += count_interruption(file);
        close(file);
    }
    printf("%s: %d interrupted\n", label, interrupted_count);
}

static void receive_timer_signals(void)
{
    install_handler(SIGALRM);
    set_timer(TIMER_MICROSECONDS);
    make_file_calls("timer", false);
}

static void receive_child_signals(void)
{
    install_handler(SIGCHLD);
    make_file_calls("children", true);
}

static void receive_sent_signals(void)
{
    install_handler(SIGUSR1);
    pid_t receiver = getpid();
    if (fork() == 0) {
        while (getppid() == receiver && kill(receiver, SIGUSR1) == 0)
            usleep(TIMER_MICROSECONDS);
        _exit(0);
    }
    make_file_calls("sender", false);
}

// A call that blocks must still be interrupted.
static void interrupt_blocking_calls(void)
{
    int descriptors[2];
    char bytes[4096] = {};
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, sizeof bytes}, .msg_iovlen = 1};
    CHECK(mkfifo("fifo", 0600) == 0 && socketpair(AF_UNIX, SOCK_DGRAM, 0, descriptors) == 0);
    while (sendmsg(descriptors[0], &message, MSG_DONTWAIT) > 0) {
    }
    install_handler(SIGALRM);
    set_timer(100L * TIMER_MICROSECONDS);
    int interrupted_count = count_interruption(open("fifo", O_WRONLY));
    interrupted_count += count_interruption((int)sendmsg(descriptors[0], &message, 0));
    printf("blocking calls: %d interrupted\n", interrupted_count);
}

static void run_in_child(void (*scenario)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        scenario();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

// Returns once the child has set a timer.
static pid_t start_child_with_timer(bool requests_tracing)
{
    int descriptors[2];
    char byte;
    CHECK(pipe(descriptors) == 0);
    pid_t child = fork();
    if (child == 0) {
        alarm(600);
        CHECK(!requests_tracing || ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0);
        CHECK(write(descriptors[1], "", 1) == 1);
        wait_forever(nullptr);
    }
    close(descriptors[1]);
    CHECK(read(descriptors[0], &byte, 1) == 1);
    return child;
}

static void debug_children(void)
{
    int status;
    pid_t child = start_child_with_timer(false);
    CHECK(kill(child, SIGSTOP) == 0 && waitpid(child, &status, WUNTRACED) == child);
    CHECK(WIFSTOPPED(status));
    CHECK(kill(child, SIGCONT) == 0 && waitpid(child, &status, WCONTINUED) == child);
    CHECK(ptrace(PTRACE_SEIZE, child, nullptr, nullptr) == 0 && kill(child, SIGKILL) == 0);
    CHECK(kill(start_child_with_timer(true), SIGKILL) == 0);
    child = start_child_with_timer(false);
    CHECK(kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    puts("done");
}

static void use_long_paths(void)
{
    char name[NAME_MAX] = {};
    memset(name, 'd', sizeof name - 1);
    for (int i = 0; i < DIRECTORY_DEPTH; i++)
        CHECK(mkdir(name, 0755) == 0 && chdir(name) == 0);
    int file = creat("file", 0644);
    CHECK(file >= 0 && fchmod(file, 0600) == 0 && unlink("file") == 0);
    for (int i = 0; i < DIRECTORY_DEPTH; i++)
        CHECK(chdir("..") == 0 && rmdir(name) == 0);
    puts("done");
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2);
    if (strcmp(argv[1], "temporary-files") == 0) {
        CHECK(argc == 3);
        use_temporary_files(argv[2]);
    } else if (strcmp(argv[1], "process-settings") == 0) {
        change_process_settings();
    } else if (strcmp(argv[1], "signals") == 0) {
        run_in_child(receive_timer_signals);
        run_in_child(receive_child_signals);
        run_in_child(receive_sent_signals);
        run_in_child(interrupt_blocking_calls);
    } else if (strcmp(argv[1], "debugging") == 0) {
        debug_children();
    } else {
        CHECK(strcmp(argv[1], "long-paths") == 0);
        use_long_paths();
    }
}
