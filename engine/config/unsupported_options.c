#include "config/unsupported_options.h"

#include "config/option_value.h"
#include "report/reference.h"

// The values that are accepted. For a boolean option, NO_VALUE would reject even "false".
#define ANY_VALUE nullptr
#define NO_VALUE ""
#define ONLY_FALSE "false"
#define ONLY_TRUE "true"

// Each group has space-separated specifications of options. A specification is the option's name,
// followed by = if the flag needs a value, and then by /x if the option has the short flag -x.
// clang-format off
static const struct option_group {
    const char *specifications, *accepted_values, *advice;
} option_groups[] = {
    {"color= debug-lmod debug-module-cmds devel dump-autopep8 extended-dry-run-ignore-errors "
     "failed-install-build-dirs-path= failed-install-logs-path= info local-var-naming-check= "
     "logfile-format= logtostdout/l output-style= quiet show-progress-bar "
     "silence-deprecation-warnings= silence-hook-trigger testoutput= tmp-logdir= trace/T "
     "unittest-file= zip-logs",
     ANY_VALUE, "logs and messages"},
    {"allow-loaded-modules= allow-modules-tool-mismatch allow-use-as-root-and-accept-consequences "
     "check-ebroot-env-vars= detect-loaded-modules= modules-tool-version-check",
     ANY_VALUE, "the user's environment, which builds do not inherit"},
    {"allow-unresolved-templates cuda-sanity-check-accept-missing-ptx "
     "cuda-sanity-check-accept-ptx-as-devcode deprecated= experimental filter-rpath-sanity-libs= "
     "ignore-pip-unversioned-pkgs= max-fail-ratio-adjust-permissions= mpi-tests strict= "
     "strict-rpath-sanity-check verify-easyconfig-filenames",
     ANY_VALUE, "the strictness of EasyBuild's checks; eb-lite has its own checks"},
    {"backup-modules backup-patched-files cleanup-tmpdir cuda-cache-dir= cuda-cache-maxsize= "
     "generate-devel-module ignore-dirs= ignore-index ignore-locks index-max-age= "
     "parallel-extensions-install remove-ghost-install-dirs use-f90cache "
     "wait-on-lock-interval= wait-on-lock-limit=",
     ANY_VALUE, "speed, locks, and backup or auxiliary files"},
    {"cleanup-easyconfigs close-pr-msg= close-pr-reasons= container-build-image container-config= "
     "container-image-format= container-image-name= container-template-recipe= container-tmpdir= "
     "container-type= containerpath= envvars-user-modules= git-working-dirs-path= github-org= "
     "github-user= installpath-data= job-backend= job-backend-config= job-deps-type= "
     "job-eb-cmd= job-polling-interval= "
     "job-target-resource= module-cache-suffix= mpi-cmd-template= package-naming-scheme= "
     "package-release= package-tool= package-tool-options= package-type= packagepath= "
     "pr-branch-name= pr-commit-msg= pr-descr= pr-title= pre-create-installdir regtest-output-dir= "
     "review-pr-filter= review-pr-max= sequential sourcepath-data= subdir-data= "
     "test-report-env-filter=",
     ANY_VALUE, "details of features that eb-lite does not have"},

    {"module-syntax=", "Lua", "eb-lite writes Lua modulefiles; it can use Tcl ones as dependencies"},
    {"modules-tool=", "Lmod", "eb-lite needs Lmod"},
    {"repository=", "FileRepository", "recipes are archived as plain files, which you can commit"},
    {"module-search-path-headers=", "cpath", "modules set CPATH; a `module` hook can change that"},
    {"prefer-python-search-path=", "PYTHONPATH", "modules set PYTHONPATH; a `module` hook can change that"},
    {"subdir-user-modules=", NO_VALUE, "a `module` hook can add to MODULEPATH"},
    {"set-default-module", ONLY_FALSE, "set the default version in a .modulerc.lua"},
    {"update-modules-tool-cache", ONLY_FALSE, "run Lmod's update_lmod_system_cache_files after eb-lite"},
    {"fixed-installdir-naming-scheme", ONLY_TRUE, "an installation is always in software/NAME/VERSION"},
    {"search-path-cpp-headers= search-path-linker=", "flags", "the paths of dependencies are added to CPPFLAGS and LDFLAGS"},
    {"default-opt-level=", "defaultopt", "a `parse` hook can set `toolchainopts`"},
    {"keep-debug-symbols", ONLY_FALSE, "a `parse` hook can set `toolchainopts`"},
    {"minimal-build-env=", "CC:gcc,CXX:g++", "--include-toolchains can replace system.lua"},
    {"extra-modules=", NO_VALUE, "a `parse` hook can add to `builddependencies`"},
    {"env-for-shebang=", "/usr/bin/env", "an `after_postproc` hook can edit scripts"},
    {"lib-lib64-symlink lib64-lib-symlink lib64-fallback-sanity-check", ONLY_TRUE, "lib and lib64 are always linked"},
    {"rpath-filter= rpath-override-dirs=", NO_VALUE, "a toolchain's `vendor_directories` are omitted from RPATH"},
    {"sysroot=", NO_VALUE, "eb-lite builds against the host's own root directory"},
    {"banned-linked-shared-libs= required-linked-shared-libs= fail-on-mod-files-gcccore "
     "cuda-sanity-check-error-on-failed-checks cuda-sanity-check-strict",
     ONLY_FALSE, "an `after_sanitycheck` hook can perform such a check"},
    {"checksum-priority=", "easyconfig", "the recipe's own checksums take precedence"},
    {"force-download", ONLY_FALSE, "remove the file from the source path; a file with a wrong checksum is always downloaded again"},
    {"insecure-download", ONLY_FALSE, "set CURL_CA_BUNDLE to the site's certificate authority"},
    {"http-header-fields-urlpat=", NO_VALUE, "download such files into the source path yourself"},
    {"consider-archived-easyconfigs", ONLY_FALSE, "put the __archive__ directory on the robot path"},
    {"pretend/p", ONLY_FALSE, "use --installpath"},
    {"easyblock=/e", NO_VALUE, "use --try-amend easyblock=NAME"},
    {"amend= software= software-name= software-version= toolchain= toolchain-name= toolchain-version=",
     NO_VALUE, "specify the recipe, or use the --try- form of the option"},
    {"only-blocks=/b software-commit= try-ignore-versionsuffixes", ONLY_FALSE, "copy the recipe with --copy-ec, and edit the copy"},
    {"include-easyblocks-from-commit= include-easyblocks-from-pr=", NO_VALUE, "those easyblocks are Python; --include-easyblocks takes Lua files"},
    {"inject-checksums-to-json", ONLY_FALSE, "use --inject-checksums"},
    {"output-format=", "txt", "use --json"},
    {"avail-cfgfile-constants avail-easyconfig-constants avail-easyconfig-licenses "
     "avail-easyconfig-templates avail-hooks avail-module-naming-schemes avail-modules-tools "
     "avail-repositories avail-toolchain-opts= confighelp shorthelp show-default-moduleclasses",
     ONLY_FALSE, "see --reference"},
    {"show-default-configfiles show-full-config", ONLY_FALSE, "see --show-config, with --debug"},
    {"list-software", ONLY_FALSE, "use --search-filename"},
    {"check-conflicts", ONLY_FALSE, "every build is checked for conflicts before it starts"},
    {"check-contrib check-style", ONLY_FALSE, "use --check"},
    {"dump-env-script", ONLY_FALSE, "-x shows a build's environment variables"},
    {"add-pr-labels= aggregate-regtest= check-eb-deps check-github close-pr= containerize/C "
     "create-index= dump-test-report fix-deprecated-easyconfigs install-github-token "
     "install-latest-eb-release list-prs merge-pr= new-branch-github new-pr new-pr-from-branch= "
     "package preview-pr regtest review-pr= show-system-info sync-branch-with-develop= "
     "sync-pr-with-develop= unit-testing-mode update-branch-github= update-pr= upload-test-report/u",
     ONLY_FALSE, "use EasyBuild for that"},
};
// clang-format on

