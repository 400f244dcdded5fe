// Maps a toolchain and its subtoolchains to those of the toolchain that --try-toolchain selects.
#pragma once

#include "plan/catalog.h"

struct toolchain_map {
    toolchain_list sources, targets; // `targets.items[i]` replaces `sources.items[i]`
    // The pinned dependencies that each toolchain loads, such as binutils and zlib, by name.
    struct map source_components, target_components;
};

// Fills `map` so that `source` and each of its subtoolchains map to the subtoolchain of `target`
// with the same name, or else to the lowest one with the same capabilities (MPI, numerical
// libraries). Returns false and sets `error` if there is none, or if a definition is invalid.
[[nodiscard]] bool toolchain_map_create(struct catalog *catalog, struct toolchain_id source,
                                        struct toolchain_id target, struct toolchain_map *map,
                                        struct error *error);

// Returns the toolchain that replaces `toolchain` in `map`, or nullptr if it does not change.
const struct toolchain_id *toolchain_map_get_target(const struct toolchain_map *map,
                                                    struct toolchain_id toolchain);

// If `dependency` is a component of the source toolchain, returns the version of that component in
// the target toolchain, since any other version would conflict with it. Returns nullptr otherwise.
const char *toolchain_map_get_version(const struct toolchain_map *map,
                                      const struct dependency *dependency);
