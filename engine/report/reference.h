// Prints the sections of the reference to standard output as Markdown. They are generated from the
// tables that the engine itself uses.
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "recipe/site_config.h"

// Prints `title` as a heading, unless it is nullptr, and the header of a table. `columns` has the
// column names, separated by vertical bars.
void reference_print_table_header(const char *title, const char *columns);

// Prints `cells` as a table row, with vertical bars escaped.
void reference_print_row(string_list cells);

// Returns the space-separated `names` as comma-separated code spans.
const char *reference_format_names(const char *names);

// Prints the parameters that every recipe can set, the step names and the module classes.
void reference_print_parameters(void);

// Prints the %(name)s templates.
void reference_print_templates(void);

// Prints the constants that recipes can use.
void reference_print_constants(void);

// Prints the easyblocks of `site` with their parameters. Fails if one cannot be loaded.
[[nodiscard]] bool reference_print_easyblocks(struct site_config *site, struct error *error);

// Prints the toolchains of `site` and their options. Fails if one cannot be loaded.
[[nodiscard]] bool reference_print_toolchains(struct site_config *site, struct error *error);

// Sets `options` to a map from the name of each toolchain option at `site` to its first definition,
// a struct value. Fails if a toolchain cannot be loaded.
[[nodiscard]] bool reference_collect_toolchain_options(struct site_config *site,
                                                       struct map *options, struct error *error);
