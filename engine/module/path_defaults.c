#include "module/path_defaults.h"

#include "base/lua_quote.h"

static const struct path_default path_defaults[] = {
    // The XDG Base Directory Specification.
    {"XDG_CONFIG_DIRS", ":", "/etc/xdg"},
    {"XDG_DATA_DIRS", ":", "/usr/local/share:/usr/share"},

    {"CLASSPATH", ":", "."},
    // In current Julia, a final empty entry stands only for the depots of Julia itself.
    {"JULIA_DEPOT_PATH", ":", "~/.julia:"},
    {"PATH", ":", "/usr/local/bin:/usr/bin:/bin"},
    {"R_LIBS_SITE", ":", "%S"}, // R expands it to its own site library
    {"XML_CATALOG_FILES", " ", "/etc/xml/catalog"},
    {"__EGL_VENDOR_LIBRARY_DIRS", ":", "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d"},

    // Lmod writes a final empty entry as two delimiters, which is also the form that Lua requires.
    {"BIBINPUTS", ":", ""},
    {"BSTINPUTS", ":", ""},
    {"EMACSLOADPATH", ":", ""},
    {"GEM_PATH", ":", ""},
    {"INFOPATH", ":", ""},
    {"JULIA_LOAD_PATH", ":", ""},
    {"LUA_CPATH", ";", ""},
    {"LUA_PATH", ";", ""},
    {"MANPATH", ":", ""},
    {"TERMINFO_DIRS", ":", ""},
    {"TEXINPUTS", ":", ""},
};

const struct path_default *path_default_find(const char *variable)
{
    for (size_t i = 0; i < COUNT_OF(path_defaults); i++)
        if (str_equal(path_defaults[i].variable, variable))
            return &path_defaults[i];
    return nullptr;
}

// Lmod does not count references to an empty entry, so a second variable counts the modules. On
// unload, append_path removes its entry. A modulefile that reads the environment under the spider
// would be omitted from the spider cache.
constexpr char KEEP_DEFAULT_FUNCTION[] =
    "-- Keeps the default that applies while a search path is unset.\n"
    "local function keep_default(name, default, delimiter)\n"
    "    if mode() == \"spider\" then return end\n"
    "    local is_unset = (os.getenv(name) or \"\") == \"\"\n"
    "    local counter = \"__EBLITE_DEFAULT_\" .. name\n"
    "    if is_unset or os.getenv(counter) then\n"
    "        append_path(counter, \"1\")\n"
    "        if is_unset or not os.getenv(counter) then append_path(name, default, delimiter) end\n"
    "    end\n"
    "end\n";

void path_default_write(struct buffer *lua, const struct path_default *path_default, bool is_first)
{
    if (is_first)
        buffer_add(lua, KEEP_DEFAULT_FUNCTION);
    buffer_format(lua, "keep_default(\"%s\", %s, \"%s\")\n", path_default->variable,
                  format_lua_literal(path_default->value), path_default->delimiter);
}
