// Computes the compilers and flags of a build from its toolchain, its recipe's `toolchainopts` and
// --optarch. In these functions, `toolchain_options` is the value of `toolchainopts`.
#pragma once

#include "recipe/toolchain.h"

// Fails with STATUS_BAD_RECIPE if `toolchain_options` has a key that `toolchain` does not declare,
// or a value of the wrong type.
[[nodiscard]] bool toolchain_check_options(const struct toolchain *toolchain,
                                           const struct value *toolchain_options,
                                           struct error *error);
// Returns the variables that `toolchain` sets with `toolchain_options` and the --optarch of `site`,
// each also as EBVAR<name>. References to other variables are resolved in `environment`, which has
// the dependencies loaded. If `environment` is nullptr, those references stay unexpanded.
kv_list toolchain_compute_variables(const struct site_config *site,
                                    const struct toolchain *toolchain,
                                    const struct value *toolchain_options,
                                    const kv_list *environment);
// Returns the external module that selects the target CPU for `toolchain`, given
// `toolchain_options` and the --optarch of `site`. Returns nullptr if the toolchain selects the
// target with flags, or if there is no specific target.
const char *toolchain_get_target_module(const struct site_config *site,
                                        const struct toolchain *toolchain,
                                        const struct value *toolchain_options);
// Returns true unless `site` or `toolchain_options` disables RPATH linking.
bool toolchain_is_rpath_enabled(const struct site_config *site,
                                const struct value *toolchain_options);

// Checks `optarch`, the argument of --optarch. It is either one target, which is GENERIC or
// compiler flags, or a list of the form FAMILY:TARGET;FAMILY:TARGET. Fails with STATUS_OPTION if an
// entry of a list has no family or repeats one.
[[nodiscard]] bool optarch_check(const char *optarch, struct error *error);
