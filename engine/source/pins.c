#include "source/pins.h"

#include "base/file.h"

constexpr size_t MAX_PINS_FILE_BYTES = 1024 * 1024;

kv_list pins_read(const char *path)
{
    struct buffer content = {};
    (void)file_read(path, MAX_PINS_FILE_BYTES, &content, &(struct error){});
    return str_split(buffer_get_string(&content), " \r\n");
}

const char *pins_get_value(const char *path, const char *key)
{
    return kv_list_get(pins_read(path), key);
}

bool pins_set_value(const char *path, const char *key, const char *value, struct error *error)
{
    kv_list pins = pins_read(path);
    kv_list_set(&pins, key, value);
    return file_write_text(path, str_format("%s\n", string_list_join(pins, "\n")), error);
}

bool pins_update_value(const char *path, const char *key, const char *value, struct error *error)
{
    if (str_equal(pins_get_value(path, key), value))
        return true;
    return pins_set_value(path, key, value, error);
}
