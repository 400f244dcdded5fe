// Finds every module that a Lua or Tcl modulefile can load or require, on any branch, without
// running it. The result may include modules that are never loaded. The planner, which needs the
// modules that are certain to load, uses modulefile_read_info().
#pragma once

#include "base/string.h"

struct module_references {
    // Module names, in which `*` stands for text that is only known at load time. A
    // name that starts with such text is replaced by the strings in the file that could fill it.
    string_list patterns;
    bool inherits; // the file loads the next modulefile of its own name on MODULEPATH
};

// Returns the references in the modulefile or modulerc file `path`, including the targets of
// aliases. `module` is the file's name relative to its MODULEPATH directory. An unreadable file has
// no references.
struct module_references references_read(const char *path, const char *module);
