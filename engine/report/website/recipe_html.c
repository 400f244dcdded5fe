// Renders the parts of a package page that need the recipe itself. The results are escaped HTML.
#include "report/website/html.h"
#include "report/website/model.h"

#include "base/path.h"
#include "recipe/naming.h"
#include "recipe/passwords.h"
#include "recipe/template.h"

static const char *format_root_variable(const struct recipe *recipe)
{
    return str_format("$%s", name_format_variable("EBROOT", recipe->name));
}

static const char *get_parameter_text(const struct recipe *recipe, const char *parameter)
{
    return str_trim(
        string_list_join(value_to_strings(recipe_get_expanded(recipe, parameter)), "\n"));
}

// Upstream easyconfigs name the license with a constant such as LicenseGPLv3.
static const char *get_license_name(const struct recipe *recipe)
{
    const char *name = get_parameter_text(recipe, "license");
    if (*name)
        return name;
    name = get_parameter_text(recipe, "software_license");
    return str_starts_with(name, "License") ? name + strlen("License") : name;
}

const char *website_render_license(const struct recipe *recipe)
{
    struct buffer page = {};
    const char *license = get_license_name(recipe);
    if (*license)
        buffer_format(&page, "<p><strong>%s</strong></p>\n", html_escape(license));
    string_list urls = value_to_strings(recipe_get_expanded(recipe, "software_license_urls"));
    EACH (url, urls)
        buffer_format(&page, "<p>%s</p>\n", html_format_link(*url));
    const struct value *files = recipe_get_value(recipe, "license_files");
    bool has_source = value_is_true(recipe_get_value(recipe, "sources")) ||
                      value_is_true(recipe_get_value(recipe, "components"));
    if (files->kind == VALUE_NONE ? has_source : value_is_true(files))
        buffer_format(&page,
                      "<p>With the module loaded, %s in <code>%s/share/licenses/%s/</code>.</p>\n",
                      files->kind == VALUE_NONE ? "the source's license files are" : "a copy is",
                      format_root_variable(recipe), recipe->name);
    return buffer_get_string(&page);
}

static const char *format_allowed_values(const struct recipe_option *option)
{
    if (option->is_boolean)
        return "true, false";
    return option->allowed_values.count ? string_list_join(option->allowed_values, ", ")
                                        : "any text";
}

static void append_options(struct buffer *page, const struct recipe *recipe)
{
    if (!recipe->options.count)
        return;
    buffer_add(
        page,
        "<h3>Options</h3>\n<p>Set an option with <code>--set NAME=VALUE</code>. The value then "
        "appears in the module's version.</p>\n<dl>\n");
    EACH (option, recipe->options) {
        buffer_format(page, "<dt><code>%s=%s</code> <small>%s</small></dt><dd>%s</dd>\n",
                      html_escape(option->name), html_escape(option->default_value),
                      html_escape(format_allowed_values(option)),
                      html_escape(option->help ? option->help : ""));
    }
    buffer_add(page, "</dl>\n");
}

static void append_file(struct buffer *page, const char *title, const char *text)
{
    buffer_format(page, "<details class=\"file\"><summary>%s</summary><pre>\n", html_escape(title));
    buffer_add(page, html_escape(text));
    buffer_add(page, "</pre></details>\n");
}

// Returns what a reader sees in place of the build-time template `name`. `context` is the struct
// template_context.
static const char *get_display_template(const char *name, void *context)
{
    const struct template_context *templates = context;
    if (str_equal(name, "module_commands"))
        return str_format("module load %s", templates->recipe->module);
    if (str_equal(name, "installdir"))
        return format_root_variable(templates->recipe);
    return str_format("<%s>", name);
}

// The script is in the directory of `recipe`, or in that of a recipe that it extends. Returns
// nullptr if the script is missing or must not be published.
static const char *read_example_script(const struct recipe *recipe, const char *name)
{
    EACH (file, recipe->files) {
        const char *path = path_join(path_dirname(file->path), name);
        if (!path_escapes(name) && path_exists(path))
            return website_read_sibling_file(file->path, recipe->name, path);
    }
    return nullptr;
}

static void append_example_scripts(struct buffer *page, const struct recipe *recipe)
{
    string_list names = value_to_strings(recipe_get_expanded(recipe, "example_scripts"));
    if (names.count)
        buffer_format(
            page,
            "<h3>Example scripts</h3>\n<p>They are installed in <code>%s/examples/</code>.</p>\n",
            format_root_variable(recipe));
    EACH (name, names) {
        struct template_context templates = {.recipe = recipe,
                                             .get_build_value = get_display_template,
                                             .callback_context = &templates,
                                             .keeps_unresolved = true};
        const char *text = read_example_script(recipe, *name);
        if (!text)
            continue;
        const char *expanded;
        struct error ignored;
        if (!template_expand(&templates, text, &expanded, &ignored))
            expanded = text;
        append_file(page, path_basename(*name), expanded);
    }
}

// The parameters that are shown as text, each under its own heading.
static const struct {
    const char *parameter, *heading;
} text_sections[] = {
    {"deprecated", "Deprecated"}, {"usage", "Usage"},
    {"examples", "Examples"},     {"download_instructions", "Getting the source"},
    {"citing", "Citing"},
};

const char *website_render_details(const struct recipe *recipe)
{
    struct buffer page = {};
    for (size_t i = 0; i < COUNT_OF(text_sections); i++) {
        const char *text = get_parameter_text(recipe, text_sections[i].parameter);
        if (*text)
            buffer_format(&page, "<h3>%s</h3>\n<pre class=\"prose\">%s</pre>\n",
                          text_sections[i].heading, html_escape(text));
    }
    append_options(&page, recipe);
    append_example_scripts(&page, recipe);
    buffer_add(&page, "<h3>The recipe</h3>\n");
    EACH (file, recipe->files)
        append_file(&page,
                    str_format("%s%s", path_basename(file->path),
                               file == recipe->files.items ? "" : " (base recipe)"),
                    recipe_redact_text(recipe, file->text));
    return buffer_get_string(&page);
}
