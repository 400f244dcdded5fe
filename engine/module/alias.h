// Module aliases. An alias is a second name for a module, such as Java/11 for Java/11.0.20, that a
// modulerc file defines.
#pragma once

#include "module/modulefile_parser.h"

struct alias {
    const char *name, *target;
    const char *file; // the alias's marker file if eb-lite installed it, or else the modulerc file
    // The directory of the module path that defines it; nullptr if a site-wide file does.
    const char *directory;
};
typedef LIST(struct alias) alias_list;

// Returns the paths of the modulerc files that Lmod reads in `directory`, the Lua one first. The
// files need not exist.
string_list alias_list_modulerc_files(const char *directory);
// Returns the site-wide modulerc files, which LMOD_MODULERCFILE or MODULERCFILE specifies.
string_list alias_get_site_files(void);
// Returns the aliases that the modulerc `file` defines with literal strings. `package_name`
// completes a module that is written as /VERSION.
alias_list alias_parse_file(const char *file, const char *package_name);

// Returns the alias named `module` on `module_path`. Returns nullptr if there is none, or if it
// does not resolve to a modulefile, either directly or through other aliases.
const struct alias *alias_find(string_list module_path, const char *module);
// As alias_find(), for a caller that knows that only the `candidate_directories` of `module_path`
// have a subdirectory for the name of `module`.
const struct alias *alias_find_among(string_list module_path, string_list candidate_directories,
                                     const char *module);

// Returns the line that defines `alias` in the language of the modulerc `file`.
const char *alias_format_line(const char *file, const struct alias *alias);
// Returns the contents of the marker file that records `module` as an alias of `target`.
const char *alias_format_marker_file(const char *module, const char *target);
