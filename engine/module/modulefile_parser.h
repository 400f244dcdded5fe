// Finds and reads existing Lua and Tcl modulefiles, whichever tool wrote them, without running
// Lmod. An unreadable file is treated as empty: Lmod reports the error when it loads the module.
#pragma once

#include "base/string.h"

// The first line of every modulefile that eb-lite writes.
#define MODULEFILE_MARKER "-- Written by eb-lite"
// The end of a line of such a modulefile that loads an external module.
#define EXTERNAL_LOAD_MARKER " -- external"
// The suffix of an alias's marker file. eb-lite writes one next to the modulerc file for each alias
// that it installs, and the store treats it as the alias's modulefile. Lmod ignores names that end
// in a tilde.
#define ALIAS_FILE_SUFFIX "~alias~"

// Returns the path of the first Lua or Tcl modulefile for `module`, which is name/version, on
// `module_path`, or nullptr if there is none.
const char *modulefile_find(string_list module_path, const char *module);
// Returns the versions of `name` that have a modulefile on `module_path`. If `lists_hidden` is
// true, these are the hidden versions, without their dots; otherwise they are the visible versions.
string_list modulefile_list_versions(string_list module_path, const char *name, bool lists_hidden);

// Returns true if `filename` is that of a file with which a directory defines default versions or
// aliases.
bool is_modulerc_filename(const char *filename);
// Returns the contents of the file `path`, or nullptr if it cannot be read.
const char *modulefile_read_text(const char *path);

struct modulefile_statement {
    const char *line;
    string_list words; // the command, then those of its arguments that are literal strings
};
typedef LIST(struct modulefile_statement) modulefile_statement_list;

// Returns a statement for each line of the modulefile or modulerc file `path`, except for Tcl help
// text and the continuation lines of Lua strings.
modulefile_statement_list modulefile_parse_statements(const char *path);

struct module_dependency {
    const char *module;
    // If false, `module` may be an alias or be loaded conditionally, which only Lmod can determine.
    bool is_certain;
    bool is_external; // the line has EXTERNAL_LOAD_MARKER
};
typedef LIST(struct module_dependency) module_dependency_list;

// What a modulefile specifies with literal strings. The strings are nullptr if it does not.
struct modulefile_info {
    bool is_managed; // eb-lite wrote the file
    module_dependency_list dependencies;
    string_list unloads;
    const char *family;
    const char *root;                 // the installation directory
    const char *modulepath_extension; // the hierarchy level that it adds to MODULEPATH
};

// Returns the information in the modulefile `path`.
struct modulefile_info modulefile_read_info(const char *path);
