// Parses PyPI's URLs and the pages of its simple index (PEP 503).
#pragma once

struct pypi_file {
    const char *root_url; // the part of the URL before /packages/source/
    const char *project, *filename;
    bool is_on_pypi; // false for another server with PyPI's layout
};

// Sets `file` from `url`. Returns false unless `url` has the form
// ROOT/packages/source/[LETTER/]PROJECT/FILENAME.
[[nodiscard]] bool pypi_parse_url(const char *url, struct pypi_file *file);
// Returns the URL of the page of `project` in the index at `index_url`.
const char *pypi_get_page_url(const char *index_url, const char *project);
// Returns the link to `filename` on the HTML `page`, without its fragment, or nullptr. If no link
// has exactly that name, one with another spelling of `project` is accepted (PEP 625).
const char *pypi_find_link(const char *page, const char *project, const char *filename);
