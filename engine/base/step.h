// The steps that a package goes through, as progress reports and failures identify them.
#pragma once

enum step_id {
    STEP_NONE = -1,

    // The worker runs these steps, in this order. Checkpoints store their values.
    STEP_EXTRACT,
    STEP_PATCH,
    STEP_PREPARE,
    STEP_CONFIGURE,
    STEP_BUILD,
    STEP_TEST,
    STEP_INSTALL,
    STEP_EXTENSIONS,
    STEP_POSTPROC,
    STEP_MODULE,
    STEP_LINKAGE,
    STEP_SANITY_CHECK,
    STEP_COUNT, // the number of the worker's steps

    STEP_FETCH,   // before the worker starts
    STEP_PUBLISH, // after the worker has exited
    STEP_SHELL,   // replaces the worker's steps for --shell
    STEP_RESTORE, // replaces the steps before STEP_MODULE for an archive from the binary cache
};

// The steps that a recipe can replace, surround or skip, in the order in which they run. Expands to
// X(identifier, name) for each, with SEPARATOR between them.
// clang-format off
#define RECIPE_STEPS(X, SEPARATOR) \
    X(STEP_EXTRACT, "extract") SEPARATOR \
    X(STEP_PATCH, "patch") SEPARATOR \
    X(STEP_PREPARE, "prepare") SEPARATOR \
    X(STEP_CONFIGURE, "configure") SEPARATOR \
    X(STEP_BUILD, "build") SEPARATOR \
    X(STEP_TEST, "test") SEPARATOR \
    X(STEP_INSTALL, "install") SEPARATOR \
    X(STEP_EXTENSIONS, "extensions") SEPARATOR \
    X(STEP_POSTPROC, "postproc") SEPARATOR \
    X(STEP_SANITY_CHECK, "sanitycheck")
// clang-format on
#define GET_STEP_NAME(identifier, name) name
// The names of the RECIPE_STEPS, as one string literal with spaces between them.
#define STEP_NAMES RECIPE_STEPS(GET_STEP_NAME, " ")

// Returns the name of `step` in recipes, options and reports, or nullptr if `step` is not a step.
const char *step_get_name(enum step_id step);
// Returns the step that has the name `name`, or STEP_NONE if there is none or `name` is nullptr.
enum step_id step_find_by_name(const char *name);
