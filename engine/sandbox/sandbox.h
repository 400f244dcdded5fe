// Selects the backend that confines builds on this host.
#pragma once

#include "sandbox/backend.h"

// Sets `sandbox` to the backend `name`. "auto" selects the strongest backend that passes its probe,
// and never "none". On failure, the message has a line with the reason for each backend tried.
[[nodiscard]] bool sandbox_select_backend(const char *name, struct sandbox *sandbox,
                                          struct error *error);
