#include "recipe/checksum.h"

#include "base/path.h"

static const struct {
    const char *name;
    size_t digit_count;
} algorithms[] = {{"md5", 32}, {"sha1", 40}, {"sha256", 64}, {"sha512", 128}};

// If `algorithm` is nullptr, the length of `text` determines the algorithm.
[[nodiscard]] static bool parse_digest(const char *algorithm, const char *text,
                                       struct checksum *checksum, struct error *error)
{
    const char *digest = str_to_lower(str_trim(text));
    size_t length = strlen(digest);
    bool is_hexadecimal = strspn(digest, "0123456789abcdef") == length;
    for (size_t i = 0; i < COUNT_OF(algorithms) && is_hexadecimal; i++)
        if (length == algorithms[i].digit_count &&
            (!algorithm || str_equal(algorithm, algorithms[i].name))) {
            *checksum = (struct checksum){.algorithm = algorithms[i].name, .digest = digest};
            return true;
        }
    error_set(error, STATUS_BAD_RECIPE, "'%.140s' is not a valid %s checksum", text,
              algorithm ? algorithm : "sha256");
    return fail_with_hint(error,
                          "sha256 has 64 hexadecimal digits, md5 32, sha1 40 and sha512 128; this "
                          "checksum has %zu characters",
                          length);
}

[[nodiscard]] static bool parse_group(const struct value *value, struct checksum *group,
                                      struct error *error)
{
    group->accepts_any = value->kind == VALUE_TUPLE;
    EACH (item, value->items) {
        const struct checksum *member;
        if (!checksum_parse(*item, &member, error))
            return false;
        if (member)
            PUSH(group->members, member);
    }
    return true;
}

bool checksum_parse(const struct value *value, const struct checksum **checksum,
                    struct error *error)
{
    *checksum = nullptr;
    if (value->kind == VALUE_NONE || str_equal(value->text, ""))
        return true;
    if (!value_check_type(value, "string|list", "a checksum", error))
        return false;
    struct checksum *parsed = NEW(struct checksum);
    *checksum = parsed;
    if (value->text)
        return parse_digest(nullptr, value->text, parsed, error);

    const struct value *first = value_get_item(value, 0), *second = value_get_item(value, 1);
    const char *algorithm = value->items.count == 2 && first->text ? str_to_lower(first->text) : "";
    if (str_equal(algorithm, "size")) {
        *parsed = (struct checksum){.algorithm = algorithm, .digest = second->text};
        return value_check_type(second, "integer", "a size", error);
    }
    if (is_word_in(algorithm, "md5 sha1 sha256 sha512"))
        return value_check_type(second, "string", "a checksum", error) &&
               parse_digest(algorithm, second->text, parsed, error);
    if (!parse_group(value, parsed, error))
        return false;
    if (!parsed->members.count)
        *checksum = nullptr;
    return true;
}

static const struct value *find_entry_for_file(const struct value *map, const char *filename)
{
    EACH (key, map->keys)
        if (str_equal(*key, filename) || str_equal(*key, path_basename(filename)))
            return value_get_at_key(map, key);
    return nullptr;
}

bool checksum_select_for_file(const struct value *value, const char *filename,
                              const struct value **selected, struct error *error)
{
    *selected = value;
    if (value->kind == VALUE_MAP) {
        const struct value *entry = find_entry_for_file(value, filename);
        if (!entry)
            return fail(error, STATUS_BAD_RECIPE,
                        "a map among the checksums of %s has entries only for %s", filename,
                        string_list_join(value->keys, ", "));
        return checksum_select_for_file(entry, filename, selected, error);
    }
    if (!value_is_sequence(value))
        return true;
    struct value *copy = NEW(struct value);
    copy->kind = value->kind;
    EACH (item, value->items) {
        const struct value *selected_item;
        if (!checksum_select_for_file(*item, filename, &selected_item, error))
            return false;
        PUSH(copy->items, selected_item);
    }
    *selected = copy;
    return true;
}

bool checksum_is_cryptographic(const struct checksum *checksum)
{
    if (!checksum)
        return false;
    if (checksum->algorithm)
        return !str_equal(checksum->algorithm, "size");
    size_t cryptographic_count = 0;
    EACH (member, checksum->members)
        cryptographic_count += checksum_is_cryptographic(*member);
    // A group of alternatives is as weak as its weakest member.
    if (checksum->accepts_any)
        return cryptographic_count == checksum->members.count;
    return cryptographic_count > 0;
}
