// Fingerprints of values and step functions. A fingerprint is an opaque string that changes
// whenever its input does, so that --resume can detect changes to a recipe.
#pragma once

#include "recipe/interpreter.h"
#include "recipe/recipe.h"

// Returns the fingerprint of `value`. All functions within `value` have equal fingerprints.
const char *fingerprint_value(const struct value *value);
// Sets `fingerprints` to NAME=FINGERPRINT for each function in the `steps` of `recipe`, which must
// have been evaluated in `interpreter`. A fingerprint covers the function's source text and the
// current values of the variables that it uses. Fails if a limit of `interpreter` is exceeded.
[[nodiscard]] bool fingerprint_steps(struct interpreter *interpreter, const struct recipe *recipe,
                                     kv_list *fingerprints, struct error *error);
