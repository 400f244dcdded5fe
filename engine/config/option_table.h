// The table of all options. The flags, environment variables and config file keys, --help, the
// manual page, the completion scripts and the reference are all generated from it.
#pragma once

#include "base/step.h"
#include "module/naming_scheme.h"
#include "recipe/parameters.h"

// An option of a list type may be repeated on the command line.
enum option_type {
    OPTION_TYPE_ACTION,       // selects a command; except for the dry runs, only a flag can set it
    OPTION_TYPE_ACTION_VALUE, // selects a command, and takes a value
    OPTION_TYPE_BOOLEAN,
    OPTION_TYPE_STRING,
    OPTION_TYPE_CHOICE, // one of the space-separated words in `argument`
    OPTION_TYPE_NUMBER, // a positive integer
    OPTION_TYPE_PATH,
    OPTION_TYPE_PATHS,            // a list of paths, separated by colons
    OPTION_TYPE_NAMES,            // a list of names, separated by commas
    OPTION_TYPE_FILES,            // a list of paths, separated by commas
    OPTION_TYPE_URLS,             // a list of URLs, separated by vertical bars; "false" means none
    OPTION_TYPE_STRINGS,          // a list with one string for each occurrence of the option
    OPTION_TYPE_BOOLEAN_OR_PATHS, // a boolean, or a list of paths that also enables the option
};

#define STOP_STEPS "fetch source " STEP_NAMES

