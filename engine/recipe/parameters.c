#include "recipe/parameters.h"

#include "base/map.h"

#define STRING(literal) (&(const struct value){.kind = VALUE_STRING, .text = (literal)})

// These macros each produce a row of `core_parameters`.
#define PARAMETER(row_name, row_type, row_default, row_help)                                       \
    {.name = (row_name), .type = (row_type), .default_value = (row_default), .help = (row_help)}
#define PER_PASS(row_name, row_help)                                                               \
    {.name = (row_name),                                                                           \
     .type = "string|strings",                                                                     \
     .default_value = STRING(""),                                                                  \
     .help = (row_help),                                                                           \
     .is_per_pass = true}
#define DEFERRED(row_name, row_type, row_default, row_help)                                        \
    {.name = (row_name),                                                                           \
     .type = (row_type),                                                                           \
     .default_value = (row_default),                                                               \
     .help = (row_help),                                                                           \
     .defers_expansion = true}
#define UNSUPPORTED(row_name, reason)                                                              \
    {.name = (row_name),                                                                           \
     .type = "string|boolean|integer|list|map",                                                    \
     .default_value = &value_none,                                                                 \
     .help = "Not supported: " reason ".",                                                         \
     .unsupported_reason = (reason)}

static const struct value empty_list = {.kind = VALUE_LIST};
static const struct value default_bin_lib_subdirs = {
    .kind = VALUE_LIST,
    .items = {.items =
                  (const struct value *[]){STRING("bin"), STRING("lib"), STRING("lib64"), nullptr},
              .count = 3}};

