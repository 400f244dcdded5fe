#include "worker/jobserver_client.h"

#include "base/channel.h"
#include "base/path.h"
#include "recipe/version_compare.h"
#include "worker/host_probe_cache.h"

#include <fcntl.h>
#include <unistd.h>

static int get_job_limit(const struct worker *worker)
{
    int recipe_limit = recipe_get_job_limit(worker->recipe);
    int max_jobs = worker->request->max_jobs;
    return recipe_limit && recipe_limit < max_jobs ? recipe_limit : max_jobs;
}

// Returns the number of jobs that the scheduler grants, or 1 if the scheduler does not reply.
static int request_jobs(const struct worker *worker, enum message_type type)
{
    struct message request = {.type = type, .job_count = get_job_limit(worker)}, reply;
    if (!channel_call(worker->request->scheduler_channel, &request, &reply))
        return 1;
    return reply.job_count;
}

static void send_release(const struct worker *worker)
{
    channel_send(worker->request->scheduler_channel,
                 &(struct message){.type = MESSAGE_RELEASE_JOBS});
}

// Returns a version such as "4.3", or "" if the make in PATH is missing or is not GNU make.
static const char *get_make_version(struct worker *worker)
{
    const char *make_path = path_find_program("make", kv_list_get(worker->environment, "PATH"));
    if (!make_path)
        return "";
    if (!str_equal(make_path, worker->probed_make_path)) {
        const char *banner =
            strstr(host_get_make_version(make_path, worker->environment), "GNU Make ");
        const char *version = banner ? banner + strlen("GNU Make ") : "";
        worker->make_version = str_ndup(version, strspn(version, "0123456789."));
        worker->probed_make_path = make_path;
    }
    return worker->make_version;
}

// Returns the option that connects make to `fifo`. Before 4.4, make aborts on "fifo:", so `command`
// inherits two descriptors instead.
static const char *create_jobserver_option(const char *make_version, const char *fifo,
                                           struct process *command)
{
    if (version_compare(make_version, "4.4") >= 0)
        return str_format("--jobserver-auth=fifo:%s", fifo);
    int read_fd = open(fifo, O_RDWR | O_CLOEXEC);
    int write_fd = open(fifo, O_RDWR | O_CLOEXEC);
    PUSH(command->inherited_descriptors, read_fd);
    PUSH(command->inherited_descriptors, write_fd);
    const char *name = version_compare(make_version, "4.2") >= 0 ? "auth" : "fds";
    return str_format("--jobserver-%s=%d,%d", name, read_fd, write_fd);
}

bool jobserver_client_attach(struct worker *worker, struct process *command)
{
    if (worker->reserved_jobs || get_job_limit(worker) == 1)
        return false;
    const char *make_version = get_make_version(worker);
    if (!*make_version)
        return false;
    const char *option =
        create_jobserver_option(make_version, worker->request->jobserver_fifo, command);
    const char *flags = kv_list_get(command->environment, "MAKEFLAGS");
    kv_list_set(&command->environment, "MAKEFLAGS",
                str_format("%s -j %s", flags ? flags : "", option));
    request_jobs(worker, MESSAGE_SHARE_JOBS);
    return true;
}

void jobserver_client_detach(const struct worker *worker, const struct process *command)
{
    EACH (descriptor, command->inherited_descriptors)
        close(*descriptor);
    send_release(worker);
}

int jobserver_client_reserve(struct worker *worker)
{
    if (worker_is_dry_run(worker))
        return get_job_limit(worker);
    if (!worker->reserved_jobs)
        worker->reserved_jobs = request_jobs(worker, MESSAGE_RESERVE_JOBS);
    return worker->reserved_jobs;
}

void jobserver_client_release(struct worker *worker)
{
    if (worker->reserved_jobs)
        send_release(worker);
    worker->reserved_jobs = 0;
}
