// Finds, runs and caches definitions. A definition is an easyblock or a toolchain: a Lua file that
// returns a table. A site's definitions take precedence over the bundled ones.
#pragma once

#include "base/map.h"
#include "recipe/interpreter.h"

struct definition_kind {
    const char *noun;      // "easyblock" or "toolchain"; appears in messages and in keys
    const char *directory; // of the bundled definitions, for path_get_bundled()
    const char *schema;    // of the returned table, for value_check_map()
    enum status missing_status, invalid_status;
};

// Returns the files that `pattern` denotes: a file, a directory of Lua and Python files, or a glob.
string_list definition_expand_pattern(const char *pattern);
// Adds the Lua files of definition_expand_pattern(`pattern`) to `site` as definitions of `kind`.
// Fails with STATUS_OPTION if `pattern` is neither a glob nor an existing path.
[[nodiscard]] bool definition_include_files(struct site_config *site,
                                            const struct definition_kind *kind, const char *pattern,
                                            struct error *error);

// Returns true if `site` supplies its own definition of `kind` for `name`.
bool definition_is_from_site(const struct site_config *site, const struct definition_kind *kind,
                             const char *name);
// Returns true if `name` is a definition of `kind`, either bundled or from `site`.
bool definition_exists(struct site_config *site, const struct definition_kind *kind,
                       const char *name);
// Returns the sorted names of all definitions of `kind`, both bundled and from `site`.
string_list definition_list_names(struct site_config *site, const struct definition_kind *kind);

// Adds the source text of the definition `name` of `kind` to `sources`, keyed by name. Recursively
// adds each file that it requires with a string literal. Fails if a file cannot be read.
[[nodiscard]] bool definition_collect_sources(struct site_config *site,
                                              const struct definition_kind *kind, const char *name,
                                              struct map *sources, struct error *error);

// Pushes the table that the definition `name` of `kind` returns. The file runs once per
// interpreter, and can `require` files from lib/. May raise a Lua error.
void definition_push(lua_State *lua, const struct definition_kind *kind, const char *name);
// Runs `text`, the contents of the file `path`, and pushes its result. The code has its own
// globals, which fall back on the standard library and the constants. The value at the top of the
// stack is popped and becomes the global `global_name`. May raise a Lua error.
void definition_run_source(lua_State *lua, const char *path, const char *text,
                           const char *global_name);

// Converts `definition`, the table that the definition `name` returns, into a C structure. It may
// call definition_find() for other definitions. Returns nullptr on failure.
typedef const void *definition_builder(struct site_config *site, const char *name,
                                       const struct value *definition, struct error *error);
// Returns the result of `build` for the definition `name` of `kind`, which is cached in `site`.
// Returns nullptr if the definition is missing or invalid, or if it inherits from itself.
[[nodiscard]] const void *definition_find(struct site_config *site,
                                          const struct definition_kind *kind, const char *name,
                                          definition_builder *build, struct error *error);
