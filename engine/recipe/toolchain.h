// Toolchain definitions, from toolchains/*.lua and from a site's own files.
#pragma once

#include "base/key_value.h"
#include "recipe/definition_loader.h"
#include "recipe/naming.h"

extern const struct definition_kind toolchain_kind;

// A toolchain definition, including what it inherits.
struct toolchain {
    const char *name, *description;
    // All direct and indirect subtoolchains, nearest first, except the system toolchain.
    string_list subtoolchains;
    value_list variables; // maps of variables, to apply in order: the inherited ones come first
    value_list options;   // the declarations of the keys of `toolchainopts`
    const char *family;   // the compiler family for --optarch; may be nullptr
    const char *compiler, *mpi;     // the packages that provide these; either may be nullptr
    string_list vendor_directories; // directories below these are not added to RPATH
};

// Sets `toolchain` to the definition `name` of `site`, loading it on first use. Fails, and sets
// `toolchain` to nullptr, if it is missing or invalid.
[[nodiscard]] bool toolchain_find(struct site_config *site, const char *name,
                                  const struct toolchain **toolchain, struct error *error);
