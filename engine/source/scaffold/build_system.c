// Detects the build system of a source, and chooses the easyblock and its parameters.
#include "source/scaffold/scaffold.h"

#include "base/directory.h"
#include "base/path.h"
#include "base/regex.h"

#include <unistd.h>

static void add_statement(struct scaffold *scaffold, const char *statement)
{
    PUSH(scaffold->build_statements, statement);
}

static void set_up_configure(struct scaffold *scaffold)
{
    if (access(path_join(scaffold->source_directory, "configure"), X_OK) != 0)
        add_statement(scaffold, "configure_cmd = 'bash ./configure'");
}

static void set_up_autoconf(struct scaffold *scaffold)
{
    add_statement(scaffold, "preconfigopts = 'autoreconf -fi &&'");
}

// Sets `modulename` if none of the source's Python packages has the default import name.
static void set_python_module_name(struct scaffold *scaffold)
{
    string_list init_paths =
        directory_glob(scaffold->source_directory, "{,src/,lib/}*/__init__.py");
    string_list package_names = {};
    EACH (init_path, init_paths) {
        const char *name = path_basename(path_dirname(*init_path));
        if (!regex_capture(name, "^(tests?|testing|docs?|examples?|benchmarks?|scripts|tools)$"))
            PUSH(package_names, name);
    }
    const char *default_name = str_replace(str_to_lower(scaffold->name), "-", "_");
    if (package_names.count && !string_list_contains(package_names, default_name))
        add_statement(scaffold,
                      str_format("modulename = %s", scaffold_quote_string(package_names.items[0])));
}

static void set_up_python(struct scaffold *scaffold)
{
    set_python_module_name(scaffold);
    string_list lines = str_split_lines(scaffold_read_file(scaffold, "PKG-INFO"));
    string_list requirements = {};
    // A requirement with a semicolon is conditional.
    EACH (line, lines)
        if (str_starts_with(*line, "Requires-Dist: ") && !strchr(*line, ';'))
            PUSH(requirements, *line + strlen("Requires-Dist: "));
    if (requirements.count)
        PUSH(scaffold->warnings, str_format("the source requires these Python packages: %s",
                                            string_list_join(requirements, ", ")));
}

// A Perl distribution is named after its main module.
static void set_up_perl(struct scaffold *scaffold)
{
    if (strchr(scaffold->name, '-'))
        add_statement(scaffold,
                      str_format("modulename = '%s'", str_replace(scaffold->name, "-", "::")));
}

// Appends the element of `crates` for one [[package]] `section` of Cargo.lock, if that package
// comes from crates.io or from git. The checksums in Cargo.lock are those of the files on
// crates.io.
static void add_crate(struct scaffold *scaffold, const char *section, string_list *crates)
{
    const char *name = regex_capture(section, "^name = \"([[:alnum:]_-]+)\"");
    const char *version = regex_capture(section, "^version = \"([[:alnum:].+-]+)\"");
    if (!name || !version)
        return;
    const char *sha256 = regex_capture(section, "^checksum = \"([0-9a-f]{64})\"");
    if (sha256) {
        PUSH(*crates, str_format("    { '%s', '%s' },\n", name, version));
        PUSH(scaffold->extra_checksums,
             str_format("{ ['%s-%s.tar.gz'] = '%s' }", name, version, sha256));
        return;
    }
    string_list groups = regex_match(section, "^source = \"git\\+([^\"?#]+)[^\"#]*#([0-9a-f]+)\"");
    if (!groups.count)
        return;
    const char *url = groups.items[1];
    const char *commit = groups.items[2];
    PUSH(*crates, str_format("    { '%s', '%s', %s, '%s' },\n", name, version,
                             scaffold_quote_string(url), commit));
}

static void set_up_cargo(struct scaffold *scaffold)
{
    const char *lockfile = scaffold_read_file(scaffold, "Cargo.lock");
    string_list sections = str_split(str_replace(lockfile, "[[package]]", "\1"), "\1");
    string_list crates = {};
    EACH (section, sections)
        add_crate(scaffold, *section, &crates);
    if (crates.count)
        add_statement(scaffold, str_format("crates = {\n%s}", string_list_join(crates, "")));
    if (!scaffold_has_file(scaffold, "Cargo.lock"))
        PUSH(scaffold->warnings,
             "the source has no Cargo.lock; list the required crates in `crates`");
}

static void set_up_go(struct scaffold *scaffold)
{
    if (regex_capture(scaffold_read_file(scaffold, "go.mod"), "^require") &&
        !scaffold_has_file(scaffold, "vendor/modules.txt"))
        add_statement(scaffold, "network = true -- the source has no vendor directory");
    if (is_directory(path_join(scaffold->source_directory, "cmd")))
        add_statement(scaffold, "installopts = './cmd/...'");
    add_statement(scaffold,
                  "sanity_check_paths = { dirs = { 'bin' } }\nsanity_check_commands = {}");
}

// Returns the concatenated makefiles in the directories that the glob `directory_pattern` matches.
static const char *read_makefiles(const struct scaffold *scaffold, const char *directory_pattern)
{
    string_list paths = directory_glob(
        scaffold->source_directory,
        str_format("%s{GNUmakefile,[Mm]akefile,Makefile.inc,*.mk}", directory_pattern));
    string_list contents = {};
    EACH (path, paths)
        PUSH(contents, scaffold_read_file(scaffold, *path));
    return string_list_join(contents, "\n");
}

