// eb-lite-markdown: renders Markdown notes as HTML for --library. It is a helper program; see
// base/helper.h.
#include "base/helper.h"
#include "base/regex.h"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <stdlib.h>

// The page itself uses <h1> and <h2>.
static constexpr int MIN_HEADING_LEVEL = 3;
static constexpr int MAX_HEADING_LEVEL = 6;

// Returns true if `line` starts an MkDocs admonition, such as `!!! note "Title"`. Then sets
// `indent` to its leading spaces, and `title` to its title or else its type.
static bool parse_admonition(const char *line, const char **indent, const char **title)
{
    if (!strstr(line, "!!!") && !strstr(line, "??"))
        return false;
    string_list groups =
        regex_match(line, "^( *)(!!!|\\?\\?\\?\\+?) *([[:alpha:]]+)( +\"(.*)\")? *$");
    if (!groups.count)
        return false;
    *indent = groups.items[1];
    *title = *groups.items[5] ? groups.items[5] : groups.items[3];
    return true;
}

// Rewrites each admonition in `text`, with its indented body, as a block quote.
static const char *convert_admonitions(const char *text)
{
    string_list lines = str_split_lines(text);
    const char *indent = nullptr; // of the current admonition; nullptr outside one
    EACH (line, lines) {
        const char *title;
        if (parse_admonition(*line, &indent, &title)) {
            *line = str_format("\n%s> **%s**\n%s>", indent, title, indent);
            continue;
        }
        if (!indent)
            continue;
        const char *body_indent = str_format("%s    ", indent);
        if (str_starts_with(*line, body_indent)) {
            *line = str_format("%s> %s", indent, *line + strlen(body_indent));
        } else if (!*str_trim(*line)) {
            *line = str_format("%s> ", indent);
        } else {
            *line = str_format("\n%s", *line);
            indent = nullptr;
        }
    }
    return string_list_join(lines, "\n");
}

static cmark_node *create_literal_node(cmark_node_type type, const char *text)
{
    cmark_node *node = cmark_node_new(type);
    cmark_node_set_literal(node, text);
    return node;
}

static void replace_node(cmark_node *node, cmark_node *replacement)
{
    cmark_node_replace(node, replacement);
    cmark_node_free(node);
}

// A browser would fetch an image from another site.
static void replace_image_with_link(cmark_node *image)
{
    cmark_node *link = cmark_node_new(CMARK_NODE_LINK);
    cmark_node_set_url(link, cmark_node_get_url(image));
    if (!cmark_node_first_child(image))
        cmark_node_append_child(link, create_literal_node(CMARK_NODE_TEXT, "image"));
    while (cmark_node_first_child(image))
        cmark_node_append_child(link, cmark_node_first_child(image));
    replace_node(image, link);
}

// Raw HTML is displayed literally, because notes use placeholders such as <project>. An HTML
// comment is not replaced, and the renderer omits it.
static void replace_html_with_text(cmark_node *node, cmark_node_type replacement_type)
{
    const char *text = str_trim(cmark_node_get_literal(node));
    if (!str_starts_with(text, "<!--") || !str_ends_with(text, "-->"))
        replace_node(node, create_literal_node(replacement_type, text));
}

// LUMI's notes link to another package's page as ../../z/zlib/index.md.
static void rewrite_package_link(cmark_node *link)
{
    const char *url = cmark_node_get_url(link);
    if (!str_starts_with(url, "../../"))
        return;
    string_list groups = regex_match(url, "^\\.\\./\\.\\././([^/#]+)(/|/index\\.md)?(#.*)?$");
    if (groups.count)
        cmark_node_set_url(link, str_format("./%s.html", groups.items[1]));
}

static void shift_heading(cmark_node *heading, int level_shift)
{
    int level = cmark_node_get_heading_level(heading) + level_shift;
    if (level < MIN_HEADING_LEVEL)
        level = MIN_HEADING_LEVEL;
    if (level > MAX_HEADING_LEVEL)
        level = MAX_HEADING_LEVEL;
    cmark_node_set_heading_level(heading, level);
}

static void transform_node(cmark_node *node, int level_shift)
{
    cmark_node_type type = cmark_node_get_type(node);
    if (type == CMARK_NODE_HEADING)
        shift_heading(node, level_shift);
    else if (type == CMARK_NODE_LINK)
        rewrite_package_link(node);
    else if (type == CMARK_NODE_IMAGE)
        replace_image_with_link(node);
    else if (type == CMARK_NODE_HTML_INLINE)
        replace_html_with_text(node, CMARK_NODE_TEXT);
    else if (type == CMARK_NODE_HTML_BLOCK)
        replace_html_with_text(node, CMARK_NODE_CODE_BLOCK);
}

static void transform_document(cmark_node *document)
{
    // The page has its own heading for the note, so the note's title is removed.
    cmark_node *first_node = cmark_node_first_child(document);
    bool has_title = cmark_node_get_heading_level(first_node) == 1;
    if (has_title)
        cmark_node_free(first_node);
    // The nodes are listed first, because replacing one would invalidate the iterator.
    LIST(cmark_node *) nodes = {};
    cmark_iter *iterator = cmark_iter_new(document);
    for (cmark_event_type event; (event = cmark_iter_next(iterator)) != CMARK_EVENT_DONE;)
        if (event == CMARK_EVENT_ENTER)
            PUSH(nodes, cmark_iter_get_node(iterator));
    cmark_iter_free(iterator);
    int top_level = has_title ? 2 : 1;
    EACH (node, nodes)
        transform_node(*node, MIN_HEADING_LEVEL - top_level);
}

static const char *render_html(const char *markdown)
{
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_DEFAULT);
    string_list extensions = STRING_LIST("table", "strikethrough", "autolink");
    EACH (name, extensions)
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(*name));
    markdown = convert_admonitions(markdown);
    cmark_parser_feed(parser, markdown, strlen(markdown));
    cmark_node *document = cmark_parser_finish(parser);
    transform_document(document);
    // With the default options, cmark also drops the links that could run a script.
    char *html =
        cmark_render_html(document, CMARK_OPT_DEFAULT, cmark_parser_get_syntax_extensions(parser));
    const char *copy = str_dup(html);
    free(html);
    cmark_node_free(document);
    cmark_parser_free(parser);
    return copy;
}

[[nodiscard]] static bool render_documents(const struct message *request,
                                           struct reply_payload *reply, struct error *)
{
    cmark_gfm_core_extensions_ensure_registered();
    EACH (document, request->documents)
        PUSH(reply->documents, render_html(*document));
    return true;
}

int main(void)
{
    return helper_serve("eb-lite-markdown", render_documents);
}
