#include "base/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t received_signal;

static void handle_signal(int signal_number)
{
    received_signal = signal_number;
}

void install_interrupt_handlers(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction previous_action;
        sigaction(signals[i], nullptr, &previous_action);
        bool under_nohup = signals[i] == SIGHUP && previous_action.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(signals[i], &(struct sigaction){.sa_handler = handle_signal}, nullptr);
    }
}

bool is_interrupted(void)
{
    return received_signal;
}

bool fail_interrupted(struct error *error)
{
    return fail(error, STATUS_INTERRUPTED, "interrupted");
}
