// HTML escaping, and the markup that all pages of the website share.
#pragma once

#include "base/string.h"

// Identifies the pages that eb-lite may replace or remove.
#define HTML_GENERATOR_TAG "<meta name=\"generator\" content=\"eb-lite\">"
// The subdirectory of the website that contains the package pages.
#define PACKAGE_DIRECTORY "packages"

// Returns `text` with passwords redacted, escaped for an element's content or for an attribute in
// double quotes.
const char *html_escape(const char *text);

// Returns a link to `url` without its credentials. If the scheme is not HTTP, HTTPS or FTP, returns
// `url` as escaped text.
const char *html_format_link(const char *url);

// Appends to `page` the markup up to the <body> tag, with the plain-text `title`. `root` is the
// relative path from the page to the top of the website: either empty or ending in a slash.
void html_begin_page(struct buffer *page, const char *title, const char *root);

// Appends the closing tags to `page`, and returns its content.
const char *html_end_page(struct buffer *page);