// clang-format off
// Each option is X(identifier, name, short_flag, type, argument, default_value, help), and each
// G(title) starts a group. options.c relies on the dry runs being first, and tweak_options.c on the
// order of the --try-* options. zsh's completion shows the first sentence of the help.
#define OPTION_TABLE(X, G) \
    G("Queries") \
    X(DRY_RUN_SHORT, "dry-run-short", 'D', ACTION, nullptr, nullptr, "List what would be built, without building it. With -r, also list the dependencies.") \
    X(DRY_RUN, "dry-run", 0, ACTION, nullptr, nullptr, "List what would be built, like -D, but with the full path of each recipe.") \
    X(MISSING_MODULES, "missing-modules", 'M', ACTION, nullptr, nullptr, "List the modules that the recipes require and that are not installed.") \
    X(EXTENDED_DRY_RUN, "extended-dry-run", 'x', ACTION, nullptr, nullptr, "Show what each build step would do, without running it.") \
    X(SEARCH_SHORT, "search-short", 'S', ACTION_VALUE, "REGEX", nullptr, "Search for recipes and patches whose file name matches REGEX.") \
    X(SEARCH, "search", 0, ACTION_VALUE, "REGEX", nullptr, "Search like -S, but print the full path of each file.") \
    X(SEARCH_FILENAME, "search-filename", 0, ACTION_VALUE, "REGEX", nullptr, "Search like -S, but print only the file names.") \
    X(SHOW_EC, "show-ec", 0, ACTION, nullptr, nullptr, "Print the contents of the recipes.") \
    X(COPY_EC, "copy-ec", 0, ACTION, nullptr, nullptr, "Copy the recipes and their patches to the path in the last argument. With a single argument, copy that recipe to the current directory.") \
    X(DEP_GRAPH, "dep-graph", 0, ACTION_VALUE, "FILE", nullptr, "Write the dependency graph to FILE. The suffix selects the format: .dot, or any format of Graphviz if it is installed.") \
    X(LIBRARY, "library", 0, ACTION_VALUE, "DIR", nullptr, "Write a software catalog, as a static website, to DIR. It covers the given recipes, or by default all recipes on the robot path.") \
    X(LAST_LOG, "last-log", 0, ACTION, nullptr, nullptr, "Print the path of the log of the most recent build that failed, was stopped or is still running.") \
    X(EVALUATE, "evaluate", 0, ACTION, nullptr, nullptr, "Evaluate each recipe and print its parameters as one line of JSON.") \
    X(CONVERT, "convert", 0, ACTION, nullptr, nullptr, "Translate an EasyBuild easyconfig to a Lua recipe and print the result.") \
    X(NEW, "new", 0, ACTION_VALUE, "URL|FILE", nullptr, "Generate a recipe in the current directory from a source archive or its URL.") \
    X(CHECK, "check", 0, ACTION, nullptr, nullptr, "Check the recipes for errors, without building them.") \
    X(INJECT_CHECKSUMS, "inject-checksums", 0, ACTION, nullptr, nullptr, "Download the sources and write their SHA-256 checksums into the recipe.") \
    X(SHOW_CONFIG, "show-config", 0, ACTION, nullptr, nullptr, "Print the effective settings and the origin of each value.") \
    X(DOCTOR, "doctor", 0, ACTION, nullptr, nullptr, "Check this host's Lmod, compilers, sandbox, file locking, disk space and permissions.") \
    X(AVAIL_PARAMS, "avail-easyconfig-params", 'a', ACTION, nullptr, nullptr, "List the parameters that every recipe can set.") \
    X(LIST_EASYBLOCKS, "list-easyblocks", 0, ACTION, nullptr, nullptr, "List the easyblocks and their parameters.") \
    X(LIST_TOOLCHAINS, "list-toolchains", 0, ACTION, nullptr, nullptr, "List the toolchains and their options.") \
    X(REFERENCE, "reference", 0, ACTION, nullptr, nullptr, "Print the complete reference as Markdown.") \
    X(LUA_DEFINITIONS, "lua-definitions", 0, ACTION, nullptr, nullptr, "Print the type definitions that lua-language-server uses to complete and check recipes.") \
    X(MAN_PAGE, "man-page", 0, ACTION, nullptr, nullptr, "Print the manual page in roff format.") \
    X(COMPLETION, "completion", 0, ACTION_VALUE, "SHELL", nullptr, "Print the completion script for SHELL, which is bash or zsh.") \
    X(HELP, "help", 'h', ACTION, nullptr, nullptr, "Print the usage and the list of options.") \
    X(VERSION, "version", 0, ACTION, nullptr, nullptr, "Print the version of eb-lite.") \
    X(JSON, "json", 0, BOOLEAN, nullptr, nullptr, "Print the result of a query or an installation as JSON.") \
    X(TERSE, "terse", 0, BOOLEAN, nullptr, nullptr, "Make -D, -M and the searches print plain lines that scripts can parse.") \
    X(DEBUG, "debug", 'd', BOOLEAN, nullptr, nullptr, "Print the files, paths and modules that are used to standard error.") \
    G("Installed software") \
    X(LIST_INSTALLED, "list-installed-software", 0, ACTION, nullptr, nullptr, "List the installations with their file counts and sizes. Package names as arguments restrict the list.") \
    X(WHY, "why", 0, ACTION_VALUE, "MODULE", nullptr, "Show which modules depend on the installation of MODULE.") \
    X(SBOM, "sbom", 0, ACTION_VALUE, "MODULE", nullptr, "Print a software bill of materials for MODULE as SPDX JSON.") \
    X(OUTDATED, "outdated", 0, ACTION, nullptr, nullptr, "List the installations that are damaged or whose recipe, sources or dependencies have changed. Arguments restrict the check to those packages.") \
    X(VERIFY, "verify", 0, ACTION, nullptr, nullptr, "List the files that have changed since installation. Arguments restrict the check to those installations.") \
    X(UNINSTALL, "uninstall", 0, ACTION_VALUE, "MODULE", nullptr, "Remove the given installations, provided that nothing else depends on them. With -D, only list them.") \
    X(GC, "gc", 0, ACTION, nullptr, nullptr, "Remove the installations that you did not request and that no requested installation depends on. With -D, only list them.") \
    X(YES, "yes", 'y', ACTION, nullptr, nullptr, "Do not ask for confirmation before --uninstall or --gc removes installations.") \
    G("What to build") \
    X(ROBOT, "robot", 'r', BOOLEAN_OR_PATHS, "DIRS", nullptr, "Also build the missing dependencies. DIRS are searched for recipes before the robot path.") \
    X(ROBOT_PATHS, "robot-paths", 0, PATHS, "DIRS", nullptr, "Search for recipes in these directories or git repositories, the latter given as URL[#REF]. An empty entry stands for the bundled recipes, which are the default.") \
    X(SEARCH_PATHS, "search-paths", 0, PATHS, "DIRS", nullptr, "Also search these directories with -S and its variants. They are not used to resolve dependencies.") \
    X(UPDATE_REPOSITORIES, "update-repositories", 0, BOOLEAN, nullptr, nullptr, "Pin each git repository on the robot path to the commit that its reference currently points to.") \
    X(SET, "set", 0, STRINGS, "[PACKAGE:]NAME=VALUE", nullptr, "Set a build option of the requested recipes, or of their dependency PACKAGE.") \
    X(LOCK, "lock", 0, PATH, "FILE", nullptr, "Write the resolved plan to this lockfile. If the file exists, resolve the plan as the file specifies.") \
    X(EASYSTACK, "easystack", 0, PATH, "FILE", nullptr, "Read the recipes, and the options for each of them, from this YAML file.") \
    X(ADD_SYSTEM, "add-system-to-minimal-toolchains", 0, BOOLEAN, nullptr, nullptr, "Let dependencies fall back to the system toolchain.") \
    X(MINIMAL_TOOLCHAINS, "minimal-toolchains", 0, BOOLEAN, nullptr, nullptr, "Resolve each dependency with the lowest subtoolchain that provides it, instead of the highest.") \
    X(USE_EXISTING, "use-existing-modules", 0, BOOLEAN, nullptr, nullptr, "Prefer a toolchain with which a dependency is already installed.") \
    X(FILTER_DEPS, "filter-deps", 0, NAMES, "NAMES", nullptr, "Omit these dependencies, so that the host provides them. Each entry is NAME, NAME=VERSION or NAME=[LOW:HIGH[.") \
    X(FILTER_ECS, "filter-ecs", 0, NAMES, "PATTERNS", nullptr, "Skip the requested recipes whose file name matches one of these patterns, such as `*intel*`.") \
    X(REBUILD, "rebuild", 0, BOOLEAN, nullptr, nullptr, "Build the requested recipes even if they are already installed.") \
    X(FORCE, "force", 'f', BOOLEAN, nullptr, nullptr, "Rebuild, like --rebuild. Also implies --ignore-osdeps, skips the sanity check of --module-only, and lets --inject-checksums and --new overwrite existing checksums and files.") \
    X(SKIP, "skip", 'k', BOOLEAN, nullptr, nullptr, "Keep the installed files of the requested recipes, and add only the missing extensions.") \
    X(FETCH, "fetch", 0, BOOLEAN, nullptr, nullptr, "Download the sources without building.") \
    X(MODULE_ONLY, "module-only", 0, BOOLEAN, nullptr, nullptr, "Run the sanity check on an existing installation and write its modulefile, without building.") \
    X(SANITY_CHECK_ONLY, "sanity-check-only", 0, BOOLEAN, nullptr, nullptr, "Run only the sanity check on an existing installation.") \
    X(STOP, "stop", 's', CHOICE, STOP_STEPS, nullptr, "Stop building the requested recipes after this step, and keep their build directories.") \
    X(SKIP_TEST_STEP, "skip-test-step", 't', BOOLEAN, nullptr, nullptr, "Skip the test step.") \
    X(SKIP_TEST_CASES, "skip-test-cases", 0, BOOLEAN, nullptr, nullptr, "Skip the test scripts that are listed in the `tests` parameter.") \
    X(SKIP_SANITY_CHECK, "skip-sanity-check", 0, BOOLEAN, nullptr, nullptr, "Skip the sanity check.") \
    X(SKIP_EXTENSIONS, "skip-extensions", 0, BOOLEAN, nullptr, nullptr, "Do not install extensions.") \
    X(IGNORE_TEST_FAILURE, "ignore-test-failure", 0, BOOLEAN, nullptr, nullptr, "Continue the build if the test step fails.") \
    X(IGNORE_OSDEPS, "ignore-osdeps", 0, BOOLEAN, nullptr, nullptr, "Do not check for the host packages that are listed in `osdependencies`.") \
    X(IGNORE_CHECKSUMS, "ignore-checksums", 0, BOOLEAN, nullptr, nullptr, "Accept a source whose checksum does not match, and print a notice.") \
    X(ENFORCE_CHECKSUMS, "enforce-checksums", 0, BOOLEAN, nullptr, nullptr, "Reject a source or patch that has no checksum.") \
    X(ACCEPT_EULA_FOR, "accept-eula-for", 0, NAMES, "NAMES", nullptr, "Accept the license agreements of these packages. Each name is a regular expression.") \
    X(HIDDEN, "hidden", 0, BOOLEAN, nullptr, nullptr, "Install the requested recipes as hidden modules.") \
    X(HIDE_DEPS, "hide-deps", 0, NAMES, "NAMES", nullptr, "Install these dependencies as hidden modules.") \
    X(HIDE_TOOLCHAINS, "hide-toolchains", 0, NAMES, "NAMES", nullptr, "Install these toolchains as hidden modules.") \
    G("Tweaking recipes") \
    X(TRY_TOOLCHAIN, "try-toolchain", 0, STRING, "NAME,VERSION", nullptr, "Build the recipes with this toolchain. With -r, their dependencies are mapped to it too.") \
    X(TRY_TOOLCHAIN_NAME, "try-toolchain-name", 0, STRING, "NAME", nullptr, "Like --try-toolchain, but change only the toolchain's name.") \
    X(TRY_TOOLCHAIN_VERSION, "try-toolchain-version", 0, STRING, "VERSION", nullptr, "Like --try-toolchain, but change only the toolchain's version.") \
    X(MAP_TOOLCHAINS, "map-toolchains", 0, BOOLEAN, nullptr, "true", "Map each recipe to the lowest subtoolchain of --try-toolchain that has the capabilities it needs. If disabled, only the requested recipes change, and they get exactly the given toolchain.") \
    X(TRY_SOFTWARE, "try-software", 0, STRING, "NAME,VERSION", nullptr, "Build the recipe with this software name and version. If no recipe is given, start from the closest recipe of that name.") \
    X(TRY_SOFTWARE_NAME, "try-software-name", 0, STRING, "NAME", nullptr, "Like --try-software, but change only the software's name.") \
    X(TRY_SOFTWARE_VERSION, "try-software-version", 0, STRING, "VERSION", nullptr, "Like --try-software, but change only the software's version.") \
    X(TRY_UPDATE_DEPS, "try-update-deps", 0, BOOLEAN, nullptr, nullptr, "Update each dependency to the closest newer version that is available for the toolchain.") \
    X(TRY_AMEND, "try-amend", 0, STRINGS, "NAME=VALUE", nullptr, "Set the recipe parameter NAME. A VALUE with commas is a list: a leading comma appends to the recipe's list, and a trailing comma prepends to it.") \
    G("Recipes from a pull request") \
    X(FROM_PR, "from-pr", 0, NAMES, "NUMBERS", nullptr, "Put the files that these pull requests change first on the robot path. If no recipe is given, use all recipes that they change.") \
    X(FROM_COMMIT, "from-commit", 0, STRING, "COMMIT", nullptr, "Like --from-pr, but use the files that this commit changes.") \
    X(PR_ACCOUNT, "pr-target-account", 0, STRING, "NAME", "easybuilders", "The GitHub account that owns the repository for --from-pr and --from-commit.") \
    X(PR_REPO, "pr-target-repo", 0, STRING, "NAME", "easybuild-easyconfigs", "The name of the GitHub repository for --from-pr and --from-commit.") \
    X(PR_URL, "pr-target-url", 0, STRING, "URL", nullptr, "The URL of any git repository to use instead of --pr-target-account and --pr-target-repo.") \
    X(PR_BRANCH, "pr-target-branch", 0, STRING, "NAME", nullptr, "The branch that a pull request is compared with. The default is develop if it exists, and otherwise the repository's main branch.") \
    G("How to build") \
    X(PARALLEL, "parallel", 0, NUMBER, "N", nullptr, "The number of parallel jobs, shared by all packages. The default is the number of usable cores, up to --max-parallel.") \
    X(MAX_PARALLEL, "max-parallel", 0, NUMBER, "N", "16", "The upper limit on the default value of --parallel.") \
    X(KEEP_GOING, "keep-going", 0, BOOLEAN, nullptr, "true", "After a failure, continue with the packages that do not depend on the failed one.") \
    X(RESUME, "resume", 0, BOOLEAN, nullptr, nullptr, "Resume failed or stopped builds at the step or extension where they ended, provided that the inputs of the earlier steps are unchanged.") \
    X(SHELL, "shell", 0, ACTION, nullptr, nullptr, "Open a shell in the sandbox of the step where a build failed or was stopped.") \
    X(RPATH, "rpath", 0, BOOLEAN, nullptr, "true", "Record the directories of linked libraries in the RPATH of each binary.") \
    X(SHORTCUTS, "shortcuts", 0, BOOLEAN, nullptr, "true", "Use the build accelerators, which speed up builds without changing the installed files.") \
    X(USE_CCACHE, "use-ccache", 0, BOOLEAN_OR_PATHS, "DIR", nullptr, "Run compilers through ccache, with ccache's own semantics. The cache is in DIR, or by default in the build path.") \
    X(SANDBOX, "sandbox", 0, CHOICE, "auto namespace landlock seccomp none", "auto", "The sandbox backend that confines builds.") \
    X(SANDBOX_READ, "sandbox-read", 0, PATHS, "PATHS", nullptr, "Let builds read these paths, which are otherwise hidden because they are in the home directory or a temporary directory.") \
    X(KEEP_ENV, "keep-env", 0, NAMES, "NAMES", nullptr, "Pass these environment variables to builds. A * in a name matches any characters.") \
    X(OFFLINE, "offline", 0, BOOLEAN, nullptr, nullptr, "Do not download anything. file:// URLs are still read.") \
    X(DOWNLOAD_TIMEOUT, "download-timeout", 0, NUMBER, "SECONDS", "30", "Abort a download attempt that receives nothing, or less than 1 KiB per second, for this many seconds.") \
    X(DOWNLOAD_ATTEMPTS, "download-attempts", 0, NUMBER, "N", "6", "The maximum number of attempts for each URL of a source, if its errors are transient.") \
    X(EXTRA_SOURCE_URLS, "extra-source-urls", 0, URLS, "URLS", "https://sources.easybuild.io", "Mirrors of a source path, used for files that have a checksum. Vertical bars separate the URLs, an empty entry stands for the default, and false disables the mirrors.") \
    X(GNU_MIRROR_URLS, "gnu-mirror-urls", 0, URLS, "URLS", "https://ftpmirror.gnu.org/gnu|https://ftp.gnu.org/gnu", "Mirrors of the GNU download site, used for files that have a checksum. The syntax is that of --extra-source-urls.") \
    X(PYPI_INDEX_URL, "pypi-index-url", 0, STRING, "URL", "https://pypi.org/simple", "The URL of the simple index in which files from PyPI are looked up.") \
    X(CLEANUP_BUILDDIR, "cleanup-builddir", 0, BOOLEAN, nullptr, "true", "Remove the build directory after a successful build.") \
    G("Slurm") \
    X(JOB, "job", 0, BOOLEAN, nullptr, nullptr, "Download the sources on this host and submit the builds as Slurm jobs. With -D, only list the jobs.") \
    X(JOB_STATUS, "job-status", 0, ACTION, nullptr, nullptr, "Show the state of each package in your Slurm jobs for this prefix.") \
    X(JOB_WAIT, "job-wait", 0, ACTION, nullptr, nullptr, "Wait until your Slurm jobs for this prefix have ended, and print each change of state.") \
    X(JOB_CANCEL, "job-cancel", 0, ACTION, nullptr, nullptr, "Cancel your Slurm jobs for this prefix.") \
    X(JOB_CORES, "job-cores", 0, NUMBER, "N", nullptr, "The number of cores to request for each job. By default, Slurm decides.") \
    X(JOB_MAX_WALLTIME, "job-max-walltime", 0, STRING, "HOURS", nullptr, "The time limit of each job, in hours or as H:MM:SS. The default is 24 hours, or the partition's limit if that is lower.") \
    X(JOB_MAX_JOBS, "job-max-jobs", 0, STRING, "N", nullptr, "The maximum number of queued or running jobs; each job gets more packages if necessary. The default, 0, means no limit.") \
    X(JOB_OUTPUT_DIR, "job-output-dir", 0, PATH, "DIR", nullptr, "The directory for the jobs' output files and for the logs of failed builds. The default is the current directory.") \
    X(JOB_ACCOUNT, "job-account", 0, STRING, "NAME", nullptr, "The Slurm account to charge for the jobs.") \
    X(JOB_PARTITION, "job-partition", 0, STRING, "NAME", nullptr, "The Slurm partition to submit the jobs to.") \
    G("Binary caches") \
    X(CACHE, "cache", 0, FILES, "LOCATIONS", nullptr, "Restore installations from the binary caches in these directories or at these URLs, if one has an entry with the same cache key.") \
    X(CACHE_TRUST, "cache-trust", 0, FILES, "FILES", nullptr, "Accept only cache entries whose signature matches one of these public Ed25519 keys.") \
    X(CACHE_PUSH, "cache-push", 0, PATH, "DIR", nullptr, "Add the installations of the requested recipes and of all their dependencies to the binary cache in DIR.") \
    X(CACHE_KEY, "cache-key", 0, PATH, "FILE", nullptr, "The private Ed25519 key with which --cache-push signs cache entries.") \
    G("Site configuration") \
    X(OPTARCH, "optarch", 0, STRING, "TARGET", nullptr, "The processor to optimize for. TARGET is GENERIC, compiler flags, or one of those for each compiler family, as in FAMILY:VALUE;FAMILY:VALUE.") \
    X(CUDA_CAPABILITIES, "cuda-compute-capabilities", 0, NAMES, "LIST", nullptr, "The compute capabilities of the NVIDIA GPUs to build for, such as 8.0,9.0.") \
    X(AMDGCN_CAPABILITIES, "amdgcn-capabilities", 0, NAMES, "LIST", nullptr, "The architectures of the AMD GPUs to build for, such as gfx90a,gfx942.") \
    X(INCLUDE_TOOLCHAINS, "include-toolchains", 0, FILES, "PATHS", nullptr, "Load additional toolchains from these Lua files, directories or glob patterns.") \
    X(INCLUDE_EASYBLOCKS, "include-easyblocks", 0, FILES, "PATHS", nullptr, "Load additional easyblocks from these Lua files, directories or glob patterns.") \
    X(HOOKS, "hooks", 0, FILES, "FILES", nullptr, "Load hooks from these Lua files. Hooks can modify recipes, build steps and modulefiles.") \
    X(EXTERNAL_METADATA, "external-modules-metadata", 0, FILES, "FILES", nullptr, "INI files that describe the software in the site's external modules.") \
    X(STACK_MODULES, "stack-modules", 0, NAMES, "MODULES", nullptr, "The modules that example scripts load first, after `module purge`.") \
    X(NAMING_SCHEME, "module-naming-scheme", 0, CHOICE, SCHEME_NAMES, "EasyBuildMNS", "The scheme that determines module names and the layout of the module tree.") \
    X(MODULE_CLASSES, "moduleclasses", 0, NAMES, "NAMES", nullptr, "Additional values that recipes may use for `moduleclass`.") \
    X(DEPENDS_ON, "module-depends-on", 0, BOOLEAN, nullptr, "true", "Make modulefiles load their dependencies with depends_on. If disabled, they use load, and the dependencies stay loaded after an unload.") \
    X(RECURSIVE_UNLOAD, "recursive-module-unload", 0, BOOLEAN, nullptr, nullptr, "With --disable-module-depends-on, make unloading a module also unload its dependencies.") \
    X(MODULE_EXTENSIONS, "module-extensions", 0, BOOLEAN, nullptr, "true", "Make modulefiles declare their extensions to Lmod.") \
    X(MODULES_HEADER, "modules-header", 0, PATH, "FILE", nullptr, "Insert the Lua code in FILE at the start of each modulefile.") \
    X(MODULES_FOOTER, "modules-footer", 0, PATH, "FILE", nullptr, "Append the Lua code in FILE to each modulefile.") \
    X(FILTER_ENV_VARS, "filter-env-vars", 0, NAMES, "NAMES", nullptr, "Environment variables that generated modulefiles must not modify.") \
    X(INCLUDE_SCHEMES, "include-module-naming-schemes", 0, FILES, "PATHS", nullptr, "Recognized only in order to report an error, because eb-lite supports only its built-in naming schemes.") \
    G("Permissions and sharing") \
    X(GROUP, "group", 0, STRING, "NAME", nullptr, "Assign new files to this group, and deny other users access to them.") \
    X(UMASK, "umask", 0, STRING, "OCTAL", nullptr, "The umask for new files, which is the set of permissions that they do not get.") \
    X(GROUP_WRITABLE, "group-writable-installdir", 0, BOOLEAN, nullptr, nullptr, "Make new files writable by their group. This is the default if the prefix is setgid and group-writable.") \
    X(READ_ONLY, "read-only-installdir", 0, BOOLEAN, nullptr, nullptr, "Remove all write permissions from a new installation.") \
    X(SET_GID_BIT, "set-gid-bit", 0, BOOLEAN, nullptr, nullptr, "Set the setgid bit on the directories of a new installation.") \
    X(STICKY_BIT, "sticky-bit", 0, BOOLEAN, nullptr, nullptr, "Set the sticky bit on the directories of a new installation.") \
    G("Paths") \
    X(PREFIX, "prefix", 0, PATH, "DIR", "~/.local/easybuild", "The directory that contains software/, modules/, sources/ and ebfiles_repo/.") \
    X(INSTALLPATH, "installpath", 0, PATH, "DIR", nullptr, "The directory that contains software/ and modules/. The default is the prefix.") \
    X(INSTALLPATH_SOFTWARE, "installpath-software", 0, PATH, "DIR", nullptr, "The directory for installed software. The default is software/ in the install path.") \
    X(INSTALLPATH_MODULES, "installpath-modules", 0, PATH, "DIR", nullptr, "The directory for modulefiles. The default is modules/ in the install path.") \
    X(SUBDIR_SOFTWARE, "subdir-software", 0, STRING, "NAME", "software", "The name of the software directory in the install path.") \
    X(SUBDIR_MODULES, "subdir-modules", 0, STRING, "NAME", "modules", "The name of the modules directory in the install path.") \
    X(MODULES_SUFFIX, "suffix-modules-path", 0, STRING, "NAME", nullptr, "The subdirectory of the modules directory to use instead of all/. It may be empty.") \
    X(SOURCEPATH, "sourcepath", 0, PATHS, "DIRS", nullptr, "The directories that are searched for source files; downloads are saved in the first. The default is sources/ in the prefix.") \
    X(REPOSITORYPATH, "repositorypath", 0, PATH, "DIR", nullptr, "The directory in which the recipes of installations are archived. The default is ebfiles_repo/ in the prefix.") \
    X(LOCKS_DIR, "locks-dir", 0, PATH, "DIR", nullptr, "The directory in which EasyBuild keeps its locks, if it is not .locks in the software directory. Each tool stops when it finds a lock of the other.") \
    X(BUILDPATH, "buildpath", 0, PATH, "DIR", nullptr, "The directory in which builds run. The default is the first that is set of EBU_WORKDIR, --tmpdir and TMPDIR, and otherwise /tmp.") \
    X(TMPDIR, "tmpdir", 0, PATH, "DIR", nullptr, "The directory for the temporary files of builds. The default is the build path.") \
    G("Configuration sources") \
    X(IGNORE_EASYBUILD, "ignore-easybuild-settings", 0, NAMES, "OPTIONS", nullptr, "Ignore the values of these options in EASYBUILD_ variables and in EasyBuild's config files.") \
    X(IGNORE_CONFIGFILES, "ignoreconfigfiles", 0, FILES, "FILES", nullptr, "Do not read these config files.") \
    X(CONFIGFILES, "configfiles", 0, NAMES, "FILES", nullptr, "Read these config files instead of the default ones.")
// clang-format on

#define OPTION_IDENTIFIER(identifier, ...) OPTION_##identifier,
#define OPTION_SKIP_GROUP(title)
enum option_id { OPTION_TABLE(OPTION_IDENTIFIER, OPTION_SKIP_GROUP) OPTION_COUNT };

struct option_definition {
    const char *name;          // the long flag without its dashes
    const char *argument;      // the placeholder for the value, or the choices; nullptr for a flag
    const char *default_value; // may be nullptr
    const char *help;
    enum option_type type;
    char short_flag; // 0 if there is none
};

// The definition of each option, indexed by enum option_id.
extern const struct option_definition option_definitions[OPTION_COUNT];