static const char *get_option_name(const char *specification)
{
    return str_ndup(specification, strcspn(specification, "=/"));
}

static void add_group(struct map *options, const struct option_group *group)
{
    string_list specifications = str_split(group->specifications, " ");
    EACH (specification, specifications) {
        struct unsupported_option *option =
            map_get_or_create(options, get_option_name(*specification), sizeof *option);
        *option = (struct unsupported_option){
            .accepted_values = group->accepted_values,
            .advice = group->advice,
            .needs_value = strchr(*specification, '=') != nullptr,
        };
        const char *slash = strchr(*specification, '/');
        if (slash)
            option->short_flag = slash[1];
    }
}

const struct map *unsupported_options_get_all(void)
{
    static struct map options;
    if (options.entries.count)
        return &options;
    struct arena *previous_arena = arena_select(arena_get_persistent());
    for (size_t i = 0; i < COUNT_OF(option_groups); i++)
        add_group(&options, &option_groups[i]);
    arena_restore(previous_arena);
    return &options;
}

const struct unsupported_option *unsupported_option_find(const char *name)
{
    return map_get(unsupported_options_get_all(), name);
}

bool unsupported_option_check(const char *name, const char *text, struct error *error)
{
    const struct unsupported_option *option = unsupported_option_find(name);
    bool is_enabled;
    bool is_boolean = !option->needs_value && option_parse_boolean(text, &is_enabled);
    if (is_boolean)
        text = is_enabled ? "true" : "false";
    if (!option->accepted_values || !*text || is_word_in(text, option->accepted_values))
        return true;
    if (is_boolean)
        error_set(error, STATUS_OPTION, "eb-lite does not support %s",
                  is_enabled ? "this option" : "disabling this option");
    else
        error_set(error, STATUS_OPTION, "eb-lite does not support '%s'", text);
    return fail_with_hint(error, "%s", option->advice);
}

static const char *format_option_names(const struct option_group *group)
{
    string_list names = str_split(group->specifications, " ");
    EACH (name, names)
        *name = get_option_name(*name);
    return reference_format_names(string_list_join(names, " "));
}

void unsupported_options_print(void)
{
    const struct option_group *end = option_groups + COUNT_OF(option_groups);
    reference_print_table_header("EasyBuild's options that have no effect",
                                 "Options|What they control in EasyBuild");
    for (const struct option_group *group = option_groups; group < end; group++)
        if (!group->accepted_values)
            reference_print_row(STRING_LIST(format_option_names(group), group->advice));

    reference_print_table_header("EasyBuild's options that are rejected",
                                 "Options|Accepted value|Explanation or alternative");
    for (const struct option_group *group = option_groups; group < end; group++) {
        const char *values = group->accepted_values;
        if (!values)
            continue;
        const char *cell = str_equal(values, ONLY_FALSE) ? "" : reference_format_names(values);
        reference_print_row(STRING_LIST(format_option_names(group), cell, group->advice));
    }
}
