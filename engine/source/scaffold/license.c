// Detects the license of a source from its package metadata, or else from characteristic phrases in
// its license files.
#include "source/scaffold/scaffold.h"

#include "base/directory.h"
#include "base/path.h"
#include "source/file_kind.h"

#include <ctype.h>

// A license's title is searched for in this many bytes at the start of the license file.
constexpr size_t MAX_TITLE_BYTES = 400;
// Copyright notices are searched for in the first bytes of this many source files.
constexpr size_t MAX_NOTICE_FILES = 60;
constexpr size_t MAX_NOTICE_BYTES = 3000;

#define BSD_PREAMBLE "redistribution and use in source and binary forms"

// The first match is used. Titles and phrases are in the form that normalize_words() returns. A
// license whose text mentions other licenses is recognized only by its title.
static const struct license {
    const char *spdx_id, *title, *phrases[3];
} licenses[] = {
    {"AGPL-3.0", "gnu affero general public license version 3", {}},
    {"LGPL-3.0", "gnu lesser general public license version 3", {}},
    {"LGPL-2.1", "gnu lesser general public license version 2 1", {}},
    {"LGPL-2.0", "gnu library general public license version 2", {}},
    {"GPL-3.0", "gnu general public license version 3", {}},
    {"GPL-2.0", "gnu general public license version 2", {}},
    {"Apache-2.0", "apache license version 2 0", {}},
    {"MPL-2.0", "mozilla public license version 2 0", {}},
    {"EPL-2.0", "eclipse public license v 2 0", {}},
    {"BSL-1.0", "boost software license version 1 0", {}},
    {"CC0-1.0", "cc0 1 0 universal", {}},
    {"Artistic-2.0", "the artistic license 2 0", {}},
    {"libpng-2.0", "png reference library license version 2", {}},
    {"BSD-4-Clause", nullptr, {BSD_PREAMBLE, "all advertising materials mentioning"}},
    {"BSD-3-Clause-Open-MPI",
     nullptr,
     {BSD_PREAMBLE, "provide no reassurances that the source code"}},
    {"bzip2-1.0.6", nullptr, {BSD_PREAMBLE, "must not be misrepresented", "bzip2"}},
    {"BSD-3-Clause", nullptr, {BSD_PREAMBLE, "to endorse or promote products"}},
    {"BSD-2-Clause", nullptr, {BSD_PREAMBLE, "in binary form must reproduce"}},
    {"NCSA", nullptr, {"permission is hereby granted free of charge", "to deal with the software"}},
    {"MIT",
     nullptr,
     {"permission is hereby granted free of charge", "shall be included in all copies"}},
    {"ISC",
     nullptr,
     {"distribute this software for any purpose with or without fee",
      "permission notice appear in all copies"}},
    {"Zlib",
     nullptr,
     {"must not be misrepresented", "altered source versions must be plainly marked"}},
    {"Unlicense", nullptr, {"free and unencumbered software released into the public domain"}},
};

#define SPDX_EXPRESSION "([[:alnum:].+ ()-]+)"
static const struct metadata_pattern declared_license_patterns[] = {
    {"PKG-INFO", "^License-Expression: " SPDX_EXPRESSION "$"},
    {"DESCRIPTION", "^License: (MIT)\\b"},
    {"Cargo.toml", "^license *= *\"" SPDX_EXPRESSION "\""},
    {"pyproject.toml", "^license *= *\"" SPDX_EXPRESSION "\""},
    {},
};

// Returns `text` in lower case, with a single space in place of all punctuation and white space.
static const char *normalize_words(const char *text)
{
    char *words = str_to_lower(text);
    for (char *cursor = words; *cursor; cursor++)
        if (!isalnum((unsigned char)*cursor))
            *cursor = ' ';
    return string_list_join(str_split(words, " "), " ");
}

static bool has_all_phrases(const char *words, const struct license *license)
{
    for (size_t i = 0; i < COUNT_OF(license->phrases) && license->phrases[i]; i++)
        if (!strstr(words, license->phrases[i]))
            return false;
    return true;
}

// Returns the SPDX identifier of `license_text`, or nullptr.
static const char *identify_license(const char *license_text)
{
    const char *words = normalize_words(license_text);
    const char *first_words = str_ndup(words, strnlen(words, MAX_TITLE_BYTES));
    for (size_t i = 0; i < COUNT_OF(licenses); i++) {
        const struct license *license = &licenses[i];
        bool has_title = !license->title || strstr(first_words, license->title);
        if (has_title && has_all_phrases(words, license))
            return license->spdx_id;
    }
    return nullptr;
}

// The text of a GNU license is the same for "-only" and "-or-later". The copyright notices in the
// source say which applies.
static bool allows_later_versions(const struct scaffold *scaffold)
{
    string_list paths =
        directory_glob(scaffold->source_directory, "{README*,{,src/,lib/}*.{c,cc,cpp,h,f90,py}}");
    for (size_t i = 0; i < paths.count && i < MAX_NOTICE_FILES; i++) {
        const char *content = scaffold_read_file(scaffold, paths.items[i]);
        const char *words = normalize_words(str_ndup(content, strnlen(content, MAX_NOTICE_BYTES)));
        if (strstr(words, "any later version") || strstr(words, " 0 or later") ||
            strstr(words, " 1 or later"))
            return true;
    }
    return false;
}

// Returns the distinct SPDX identifiers of the license files in the source.
static string_list identify_license_files(const struct scaffold *scaffold)
{
    string_list paths = directory_glob(scaffold->source_directory, "{*,LICEN[CS]ES/*}");
    string_list spdx_ids = {};
    EACH (path, paths) {
        bool is_in_licenses_directory = !str_equal(path_dirname(*path), scaffold->source_directory);
        if (!is_in_licenses_directory && !is_license_path(*path))
            continue;
        const char *spdx_id = identify_license(scaffold_read_file(scaffold, *path));
        if (!spdx_id)
            continue;
        if (strstr(spdx_id, "GPL"))
            spdx_id =
                str_format("%s-%s", spdx_id, allows_later_versions(scaffold) ? "or-later" : "only");
        string_list_add_unique(&spdx_ids, spdx_id);
    }
    return spdx_ids;
}

void scaffold_detect_license(struct scaffold *scaffold)
{
    scaffold->license = scaffold_find_metadata(scaffold, declared_license_patterns);
    if (scaffold->license)
        return;
    string_list spdx_ids = identify_license_files(scaffold);
    if (!spdx_ids.count) {
        PUSH(scaffold->warnings, "the source's license was not recognized");
        return;
    }
    scaffold->license = string_list_join(spdx_ids, " AND ");
    if (spdx_ids.count > 1)
        PUSH(scaffold->warnings, "the source has several licenses; check which apply, and whether "
                                 "they are alternatives");
}
