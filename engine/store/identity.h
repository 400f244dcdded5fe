// The identity of an installation: a digest that changes whenever its dependents could be affected.
#pragma once

// Returns the identity of eb-lite's installation in the directory `path`, or of the module that
// another tool installed with the modulefile `path`. Returns nullptr if `path` cannot be read.
const char *identity_read(const char *path);
