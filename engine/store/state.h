// Derives the state of an installation. Every command that reports the state, or depends on it,
// calls installation_get_status().
#pragma once

#include "source/fetch.h"
#include "store/inventory.h"

// If several states apply, the first one after INSTALLATION_CURRENT is reported.
enum installation_state {
    INSTALLATION_CURRENT,
    INSTALLATION_DAMAGED,
    INSTALLATION_RECIPE_CHANGED, // or one of its sources or patches
    INSTALLATION_DEPENDENCY_CHANGED,
};

// The result of comparing an installation's files with its record.
struct file_check {
    struct manifest_differences differences;
    struct error error; // has a message only if the record or a directory cannot be read
    bool is_record_unreadable;
};

// Compares the files of `installation` with its record. Unless `hashes_all` is set, hashes only the
// files that are empty or whose ctime is not earlier than the installation time. Thread-safe.
struct file_check installation_check_files(const struct installation *installation,
                                           bool hashes_all);

struct state_request {
    struct site_config *site; // for evaluating the recipe; needed only with `fetch`
    const struct installation *installation;
    const struct file_check *files;     // nullptr to check only the record and the modulefile
    const struct fetch_settings *fetch; // nullptr to ignore the recipe and the sources
    // The recipe to compare with. nullptr selects the one that was installed or, if that no longer
    // exists, the recipe of the same name and version on the search path.
    const char *recipe_path;
    const char *locked_recipe_hash; // from the lockfile; nullptr without one
    struct map *identity_cache;     // by path; its entries are in the persistent arena
};

struct installation_status {
    enum installation_state state;
    const char *reason;      // nullptr for INSTALLATION_CURRENT
    const char *recipe_path; // the recipe that was compared; nullptr if none was found
    bool is_modified;        // the files or the modulefile differ from those that were installed
};

// Returns the state of the installation in `request`. An error, such as an unreadable record or an
// invalid recipe, is reported as the result's state and reason.
struct installation_status installation_get_status(const struct state_request *request);
// Returns the name of `state` in JSON output.
const char *installation_get_state_name(enum installation_state state);
