// The inputs from which a modulefile is generated.
#pragma once

#include "recipe/template.h"

// The parameters with which a component or extension adds to the modulefile of its parent.
constexpr char SUBPACKAGE_MODULE_PARAMETERS[] =
    "prepend_to_path modextrapaths modextravars modaliases modloadmsg modunloadmsg modluafooter "
    "modtclfooter";

typedef LIST(struct template_context *) template_context_list;

struct modulefile_request {
    struct template_context *templates; // has the package's recipe
    const char *root;         // the installation directory; its contents determine the search paths
    string_list dependencies; // the modules to load
    string_list external_dependencies;  // those of `dependencies` that the site provides
    string_list toolchain_dependencies; // those of `dependencies` that make up a toolchain
    const char *modulepath_extension;   // the directory to add to MODULEPATH, or nullptr
    value_list additions;               // the results of the easyblocks' `module` functions
    // The contexts of the subpackages that have SUBPACKAGE_MODULE_PARAMETERS.
    template_context_list subpackages;
    bool is_partial;     // only set the environment, for building the next subpackage
    bool is_relocated;   // the compiled-in paths are invalid, so set the prefix_variables
    bool is_dry_run;     // `root` has no files to inspect
    string_list notices; // receives messages for the user
};

// Returns the expanded value of `parameter` for the package or subpackage of `templates`. A
// subpackage does not inherit its parent's value here, and only a component gets its easyblock's
// default.
const struct value *modulefile_get_parameter(struct template_context *templates,
                                             const char *parameter);
// Returns the expanded value of `parameter` in the recipe of `request`.
const struct value *modulefile_request_get_value(const struct modulefile_request *request,
                                                 const char *parameter);
