// Draws the dependency graph of a module as SVG, in columns from left to right. An edge that other
// edges imply is omitted (the transitive reduction).
#include "report/website/html.h"
#include "report/website/model.h"

#include <stdint.h>

// A level of indirect dependencies is added only if the graph then has at most this many nodes.
static constexpr int PREFERRED_MAX_NODES = 16;
// The direct dependencies are limited only by the width of a node_set.
static constexpr int MAX_NODES = 64;
static constexpr int ROOT_INDEX = 0;

// These sizes are in pixels, for the font that style.css sets.
static constexpr int BOX_HEIGHT = 36;
static constexpr int ROW_HEIGHT = 44;
static constexpr int COLUMN_GAP = 36;
static constexpr int PADDING = 8;
static constexpr int TEN_CHARACTERS_WIDTH = 73;

// Has one bit for each node index.
typedef uint64_t node_set;

struct node {
    const struct website_module *module;
    node_set children;    // the targets of the edges that are drawn
    node_set descendants; // all nodes that this node leads to
    bool is_build_only;
    bool is_on_stack, has_edges; // the state of compute_edges()
    bool is_positioned;          // the state of assign_rows()
    int column, x, y;
};

struct graph {
    struct node nodes[MAX_NODES];
    int node_count;
    bool is_truncated; // some dependencies have no node
    int column_widths[MAX_NODES], column_heights[MAX_NODES];
};

static node_set get_node_bit(int index)
{
    return (node_set)1 << index;
}

static bool has_child(const struct node *node, int index)
{
    return node->children & get_node_bit(index);
}

static int get_max(int a, int b)
{
    return a > b ? a : b;
}

// Returns the index of the node for `module`, or -1.
static int find_node(const struct graph *graph, const struct website_module *module)
{
    for (int i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].module == module)
            return i;
    return -1;
}

static void add_node(struct graph *graph, const struct website_module *module, bool is_build_only)
{
    if (find_node(graph, module) >= 0)
        return;
    if (graph->node_count == MAX_NODES)
        graph->is_truncated = true;
    else
        graph->nodes[graph->node_count++] =
            (struct node){.module = module, .is_build_only = is_build_only};
}

// Adds `root` and its direct dependencies, and then the run-time dependencies level by level.
static void select_nodes(struct graph *graph, const struct website_module *root)
{
    add_node(graph, root, false);
    EACH (dependency, root->runtime_dependencies)
        add_node(graph, *dependency, false);
    EACH (dependency, root->build_dependencies)
        add_node(graph, *dependency, true);
    int level_start = ROOT_INDEX + 1;
    while (level_start < graph->node_count) {
        int level_end = graph->node_count;
        for (int i = level_start; i < level_end; i++) {
            if (graph->nodes[i].is_build_only)
                continue;
            EACH (dependency, graph->nodes[i].module->runtime_dependencies)
                add_node(graph, *dependency, false);
        }
        if (graph->node_count > level_end && graph->node_count > PREFERRED_MAX_NODES) {
            graph->node_count = level_end;
            graph->is_truncated = true;
        }
        level_start = level_end;
    }
}

static void compute_edges(struct graph *graph, int index);

// Adds an edge from `node` to the node of `dependency`, unless that node does not exist or the edge
// would close a cycle. Returns the descendants of the edge's target.
static node_set add_edge(struct graph *graph, struct node *node,
                         const struct website_module *dependency)
{
    int index = find_node(graph, dependency);
    if (index < 0 || graph->nodes[index].is_on_stack)
        return 0;
    if (!graph->nodes[index].has_edges)
        compute_edges(graph, index);
    node->children |= get_node_bit(index);
    return graph->nodes[index].descendants;
}

// Sets `children` and `descendants` for the node at `index` and all nodes that it leads to.
static void compute_edges(struct graph *graph, int index)
{
    struct node *node = &graph->nodes[index];
    node_set indirect = 0;
    node->is_on_stack = true;
    if (!node->is_build_only)
        EACH (dependency, node->module->runtime_dependencies)
            indirect |= add_edge(graph, node, *dependency);
    if (index == ROOT_INDEX)
        EACH (dependency, node->module->build_dependencies)
            indirect |= add_edge(graph, node, *dependency);
    node->descendants = node->children | indirect;
    node->children &= ~indirect;
    node->is_on_stack = false;
    node->has_edges = true;
}

// The column of each node is the length of the longest path from the root to that node.
static void assign_columns(struct graph *graph, int index, int column)
{
    struct node *node = &graph->nodes[index];
    if (index != ROOT_INDEX && column <= node->column)
        return;
    node->column = column;
    for (int child = 0; child < graph->node_count; child++)
        if (has_child(node, child))
            assign_columns(graph, child, column + 1);
}

static const char *get_version_label(const struct website_module *module)
{
    return module->version ? module->version : "external";
}

