// Reads and edits the dynamic section of an ELF file, which it finds through the program headers as
// the loader does. This file does not use libelf: --verify needs it in eb-lite itself, where
// loading libelf would add 10% to the time of every query.
#pragma once

#include "base/string.h"

// A contiguous range of bytes in a file.
struct byte_range {
    size_t start, length;
};
typedef LIST(struct byte_range) byte_range_list;

// A DT_RPATH or DT_RUNPATH entry.
struct elf_search_path {
    const char *value;
    struct byte_range range; // of `value` in the file, without its terminator
    size_t entry_offset;     // of the dynamic entry, in the file
};

struct elf_file {
    int machine, class;
    bool is_big_endian;
    bool ignores_default_directories; // DF_1_NODEFLIB
    string_list needed_libraries;
    const char *interpreter, *soname, *rpath, *runpath; // each may be nullptr
    LIST(struct elf_search_path) search_paths;
    size_t dynamic_end; // the file offset after the last dynamic entry before DT_NULL
};

// Sets `file` from the file at `path`. Returns false if that is not a readable ELF executable or
// shared object.
[[nodiscard]] bool elf_file_read(const char *path, struct elf_file *file);

// The next two functions edit the file that `file` was read from, which must be open for reading
// and writing at `descriptor`. On failure they return false with errno set.

// Deletes the dynamic entry of `search_path`. The later entries move, so remove the last one first.
[[nodiscard]] bool elf_file_remove_search_path(int descriptor, const struct elf_file *file,
                                               const struct elf_search_path *search_path);

// Replaces the value of `search_path` with `directories`, which must be a non-empty subsequence of
// its colon-separated entries.
[[nodiscard]] bool elf_file_shorten_search_path(int descriptor, const struct elf_file *file,
                                                const struct elf_search_path *search_path,
                                                const char *directories);
