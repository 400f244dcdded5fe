// Path manipulation, file type tests, and the locations of eb-lite's own files.
#pragma once

#include "base/string.h"

// Returns `name` appended to `directory`, or `name` alone if it is absolute.
const char *path_join(const char *directory, const char *name);
// Returns `path` up to its last slash: "." if there is no slash, and "/" for an entry of the root.
const char *path_dirname(const char *path);
// Returns the part of `path` after its last slash.
const char *path_basename(const char *path);
// Returns `path` as an absolute path without ".", ".." or repeated slashes. Resolves a symlink only
// where ".." follows it.
const char *path_make_absolute(const char *path);
// Returns the canonical form of `path`, or nullptr if it does not exist.
const char *path_realpath(const char *path);
// Returns true if `path` is `directory` or is below it. The comparison is lexical.
bool path_is_within(const char *path, const char *directory);
// Returns true if `path` is absolute or has a ".." component, so that it could leave a directory.
bool path_escapes(const char *path);
// Returns the first executable `name` in the colon-separated `search_path`, or nullptr.
const char *path_find_program(const char *name, const char *search_path);
// Returns $HOME, or else the account's home directory, or else "/".
const char *path_get_home(void);

// Returns true if `path` exists, even as a dangling symlink.
bool path_exists(const char *path);
// Returns true if `path` is a regular file or a symlink to one.
bool is_file(const char *path);
// Returns true if `path` is a directory or a symlink to one.
bool is_directory(const char *path);
// Returns true if `path` is a symlink.
bool is_symlink(const char *path);
// Returns the absolute `path` if it is accessible, and otherwise its nearest accessible ancestor.
const char *path_find_existing_ancestor(const char *path);

// Returns the path of a file that ships with eb-lite. `name`, such as "toolchains", is relative to
// the root of the source tree.
const char *path_get_bundled(const char *name);
// Returns the path of `name` in the libexec directory that belongs to this program.
const char *path_get_helper(const char *name);
// The subdirectory of libexec in which the relocatable archive has tools for hosts without them.
#define BUNDLED_TOOLS_DIRECTORY "tools"
// Returns the program `name` from $PATH, /usr/bin or the bundled tools, or nullptr if none has it.
const char *path_find_tool(const char *name);
// Returns the path of `name` in eb-lite's subdirectory of the user's cache directory.
const char *path_get_in_user_cache(const char *name);
