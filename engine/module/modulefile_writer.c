#include "module/modulefile_writer.h"

#include "base/lua_quote.h"
#include "base/path.h"
#include "base/redact.h"
#include "module/modulefile_parser.h"
#include "module/modulefile_paths.h"
#include "module/modulefile_variables.h"

static const char *join_and_trim(const struct value *value)
{
    return str_trim(string_list_join(value_to_strings(value), " "));
}

static string_list get_strings(const struct modulefile_request *request, const char *parameter)
{
    return value_to_strings(modulefile_request_get_value(request, parameter));
}

static const char *get_text(const struct modulefile_request *request, const char *parameter)
{
    return join_and_trim(modulefile_request_get_value(request, parameter));
}

static bool get_boolean(const struct modulefile_request *request, const char *parameter,
                        bool default_value)
{
    const struct value *value = modulefile_request_get_value(request, parameter);
    return value->kind == VALUE_NONE ? default_value : value_is_true(value);
}

// Returns the subpackages' values of `parameter` and then the package's, which takes precedence.
static value_list collect_values(const struct modulefile_request *request, const char *parameter)
{
    value_list values = {};
    EACH (subpackage, request->subpackages)
        PUSH(values, modulefile_get_parameter(*subpackage, parameter));
    PUSH(values, modulefile_request_get_value(request, parameter));
    return values;
}

// Adds the entries of all maps of collect_values() to `merged`.
static void merge_maps(struct value *merged, const struct modulefile_request *request,
                       const char *parameter)
{
    value_list maps = collect_values(request, parameter);
    EACH (map, maps)
        EACH (key, (*map)->keys)
            value_put(merged, *key, value_get_at_key(*map, key));
}

// Returns the distinct non-empty texts among collect_values().
static string_list collect_texts(const struct modulefile_request *request, const char *parameter)
{
    value_list values = collect_values(request, parameter);
    string_list texts = {};
    EACH (value, values) {
        const char *text = join_and_trim(*value);
        if (*text)
            string_list_add_unique(&texts, text);
    }
    return texts;
}

// Returns the name of each extension of `recipe`, followed by `separator` and its version if it has
// one.
static string_list list_extensions(const struct recipe *recipe, const char *separator)
{
    string_list extensions = {};
    EACH (entry, recipe->subpackages) {
        const struct recipe *subpackage = *entry;
        if (subpackage->role != ROLE_EXTENSION)
            continue;
        if (*subpackage->version)
            PUSH(extensions,
                 str_format("%s%s%s", subpackage->name, separator, subpackage->version));
        else
            PUSH(extensions, subpackage->name);
    }
    return extensions;
}

static void add_help_section(struct buffer *help, const char *title, const char *body)
{
    if (*body)
        buffer_format(help, "\n%s\n%.*s\n%s\n", title, (int)strlen(title),
                      "====================", body);
}

// Adds a list item " - `label`: `prefix`TEXT" to `lines` for each of `texts` that is not empty.
static void add_list_items(string_list *lines, const char *label, const char *prefix,
                           string_list texts)
{
    EACH (text, texts)
        if (**text)
            PUSH(*lines, str_format(" - %s: %s%s", label, prefix, *text));
}

static const char *format_more_information(const struct modulefile_request *request)
{
    const char *name = request->templates->recipe->name;
    const char *root = str_format("$%s/", name_format_variable("EBROOT", name));
    const char *license_directory = str_format("share/licenses/%s", name);
    string_list lines = {}, scripts = get_strings(request, "example_scripts");
    EACH (script, scripts)
        *script = path_join("examples", path_basename(*script));
    add_list_items(&lines, "Homepage", "", get_strings(request, "homepage"));
    add_list_items(&lines, "Documentation", "", get_strings(request, "docurls"));
    add_list_items(&lines, "Documentation", root, get_strings(request, "docpaths"));
    add_list_items(&lines, "Example script", root, scripts);
    add_list_items(&lines, "Licence", "", get_strings(request, "license"));
    add_list_items(&lines, "Licence", "", get_strings(request, "software_license"));
    add_list_items(&lines, "Licence terms", "", get_strings(request, "software_license_urls"));
    if (is_directory(path_join(request->root, license_directory)))
        add_list_items(&lines, "Licence files", root, STRING_LIST(license_directory));
    add_list_items(&lines, "Site contact", "", get_strings(request, "site_contacts"));
    add_list_items(&lines, "Upstream contact", "", get_strings(request, "upstream_contacts"));
    return string_list_join(lines, "\n");
}

