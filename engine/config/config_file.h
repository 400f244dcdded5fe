// Reads options from INI files, in the format of EasyBuild's config files.
#pragma once

#include "config/options.h"

// Reads ~/.config/eb-lite/config.cfg into `options`, if it exists and --configfiles is not set.
// Fails if the file is malformed, or has an unknown option or an invalid value.
[[nodiscard]] bool config_read_eblite_file(struct options *options, struct error *error);

// Reads the files of --configfiles, or else EasyBuild's default config files, into `options`. Fails
// if a file cannot be read or parsed. An unknown option is an error only if a flag or
// EBLITE_CONFIGFILES specifies the file, and otherwise a warning.
[[nodiscard]] bool config_read_easybuild_files(struct options *options, struct error *error);
