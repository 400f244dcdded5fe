#include "plan/dependency_filter.h"

#include "recipe/naming.h"
#include "recipe/version_compare.h"

// Converts `text`, which is VERSION or LOW:HIGH, into the `conditions` of a version range.
[[nodiscard]] static bool parse_version_bounds(const char *text, string_list *conditions,
                                               struct error *error)
{
    const char *bounds = str_replace(str_replace(text, "[", ""), "]", "");
    const char *colon = strchr(bounds, ':');
    if (!colon) {
        PUSH(*conditions, str_format("==%s", text));
        return name_check(text, "version", error);
    }
    const char *low = str_ndup(bounds, (size_t)(colon - bounds)), *high = colon + 1;
    if ((*low && !name_check(low, "version", error)) ||
        (*high && !name_check(high, "version", error)))
        return false;
    if (*low)
        PUSH(*conditions, str_format("%s%s", str_starts_with(text, "]") ? ">" : ">=", low));
    if (*high)
        PUSH(*conditions, str_format("%s%s", str_ends_with(text, "[") ? "<" : "<=", high));
    if (*low && *high && !version_range_contains(str_format("<=%s", high), low))
        return fail(error, STATUS_OPTION, "the lower bound %s is above the upper bound %s", low,
                    high);
    return true;
}

bool dependency_filter_parse(string_list items, kv_list *filter, struct error *error)
{
    EACH (item, items) {
        const char *equals = strchr(*item, '='), *name = str_ndup(*item, strcspn(*item, "="));
        string_list conditions = {};
        if (!name_check(name, "name", error) ||
            (equals && !parse_version_bounds(equals + 1, &conditions, error))) {
            error_set_context(error, STATUS_OPTION, "cannot filter '%s'", *item);
            return fail_with_hint(error, "--filter-deps takes items such as zlib, zlib=1.3 or "
                                         "zlib=[1.2:1.4[");
        }
        kv_list_set(filter, name, string_list_join(conditions, ","));
    }
    return true;
}

bool dependency_filter_matches(kv_list filter, const char *name, const char *version)
{
    const char *range = kv_list_get(filter, name);
    return range && (!*range || version_range_contains(range, version));
}