static void write_help(struct buffer *lua, const struct modulefile_request *request)
{
    const struct recipe *recipe = request->templates->recipe;
    string_list option_lines = {};
    EACH (option, recipe->options)
        PUSH(option_lines, str_format(" - %s", recipe_option_describe(option)));
    struct buffer help = {};
    add_help_section(&help, "Description", get_text(request, "description"));
    add_help_section(&help, "Usage", get_text(request, "usage"));
    add_help_section(&help, "Examples", get_text(request, "examples"));
    add_help_section(&help, "Build options", string_list_join(option_lines, "\n"));
    add_help_section(&help, "Citing", get_text(request, "citing"));
    add_help_section(&help, "More information", format_more_information(request));
    add_help_section(&help, "Included extensions",
                     string_list_join(list_extensions(recipe, "-"), ", "));
    buffer_format(lua, "help(%s)\n\n",
                  format_lua_literal(redact_passwords(buffer_get_string(&help))));
}

static void write_whatis(struct buffer *lua, const struct modulefile_request *request)
{
    const struct recipe *recipe = request->templates->recipe;
    const struct value *whatis = modulefile_request_get_value(request, "whatis");
    const char *description = get_text(request, "description");
    const char *homepage = get_text(request, "homepage");
    string_list extensions = list_extensions(recipe, "-");
    string_list lines = value_to_strings(whatis);
    if (!lines.count && *description)
        PUSH(lines, str_format("Description: %s", description));
    if (!value_is_true(whatis) && *homepage) {
        PUSH(lines, str_format("Homepage: %s", homepage));
        PUSH(lines, str_format("URL: %s", homepage));
    }
    if (!value_is_true(whatis) && extensions.count)
        PUSH(lines, str_format("Extensions: %s", string_list_join(extensions, ", ")));
    EACH (line, lines)
        buffer_format(lua, "whatis(%s)\n", format_lua_literal(redact_passwords(*line)));
    // From Lmod 8.2.8 on, `module spider` can find a module by its extensions.
    if (extensions.count && !recipe->site->disable_module_extensions)
        buffer_format(lua,
                      "if convertToCanonical(LmodVersion()) >= convertToCanonical(\"8.2.8\") then\n"
                      "    extensions(%s)\nend\n",
                      format_lua_literal(string_list_join(list_extensions(recipe, "/"), ",")));
}

static void write_load(struct buffer *lua, const struct modulefile_request *request,
                       const char *module)
{
    const struct site_config *site = request->templates->recipe->site;
    const char *literal = format_lua_literal(module);
    bool is_external = string_list_contains(request->external_dependencies, module);
    const char *marker = is_external ? EXTERNAL_LOAD_MARKER : "";
    // A package may unload an external module of its toolchain. If the toolchain had loaded that
    // with depends_on(), Lmod would then warn at every command.
    bool may_be_unloaded =
        is_external && string_list_contains(request->toolchain_dependencies, module);
    if (!may_be_unloaded && get_boolean(request, "module_depends_on", !site->disable_depends_on)) {
        buffer_format(lua, "depends_on(%s)%s\n", literal, marker);
        return;
    }
    bool unloads_recursively =
        !may_be_unloaded && get_boolean(request, "recursive_module_unload", site->recursive_unload);
    buffer_format(lua, "if %snot isloaded(%s) then\n    load(%s)%s\nend\n",
                  unloads_recursively ? "mode() == \"unload\" or " : "", literal, literal, marker);
}

