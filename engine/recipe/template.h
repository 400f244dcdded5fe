// Expands %(name)s templates. A string is expanded exactly once: the value of a template is not
// scanned again, %%(name)s yields a literal %(name)s, and every other % is left unchanged.
//
// A build-time template, such as %(installdir)s, has a value only during a build.
#pragma once

#include "recipe/recipe.h"

struct template_context {
    const struct recipe *recipe;
    // Returns the value of the build-time template `name`. If this member is nullptr, those
    // templates stay unexpanded.
    const char *(*get_build_value)(const char *name, void *callback_context);
    void *callback_context;
    bool rejects_build_templates; // a build-time template is an error
    bool keeps_unresolved;        // a template that is unknown or has no value stays unexpanded

    // The expansion maintains these members.
    const char *failed_template; // the template at which a failed call stopped
    int depth;                   // of nested references to parameters
    size_t expanded_bytes;       // counts toward a limit for all calls with this context
};

// Sets `expanded` to `text` with its templates expanded in `context`. Fails with STATUS_BAD_RECIPE
// if a template is malformed, is unknown, has no value or exceeds a size limit.
[[nodiscard]] bool template_expand(struct template_context *context, const char *text,
                                   const char **expanded, struct error *error);
// As template_expand(), for every string and key in `value`.
[[nodiscard]] bool template_expand_value(struct template_context *context,
                                         const struct value *value, const struct value **expanded,
                                         struct error *error);
// Returns false if no string or key in `value` can contain a template.
bool value_has_templates(const struct value *value);

// Returns `value`, a value of `parameter`, expanded in `context`. It never fails: an invalid
// template stays unexpanded, since validation reports it. A parameter with `defers_expansion` is
// returned unchanged, unless an easyblock declares it and `context` has no `get_build_value`.
const struct value *template_expand_parameter(struct template_context *context,
                                              const char *parameter, const struct value *value);
// Returns the value of `parameter` in `recipe`, expanded by template_expand_parameter(). Build-time
// templates stay unexpanded.
const struct value *recipe_get_expanded(const struct recipe *recipe, const char *parameter);

// Fails if `recipe` uses a template of GPU capabilities that neither it nor the site specifies.
// Such a recipe is valid, but cannot be built.
[[nodiscard]] bool template_check_gpu_capabilities(const struct recipe *recipe,
                                                   struct error *error);

// A group of templates that share a description in the reference documentation.
struct template_help {
    const char *names; // separated by spaces
    const char *help;
    bool is_build_time;
};
// Returns the table of all templates, and sets `count` to its number of rows.
const struct template_help *template_get_help_table(size_t *count);
