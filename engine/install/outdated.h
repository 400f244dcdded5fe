// Finds the installations that are damaged or out of date, and the commands that rebuild them.
#pragma once

#include "install/install.h"
#include "store/state.h"

struct outdated_installation {
    const struct installation *installation;
    struct installation_status status; // its state is not INSTALLATION_CURRENT
};
typedef LIST(struct outdated_installation) outdated_list;

// Returns those of `installations` that are not current, for --outdated. An installation whose
// recipe no longer exists counts as changed, unless a --try-* option generated that recipe.
outdated_list outdated_find_all(installation_list installations,
                                const struct build_settings *settings);

// Returns the installations that are not current and that depend on an installation which the run
// of `plan` has replaced. `results` has the result of each package of `plan`.
outdated_list outdated_find_dependents(const struct plan *plan, const struct build_result *results,
                                       const struct build_settings *settings);

// Returns "MODULE is damaged: REASON" or "MODULE is out of date: REASON" for `outdated`.
const char *outdated_format_status(const struct outdated_installation *outdated);

// Returns the eb-lite commands that rebuild the installations in `outdated`, one per line. Each
// line after the first is indented by two spaces.
const char *outdated_format_rebuild_commands(outdated_list outdated);