// Returns the make variable that sets the installation prefix, or nullptr.
static const char *find_prefix_variable(const struct scaffold *scaffold)
{
    const char *makefiles = read_makefiles(scaffold, "{,*/}");
    const char *variable =
        regex_capture(makefiles, "\\$[({](PREFIX|INSTALL_TOP|INSTALL_PREFIX)[)}]");
    if (!variable)
        variable = regex_capture(makefiles, "\\$[({](prefix|INSTALL_?DIR)[)}]");
    if (variable && regex_capture(makefiles, "^prefix *[?]?= */"))
        return "prefix";
    return variable;
}

static bool has_install_target(const struct scaffold *scaffold)
{
    return regex_capture(read_makefiles(scaffold, ""), "^([^#:=\t]* )?install( [^:=]*)?:");
}

static void set_up_make(struct scaffold *scaffold)
{
    add_statement(scaffold, "skipsteps = { 'configure' }");
    const char *prefix_variable = find_prefix_variable(scaffold);
    if (prefix_variable && has_install_target(scaffold)) {
        add_statement(scaffold,
                      str_format("buildopts = '%s=%%(installdir)s'\ninstallopts = buildopts",
                                 prefix_variable));
        return;
    }
    add_statement(scaffold,
                  "prebuildopts = 'touch .started &&'\n"
                  "install_cmd = [[\n"
                  "find . -newer .started -name 'lib*' \\( -name '*.a' -o -name '*.so*' \\) "
                  "-exec install -Dt %(installdir)s/lib {} \\; &&\n"
                  "find . -newer .started -type f -executable ! -name '*.so*' -exec install -Dt "
                  "%(installdir)s/bin {} \\;]]");
    PUSH(scaffold->warnings, "the Makefile cannot install to a prefix, so the recipe copies the "
                             "programs and libraries that the build creates");
}

// The first entry whose file exists is used. The files that identify a release of a Python, R or
// Perl package come first. pyproject.toml comes late, because many projects have one only for
// linters.
static const struct build_system {
    const char *filename, *easyblock;
    void (*set_up)(struct scaffold *scaffold); // adds the build statements; may be nullptr
} build_systems[] = {
    {"PKG-INFO", "PythonPackage", set_up_python},
    {"NAMESPACE", "RPackage", nullptr},
    {"Makefile.PL", "PerlModule", set_up_perl},
    {"Build.PL", "PerlModule", set_up_perl},
    {"configure", "ConfigureMake", set_up_configure},
    {"CMakeLists.txt", "CMakeMake", nullptr},
    {"meson.build", "MesonNinja", nullptr},
    {"configure.ac", "ConfigureMake", set_up_autoconf},
    {"configure.in", "ConfigureMake", set_up_autoconf},
    {"Cargo.toml", "Cargo", set_up_cargo},
    {"go.mod", "GoPackage", set_up_go},
    {"setup.py", "PythonPackage", set_up_python},
    {"pyproject.toml", "PythonPackage", set_up_python},
    {"SConstruct", "SCons", nullptr},
    {"wscript", "Waf", nullptr},
    {"GNUmakefile", "ConfigureMake", set_up_make},
    {"Makefile", "ConfigureMake", set_up_make},
    {"makefile", "ConfigureMake", set_up_make},
};

static bool uses_build_system(const struct scaffold *scaffold, const struct build_system *candidate)
{
    if (!scaffold_has_file(scaffold, candidate->filename))
        return false;
    if (!str_equal(candidate->filename, "pyproject.toml"))
        return true;
    return regex_capture(scaffold_read_file(scaffold, candidate->filename),
                         "^\\[(build-system|project)\\]");
}

// Returns the build system in the source directory of `scaffold`, or nullptr.
static const struct build_system *find_build_system(const struct scaffold *scaffold)
{
    if (!is_directory(scaffold->source_directory) || is_symlink(scaffold->source_directory))
        return nullptr;
    for (size_t i = 0; i < COUNT_OF(build_systems); i++)
        if (uses_build_system(scaffold, &build_systems[i]))
            return &build_systems[i];
    return nullptr;
}

void scaffold_detect_build_system(struct scaffold *scaffold)
{
    // The source directory is temporarily each directory in which the build might start.
    const char *top_directory = scaffold->source_directory;
    string_list subdirectories = STRING_LIST("", "src", "source", "unix", "cmake", "build/cmake");
    EACH (subdirectory, subdirectories) {
        scaffold->source_directory = path_join(top_directory, *subdirectory);
        const struct build_system *build_system = find_build_system(scaffold);
        if (!build_system)
            continue;
        scaffold->easyblock = build_system->easyblock;
        if (str_is_nonempty(*subdirectory))
            add_statement(scaffold, str_format("start_dir = '%s'", *subdirectory));
        if (build_system->set_up)
            build_system->set_up(scaffold);
        break;
    }
    scaffold->source_directory = top_directory;
    if (scaffold->easyblock)
        return;
    scaffold->easyblock = "Tarball";
    PUSH(scaffold->warnings,
         "the source has no supported build system, so the recipe installs its files unchanged");
}
