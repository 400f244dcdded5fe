// Writes the part of a modulefile that extends search path variables.
#pragma once

#include "module/modulefile_request.h"

// Appends to `lua` the statements for the standard directories in the installation of `request`,
// for the paths that easyblocks add, and for modextrapaths. Adds a notice to `request` for each
// entry of modextrapaths that is missing or empty.
void modulefile_write_paths(struct buffer *lua, struct modulefile_request *request);
