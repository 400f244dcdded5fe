#include "base/key_value.h"

const char *kv_get_key(const char *pair)
{
    return str_ndup(pair, strcspn(pair, "="));
}

const char *kv_get_value(const char *pair)
{
    const char *separator = strchr(pair, '=');
    return separator ? separator + 1 : "";
}

static bool has_key(const char *pair, const char *key)
{
    return str_starts_with(pair, key) && pair[strlen(key)] == '=';
}

const char *kv_list_get(kv_list list, const char *key)
{
    EACH (pair, list)
        if (has_key(*pair, key))
            return kv_get_value(*pair);
    return nullptr;
}

long long kv_list_get_number(kv_list list, const char *key)
{
    const char *text = kv_list_get(list, key);
    long long number;
    return text && str_parse_integer(text, &number) ? number : 0;
}

string_list kv_list_get_all(kv_list list, const char *key)
{
    string_list values = {};
    EACH (pair, list)
        if (has_key(*pair, key))
            PUSH(values, kv_get_value(*pair));
    return values;
}

void kv_list_add(kv_list *list, const char *key, const char *value)
{
    if (value)
        PUSH(*list, str_join_pair(key, "=", value));
}

void kv_list_add_number(kv_list *list, const char *key, long long value)
{
    kv_list_add(list, key, str_format("%lld", value));
}

void kv_list_add_each(kv_list *list, const char *key, string_list values)
{
    EACH (value, values)
        kv_list_add(list, key, *value);
}

void kv_list_set(kv_list *list, const char *key, const char *value)
{
    kv_list updated = {};
    EACH (pair, *list)
        if (!has_key(*pair, key))
            PUSH(updated, *pair);
    kv_list_add(&updated, key, value);
    *list = updated;
}

void kv_list_prepend(kv_list *list, const char *key, const char *value, const char *separator)
{
    const char *current_value = kv_list_get(*list, key);
    kv_list_set(list, key,
                str_is_nonempty(current_value)
                    ? str_format("%s%s%s", value, separator, current_value)
                    : value);
}

struct buffer kv_list_pack(kv_list list)
{
    struct buffer packed = {};
    EACH (pair, list)
        buffer_add_bytes(&packed, *pair, strlen(*pair) + 1);
    return packed;
}

kv_list kv_list_unpack(const char *bytes, size_t length)
{
    kv_list list = {};
    for (size_t offset = 0; offset < length;) {
        size_t pair_length = strnlen(bytes + offset, length - offset);
        PUSH(list, str_ndup(bytes + offset, pair_length));
        offset += pair_length + 1;
    }
    return list;
}
