#include "install/jobserver.h"

#include "base/channel.h"
#include "base/descriptor.h"
#include "base/file.h"

#include <sys/ioctl.h>
#include <unistd.h>

struct token_lease *jobserver_acquire_lease(struct jobserver *jobserver)
{
    if (!jobserver->free_tokens)
        return nullptr;
    jobserver->free_tokens--;
    struct token_lease *lease = NEW(struct token_lease);
    *lease = (struct token_lease){.token_count = 1, .fifo = -1, .channel = -1};
    PUSH(jobserver->leases, lease);
    return lease;
}

void jobserver_release_lease(struct jobserver *jobserver, struct token_lease *lease)
{
    jobserver->free_tokens += lease->token_count;
    descriptor_close(&lease->fifo);
    EACH (entry, jobserver->leases)
        if (*entry == lease)
            *entry = jobserver->leases.items[--jobserver->leases.count];
}

static void send_grant(const struct token_lease *lease)
{
    channel_send(lease->channel,
                 &(struct message){.type = MESSAGE_JOBS_GRANTED, .job_count = lease->token_count});
}

void jobserver_share_tokens(struct token_lease *lease, int max_tokens)
{
    lease->state = LEASE_SHARING;
    lease->max_tokens = max_tokens;
    send_grant(lease);
}

void jobserver_reserve_tokens(struct token_lease *lease, int max_tokens)
{
    lease->state = LEASE_WAITING;
    lease->max_tokens = max_tokens;
}

// Empties the FIFO of `lease`, and returns the number of tokens that were in it.
static int drain_fifo(const struct token_lease *lease)
{
    char tokens[4096];
    ssize_t count = read(lease->fifo, tokens, sizeof tokens);
    return count > 0 ? (int)count : 0;
}

void jobserver_return_tokens(struct jobserver *jobserver, struct token_lease *lease)
{
    drain_fifo(lease);
    jobserver->free_tokens += lease->token_count - 1;
    lease->token_count = 1;
    lease->state = LEASE_SERIAL;
}

static bool has_idle_token(const struct token_lease *lease)
{
    int idle_count = 0;
    return ioctl(lease->fifo, FIONREAD, &idle_count) == 0 && idle_count > 0;
}

static bool can_borrow_token(const struct token_lease *lease)
{
    return lease->state == LEASE_SHARING && lease->token_count < lease->max_tokens;
}

void jobserver_reclaim_idle_tokens(struct jobserver *jobserver, bool has_ready_build)
{
    bool has_demand = has_ready_build;
    EACH (entry, jobserver->leases) {
        struct token_lease *lease = *entry;
        lease->needs_tokens = can_borrow_token(lease) && !has_idle_token(lease);
        has_demand |= lease->needs_tokens || lease->state == LEASE_WAITING;
    }
    if (!has_demand)
        return;
    EACH (entry, jobserver->leases) {
        struct token_lease *lease = *entry;
        if (lease->state != LEASE_SHARING || lease->needs_tokens)
            continue;
        int idle_count = drain_fifo(lease);
        if (idle_count >= lease->token_count) // a build can write more tokens than it has read
            idle_count = lease->token_count - 1;
        lease->token_count -= idle_count;
        jobserver->free_tokens += idle_count;
    }
}

// Returns an equal share of the tokens that are not reserved. A lease can always reach that share,
// so no reservation waits forever.
static int compute_fair_share(const struct jobserver *jobserver, const struct token_lease *lease)
{
    int unreserved_tokens = jobserver->total_tokens, competitor_count = 1;
    EACH (other, jobserver->leases) {
        if ((*other)->state == LEASE_RESERVED)
            unreserved_tokens -= (*other)->token_count;
        else if (*other != lease)
            competitor_count++;
    }
    int share = unreserved_tokens / competitor_count;
    return share < lease->max_tokens ? share : lease->max_tokens;
}

static void fill_reservation(struct jobserver *jobserver, struct token_lease *lease)
{
    int share = compute_fair_share(jobserver, lease);
    while (jobserver->free_tokens && lease->token_count < share) {
        jobserver->free_tokens--;
        lease->token_count++;
    }
    if (lease->token_count >= share) {
        lease->state = LEASE_RESERVED;
        send_grant(lease);
    }
}

// Returns the lease with the fewest tokens among those that can use another, or nullptr.
static struct token_lease *find_next_borrower(const struct jobserver *jobserver)
{
    struct token_lease *best = nullptr;
    EACH (entry, jobserver->leases) {
        struct token_lease *lease = *entry;
        bool is_candidate =
            can_borrow_token(lease) && (lease->needs_tokens || jobserver->leases.count == 1);
        if (is_candidate && (!best || lease->token_count < best->token_count))
            best = lease;
    }
    return best;
}

bool jobserver_distribute_tokens(struct jobserver *jobserver, bool has_ready_build)
{
    bool has_sharing_lease = false;
    EACH (lease, jobserver->leases) {
        if ((*lease)->state == LEASE_SHARING)
            has_sharing_lease = true;
        else if ((*lease)->state == LEASE_WAITING)
            fill_reservation(jobserver, *lease);
    }
    while (jobserver->free_tokens) {
        struct token_lease *borrower = find_next_borrower(jobserver);
        if (!borrower || write(borrower->fifo, "+", 1) != 1)
            break;
        jobserver->free_tokens--;
        borrower->token_count++;
    }
    return has_sharing_lease && (jobserver->leases.count > 1 || has_ready_build);
}
