// The values of all options. A flag takes precedence over EBLITE_<OPTION>, then come
// EASYBUILD_<OPTION>, eb-lite's config file, EasyBuild's config files and the default.
#pragma once

#include "config/option_value.h"
#include "plan/lockfile.h"

struct options {
    struct site_config *site; // created just before a command runs
    struct option_value values[OPTION_COUNT];
    string_list arguments;    // the positional arguments
    struct map unsupported;   // an option_value for each unsupported EasyBuild option that is set
    string_list config_files; // the files that were read
    size_t batch_index;       // of these options' batch in the easystack, and in the lockfile

    // site_setup_engine() fills in the remaining members.
    locked_plan_list lockfile;
    string_list repository_locations, repository_commits; // parallel lists
    string_list changed_files;                            // by --from-pr and --from-commit
};

// The flag, variable or config file line that sets an option.
struct option_source {
    enum option_origin origin;
    const char *label; // identifies it in messages
};

// Initializes `options` from the command line in `argc` and `argv`, the environment and the config
// files. Fails on an unknown option or an invalid value, except in EasyBuild's settings.
[[nodiscard]] bool options_read(int argc, char **argv, struct options *options,
                                struct error *error);

// Returns the first value of the option `id` in `options`, or nullptr if it has none.
const char *option_get_string(const struct options *options, enum option_id id);

// Returns the value in `options` of the boolean option `id`, or whether any other option is set.
bool option_is_enabled(const struct options *options, enum option_id id);

// Returns true if a flag or an easystack entry has enabled the option `id` in `options`.
bool option_is_on_command_line(const struct options *options, enum option_id id);

// Returns true if `options` has -D, --dry-run or -x, under which a command must change nothing.
bool options_request_dry_run(const struct options *options);
// Returns true if the option `id` selects a command.
bool option_is_action(enum option_id id);

// Returns the option called `name`, in any letter case and with _ in place of -, or OPTION_COUNT if
// there is none.
enum option_id option_find_by_name(const char *name);

// Returns the names of all options in table order, each preceded by `prefix`.
string_list option_list_names(const char *prefix);

// Returns true if `name`, with or without "disable-", is an option of eb-lite or of EasyBuild.
bool option_is_known(const char *name);

// Sets the option `id` in `options` to its default value, if it has one.
void option_set_default(struct options *options, enum option_id id);

// Sets the known option `name` in `options` to `text`, unless an origin that takes precedence over
// `source` has set it. `text` is nullptr for a flag without a value. Fails if `text` is invalid or
// unsupported. For one of EasyBuild's origins, the error is stored in the value instead, because
// another origin may override it, and --help must work whatever EasyBuild's settings are.
[[nodiscard]] bool option_set_from_source(struct options *options, const char *name,
                                          const char *text, struct option_source source,
                                          struct error *error);

// Sets the option with the long or short flag `name` in `options` to `text`, as an entry of an
// easystack does. Fails if the option is unknown or applies to the whole run, or `text` is invalid.
[[nodiscard]] bool option_set_by_name(struct options *options, const char *name, const char *text,
                                      struct error *error);

// If `value` of the option `name` comes from EasyBuild's settings, appends to the hint of `error`
// how to ignore that value in eb-lite only.
void option_add_override_hint(const struct option_value *value, const char *name,
                              struct error *error);

// Returns a copy of `options` whose values can be modified without affecting the original.
struct options options_copy(const struct options *options);

// Appends the values of `options`, and none of its other members, to `serialized` for a Slurm job.
void options_serialize(const struct options *options, kv_list *serialized);

// Returns the options that this or an earlier release has written to `serialized`.
struct options options_deserialize(kv_list serialized);
