#include "recipe/passwords.h"

#include "base/redact.h"

static void collect_passwords(const struct value *value, string_list *passwords)
{
    if (value->text)
        string_list_add_all(passwords, redact_list_passwords(value->text));
    EACH (item, value->items)
        collect_passwords(*item, passwords);
}

const char *recipe_redact_text(const struct recipe *recipe, const char *text)
{
    string_list passwords = {};
    EACH (entry, recipe->assignments.entries) {
        const struct assignment *assignment = entry->value;
        if (assignment)
            collect_passwords(assignment->value, &passwords);
    }
    // A password that appears in a URL literal is redacted only there, because it may also be an
    // ordinary word of the recipe.
    string_list literal_passwords = redact_list_passwords(text);
    EACH (password, passwords) {
        if (string_list_contains(literal_passwords, *password))
            continue;
        text = str_replace(text, str_format("'%s'", *password), "'***'");
        text = str_replace(text, str_format("\"%s\"", *password), "\"***\"");
    }
    return redact_passwords(text);
}
