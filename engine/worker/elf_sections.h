// Reads ELF section headers with libelf. Only eb-lite-worker links this file.
#pragma once

#include "worker/elf_file.h"

// Appends to `ranges` the sections of the file at `path` that are never loaded into memory, such as
// debugging information. Returns false if the file is neither an ELF file nor a static library.
[[nodiscard]] bool elf_list_unloaded_sections(const char *path, byte_range_list *ranges);
