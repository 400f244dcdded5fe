// The settings and the result of fetching a source.
#pragma once

#include "base/string.h"

struct fetch_settings {
    string_list search_path;       // the recipe directories, which often contain the patches too
    string_list source_paths;      // the source caches; downloads are stored in the first
    const char *pins_directory;    // see pins.h
    string_list extra_source_urls; // mirrors with the layout of a source path
    string_list gnu_mirror_urls;
    const char *pypi_index_url;
    int timeout_seconds;
    int max_attempts; // for each URL
    bool offline, ignore_checksums;
    bool for_injection; // --inject-checksums: the checksums in the recipe are not used
};

struct fetched_source {
    const char *path, *sha256;
};
