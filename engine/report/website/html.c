#include "report/website/html.h"

#include "base/redact.h"
#include "source/url_util.h"

const char *html_escape(const char *text)
{
    static const char special_characters[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    text = redact_passwords(text);
    if (!strpbrk(text, special_characters))
        return text;
    struct buffer escaped = {};
    while (*text) {
        size_t length = strcspn(text, special_characters);
        buffer_add_bytes(&escaped, text, length);
        text += length;
        if (*text)
            buffer_add(&escaped,
                       entities[strchr(special_characters, *text++) - special_characters]);
    }
    return buffer_get_string(&escaped);
}

const char *html_format_link(const char *url)
{
    const char *escaped_url = html_escape(url_strip_credentials(str_trim(url)));
    if (!url_has_scheme(escaped_url, "https http ftp"))
        return html_escape(url);
    return str_format("<a href=\"%s\">%s</a>", escaped_url, escaped_url);
}

// The Content-Security-Policy backs up the escaping: a page cannot run an inline script or contact
// another host.
void html_begin_page(struct buffer *page, const char *title, const char *root)
{
    buffer_format(
        page,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n" HTML_GENERATOR_TAG
        "\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta name=\"color-scheme\" content=\"light dark\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
        "'self' file:; script-src 'self' file:\">\n"
        "<title>%s</title>\n<link rel=\"stylesheet\" href=\"%sstyle.css\">\n<script defer "
        "src=\"%ssite.js\"></script>\n</head>\n<body>\n",
        html_escape(title), root, root);
}

const char *html_end_page(struct buffer *page)
{
    buffer_add(page, "</body>\n</html>\n");
    return buffer_get_string(page);
}
