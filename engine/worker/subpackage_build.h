// Builds and checks the subpackages of a package: its components and its extensions. In each
// function, `worker` is the package's, and the message of an error names the subpackage that
// failed.
#pragma once

#include "module/modulefile_writer.h"
#include "worker/worker.h"

// Extracts all components and then builds each one, unless the easyblock's needs_components
// function returns false. Fails if a step of a component fails.
[[nodiscard]] bool subpackages_install_components(struct worker *worker, struct error *error);

// Builds each extension, except those that a resumed build has completed or that --skip finds
// installed. Fails if a step of an extension fails.
[[nodiscard]] bool subpackages_install_extensions(struct worker *worker, struct error *error);

// Runs the sanity checks of the extensions, and of the components that the recipe selects. The new
// module must be loaded in the environment of `worker`. Fails if a check fails.
[[nodiscard]] bool subpackages_run_sanity_checks(struct worker *worker, struct error *error);

// Fills the members `additions` and `subpackages` of `modulefile` with what the easyblocks and the
// subpackages add to the module. Fails if an easyblock's `module` function fails or returns an
// invalid table.
[[nodiscard]] bool subpackages_collect_module_additions(struct worker *worker,
                                                        struct modulefile_request *modulefile,
                                                        struct error *error);
