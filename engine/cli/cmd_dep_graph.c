// --dep-graph: writes the dependency graph of the recipes to a file.
#include "base/path.h"
#include "cli/commands.h"
#include "config/plan_lockfile.h"
#include "config/settings.h"
#include "report/console.h"
#include "report/graph.h"

#include <stdio.h>

bool cmd_write_dependency_graph(const struct options *options, struct error *error)
{
    struct plan_request request;
    if (!plan_request_from_options(options, &request, error))
        return false;
    request.action = ACTION_BUILD;
    request.with_dependencies = true;
    request.ignore_installed = true; // to include the build dependencies of installed packages
    struct plan plan;
    if (!planning_make_plan(options, &request, &plan, error))
        return false;
    const char *path = option_get_string(options, OPTION_DEP_GRAPH);
    if (!graph_write_file(plan.packages, path_make_absolute(path), error))
        return false;

    size_t recipe_count = 0;
    EACH (package, plan.packages)
        recipe_count += !(*package)->is_external;
    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_pack("{so sI}", "graph", json_from_string(path), "packages",
                              (json_int_t)recipe_count));
    else
        printf("== Wrote dependency graph for %zu easyconfigs to %s\n", recipe_count,
               sanitize_for_terminal(path));
    return true;
}
