// A model of how glibc's dynamic loader finds libraries. It reads files and runs none of them.
#pragma once

#include "worker/elf_file.h"

struct loader;

// One DT_NEEDED entry of one loaded object.
struct library_lookup {
    const char *requester; // the path by which that object was loaded
    const char *name;
    const char *path; // nullptr if the library was not found
    bool is_invalid;  // `path` is not a shared object, so the loader stops with an error
};
typedef LIST(struct library_lookup) library_lookup_list;

// Returns a model of the host's loader. `library_path` is the value of LD_LIBRARY_PATH, or nullptr.
// The model caches what it reads, so files must not change while it is in use.
struct loader *loader_create(const char *library_path);

// Returns true if `file` has the ELF class, byte order and machine of the host of `loader`.
bool loader_is_compatible(const struct loader *loader, const struct elf_file *file);

// Returns every lookup that `loader` performs to load the file at the absolute `path`, in order.
// Directories that depend on the working directory are not searched.
library_lookup_list loader_resolve(struct loader *loader, const char *path);

// Returns the path at which `loader` finds the library `name` in the RPATH of the program at
// `program_path`, or nullptr. The objects that the program loads inherit that RPATH.
const char *loader_search_rpath(struct loader *loader, const char *program_path, const char *name);
