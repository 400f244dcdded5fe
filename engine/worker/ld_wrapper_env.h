// The environment variables that configure the linker wrapper (libexec/ld_wrapper_main.c), and the
// classification of directories that the wrapper shares with the linkage audit.
#pragma once

#include "base/key_value.h"

// The library directories of the package that is being installed.
#define LD_WRAPPER_RPATH_VARIABLE "EB_LITE_RPATH"
// The two directories that are deleted after the build.
#define LD_WRAPPER_TMPDIR_VARIABLE "EB_LITE_TMPDIR"
#define LD_WRAPPER_BUILD_ROOT_VARIABLE "EB_LITE_BUILD_ROOT"
// The directories of vendor libraries, which are omitted from the RPATH.
#define LD_WRAPPER_VENDOR_PATH_VARIABLE "EB_LITE_VENDOR_PATH"

// Returns the canonical $EBROOT* directories of `environment`, except those of modules that
// represent the host's own software in / or /usr.
string_list linker_get_module_roots(kv_list environment);

// Returns true if the canonical `directory` is in one of the host's library directories, such as
// /usr/lib64, and not in one of the `module_roots` that is installed there.
bool linker_is_host_directory(const char *directory, string_list module_roots);
