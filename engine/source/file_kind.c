#include "source/file_kind.h"

#include "base/path.h"

bool is_archive_name(const char *filename)
{
    const char *dot = strrchr(filename, '.');
    return dot && is_word_in(str_to_lower(dot + 1),
                             "tar tgz gtgz txz tbz tbz2 tb2 tzst zip 7z gz xz bz2 zst lz lzma z");
}

bool is_license_path(const char *path)
{
    const char *name = str_to_upper(path_basename(path));
    const char *dot = strrchr(name, '.');
    bool has_license_name = str_starts_with(name, "LICENSE") || str_starts_with(name, "LICENCE") ||
                            str_starts_with(name, "COPYING") ||
                            str_starts_with(name, "COPYRIGHT") || str_starts_with(name, "NOTICE");
    bool is_code = dot && is_word_in(dot + 1, "C H CC CPP HPP F F90 O PY PL SH");
    if (!has_license_name || is_code)
        return false;
    return is_file(path) || (is_directory(path) && str_starts_with(name, "LICEN"));
}