// clang-format off
static const struct parameter core_parameters[] = {
    PARAMETER("name", "string", &value_none, "The name of the software. Required."),
    PARAMETER("version", "string", &value_none, "The version of the software. Required."),
    PARAMETER("toolchain", "map", &value_none, "The toolchain to build with: `SYSTEM`, or `{ name = ..., version = ... }`. Required."),
    PARAMETER("easyblock", "string", &value_none, "The easyblock that builds the software. Required unless `steps` does the build."),
    PARAMETER("versionprefix", "string", STRING(""), "Text that precedes the version in the module name."),
    PARAMETER("versionsuffix", "string", STRING(""), "Text that follows the version and the toolchain in the module name."),
    PARAMETER("toolchainopts", "map", &empty_list, "Values for the toolchain's options, such as `{ pic = true }`."),

    PARAMETER("description", "string", STRING(""), "A description of the software, for the module's help."),
    PARAMETER("homepage", "string|strings", STRING(""), "The URL of the software's home page."),
    PARAMETER("usage", "string", STRING(""), "Instructions for using the software, for the module's help."),
    PARAMETER("examples", "string", STRING(""), "Usage examples, for the module's help."),
    PARAMETER("citing", "string", STRING(""), "Instructions for citing the software, for the module's help."),
    PARAMETER("docurls", "string|strings", &empty_list, "The URLs of the software's documentation."),
    PARAMETER("docpaths", "string|strings", &empty_list, "The paths of installed documentation, relative to the installation directory."),
    PARAMETER("site_contacts", "string|strings", &empty_list, "The people who support the software at this site."),
    PARAMETER("upstream_contacts", "string|strings", &empty_list, "The people who maintain the software."),
    PARAMETER("whatis", "string|strings", &empty_list, "Lines for `module whatis`. They replace the description and the home page there."),
    PARAMETER("license", "string", STRING(""), "The license of the software, as an SPDX expression."),
    PARAMETER("license_files", "string|strings", &value_none, "Files to copy to `share/licenses/<name>/`: glob patterns in the source tree, or files in the recipe's directory. By default, the source tree's LICENSE*, LICENCE*, COPYING*, COPYRIGHT* and NOTICE* files are copied."),
    PARAMETER("software_license_urls", "string|strings", &empty_list, "The URLs of the license terms."),
    PARAMETER("software_license", "string", &value_none, "EasyBuild's name for the license, for the module's help."),
    PARAMETER("license_file", "string|strings", &value_none, "The license file, for an easyblock that needs one. No generic easyblock does."),
    PARAMETER("license_server", "string", &value_none, "The license server, for an easyblock that needs one."),
    PARAMETER("license_server_port", "string|integer", &value_none, "The port of the license server, for an easyblock that needs one."),
    PARAMETER("key", "string", &value_none, "The license key, for an easyblock that needs one."),
    PARAMETER("deprecated", "string|boolean", &value_false, "The reason why the recipe should no longer be used. A build prints it."),
    PARAMETER("easybuild_version", "string", &value_none, "The EasyBuild version that the recipe was written for. It is only informational."),
    PARAMETER("buildstats", "list", &value_none, "EasyBuild's statistics of earlier builds. They are only informational."),

    PARAMETER("sources", "list|map|string", &empty_list, "The source files. Each is a file name, a URL, or a map with the keys `filename`, `download_filename`, `source_urls`, `extract_cmd`, `git_config` and `alt_location`."),
    PARAMETER("source_urls", "string|list", &empty_list, "The base URLs to download from, which are tried in order. For an entry `{ url, suffix }`, the file name is inserted between the two."),
    PARAMETER("patches", "list|string", &empty_list, "The patches to apply. Each is a file name, `{ file, level }`, `{ file, directory }`, or a map with the keys `name`, `level`, `sourcepath`, `copy`, `opts` and `alt_location`."),
    PARAMETER("checksums", "list|map|string", &empty_list, "The checksums of the sources and then of the patches, either in that order or keyed by file name."),
    PARAMETER("download_instructions", "string", STRING(""), "Text that is printed when a source cannot be found."),
    PARAMETER("github_account", "string", STRING("%(namelower)s"), "The repository owner in `GITHUB_SOURCE` and the related constants."),
    PARAMETER("bitbucket_account", "string", STRING("%(namelower)s"), "The repository owner in `BITBUCKET_SOURCE` and the related constants."),
    PARAMETER("extract_sources", "boolean", &value_true, "If false, the sources are copied into the build directory without being extracted."),
    PARAMETER("unpack_options", "string", STRING(""), "Shell text to append to `tar xf FILE`, `unzip FILE` or the `extract_cmd`."),
    PARAMETER("start_dir", "string", STRING(""), "The directory in which the build starts, relative to the directory of the first source."),

    PARAMETER("dependencies", "list", &empty_list, "Packages that are loaded both for the build and by the module. Each is `{ name, version[, suffix[, toolchain]] }` or `{ module, EXTERNAL_MODULE }`. The version may be a range."),
    PARAMETER("builddependencies", "list", &empty_list, "Packages that are loaded only for the build. A list of such lists requests one build pass for each list."),
    PARAMETER("hiddendependencies", "list", &empty_list, "Dependencies whose modules are hidden."),
    PARAMETER("osdependencies", "list", &empty_list, "Packages or programs that the host must provide. A nested list specifies alternatives, of which one is enough."),
    PARAMETER("allow_system_deps", "list", &empty_list, "Entries of the form `{ name, version }`. The build is told that the host provides each of these packages."),

    PER_PASS("preconfigopts", "Shell text to put before the configure command."),
    PER_PASS("configopts", "Shell text to append to the configure command."),
    PER_PASS("prebuildopts", "Shell text to put before the build command."),
    PER_PASS("buildopts", "Shell text to append to the build command."),
    PER_PASS("pretestopts", "Shell text to put before the test command."),
    PER_PASS("testopts", "Shell text to append to the test command."),
    PER_PASS("preinstallopts", "Shell text to put before the install command."),
    PER_PASS("installopts", "Shell text to append to the install command."),
    PARAMETER("runtest", "string|boolean", &value_false, "The target that runs the tests, or true for the easyblock's default target."),
    PARAMETER("unrecognized_configure_options", "string|strings", &empty_list, "Options that configure may report as unrecognized. Any other unrecognized option is an error, unless the value is `warn` or `ignore`."),
    DEFERRED("components", "list", &empty_list, "Packages to build into this installation, in order. Each is `{ name, version[, parameters] }`."),
    PARAMETER("default_easyblock", "string", &value_none, "The easyblock for the components that do not specify one."),
    DEFERRED("default_component_specs", "map", &empty_list, "Default parameters for every component."),
    PARAMETER("sanity_check_components", "strings", &empty_list, "The names of the components whose own sanity checks also run."),
    PARAMETER("sanity_check_all_components", "boolean", &value_false, "If true, the sanity checks of all components also run."),
    DEFERRED("exts_list", "list", &empty_list, "Extensions to add to the installation, in order. Each is `{ name, version[, parameters] }`. An entry that is only a name is checked but not installed."),
    PARAMETER("exts_defaultclass", "string", &value_none, "The easyblock for the extensions that do not specify one."),
    PARAMETER("exts_classmap", "map", &empty_list, "A map from extension names to their easyblocks."),
    DEFERRED("exts_default_options", "map", &empty_list, "Default parameters for every extension."),
    DEFERRED("exts_filter", "strings", &value_none, "A command that succeeds if an extension is installed, and the standard input for that command. Both may use `%(ext_name)s` and `%(ext_version)s`."),
    PARAMETER("skip", "boolean", &value_false, "If true, the recipe is always built as if `--skip` were given."),
    PARAMETER("keeppreviousinstall", "boolean", &value_false, "If true, a rebuild starts from a copy of the existing installation."),
    PARAMETER("accept_eula", "boolean", &value_false, "If true, you accept the software's end-user license agreement."),
    PARAMETER("postinstallcmds", "string|strings", &empty_list, "Shell commands to run after the install step."),
    PARAMETER("postinstallpatches", "list", &empty_list, "Patches to apply to the installation, after `postinstallcmds`."),
    PARAMETER("postinstallmsgs", "string|strings", &empty_list, "Messages to print after `postinstallcmds`."),
    PARAMETER("build_info_msg", "string", STRING(""), "A message to print before the build."),
    PARAMETER("fix_bash_shebang_for", "string|strings", &empty_list, "Glob patterns of installed scripts whose first line is set to `#!/usr/bin/env bash`."),
    PARAMETER("fix_perl_shebang_for", "string|strings", &empty_list, "Glob patterns of installed scripts whose first line is set to `#!/usr/bin/env perl`."),
    PARAMETER("fix_python_shebang_for", "string|strings", &empty_list, "Glob patterns of installed scripts whose first line is set to `#!/usr/bin/env python`."),
    PARAMETER("example_scripts", "string|strings", &empty_list, "Files in the recipe's directory to install in `examples/`, with their templates expanded."),
    PARAMETER("steps", "map", &empty_list, "Lua functions that replace or surround build steps. Each key is the name of a step, `before_<step>` or `after_<step>`."),
    PARAMETER("skipsteps", "string|strings", &empty_list, "The names of the steps to skip."),
    PARAMETER("maxparallel", "integer|boolean|string", &value_none, "The maximum number of parallel jobs that the build supports."),
    PARAMETER("parallel", "integer|boolean|string", &value_none, "Equivalent to `maxparallel`. The value false means one job."),
    PARAMETER("network", "boolean", &value_false, "If true, the build has network access. The plan shows this."),
    PARAMETER("prefix_variables", "map", &empty_list, "Environment variables that override the paths compiled into the software, each with its directory in the installation. They allow a binary cache entry to be relocated to a longer prefix."),
    PARAMETER("allowed_libraries", "string|strings", &empty_list, "Glob patterns of libraries, such as `libcuda.so*`, that the linkage audit accepts."),
    PARAMETER("buildininstalldir", "boolean", &value_false, "If true, the sources are extracted and built in the installation directory."),
    PARAMETER("keepsymlinks", "boolean", &value_true, "If false, easyblocks copy the target of a symbolic link instead of the link."),
    PARAMETER("unwanted_env_vars", "strings", &empty_list, "Environment variables to unset for the build."),
    PARAMETER("cuda_compute_capabilities", "strings", &empty_list, "The compute capabilities of the NVIDIA GPUs to build for. `--cuda-compute-capabilities` takes precedence."),
    PARAMETER("amdgcn_capabilities", "strings", &empty_list, "The architectures of the AMD GPUs to build for. `--amdgcn-capabilities` takes precedence."),
    PARAMETER("bin_lib_subdirs", "strings", &default_bin_lib_subdirs, "Under EasyBuild's rules, a missing library fails the linkage audit only for files that are directly in these directories."),
    PARAMETER("cleanupoldbuild", "boolean", &value_true, "Has no effect, because an old build directory is always removed."),
    PARAMETER("cleanupoldinstall", "boolean", &value_true, "Has no effect, because an old installation is always kept until the new one is complete, and is then removed."),

    PARAMETER("sanity_check_paths", "map", &empty_list, "The `files` and `dirs` that the installation must contain. `any_of { ... }` accepts any one of several paths."),
    PARAMETER("sanity_check_commands", "string|list", &empty_list, "Shell commands that must succeed with the module loaded. A command can also be `{ program, options }`, or true for `%(namelower)s -h`."),
    PARAMETER("enhance_sanity_check", "boolean", &value_false, "If true, `sanity_check_paths` and `sanity_check_commands` add to the easyblock's checks instead of replacing them."),
    PARAMETER("tests", "list", &empty_list, "Installed programs to run after the sanity check commands."),
    PARAMETER("check_readelf_rpath", "boolean", &value_true, "Has no effect, because the linkage audit checks that libraries are found, not how they are found."),
    PARAMETER("skip_mod_files_sanity_check", "boolean", &value_false, "Has no effect, because there is no check of Fortran module files."),
    PARAMETER("cuda_sanity_ignore_files", "strings", &empty_list, "Has no effect, because there is no check of GPU code."),
    PARAMETER("exts_download_dep_fail", "boolean", &value_false, "Has no effect, because a build has no network access for downloads."),

    PARAMETER("moduleclass", "string", STRING("base"), "The category under which the module is also listed."),
    PARAMETER("modextrapaths", "map", &empty_list, "A map from search path variables to the paths in the installation that the module prepends to them. A value can also be `{ paths = ..., delimiter = ..., prepend = ... }`."),
    PARAMETER("modextravars", "map", &empty_list, "Environment variables for the module to set. `$NAME` expands to the value of another variable. A value can also be `{ value = ..., pushenv = ..., resolve_env_vars = ... }`."),
    PARAMETER("modaliases", "map", &empty_list, "Shell aliases for the module to set."),
    PARAMETER("modloadmsg", "string", STRING(""), "A message to print when the module is loaded."),
    PARAMETER("modunloadmsg", "string", STRING(""), "A message to print when the module is unloaded."),
    PARAMETER("modluafooter", "string", STRING(""), "Lua code to append to the modulefile."),
    PARAMETER("modtclfooter", "string", STRING(""), "Ignored, because eb-lite writes modulefiles in Lua."),
    PARAMETER("module_search_path_headers", "string", STRING("cpath"), "With `include_paths`, header directories are added to `C_INCLUDE_PATH` and the related variables instead of `CPATH`."),
    PARAMETER("module_depends_on", "boolean", &value_none, "If false, the module loads its dependencies with `load` instead of `depends_on`. By default, the site's setting applies."),
    PARAMETER("recursive_module_unload", "boolean", &value_none, "If true, unloading the module also unloads the dependencies that it loaded with `load`. By default, the site's setting applies."),
    PARAMETER("include_modpath_extensions", "boolean", &value_true, "Only true is supported: in a hierarchy, a compiler or MPI module always extends `MODULEPATH`."),
    PARAMETER("module_family", "string", STRING(""), "The Lmod family of the module. Only one module of a family can be loaded at a time."),
    PARAMETER("unload_modules", "string|strings", &empty_list, "Modules that are excluded from the build environment, and that the module unloads."),
    PARAMETER("hidden", "boolean", &value_false, "If true, the module is hidden from `module avail`."),
    UNSUPPORTED("multi_deps", "an installation is built for one version of each dependency"),
    PARAMETER("multi_deps_load_default", "boolean", &value_true, "Has no effect, because `multi_deps` is not supported."),
    UNSUPPORTED("dontcreateinstalldir", "the sandbox requires the installation directory to exist"),
    UNSUPPORTED("group", "the group of an installation is a site setting"),
    UNSUPPORTED("data_sources", "list the files in sources instead"),
    UNSUPPORTED("onlytcmod", "the toolchain's variables are always set; see unwanted_env_vars"),
    UNSUPPORTED("banned_linked_shared_libs", "check the libraries in sanity_check_commands instead"),
    UNSUPPORTED("required_linked_shared_libs", "check the libraries in sanity_check_commands instead"),
    UNSUPPORTED("modaltsoftname", "a module is named after its software"),
    UNSUPPORTED("moddependpaths", "dependencies are found on the module path"),
    UNSUPPORTED("moduleforceunload", "Lmod swaps out other versions automatically; see unload_modules"),
    UNSUPPORTED("moduleloadnoconflict", "a module always conflicts with its other versions"),
    UNSUPPORTED("module_only", "use --module-only"),
    UNSUPPORTED("stop", "use --stop"),
    UNSUPPORTED("block", "a file contains exactly one recipe"),
};
// clang-format on

parameter_list core_parameter_list_all(void)
{
    parameter_list list = {};
    for (size_t i = 0; i < COUNT_OF(core_parameters); i++)
        PUSH(list, &core_parameters[i]);
    return list;
}

const struct parameter *core_parameter_find(const char *name)
{
    static struct map parameters_by_name;
    if (!parameters_by_name.entries.count) {
        struct arena *previous_arena = arena_select(arena_get_persistent());
        for (size_t i = 0; i < COUNT_OF(core_parameters); i++)
            map_put(&parameters_by_name, core_parameters[i].name, &core_parameters[i]);
        arena_restore(previous_arena);
    }
    return map_get(&parameters_by_name, name);
}