// Lmod fails a command if a module that the command loaded is gone, unless it was unloaded by the
// name that it was loaded by. The test of mode() is needed because Lmod also runs unload() while
// unloading.
static void write_unload(struct buffer *lua, const char *module)
{
    const char *literal = format_lua_literal(module);
    buffer_format(lua,
                  "if mode() == \"load\" then\n"
                  "    for _, loaded in ipairs(loaded_modules()) do\n"
                  "        if loaded.sn == %s then unload(loaded.fullName) end\n"
                  "    end\n"
                  "    unload(%s)\n"
                  "end\n",
                  literal, literal);
}

// Writes the statements that affect other modules.
static void write_module_relations(struct buffer *lua, const struct modulefile_request *request)
{
    buffer_format(lua, "\nconflict(%s)\n", format_lua_literal(request->templates->recipe->name));
    EACH (module, request->dependencies)
        write_load(lua, request, *module);
    string_list unloaded_modules = get_strings(request, "unload_modules");
    EACH (module, unloaded_modules)
        write_unload(lua, *module);
    // family() follows the unloads, because an unloaded module may be of the same family.
    const char *family = get_text(request, "module_family");
    if (*family)
        buffer_format(lua, "family(%s)\n", format_lua_literal(family));
    if (request->modulepath_extension)
        buffer_format(lua, "prepend_path(\"MODULEPATH\", %s)\n",
                      format_lua_literal(request->modulepath_extension));
}

// Returns the variables that EasyBuild's modulefiles set, such as EBROOT<name>.
static kv_list get_easybuild_variables(const struct recipe *recipe, const char *root)
{
    kv_list variables = {};
    kv_list_add(&variables, name_format_variable("EBROOT", recipe->name), root);
    kv_list_add(&variables, name_format_variable("EBVERSION", recipe->name), recipe->version);
    if (recipe->easybuild_compat)
        kv_list_add(&variables, name_format_variable("EBDEVEL", recipe->name),
                    path_join(root, modulefile_get_devel_path(recipe)));
    string_list extensions = list_extensions(recipe, "-");
    if (extensions.count)
        kv_list_add(&variables, name_format_variable("EBEXTSLIST", recipe->name),
                    string_list_join(extensions, ","));
    return variables;
}

[[nodiscard]] static bool
write_variables(struct buffer *lua, const struct modulefile_request *request, struct error *error)
{
    const struct recipe *recipe = request->templates->recipe;
    kv_list literal_variables = get_easybuild_variables(recipe, request->root);
    if (request->is_relocated) {
        const struct value *directories = modulefile_request_get_value(request, "prefix_variables");
        EACH (name, directories->keys) {
            const char *path = path_join(request->root, value_get_at_key(directories, name)->text);
            kv_list_add(&literal_variables, *name, path_make_absolute(path));
        }
    }
    // An easyblock's variable is either literal text, or a map as in modextravars.
    struct value extra_variables = {.kind = VALUE_MAP};
    EACH (additions, request->additions) {
        const struct value *variables = value_get(*additions, "variables");
        EACH (name, variables->keys) {
            const struct value *value = value_get_at_key(variables, name);
            kv_list_set(&literal_variables, *name, value->text);
            if (!value->text)
                value_put(&extra_variables, *name, value);
        }
    }
    merge_maps(&extra_variables, request, "modextravars");
    if (!modulefile_write_variables(recipe->site, lua, literal_variables, &extra_variables, error))
        return fail_with_parameter_location(recipe, "modextravars", nullptr, error);
    return true;
}

