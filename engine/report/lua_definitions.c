#include "report/lua_definitions.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/lua_quote.h"
#include "base/path.h"
#include "base/step.h"
#include "recipe/constants.h"
#include "recipe/easyblock.h"
#include "recipe/naming.h"
#include "recipe/toolchain.h"
#include "report/reference.h"

#include <stdio.h>

// A recipe parameter as a Lua global. Several easyblocks may define a parameter of the same name.
struct lua_global {
    string_list types;
    struct map easyblocks_by_help; // a string_list for each distinct help text
};

static const char *format_literal_union(string_list values)
{
    string_list literals = {};
    EACH (value, values)
        PUSH(literals, format_lua_literal(*value));
    return string_list_join(literals, "|");
}

static const char *to_lua_type(const char *parameter_type)
{
    if (str_equal(parameter_type, "strings"))
        return "string[]";
    return is_word_in(parameter_type, "list map") ? "table" : parameter_type;
}

// Merges `parameters` into `globals`. `easyblock` is nullptr for the core parameters.
static void add_parameters(struct map *globals, parameter_list parameters, const char *easyblock)
{
    EACH (entry, parameters) {
        const struct parameter *parameter = *entry;
        if (parameter->unsupported_reason)
            continue;
        struct lua_global *global = map_get_or_create(globals, parameter->name, sizeof *global);
        string_list types = str_split(parameter->type, "|");
        EACH (type, types)
            string_list_add_unique(&global->types, to_lua_type(*type));
        string_list *easyblocks =
            map_get_or_create(&global->easyblocks_by_help, parameter->help, sizeof *easyblocks);
        if (easyblock)
            PUSH(*easyblocks, easyblock);
    }
}

static const char *format_doc_comment(const struct lua_global *global)
{
    string_list paragraphs = {};
    EACH (entry, global->easyblocks_by_help.entries) {
        const string_list *easyblocks = entry->value;
        if (easyblocks->count)
            PUSH(paragraphs,
                 str_format("%s (%s)", entry->key, string_list_join(*easyblocks, ", ")));
        else
            PUSH(paragraphs, entry->key);
    }
    return str_replace(string_list_join(paragraphs, "\n\n"), "\n", "\n---");
}

static const char *format_global_type(struct site_config *site, const char *name,
                                      const struct lua_global *global)
{
    // Another site may add easyblocks and module classes, so any string is accepted too.
    if (str_equal(name, "easyblock"))
        return str_format("%s|string",
                          format_literal_union(definition_list_names(site, &easyblock_kind)));
    if (str_equal(name, "moduleclass"))
        return str_format("%s|string", format_literal_union(str_split(MODULE_CLASSES, " ")));
    if (str_equal(name, "toolchain"))
        return "RecipeToolchain";
    if (str_equal(name, "toolchainopts"))
        return "ToolchainOptions";
    if (str_equal(name, "steps"))
        return "RecipeSteps";
    return string_list_join(global->types, "|");
}

[[nodiscard]] static bool print_classes(struct site_config *site, struct error *error)
{
    puts("---@class RecipeSteps");
    string_list steps = str_split(STEP_NAMES, " ");
    EACH (step, steps)
        printf("---@field before_%1$s? fun(b: Build)\n---@field %1$s? fun(b: Build)\n---@field "
               "after_%1$s? fun(b: Build)\n",
               *step);
    printf("\n---@class RecipeToolchain\n---@field name? %s|string\n---@field version? string\n",
           format_literal_union(definition_list_names(site, &toolchain_kind)));

    puts("\n---@class ToolchainOptions");
    struct map options;
    if (!reference_collect_toolchain_options(site, &options, error))
        return false;
    EACH (entry, options.entries) {
        const char *help = value_get(entry->value, "help")->text;
        if (is_variable_name(entry->key))
            printf("---@field %s? boolean|string %s\n", entry->key,
                   help ? str_replace(help, "\n", " ") : "");
    }
    return true;
}

static const char *format_constant_value(const char *name)
{
    const struct value *value = constant_find_value(name);
    if (!value->text)
        return "{}";
    // The output must be the same on every host.
    if (is_word_in(name, "OS_NAME OS_VERSION SYS_PYTHON_VERSION"))
        return "''";
    return format_lua_literal(value->text);
}

static void print_constants(void)
{
    string_list names = constant_list_names();
    EACH (name, names)
        if (!str_equal(*name, "ARCH")) // the easyblocks' types.lua declares ARCH
            printf("%s = %s\n", *name, format_constant_value(*name));
}

// Prints the bundled definition file at `relative_path` without its header, which ends at the first
// blank line.
[[nodiscard]] static bool print_definition_file(const char *relative_path, struct error *error)
{
    const char *text;
    if (!file_read_text(path_get_bundled(relative_path), NO_SIZE_LIMIT, &text, error))
        return false;
    puts(strstr(text, "\n\n") + 2);
    return true;
}

bool report_lua_definitions(struct site_config *site, struct error *error)
{
    struct map globals = {};
    add_parameters(&globals, core_parameter_list_all(), nullptr);
    string_list easyblock_names = definition_list_names(site, &easyblock_kind);
    EACH (name, easyblock_names) {
        const struct easyblock *easyblock;
        if (!easyblock_find(site, *name, &easyblock, error))
            return false;
        add_parameters(&globals, easyblock->parameters, *name);
    }

    puts("---@meta\n-- Recipes, for lua-language-server. This is the output of `eb-lite "
         "--lua-definitions`.\n");
    if (!print_definition_file("engine/recipe/language.d.lua", error))
        return false;
    if (!print_definition_file("engine/easyblocks/lib/types.lua", error))
        return false;
    if (!print_classes(site, error))
        return false;
    EACH (entry, globals.entries)
        printf("\n---%s\n---@type %s\n%s = nil\n", format_doc_comment(entry->value),
               format_global_type(site, entry->key, entry->value), entry->key);
    puts("");
    print_constants();
    return true;
}
