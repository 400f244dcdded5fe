// Pins implement trust on first use: they store the digest or the commit that was first seen for a
// source or a repository that has no checksum or commit of its own. A pins file has KEY=VALUE
// lines.
#pragma once

#include "base/key_value.h"

// Returns the pins in the file `path`, which are none if the file does not exist.
kv_list pins_read(const char *path);
// Returns the value of `key` in the pins file `path`, or nullptr.
const char *pins_get_value(const char *path, const char *key);
// Sets `key` to `value` in the pins file `path`. Fails if the file cannot be written.
[[nodiscard]] bool pins_set_value(const char *path, const char *key, const char *value,
                                  struct error *error);
// As pins_set_value(), but does not write the file if `key` already has `value`.
[[nodiscard]] bool pins_update_value(const char *path, const char *key, const char *value,
                                     struct error *error);
