// Manages the directories for --use-ccache. Each installation has its own, which no other build can
// write to. They are next to the workspaces, outside any quota, and only the most recently used
// ones are kept.
#pragma once

#include "install/install.h"
#include "worker/worker_request.h"

// If `settings` enable ccache, creates the directory for `workspace` and adds it to `request`. If
// ccache cannot be used, sends a notice instead.
void ccache_prepare_directory(const struct build_settings *settings,
                              const struct workspace *workspace, struct worker_request *request);
