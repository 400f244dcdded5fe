// Interruption by SIGINT, SIGTERM and SIGHUP.
#pragma once

#include "base/error.h"

// Makes these signals set a flag and interrupt waits instead of terminating this process. An
// ignored SIGHUP stays ignored.
void install_interrupt_handlers(void);
// Returns true if one of these signals has arrived.
bool is_interrupted(void);
// Sets `error` to STATUS_INTERRUPTED and returns false.
[[nodiscard]] bool fail_interrupted(struct error *error);