static void write_shell_aliases(struct buffer *lua, const struct modulefile_request *request)
{
    struct value aliases = {.kind = VALUE_MAP};
    merge_maps(&aliases, request, "modaliases");
    EACH (name, aliases.keys)
        buffer_format(lua, "set_alias(%s, %s)\n", format_lua_literal(*name),
                      format_lua_literal(value_get_at_key(&aliases, name)->text));
}

// Writes code that prints the text of `parameter` when Lmod's mode() is `mode`.
static void write_message(struct buffer *lua, const struct modulefile_request *request,
                          const char *parameter, const char *mode)
{
    const char *message = string_list_join(collect_texts(request, parameter), "\n");
    if (*message)
        buffer_format(lua, "\nif mode() == \"%s\" then\n    io.stderr:write(%s, \"\\n\")\nend\n",
                      mode, format_lua_literal(message));
}

static void write_footers(struct buffer *lua, struct modulefile_request *request)
{
    EACH (additions, request->additions) {
        const char *footer = value_get(*additions, "footer")->text;
        if (footer && !request->is_partial)
            buffer_format(lua, "\n%s\n", footer);
    }
    string_list lua_footers = collect_texts(request, "modluafooter");
    EACH (footer, lua_footers)
        buffer_format(lua, "\n%s\n", *footer);
    if (lua_footers.count < collect_texts(request, "modtclfooter").count)
        PUSH(request->notices,
             "modtclfooter is ignored, because the modulefile is in Lua; set modluafooter instead");
    const char *site_footer = request->templates->recipe->site->module_footer;
    if (site_footer && !request->is_partial)
        buffer_format(lua, "\n%s\n", site_footer);
}

bool modulefile_generate(struct modulefile_request *request, const char **text, struct error *error)
{
    struct buffer lua = {};
    buffer_add(&lua, MODULEFILE_MARKER "\n");
    if (!request->is_partial) {
        const char *site_header = request->templates->recipe->site->module_header;
        if (site_header)
            buffer_format(&lua, "%s\n", site_header);
        write_help(&lua, request);
        write_whatis(&lua, request);
        write_module_relations(&lua, request);
    }

    buffer_format(&lua, "\nlocal root = %s\n\n", format_lua_literal(request->root));
    modulefile_write_paths(&lua, request);
    buffer_add(&lua, "\n");
    if (!write_variables(&lua, request, error))
        return false;
    write_shell_aliases(&lua, request);
    write_message(&lua, request, "modloadmsg", "load");
    write_message(&lua, request, "modunloadmsg", "unload");
    write_footers(&lua, request);
    *text = buffer_get_string(&lua);
    return true;
}

bool modulefile_check_additions(const struct value *additions, struct error *error)
{
    if (!value_check_map(additions, "paths:map variables:map footer:string flat:strings",
                         "the return value of `module`", error))
        return false;
    EACH (key, additions->keys) {
        const struct value *map = value_get_at_key(additions, key);
        const char *type = str_equal(*key, "paths") ? "string|strings" : "string|map";
        EACH (name, map->keys) {
            const char *label = str_format("'%s' in the %s that `module` returns", *name, *key);
            if (!is_variable_name(*name))
                return fail(error, STATUS_BAD_EASYBLOCK, "%s is not a valid variable name", label);
            if (!value_check_type(value_get_at_key(map, name), type, label, error))
                return false;
        }
    }
    return true;
}

const char *modulefile_get_devel_path(const struct recipe *recipe)
{
    return str_format("easybuild/%s-%s-easybuild-devel", recipe->name, recipe->full_version);
}

// Only the toolchain's variables are included, because others may contain secrets such as license
// keys.
const char *modulefile_generate_devel(kv_list build_environment)
{
    struct buffer lua = {};
    EACH (variable, build_environment)
        if (str_starts_with(*variable, "EBVAR"))
            buffer_format(&lua, "setenv(%s, %s)\n",
                          format_lua_literal(kv_get_key(*variable) + strlen("EBVAR")),
                          format_lua_literal(kv_get_value(*variable)));
    return buffer_get_string(&lua);
}
