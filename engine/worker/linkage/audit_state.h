// The state and the helpers that the checks of the linkage audit share.
#pragma once

#include "base/message.h"
#include "worker/linkage/rpath_cleanup.h"
#include "worker/worker.h"

struct audit {
    struct worker *worker;
    // All these paths are canonical.
    const char *root;               // the install directory
    string_list build_directories;  // the build root and the temporary directory
    string_list dependency_roots;   // of the modules that were loaded for the build
    string_list binary_directories; // bin_lib_subdirs
    string_list elf_paths, executable_paths, symlink_paths;
    struct map file_versions; // by path, to find the files that change later

    rpath_removal_list rpath_removals;
    struct map reported; // the messages and paths that were sent or listed already
    string_list errors, warnings;
};

// Returns `path`, which is in the installation, relative to the root of `audit`.
const char *audit_get_relative_path(const struct audit *audit, const char *path);

// Adds `message` to the errors of `audit` if `is_error`, and otherwise to its warnings. A duplicate
// is ignored.
void audit_report(struct audit *audit, bool is_error, const char *message);

// Returns true if the file at `path` is directly in one of the bin_lib_subdirs of `audit`.
bool audit_is_in_binary_directory(const struct audit *audit, const char *path);

// Returns the directory that contains all installations of the prefix, including that of `audit`.
const char *audit_get_software_directory(const struct audit *audit);

// Returns true if the canonical `path` is in a dependency of the package of `audit`, or in another
// installation of the prefix.
bool audit_is_in_other_installation(const struct audit *audit, const char *path);

// Sends `path` to the installer for the installation's record. `type` is MESSAGE_HOST_LIBRARY or
// MESSAGE_DEPENDENCY_LIBRARY. Returns false and sends nothing if `audit` has sent the same before.
bool audit_record_path(struct audit *audit, enum message_type type, const char *path);

// Resolves the libraries of each ELF file of `audit`. Reports those that are missing, are in the
// build directory, or come from the host although a dependency provides them.
void audit_check_libraries(struct audit *audit);

// Reports each symlink of `audit` that is dangling or leads through the build directory.
void audit_check_symlinks(struct audit *audit);

// Reports each script of `audit` whose interpreter will not be available after the build.
void audit_check_scripts(struct audit *audit);
