#include "report/graph.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

#include <stdlib.h>

static const char *format_node_id(const struct package *package, bool with_version)
{
    const char *name = with_version ? package->module : package->name;
    if (package->is_external)
        name = str_format("%s (EXT)", package->module);
    return str_format("\"%s\"", str_replace(str_replace(name, "\\", "\\\\"), "\"", "\\\""));
}

static bool has_duplicate_names(package_list packages)
{
    struct map node_ids = {};
    EACH (package, packages)
        map_put(&node_ids, format_node_id(*package, false), *package);
    return node_ids.entries.count < packages.count;
}

static struct buffer format_dot_graph(package_list packages)
{
    bool with_version = has_duplicate_names(packages);
    struct buffer graph = {};
    buffer_add(&graph, "digraph graphname {\n");
    EACH (package, packages) {
        const char *node = format_node_id(*package, with_version);
        buffer_format(&graph, "%s;\n", node);
        EACH (dependency, (*package)->runtime_dependencies)
            buffer_format(&graph, "%s -> %s;\n", node, format_node_id(*dependency, with_version));
        EACH (dependency, (*package)->build_dependencies)
            buffer_format(&graph, "%s -> %s [arrowhead=diamond, color=blue, style=dotted];\n", node,
                          format_node_id(*dependency, with_version));
    }
    buffer_add(&graph, "}\n");
    return graph;
}

bool graph_write_file(package_list packages, const char *path, struct error *error)
{
    struct buffer graph = format_dot_graph(packages);
    const char *suffix = strrchr(path_basename(path), '.');
    if (!suffix || is_word_in(suffix, ".dot .gv"))
        return file_write_text(path, buffer_get_string(&graph), error);

    const char *program = path_find_program("dot", getenv("PATH"));
    if (!program) {
        error_set(error, STATUS_HOST, "a %s file requires Graphviz's `dot`, which is not on PATH",
                  suffix);
        return fail_with_hint(error, "a .dot file can be written without Graphviz");
    }
    struct buffer image = {}, diagnostics = {};
    struct process dot = {.arguments = STRING_LIST(program, str_format("-T%s", suffix + 1)),
                          .environment = process_get_environment(),
                          .input = &graph,
                          .output = &image,
                          .diagnostics = &diagnostics};
    if (!process_run(&dot, error))
        return false;
    if (dot.wait_status)
        return fail(error, STATUS_GENERAL, "cannot write %s: dot %s: %s", path,
                    format_wait_status(dot.wait_status), str_trim(buffer_get_string(&diagnostics)));
    return file_write(path, image.bytes, image.length, 0666, error);
}
