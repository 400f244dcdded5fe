#include "plan/hierarchy.h"

#include "base/path.h"
#include "module/naming_scheme.h"
#include "recipe/naming.h"
#include "recipe/template.h"

const char *hierarchy_get_load_name(const char *module, struct toolchain_id toolchain)
{
    const char *infix = format_full_version("", toolchain, "");
    const char *start = *infix ? strstr(strchr(module, '/'), infix) : nullptr;
    if (!start)
        return module;
    return str_format("%.*s%s", (int)(start - module), module, start + strlen(infix));
}

static const struct toolchain *find_toolchain_definition(struct site_config *site, const char *name)
{
    const struct toolchain *definition;
    struct error ignored_error; // reported for the recipes that use the toolchain
    if (!definition_exists(site, &toolchain_kind, name) ||
        !toolchain_find(site, name, &definition, &ignored_error))
        return nullptr;
    return definition;
}

static bool extends_mpi_level(const struct package *package)
{
    return str_starts_with(package->modulepath_extension, "MPI/");
}

// Returns `toolchain` if it extends MODULEPATH itself, or else the last of its direct dependencies
// that does. An MPI library takes precedence over a compiler.
static const struct package *infer_parent(const struct package *toolchain)
{
    if (toolchain->modulepath_extension)
        return toolchain;
    const struct package *parent = nullptr;
    EACH (module, toolchain->extending_modules)
        EACH (component, toolchain->runtime_dependencies)
            if (*component == *module &&
                (!parent || extends_mpi_level(*component) || !extends_mpi_level(parent)))
                parent = *component;
    return parent;
}

const struct package *hierarchy_find_parent(struct site_config *site,
                                            const struct package *toolchain)
{
    const struct toolchain *definition = find_toolchain_definition(site, toolchain->name);
    if (!definition)
        return infer_parent(toolchain);
    EACH (module, toolchain->extending_modules)
        if (str_equal((*module)->name, definition->mpi ? definition->mpi : definition->compiler))
            return *module;
    return definition->mpi ? nullptr : infer_parent(toolchain);
}

const char *hierarchy_get_modulepath_extension(struct site_config *site,
                                               const struct package *package)
{
    const char *module_class = recipe_get_expanded(package->recipe, "moduleclass")->text;
    const struct toolchain *definition = find_toolchain_definition(site, package->name);
    const struct package *parent =
        str_equal(module_class, "toolchain") ? infer_parent(package) : nullptr;
    // A toolchain that is its own compiler extends MODULEPATH regardless of its moduleclass.
    if (definition && str_equal(definition->compiler, package->name))
        module_class = "compiler";
    return scheme_get_modulepath_extension(
        package->name, path_basename(module_get_visible_name(package->load_name)), module_class,
        parent ? parent->modulepath_extension : package->hierarchy_level);
}

void hierarchy_add_extending_modules(struct package *package, package_list modules)
{
    EACH (module, modules) {
        bool is_present = false;
        EACH (existing, package->extending_modules)
            is_present |= *existing == *module;
        if (!is_present)
            PUSH(package->extending_modules, *module);
    }
}
