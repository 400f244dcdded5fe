#include "recipe/constants.h"

#include "base/file.h"
#include "base/key_value.h"
#include "base/path.h"

#include <sys/utsname.h>

#define GITHUB_URL "https://github.com/%(github_account)s/"
#define BITBUCKET_URL "https://bitbucket.org/%(bitbucket_account)s/%(namelower)s/"
#define XORG_URL "https://xorg.freedesktop.org/archive/individual/"

// How much of /etc/os-release or of a header is searched.
constexpr size_t MAX_SEARCHED_BYTES = 8192;

struct constant {
    const char *name, *value;
};

static const struct constant string_constants[] = {
    {"EXTERNAL_MODULE", EXTERNAL_MODULE_MARKER},
    {"SHLIB_EXT", "so"},
    {"OS_TYPE", "Linux"},
    {"MODULE_LOAD_ENV_HEADERS", "CPP_HEADERS"},
    {"OS_PKG_OPENSSL_BIN", "openssl"},
    {"GOOGLECODE_SOURCE", "http://%(namelower)s.googlecode.com/files"},
    {"APACHE_SOURCE", "https://archive.apache.org/dist/%(namelower)s"},
    {"BITBUCKET_DOWNLOADS", BITBUCKET_URL "downloads"},
    {"BITBUCKET_SOURCE", BITBUCKET_URL "get"},
    {"CRAN_SOURCE", "https://cran.r-project.org/src/contrib"},
    {"FTPGNOME_SOURCE",
     "https://ftp.gnome.org/pub/GNOME/sources/%(namelower)s/%(version_major_minor)s"},
    {"GITHUB_LOWER_RELEASE", GITHUB_URL "%(namelower)s/releases/download/v%(version)s"},
    {"GITHUB_LOWER_SOURCE", GITHUB_URL "%(namelower)s/archive"},
    {"GITHUB_RELEASE", GITHUB_URL "%(name)s/releases/download/v%(version)s"},
    {"GITHUB_SOURCE", GITHUB_URL "%(name)s/archive"},
    {"GNU_FTP_SOURCE", "https://ftp.gnu.org/gnu/%(namelower)s"},
    {"GNU_SAVANNAH_SOURCE", "https://download-mirror.savannah.gnu.org/releases/%(namelower)s"},
    {"GNU_SOURCE", "https://ftpmirror.gnu.org/gnu/%(namelower)s"},
    {"LAUNCHPAD_SOURCE",
     "https://launchpad.net/%(namelower)s/%(version_major_minor)s.x/%(version)s/+download/"},
    {"PYPI_LOWER_SOURCE",
     "https://pypi.python.org/packages/source/%(nameletterlower)s/%(namelower)s"},
    {"PYPI_SOURCE", "https://pypi.python.org/packages/source/%(nameletter)s/%(name)s"},
    {"R_SOURCE", "https://cran.r-project.org/src/base/R-%(version_major)s"},
    {"SOURCEFORGE_SOURCE", "https://download.sourceforge.net/%(namelower)s"},
    {"XORG_DATA_SOURCE", XORG_URL "data/"},
    {"XORG_LIB_SOURCE", XORG_URL "lib/"},
    {"XORG_PROTO_SOURCE", XORG_URL "proto/"},
    {"XORG_UTIL_SOURCE", XORG_URL "util/"},
    {"XORG_XCB_SOURCE", XORG_URL "xcb/"},
};

// Each value lists the names that Linux distributions use for one package.
static const struct constant os_package_constants[] = {
    {"OS_PKG_IBVERBS_DEV", "libibverbs-dev libibverbs-devel rdma-core-devel"},
    {"OS_PKG_OPENSSL_DEV", "openssl-devel libssl-dev libopenssl-devel"},
    {"OS_PKG_OPENSSL_LIB", "libssl libopenssl"},
    {"OS_PKG_PAM_DEV", "pam-devel libpam0g-dev"},
};

// The constants for the parameter software_license.
constexpr char LICENSE_CONSTANTS[] = "GCC GCCOld GPLv2 GPLv3 Libpng Unknown VeryRestrictive";

// Every combination of a stem and an extension is a constant, such as SOURCELOWER_TAR_GZ.
static const struct constant filename_stems[] = {
    {"SOURCE", "%(name)s-%(version)s"},
    {"SOURCELOWER", "%(namelower)s-%(version)s"},
    {"VERSION", "%(version)s"},
    {"V_VERSION", "v%(version)s"},
};
static const struct constant filename_extensions[] = {
    {"_TAR_GZ", ".tar.gz"},
    {"_TAR_XZ", ".tar.xz"},
    {"_TAR_BZ2", ".tar.bz2"},
    {"_TAR_Z", ".tar.Z"},
    {"_TAR", ".tar"},
    {"_TGZ", ".tgz"},
    {"_TXZ", ".txz"},
    {"_TBZ2", ".tbz2"},
    {"_TB2", ".tb2"},
    {"_GTGZ", ".gtgz"},
    {"_ZIP", ".zip"},
    {"_XZ", ".xz"},
    {"_WHL", "-py2.py3-none-any.whl"},
    {"_PY2_WHL", "-py2-none-any.whl"},
    {"_PY3_WHL", "-py3-none-any.whl"},
};

