#include "install/environment.h"

#include "base/path.h"
#include "base/process.h"
#include "module/external_modules.h"
#include "module/lmod.h"
#include "plan/load_commands.h"
#include "recipe/compiler_flags.h"
#include "recipe/naming.h"
#include "recipe/site_config.h"
#include "recipe/template.h"
#include "worker/ld_wrapper_env.h"

#include <fnmatch.h>
#include <pwd.h>
#include <unistd.h>

// Builds inherit the settings of Lmod, of the site, and of license servers.
constexpr char INHERITED_VARIABLES[] =
    "LMOD_* MODULESHOME MODULERCFILE MODULEPATH_ROOT LUMI_* CRAY_* *_LICENSE_FILE "
    "*_LICENSE_SERVER RLM_LICENSE";
// The subset of those that may change a build's output.
constexpr char INPUT_VARIABLES[] = "CRAY_* LUMI_STACK_*";
// These are set by the modules that the user has loaded, or would load those modules again.
constexpr char EXCLUDED_VARIABLES[] =
    "LMOD_FAMILY_* LMOD_SYSTEM_DEFAULT_MODULES LMOD_REDIRECT LMOD_PAGER LMOD_SETTARG_* "
    "CRAY_LD_LIBRARY_PATH";

static bool matches_any(const char *name, string_list patterns)
{
    EACH (pattern, patterns)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

// Returns the variables of this process that `settings` keep, and those that match one of the
// space-separated `patterns` and are not excluded.
static kv_list select_variables(const struct build_settings *settings, const char *patterns)
{
    string_list included = str_split(patterns, " "), excluded = str_split(EXCLUDED_VARIABLES, " ");
    kv_list variables = process_get_environment(), selected = {};
    EACH (variable, variables) {
        const char *name = kv_get_key(*variable);
        if (matches_any(name, settings->kept_variables) ||
            (matches_any(name, included) && !matches_any(name, excluded)))
            PUSH(selected, *variable);
    }
    return selected;
}

const char *environment_get_search_path(void)
{
    const char *bundled_tools = path_get_helper(BUNDLED_TOOLS_DIRECTORY);
    return is_directory(bundled_tools) ? str_format(SYSTEM_PATH ":%s", bundled_tools) : SYSTEM_PATH;
}

kv_list environment_create_clean(const struct build_settings *settings, const char *lmod_program,
                                 const struct workspace *workspace)
{
    const struct passwd *account = getpwuid(getuid());
    kv_list environment = STRING_LIST(str_format("PATH=%s", environment_get_search_path()),
                                      "LANG=C.UTF-8", "TERM=dumb", "SHELL=/bin/bash");
    kv_list_add(&environment, "USER", account ? account->pw_name : nullptr);
    kv_list_add(&environment, "LOGNAME", account ? account->pw_name : nullptr);

    kv_list inherited = select_variables(settings, INHERITED_VARIABLES);
    EACH (variable, inherited)
        kv_list_set(&environment, kv_get_key(*variable), kv_get_value(*variable));
    kv_list_set(&environment, "HOME", workspace->home);
    kv_list_set(&environment, "TMPDIR", workspace->temporary);
    kv_list_set(&environment, "LMOD_CMD", lmod_program);
    lmod_add_shell_function(&environment);
    // Missing directories are omitted: Landlock would deny access to one that is created later, and
    // Lmod fails on a directory that it cannot read.
    string_list module_path = {};
    EACH (directory, settings->module_path)
        if (is_directory(*directory))
            PUSH(module_path, *directory);
    kv_list_set(&environment, "MODULEPATH", string_list_join(module_path, ":"));
    return environment;
}

kv_list environment_get_build_inputs(const struct build_settings *settings)
{
    kv_list inputs = select_variables(settings, INPUT_VARIABLES);
    string_list_sort(&inputs);
    return inputs;
}

void environment_add_network(kv_list *environment)
{
    string_list patterns = str_split("*_proxy *_PROXY CURL_CA_BUNDLE SSL_CERT_FILE", " ");
    kv_list variables = process_get_environment();
    EACH (variable, variables)
        if (matches_any(kv_get_key(*variable), patterns))
            kv_list_set(environment, kv_get_key(*variable), kv_get_value(*variable));
}

// Prepends `flags` to the variable `name` and to its EBVAR copy.
static void prepend_flags(kv_list *environment, const char *name, string_list flags)
{
    if (!flags.count)
        return;
    const char *value = string_list_join(flags, " ");
    kv_list_prepend(environment, name, value, " ");
    kv_list_prepend(environment, str_format("EBVAR%s", name), value, " ");
}

// As search flags, these directories would take precedence over the other dependencies.
static bool is_system_root(const char *root)
{
    const char *canonical_root = path_realpath(root);
    return !canonical_root || is_word_in(canonical_root, "/ /usr");
}

// Adds -I and -L flags for the loaded modules of `software_names`.
static void add_search_flags(kv_list *environment, string_list software_names)
{
    string_list include_flags = {}, library_flags = {};
    string_list header_directories = str_split(kv_list_get(*environment, "CPATH"), ":");
    string_list library_subdirectories = STRING_LIST("lib64", "lib");
    EACH (name, software_names) {
        const char *root = kv_list_get(*environment, name_format_variable("EBROOT", *name));
        if (!root || is_system_root(root))
            continue;
        if (is_directory(path_join(root, "include")))
            string_list_add_unique(&include_flags, str_format("-I%s/include", root));
        EACH (directory, header_directories)
            if (path_is_within(*directory, root))
                string_list_add_unique(&include_flags, str_format("-I%s", *directory));
        EACH (subdirectory, library_subdirectories) {
            const char *path = path_join(root, *subdirectory);
            if (is_directory(path) && !is_symlink(path))
                string_list_add_unique(&library_flags, str_format("-L%s/%s", root, *subdirectory));
        }
    }
    prepend_flags(environment, "CPPFLAGS", include_flags);
    prepend_flags(environment, "LDFLAGS", library_flags);
}

static void add_host_compilers(kv_list *environment)
{
    const char *search_path = kv_list_get(*environment, "PATH");
    if (path_find_program("gcc", search_path))
        kv_list_set(environment, "CC", "gcc");
    if (path_find_program("g++", search_path))
        kv_list_set(environment, "CXX", "g++");
}

// GCC looks for collect-ld in COMPILER_PATH; other compilers search PATH for the linker.
static void add_linker_wrapper(kv_list *environment, const char *install_directory)
{
    kv_list_prepend(environment, "PATH", path_get_helper("linker"), ":");
    kv_list_prepend(environment, "COMPILER_PATH", path_get_helper("linker"), ":");
    kv_list_set(environment, LD_WRAPPER_RPATH_VARIABLE,
                str_format("%s/lib:%s/lib64", install_directory, install_directory));
    kv_list_set(environment, LD_WRAPPER_TMPDIR_VARIABLE, kv_list_get(*environment, "TMPDIR"));
    kv_list_set(environment, LD_WRAPPER_BUILD_ROOT_VARIABLE,
                path_dirname(path_dirname(kv_list_get(*environment, "HOME"))));
}

static bool has_external_runtime_dependency(const struct package *package)
{
    package_list closure = load_get_closure(package->runtime_dependencies);
    EACH (dependency, closure)
        if ((*dependency)->is_external)
            return true;
    return false;
}

// Returns true if `directory` belongs to one of the `loaded` packages that is not external.
static bool is_in_recipe_dependency(const char *directory, package_list loaded, kv_list environment)
{
    EACH (package, loaded) {
        if ((*package)->is_external)
            continue;
        const char *root =
            kv_list_get(environment, name_format_variable("EBROOT", (*package)->name));
        if (root && path_is_within(directory, root))
            return true;
    }
    return false;
}

// Returns the library directories that the toolchain's vendor or external modules provide. A system
// update moves them, and the site's modules then name the new ones.
static string_list list_vendor_directories(kv_list environment, const struct package *package,
                                           package_list loaded)
{
    string_list directories = {};
    string_list_add_all(&directories, package->recipe->toolchain_definition->vendor_directories);
    if (!has_external_runtime_dependency(package))
        return directories;
    string_list library_path = str_split(kv_list_get(environment, "LD_LIBRARY_PATH"), ":");
    string_list_add_all(&library_path,
                        str_split(kv_list_get(environment, "CRAY_LD_LIBRARY_PATH"), ":"));
    EACH (directory, library_path)
        if (!is_in_recipe_dependency(*directory, loaded, environment))
            string_list_add_unique(&directories, *directory);
    return directories;
}

// Sets the EBROOT and EBVERSION variables of the external modules among `loaded`. Returns the
// software names of `direct_dependencies`; an external module may provide several.
static string_list add_external_module_variables(kv_list *environment,
                                                 const struct site_config *site,
                                                 package_list direct_dependencies,
                                                 package_list loaded)
{
    string_list software_names = {};
    EACH (dependency, direct_dependencies) {
        if ((*dependency)->is_external)
            string_list_add_all(&software_names,
                                external_module_set_variables(
                                    (*dependency)->module, site->external_metadata, environment));
        else
            PUSH(software_names, (*dependency)->name);
    }
    EACH (dependency, loaded)
        if ((*dependency)->is_external)
            external_module_set_variables((*dependency)->module, site->external_metadata,
                                          environment);
    return software_names;
}

void environment_add_toolchain(kv_list *environment, const struct package *package,
                               const char *install_directory)
{
    const struct recipe *recipe = package->recipe;
    package_list dependencies = package_get_all_dependencies(package);
    package_list loaded = load_get_closure(dependencies);
    string_list software_names =
        add_external_module_variables(environment, recipe->site, dependencies, loaded);

    const struct value *options = recipe_get_expanded(recipe, "toolchainopts");
    kv_list variables = toolchain_compute_variables(recipe->site, recipe->toolchain_definition,
                                                    options, environment);
    EACH (variable, variables)
        kv_list_set(environment, kv_get_key(*variable), kv_get_value(*variable));
    if (!toolchain_is_system(recipe->toolchain))
        add_search_flags(environment, software_names);
    else if (recipe->easybuild_compat) // easyconfigs use $CC with the system toolchain too
        add_host_compilers(environment);
    // Otherwise pkg-config omits -I for a directory in CPATH, which Fortran compilers do not read.
    kv_list_set(environment, "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS", "1");
    if (!toolchain_is_rpath_enabled(recipe->site, options))
        return;
    add_linker_wrapper(environment, install_directory);
    string_list vendor_directories = list_vendor_directories(*environment, package, loaded);
    kv_list_set(environment, LD_WRAPPER_VENDOR_PATH_VARIABLE,
                vendor_directories.count ? string_list_join(vendor_directories, ":") : nullptr);
}
