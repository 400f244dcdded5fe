// Renders the index page and the package pages of the website.
#include "report/website/html.h"
#include "report/website/model.h"

#include "base/path.h"
#include "report/units.h"

static constexpr size_t MAX_SUMMARY_LENGTH = 180;
// A period within this many bytes is assumed to end an abbreviation or a sentence that says too
// little.
static constexpr size_t MIN_SUMMARY_LENGTH = MAX_SUMMARY_LENGTH / 4;
#define SITE_TITLE "Software library"

// Returns the first sentence of `description` on one line, truncated if it is too long.
static const char *summarize_description(const char *description)
{
    const char *text = string_list_join(str_split(description, " \t\r\n"), " ");
    const char *period = strstr(text, ". ");
    size_t length = strlen(text);
    if (period && (size_t)(period - text) > MIN_SUMMARY_LENGTH)
        length = (size_t)(period + 1 - text);
    if (length <= MAX_SUMMARY_LENGTH)
        return str_ndup(text, length);
    const char *space = memrchr(text, ' ', MAX_SUMMARY_LENGTH);
    length = space ? (size_t)(space - text) : utf8_get_valid_length(text, MAX_SUMMARY_LENGTH);
    return str_format("%.*s…", (int)length, text);
}

static void append_index_row(struct buffer *page, const struct website_package *package)
{
    const struct website_module *newest = package->modules.items[0];
    string_list versions = {};
    EACH (module, package->modules)
        PUSH(versions, (*module)->version);
    buffer_format(page,
                  "<li data-class=\"%s\" data-versions=\"%s\"><a href=\"" PACKAGE_DIRECTORY
                  "/%s.html\">%s</a> <small>%s%s</small><p>%s</p></li>\n",
                  html_escape(newest->module_class), html_escape(string_list_join(versions, " ")),
                  html_escape(package->name), html_escape(package->name),
                  html_escape(newest->base_version),
                  versions.count > 1 ? str_format(" · %zu recipes", versions.count) : "",
                  html_escape(summarize_description(newest->description)));
}

const char *website_render_index_page(website_package_list packages)
{
    struct buffer page = {};
    struct map module_classes = {};
    EACH (package, packages)
        map_put(&module_classes, (*package)->modules.items[0]->module_class, *package);
    string_list classes = map_list_keys(&module_classes);
    string_list_sort(&classes);

    html_begin_page(&page, SITE_TITLE, "");
    buffer_format(&page, "<main>\n<h1>" SITE_TITLE "</h1>\n<p>%s of %s. </p>\n",
                  format_count(website_count_recipes(packages), "recipe"),
                  format_count(packages.count, "package"));
    buffer_add(&page,
               "<form id=\"search\" role=\"search\" hidden><input type=\"search\" name=\"q\" "
               "placeholder=\"Name, purpose, version or toolchain\" aria-label=\"Search\" "
               "autocapitalize=\"none\" autocomplete=\"off\">\n<select name=\"class\" "
               "aria-label=\"Class\"><option value=\"\">All classes</option>");
    EACH (class, classes)
        buffer_format(&page, "<option>%s</option>", html_escape(*class));
    buffer_add(&page, "</select><output></output></form>\n<ul id=\"packages\">\n");
    EACH (package, packages)
        append_index_row(&page, *package);
    buffer_add(&page, "</ul>\n</main>\n");
    return html_end_page(&page);
}

static void append_module(struct buffer *page, const struct website_module *module,
                          const struct website_module *newest)
{
    buffer_format(page, "<details class=\"recipe\" id=\"%s\"%s><summary>%s</summary>\n",
                  html_escape(module->version), module == newest ? " open" : "",
                  html_escape(module->load_name));
    buffer_format(page, "<pre class=\"commands\">eb-lite %s -r\nmodule load %s</pre>\n",
                  html_escape(shell_quote(path_basename(module->path))),
                  html_escape(module->load_name));
    if (module->unbuildable_reason)
        buffer_format(
            page, "<blockquote><p>eb-lite cannot build this recipe as it is: %s</p></blockquote>\n",
            html_escape(module->unbuildable_reason));
    if (module->runtime_dependencies.count || module->build_dependencies.count)
        website_append_dependency_svg(page, module);
    if (*module->license_html && !str_equal(module->license_html, newest->license_html))
        buffer_format(page, "<h3>License</h3>\n%s", module->license_html);
    buffer_add(page, module->details_html);
    buffer_add(page, "</details>\n");
}

// The id gets a leading underscore, so that it cannot equal the id of a recipe, which is its
// version. Appends nothing if `content` is nullptr.
static void append_section(struct buffer *page, const char *id, const char *title,
                           const char *content)
{
    if (content)
        buffer_format(page, "<section id=\"_%s\">\n<h2>%s</h2>\n%s</section>\n", id, title,
                      content);
}

static const char *render_license_section(const struct website_package *package)
{
    const char *recipe_html = package->modules.items[0]->license_html;
    const char *note_html = package->notes_html[NOTE_LICENSE];
    if (note_html)
        return str_format("%s%s", note_html, recipe_html);
    bool has_license_name = strstr(recipe_html, "<strong>") != nullptr;
    if (has_license_name)
        return recipe_html;
    return str_format("<p>The recipe does not name a license.</p>\n%s", recipe_html);
}

const char *website_render_package_page(const struct website_package *package)
{
    const struct website_module *newest = package->modules.items[0];
    const char *const *notes = package->notes_html;
    struct buffer page = {}, modules = {};
    html_begin_page(&page, str_format("%s · " SITE_TITLE, package->name), "../");
    buffer_format(&page,
                  "<nav><a href=\"../index.html\">" SITE_TITLE
                  "</a>%s<a href=\"#_recipes\">Recipes</a>%s</nav>\n",
                  notes[NOTE_USER] ? "<a href=\"#_user\">User notes</a>" : "",
                  notes[NOTE_TECHNICAL] ? "<a href=\"#_technical\">Technical notes</a>" : "");
    buffer_format(&page, "<main>\n<h1>%s <small>%s</small></h1>\n", html_escape(package->name),
                  html_escape(newest->module_class));
    string_list paragraphs =
        str_split(str_replace(html_escape(newest->description), "\n\n", "\1"), "\1");
    EACH (paragraph, paragraphs)
        buffer_format(&page, "<p>%s</p>\n", *paragraph);
    if (*newest->homepage)
        buffer_format(&page, "<p>%s</p>\n", html_format_link(newest->homepage));

    EACH (module, package->modules)
        append_module(&modules, *module, newest);
    append_section(&page, "licence", "License", render_license_section(package));
    append_section(&page, "user", "User notes", notes[NOTE_USER]);
    append_section(&page, "recipes", "Recipes", buffer_get_string(&modules));
    append_section(&page, "technical", "Technical notes", notes[NOTE_TECHNICAL]);
    buffer_add(&page, "</main>\n");
    return html_end_page(&page);
}
