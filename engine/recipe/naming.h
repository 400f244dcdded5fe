// The rules for the names of packages, toolchains, modules and variables.
#pragma once

#include "recipe/value.h"

struct toolchain_id {
    const char *name, *version;
};

// Checks that `text` is safe in paths, module names and shell commands. It may contain only
// letters, digits and . _ + -, and must start with a letter or digit unless `label` ends in
// "suffix". Fails with STATUS_BAD_RECIPE and a message in which `label` says what `text` is.
[[nodiscard]] bool name_check(const char *text, const char *label, struct error *error);
// Applies name_check() with `label` to each component of `module`, whose version is optional and
// may start with a dot.
[[nodiscard]] bool module_name_check(const char *module, const char *label, struct error *error);

// Parses `value`, which is { name = ..., version = ... } or { name, version }, into `id`. Fails
// with STATUS_BAD_RECIPE if it has another form or an invalid name or version.
[[nodiscard]] bool toolchain_id_parse(const struct value *value, struct toolchain_id *id,
                                      struct error *error);
// Returns true if `id` is the system toolchain.
bool toolchain_is_system(struct toolchain_id id);

// Joins `version`, `toolchain` and `suffix` into a module version, such as 7.3-gompi-2023b-CUDA-12.
const char *format_full_version(const char *version, struct toolchain_id toolchain,
                                const char *suffix);
// Returns the subdirectory for `name` in a tree of recipes or sources: its first letter in lower
// case, or "0" if it does not start with a letter.
const char *name_get_initial(const char *name);
// Returns EasyBuild's environment variable for `prefix` and the package `name`. For example, EBROOT
// and OSU-Micro-Benchmarks give EBROOTOSUMINMICROMINBENCHMARKS.
const char *name_format_variable(const char *prefix, const char *name);
// Returns `module` without the dot that marks a hidden version.
const char *module_get_visible_name(const char *module);

// Returns the length of the shell variable name at the start of `text`, or zero if there is none.
size_t variable_get_name_length(const char *text);
// Returns true if all of `text` is a shell variable name.
bool is_variable_name(const char *text);
// Returns true if `text` is a valid Lua identifier, which excludes Lua's keywords.
bool is_lua_name(const char *text);
// If `text` starts with $NAME or ${NAME}, returns NAME and sets `length` to the length of the
// reference. Otherwise returns nullptr and leaves `length` unchanged.
const char *variable_parse_reference(const char *text, size_t *length);
