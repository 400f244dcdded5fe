// Obtains and unpacks the source archive from which --new generates a recipe.
#pragma once

#include "source/fetch.h"
#include "source/scaffold/scaffold.h"

// Sets the `url` and `filename` of `scaffold` from `location`, which is the URL or the path of an
// archive, and adds any warnings about the URL. Fails if `location` is neither.
[[nodiscard]] bool scaffold_set_archive_location(struct scaffold *scaffold, const char *location,
                                                 struct error *error);

// Downloads `url` to `path`, with the timeout and the number of attempts in `settings`. Fails if
// all attempts fail, or if `settings` is offline and `url` is not a file URL.
[[nodiscard]] bool scaffold_download_archive(const char *url, const char *path,
                                             const struct fetch_settings *settings,
                                             struct error *error);

// Creates `directory`, unpacks the archive at `path` into it, and sets the `source_directory` and
// `sha256` of `scaffold`. Fails if the file is not a valid archive.
[[nodiscard]] bool scaffold_unpack_archive(struct scaffold *scaffold, const char *path,
                                           const char *directory, struct error *error);
