#include "report/reference.h"

#include "base/step.h"
#include "recipe/constants.h"
#include "recipe/easyblock.h"
#include "recipe/template.h"
#include "recipe/toolchain.h"

#include <stdio.h>

void reference_print_row(string_list cells)
{
    EACH (cell, cells)
        printf("| %s ", str_replace(*cell, "|", "\\|"));
    puts("|");
}

void reference_print_table_header(const char *title, const char *columns)
{
    putchar('\n');
    if (title)
        printf("## %s\n\n", title);
    string_list names = str_split(columns, "|");
    reference_print_row(names);
    EACH (name, names)
        fputs("|---", stdout);
    puts("|");
}

const char *reference_format_names(const char *names)
{
    return *names ? str_format("`%s`", str_replace(names, " ", "`, `")) : "";
}

// Returns a boolean or a non-empty scalar `value` for a table cell, and "" for any other value.
static const char *format_value_cell(const struct value *value)
{
    if (value->kind == VALUE_BOOLEAN)
        return value_describe(value);
    return str_is_nonempty(value->text) ? str_format("`%s`", value->text) : "";
}

static void print_parameter_table(const char *title, parameter_list parameters)
{
    reference_print_table_header(title, "Parameter|Type|Default|Meaning");
    EACH (entry, parameters) {
        const struct parameter *parameter = *entry;
        const char *help = parameter->help;
        if (parameter->is_per_pass)
            help = str_format("%s With a list, the package is built once for each item.", help);
        reference_print_row(STRING_LIST(reference_format_names(parameter->name),
                                        str_replace(parameter->type, "|", " or "),
                                        format_value_cell(parameter->default_value), help));
    }
}

void reference_print_parameters(void)
{
    print_parameter_table("Parameters", core_parameter_list_all());
    printf("\nSteps: %s.\n\nModule classes: %s.\n", reference_format_names(STEP_NAMES),
           reference_format_names(MODULE_CLASSES));
}

void reference_print_templates(void)
{
    size_t count;
    const struct template_help *templates = template_get_help_table(&count);
    reference_print_table_header("Templates", "Name in `%(...)s`|Value");
    for (size_t i = 0; i < count; i++) {
        const char *help = templates[i].help;
        if (templates[i].is_build_time)
            help = str_format("%s The value is available only during a build.", help);
        reference_print_row(STRING_LIST(reference_format_names(templates[i].names), help));
    }
}

void reference_print_constants(void)
{
    reference_print_table_header("Constants", "Constant|Value");
    reference_print_row(STRING_LIST("`SYSTEM`", "The system toolchain."));
    reference_print_row(STRING_LIST("`ARCH`, `OS_NAME`, `OS_VERSION`",
                                    "The host's architecture, and the name and version of its "
                                    "operating system."));
    string_list names = constant_list_names();
    EACH (name, names) {
        const char *text = string_list_join(value_to_strings(constant_find_value(*name)), "`, `");
        // The sentence after the table covers these file name constants.
        bool is_suffix_variant = strstr(text, "%(version)s") && !strstr(text, "://") &&
                                 !str_starts_with(*name, "SOURCE_") &&
                                 !str_ends_with(*name, "_TAR_GZ");
        if (!is_suffix_variant && !is_word_in(*name, "SYSTEM ARCH OS_NAME OS_VERSION"))
            reference_print_row(
                STRING_LIST(reference_format_names(*name), str_format("`%s`", text)));
    }
    puts("\nThe constants that start with `SOURCELOWER_`, `VERSION_` and `V_VERSION_` exist with "
         "every suffix that is listed for `SOURCE_`.");
}

bool reference_print_easyblocks(struct site_config *site, struct error *error)
{
    puts("\n## Easyblocks");
    string_list names = definition_list_names(site, &easyblock_kind);
    EACH (name, names) {
        const struct easyblock *easyblock;
        if (!easyblock_find(site, *name, &easyblock, error))
            return false;
        printf("\n### %s\n\n%s", *name, easyblock->description);
        if (easyblock->parent)
            printf(" It also has the parameters of %s.", easyblock->parent->name);
        putchar('\n');
        if (easyblock->parameters.count)
            print_parameter_table(nullptr, easyblock->parameters);
    }
    return true;
}

bool reference_collect_toolchain_options(struct site_config *site, struct map *options,
                                         struct error *error)
{
    *options = (struct map){};
    string_list names = definition_list_names(site, &toolchain_kind);
    EACH (name, names) {
        const struct toolchain *toolchain;
        if (!toolchain_find(site, *name, &toolchain, error))
            return false;
        EACH (option, toolchain->options) {
            const char *option_name = value_get(*option, "name")->text;
            if (!map_get(options, option_name))
                map_put(options, option_name, *option);
        }
    }
    return true;
}

bool reference_print_toolchains(struct site_config *site, struct error *error)
{
    reference_print_table_header("Toolchains", "Toolchain|Subtoolchains|Description");
    string_list names = definition_list_names(site, &toolchain_kind);
    EACH (name, names) {
        const struct toolchain *toolchain;
        if (!toolchain_find(site, *name, &toolchain, error))
            return false;
        const char *subtoolchains = string_list_join(toolchain->subtoolchains, " ");
        reference_print_row(STRING_LIST(reference_format_names(*name),
                                        reference_format_names(subtoolchains),
                                        toolchain->description));
    }

    struct map options;
    if (!reference_collect_toolchain_options(site, &options, error))
        return false;
    reference_print_table_header(nullptr, "Key in `toolchainopts`|Default|Flags|Meaning");
    EACH (entry, options.entries) {
        const struct value *option = entry->value;
        const struct value *help =
            value_or_default(value_get(option, "help"), value_new_string(""));
        reference_print_row(STRING_LIST(reference_format_names(entry->key),
                                        format_value_cell(value_get(option, "default")),
                                        format_value_cell(value_get(option, "flags")), help->text));
    }
    return true;
}
