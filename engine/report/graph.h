// Writes the dependency graph of a plan, in Graphviz's DOT language or as an image.
#pragma once

#include "plan/plan.h"

// Writes the graph of `packages` to `path`. The file is in the DOT language if its suffix is .dot,
// .gv or absent; any other suffix is passed to Graphviz as the output format. Fails if the file
// cannot be written, or if Graphviz is needed and is missing or fails.
[[nodiscard]] bool graph_write_file(package_list packages, const char *path, struct error *error);
