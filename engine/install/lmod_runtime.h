// Finds the files that Lmod needs, so that a sandbox can expose an Lmod in a home directory.
#pragma once

#include "base/string.h"

// Returns the paths that must be readable to run Lmod's script `program`: its own tree, its Lua
// interpreter with that interpreter's shared libraries, and the directories of its Lua modules.
// `search_path` locates an interpreter that the script starts through env.
string_list lmod_find_runtime_paths(const char *program, const char *search_path);
