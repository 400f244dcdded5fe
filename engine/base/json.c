#include "base/json.h"

#include <stdlib.h>

static const char *repair_utf8(const char *text)
{
    size_t length = strlen(text);
    if (utf8_get_valid_length(text, length) == length)
        return text;
    struct buffer repaired = {};
    for (const char *end = text + length; text < end; text++) {
        size_t valid_length = utf8_get_valid_length(text, (size_t)(end - text));
        buffer_add_bytes(&repaired, text, valid_length);
        text += valid_length;
        if (text < end)
            buffer_add(&repaired, "\xef\xbf\xbd");
    }
    return buffer_get_string(&repaired);
}

json_t *json_from_string(const char *text)
{
    return text ? json_string_nocheck(repair_utf8(text)) : json_null();
}

json_t *json_from_string_list(string_list texts)
{
    json_t *array = json_array();
    EACH (text, texts)
        json_array_append_new(array, json_from_string(*text));
    return array;
}

void json_put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, repair_utf8(key), value);
}

static int append_to_buffer(const char *bytes, size_t length, void *buffer)
{
    buffer_add_bytes(buffer, bytes, length);
    return 0;
}

const char *json_serialize(json_t *json, size_t flags)
{
    struct buffer text = {};
    json_dump_callback(json, append_to_buffer, &text, flags);
    json_decref(json);
    return buffer_get_string(&text);
}

const char *json_get_string(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return str_dup(text ? text : "");
}

string_list json_get_string_list(const json_t *object, const char *key)
{
    string_list texts = {};
    const json_t *array = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            PUSH(texts, str_dup(json_string_value(json_array_get(array, i))));
    return texts;
}

static void *allocate_in_arena(size_t size)
{
    return arena_allocate_uninitialized(size, alignof(max_align_t));
}

static void skip_free(void *)
{
}

void json_use_arena(bool enabled)
{
    if (enabled)
        json_set_alloc_funcs(allocate_in_arena, skip_free);
    else
        json_set_alloc_funcs(malloc, free);
}