const char *host_get_architecture(void)
{
    static struct utsname host;
    if (!*host.machine)
        uname(&host);
    return host.machine;
}

const struct value *host_select_architecture_entry(const struct value *map)
{
    return value_or_default(value_get(map, str_format("arch=%s", host_get_architecture())),
                            value_get(map, "arch=*"));
}

static const char *read_os_release_value(const char *key)
{
    const char *text = file_read_range("/etc/os-release", 0, MAX_SEARCHED_BYTES).bytes;
    const char *value = kv_list_get(str_split_lines(text), key);
    return value ? str_replace(value, "\"", "") : "unknown";
}

// Determines the version without running Python. The name of the executable has only the major and
// minor version, so the header is preferred if it is installed.
static const char *detect_system_python_version(void)
{
    const char *path = path_realpath("/usr/bin/python3");
    if (!path || !str_starts_with(path_basename(path), "python"))
        return "unknown";
    const char *program_name = path_basename(path);
    const char *header = str_format("/usr/include/%s/patchlevel.h", program_name);
    const char *definition =
        strstr(file_read_range(header, 0, MAX_SEARCHED_BYTES).bytes, "#define PY_VERSION ");
    string_list words = str_split(definition, " \t\"+\n");
    return words.count > 2 ? words.items[2] : program_name + strlen("python");
}

static const char *find_filename_constant(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(filename_stems); i++) {
        const struct constant *stem = &filename_stems[i];
        if (!str_starts_with(name, stem->name))
            continue;
        for (size_t j = 0; j < COUNT_OF(filename_extensions); j++)
            if (str_equal(name + strlen(stem->name), filename_extensions[j].name))
                return str_format("%s%s", stem->value, filename_extensions[j].value);
    }
    return nullptr;
}

static const char *find_string_constant(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(string_constants); i++)
        if (str_equal(name, string_constants[i].name))
            return string_constants[i].value;
    const char *filename = find_filename_constant(name);
    if (filename)
        return filename;
    if (is_word_in(name, LICENSE_CONSTANTS))
        return str_format("License%s", name);
    if (str_equal(name, "SYS_PYTHON_VERSION"))
        return detect_system_python_version();
    if (str_equal(name, "ARCH"))
        return host_get_architecture();
    if (str_equal(name, "OS_NAME"))
        return read_os_release_value("ID");
    if (str_equal(name, "OS_VERSION"))
        return read_os_release_value("VERSION_ID");
    return nullptr;
}

const struct value *constant_find_value(const char *name)
{
    if (str_equal(name, "SYSTEM")) {
        struct value *toolchain = NEW(struct value);
        toolchain->kind = VALUE_MAP;
        value_put(toolchain, "name", value_new_string(SYSTEM_TOOLCHAIN));
        value_put(toolchain, "version", value_new_string(SYSTEM_TOOLCHAIN));
        return toolchain;
    }
    for (size_t i = 0; i < COUNT_OF(os_package_constants); i++)
        if (str_equal(name, os_package_constants[i].name)) {
            struct value *alternatives = NEW(struct value);
            alternatives->kind = VALUE_TUPLE;
            string_list packages = str_split(os_package_constants[i].value, " ");
            EACH (package, packages)
                PUSH(alternatives->items, value_new_string(*package));
            return alternatives;
        }
    const char *text = find_string_constant(name);
    return text ? value_new_string(text) : nullptr;
}

string_list constant_list_names(void)
{
    string_list names =
        STRING_LIST("SYSTEM", "ARCH", "OS_NAME", "OS_VERSION", "SYS_PYTHON_VERSION");
    string_list_add_all(&names, str_split(LICENSE_CONSTANTS, " "));
    for (size_t i = 0; i < COUNT_OF(os_package_constants); i++)
        PUSH(names, os_package_constants[i].name);
    for (size_t i = 0; i < COUNT_OF(string_constants); i++)
        PUSH(names, string_constants[i].name);
    for (size_t i = 0; i < COUNT_OF(filename_stems); i++)
        for (size_t j = 0; j < COUNT_OF(filename_extensions); j++)
            PUSH(names, str_format("%s%s", filename_stems[i].name, filename_extensions[j].name));
    return names;
}
