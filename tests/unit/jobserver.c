// Checks the token accounting of the jobserver under random sequences of operations.
#include "install/jobserver.h"
#include "support.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void apply_random_operation(struct jobserver *jobserver, struct token_lease *lease)
{
    size_t operation = get_random_below(8);
    if (operation == 0) {
        jobserver_release_lease(jobserver, lease);
    } else if (operation == 1) {
        jobserver_return_tokens(jobserver, lease);
    } else if (lease->state == LEASE_SERIAL) {
        int max_tokens = 1 + (int)get_random_below(8);
        if (operation % 2)
            jobserver_share_tokens(lease, max_tokens);
        else
            jobserver_reserve_tokens(lease, max_tokens);
    } else if (lease->state == LEASE_SHARING) { // make reads a token, and may never return it
        char token;
        assert_true(read(lease->fifo, &token, 1) <= 1);
    }
}

static void test_token_count_is_conserved(void **)
{
    struct jobserver jobserver = {.total_tokens = 6, .free_tokens = 6};
    for (int trial = 0; trial < 3 * PROPERTY_TRIALS; trial++) {
        bool starts_build = !get_random_below(5);
        jobserver_reclaim_idle_tokens(&jobserver, starts_build);
        struct token_lease *new_lease =
            starts_build ? jobserver_acquire_lease(&jobserver) : nullptr;
        if (new_lease) {
            assert_int_equal(mkfifo("jobs", 0600), 0);
            new_lease->fifo = open("jobs", O_RDWR | O_NONBLOCK);
            unlink("jobs");
        }
        jobserver_distribute_tokens(&jobserver, false);
        int leased_tokens = 0;
        size_t waiting_count = 0;
        EACH (lease, jobserver.leases) {
            leased_tokens += (*lease)->token_count;
            waiting_count += (*lease)->state == LEASE_WAITING;
            assert_in_range((*lease)->token_count, 1,
                            (*lease)->state == LEASE_SERIAL ? 1 : (*lease)->max_tokens);
        }
        assert_int_equal(leased_tokens + jobserver.free_tokens, jobserver.total_tokens);
        // A lease waits only if no token is free and another lease can make progress.
        assert_false(waiting_count &&
                     (jobserver.free_tokens || waiting_count == jobserver.leases.count));
        if (jobserver.leases.count)
            apply_random_operation(
                &jobserver, jobserver.leases.items[get_random_below(jobserver.leases.count)]);
    }
}

TEST_GROUP("jobserver", TEST(test_token_count_is_conserved))
