// Classifies the files of a source by their names.
#pragma once

// Returns whether `filename` has the extension of an archive or of a compressed file.
bool is_archive_name(const char *filename);
// Returns whether `path` is an existing file or directory with a conventional name for license
// texts, such as LICENSE, COPYING or NOTICE. Source code with such a name is excluded.
bool is_license_path(const char *path);
