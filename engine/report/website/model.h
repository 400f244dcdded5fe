// The data that the website shows, and the functions that collect and render it.
#pragma once

#include "plan/plan.h"

// A module that has a recipe in the catalog, or that is only a dependency of such a recipe.
struct website_module {
    const char *name;
    const char *version; // includes the toolchain and the suffix; nullptr for an external module
    bool is_listed;      // the catalog has a recipe for the module

    // The remaining members are set only if `is_listed`.
    LIST(struct website_module *) runtime_dependencies,
        build_dependencies; // the toolchain is first
    const char *path;       // of the recipe
    const char *base_version, *load_name;
    struct toolchain_id toolchain;
    const struct toolchain *toolchain_definition;
    LIST(struct dependency) dependencies; // as the recipe declares them
    const char *description, *homepage, *module_class;
    const char *license_html, *details_html;
    const char *unbuildable_reason; // nullptr if eb-lite can build the recipe
};

enum note_kind { NOTE_LICENSE, NOTE_USER, NOTE_TECHNICAL, NOTE_COUNT };

struct website_package {
    const char *name;
    LIST(struct website_module *) modules; // newest first
    const char *notes_html[NOTE_COUNT];    // each may be nullptr
};
typedef LIST(struct website_package *) website_package_list;

// Loads each recipe of `request`, and returns the packages sorted by name. Appends the error of
// each invalid recipe to `errors`.
website_package_list website_collect_packages(const struct plan_request *request,
                                              error_list *errors);

// Returns the total number of recipes of `packages`.
size_t website_count_recipes(website_package_list packages);

// Sets the `notes_html` of `packages` from the Markdown files in their recipes' directories. Fails
// if eb-lite-markdown fails.
[[nodiscard]] bool website_load_notes(website_package_list packages, struct error *error);

// Returns the content of the file at `path`, with passwords redacted. The file belongs to the
// recipe at `recipe_path`, for the package `package_name`. Returns nullptr if the file does not
// exist. Also returns nullptr, after a warning, if the file is unreadable or is a symlink that
// leads out of the recipe's repository, because the website is meant to be published.
const char *website_read_sibling_file(const char *recipe_path, const char *package_name,
                                      const char *path);

// Returns the HTML that describes the license of `recipe`. The result may be empty.
const char *website_render_license(const struct recipe *recipe);

// Returns the HTML for the documentation parameters, options, example scripts and text of `recipe`.
const char *website_render_details(const struct recipe *recipe);

// Returns the complete HTML page for `package`.
const char *website_render_package_page(const struct website_package *package);

// Returns the complete HTML page that lists `packages`.
const char *website_render_index_page(website_package_list packages);

// Appends to `page` a <figure> element with the dependency graph of `module` as SVG.
void website_append_dependency_svg(struct buffer *page, const struct website_module *module);