static int get_box_width(const struct website_module *module)
{
    int length = get_max((int)strlen(module->name), (int)strlen(get_version_label(module)));
    return length * TEN_CHARACTERS_WIDTH / 10 + 2 * PADDING;
}

// Sets `y` for the node at `index` and its descendants, and the size of each column. A node is as
// close to the row of its first dependent as the free space allows.
static void assign_rows(struct graph *graph, int index)
{
    struct node *node = &graph->nodes[index];
    int *heights = graph->column_heights, *widths = graph->column_widths;
    node->is_positioned = true;
    node->y = get_max(node->y, heights[node->column]);
    heights[node->column] = node->y + ROW_HEIGHT;
    widths[node->column] = get_max(widths[node->column], get_box_width(node->module));
    for (int child_index = 0; child_index < graph->node_count; child_index++) {
        struct node *child = &graph->nodes[child_index];
        if (!has_child(node, child_index) || child->is_positioned)
            continue;
        // The edge needs a free row in each column that it crosses.
        child->y = node->y;
        for (int column = node->column + 1; column < child->column; column++)
            child->y = get_max(child->y, heights[column]);
        assign_rows(graph, child_index);
        for (int column = node->column + 1; column < child->column; column++)
            heights[column] = child->y + ROW_HEIGHT;
    }
}

// Each edge is a curve across the gap after its source, and then a horizontal line to its target.
static void append_edges(struct buffer *page, const struct graph *graph)
{
    buffer_add(page, "<path d=\"");
    for (int i = 0; i < graph->node_count; i++) {
        const struct node *source = &graph->nodes[i];
        for (int child = 0; child < graph->node_count; child++) {
            if (!has_child(source, child))
                continue;
            const struct node *target = &graph->nodes[child];
            int start_x = source->x + graph->column_widths[source->column];
            int start_y = source->y + BOX_HEIGHT / 2;
            int delta_y = target->y - source->y;
            buffer_format(page, "M%d %dc%d 0 %d %d %d %dH%d", start_x, start_y, COLUMN_GAP / 2,
                          COLUMN_GAP / 2, delta_y, COLUMN_GAP, delta_y, target->x);
        }
    }
    buffer_add(page, "\"/>");
}

static void append_box(struct buffer *page, const struct graph *graph, int index)
{
    const struct node *node = &graph->nodes[index];
    const struct website_module *module = node->module;
    bool is_link = module->is_listed && index != ROOT_INDEX;
    const char *element = is_link ? "a" : "g";
    buffer_format(page, "<%s", element);
    if (is_link)
        buffer_format(page, " href=\"%s.html#%s\"", html_escape(module->name),
                      html_escape(module->version));
    if (index == ROOT_INDEX)
        buffer_add(page, " class=\"root\"");
    else if (node->is_build_only)
        buffer_add(page, " class=\"build\"");
    buffer_format(page,
                  " transform=\"translate(%d %d)\"><rect width=\"%d\" height=\"%d\" rx=\"6\"/>",
                  node->x, node->y, graph->column_widths[node->column], BOX_HEIGHT);
    buffer_format(page, "<text x=\"%d\" y=\"15\">%s<tspan x=\"%d\" y=\"29\">%s</tspan></text></%s>",
                  PADDING, html_escape(module->name), PADDING,
                  html_escape(get_version_label(module)), element);
}

void website_append_dependency_svg(struct buffer *page, const struct website_module *module)
{
    struct graph graph = {};
    select_nodes(&graph, module);
    compute_edges(&graph, ROOT_INDEX);
    assign_columns(&graph, ROOT_INDEX, 0);
    assign_rows(&graph, ROOT_INDEX);
    int width = 0, height = 0, column_starts[MAX_NODES] = {};
    for (int column = 0; column < MAX_NODES && graph.column_widths[column]; column++) {
        column_starts[column] = width;
        width += graph.column_widths[column] + COLUMN_GAP;
        height = get_max(height, graph.column_heights[column]);
    }
    for (int i = 0; i < graph.node_count; i++)
        graph.nodes[i].x = column_starts[graph.nodes[i].column];
    width += 2 - COLUMN_GAP; // one pixel for each outer border, and no gap after the last column

    buffer_format(page,
                  "<figure><svg width=\"%d\" height=\"%d\" viewBox=\"-1 -1 %d %d\" "
                  "aria-label=\"Dependencies\">",
                  width, height, width, height);
    append_edges(page, &graph);
    for (int i = 0; i < graph.node_count; i++)
        append_box(page, &graph, i);
    buffer_format(page, "</svg><figcaption>Dependencies.%s%s</figcaption></figure>\n",
                  module->build_dependencies.count ? " Build dependencies are dashed." : "",
                  graph.is_truncated ? " Click a box to see its dependencies." : "");
}
