// Removes the passwords of URLs from the text of a recipe.
#pragma once

#include "recipe/recipe.h"

// Returns `text`, the contents of a file of `recipe`, with redact_passwords() applied. A string
// literal from which the recipe composes the password of a URL is redacted too.
const char *recipe_redact_text(const struct recipe *recipe, const char *text);
