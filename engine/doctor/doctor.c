#include "doctor/doctor.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/regex.h"
#include "doctor/filesystem_checks.h"
#include "install/environment.h"
#include "install/sandbox_policy.h"
#include "module/lmod.h"
#include "recipe/version_compare.h"
#include "source/certificates.h"

#include <stdlib.h>

#define MIN_LMOD_VERSION "8.2.8" // required for extensions() in modulefiles
#define PROBE_MODULE "eb-lite-probe/1"
#define PROBE_VARIABLE "PROBE_LOADED"

static const char *get_first_line(const char *text)
{
    text = str_trim(text);
    return str_ndup(text, strcspn(text, "\n"));
}

// Runs the bash `script` in TMPDIR. Sets `output` to its output, or to the reason why it could not
// start. Returns true if it exits with status 0.
[[nodiscard]] static bool run_script(const char *script, kv_list environment, const char **output)
{
    struct buffer text = {};
    struct process shell = {.arguments = STRING_LIST("/bin/bash", "--norc", "-c", script),
                            .environment = environment,
                            .directory = kv_list_get(environment, "TMPDIR"),
                            .output = &text};
    struct error error;
    if (!process_run(&shell, &error)) {
        *output = error.message;
        return false;
    }
    *output = buffer_get_string(&text);
    return !shell.wait_status;
}

// A build loads its new module inside the sandbox, which hides most of the home directory.
static void check_lmod_in_sandbox(const struct build_settings *settings,
                                  const struct workspace *workspace, kv_list environment,
                                  check_result_list *results)
{
    struct sandbox sandbox;
    struct error error;
    if (!sandbox_select_backend(settings->sandbox_name, &sandbox, &error))
        return; // check_sandbox() reports the error
    struct sandbox_policy policy = sandbox_policy_create_read_only(
        settings, environment, workspace->directory, workspace->modules);
    policy.writable = STRING_LIST(workspace->home, workspace->temporary);
    const char *script =
        "unset LD_LIBRARY_PATH; module load " PROBE_MODULE " && test -n \"$" PROBE_VARIABLE "\"";
    struct buffer output = {};
    struct process shell = {
        .arguments = sandbox_build_command(&sandbox, &policy,
                                           STRING_LIST("/bin/bash", "--norc", "-c", script)),
        .environment = environment,
        .directory = "/",
        .output = &output,
    };
    // The supervisor may need this variable to find its own libraries.
    kv_list_set(&shell.environment, "LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"));
    if (process_run(&shell, &error) && !shell.wait_status)
        return;
    doctor_add_result(
        results, "Lmod", SEVERITY_ERROR,
        str_format("Lmod does not run in the %s sandbox, so every installation would fail: %s",
                   sandbox.name, get_first_line(buffer_get_string(&output))),
        "specify the directories that Lmod needs with --sandbox-read");
}

// Finds Lmod's `program`, and loads a generated module into `environment` with it.
[[nodiscard]] static bool load_probe_module(const struct workspace *workspace, kv_list *environment,
                                            const char **program, struct error *error)
{
    kv_list_set(environment, "MODULEPATH", workspace->modules);
    if (!lmod_find_program(program, error))
        return false;
    if (!file_write_text(path_join(workspace->modules, PROBE_MODULE ".lua"),
                         "setenv('" PROBE_VARIABLE "', 'yes')\n", error))
        return false;
    if (!lmod_run_commands(STRING_LIST("load " PROBE_MODULE), environment, error))
        return false;
    if (!kv_list_get(*environment, PROBE_VARIABLE))
        return fail(error, STATUS_MODULE, "%s does not load modules", *program);
    return true;
}

static void check_lmod_version(const char *program, kv_list environment, check_result_list *results)
{
    const char *output;
    // After a failure, the output has no version and the result says "unknown".
    (void)run_script("\"$LMOD_CMD\" bash --version", environment, &output);
    const char *version = regex_capture(output, "Version ([0-9.]+)");
    bool is_old = version && version_compare(version, MIN_LMOD_VERSION) < 0;
    doctor_add_result(
        results, "Lmod", is_old ? SEVERITY_WARNING : SEVERITY_OK,
        str_format("version %s loads modules (%s)", version ? version : "unknown", program),
        "with an Lmod older than " MIN_LMOD_VERSION ", use --disable-module-extensions");
}

static bool is_on_modulepath(const char *directory)
{
    string_list entries = str_split(getenv("MODULEPATH"), ":");
    EACH (entry, entries)
        if (str_equal(path_make_absolute(*entry), directory))
            return true;
    return false;
}

// Checks that the user's own shell can load the modules of the prefix.
static void check_user_shell(const struct build_settings *settings, const char *lmod_program,
                             check_result_list *results)
{
    const char *init_script = path_join(path_dirname(path_dirname(lmod_program)), "init/bash");
    if (!str_is_nonempty(getenv("LMOD_CMD")))
        doctor_add_result(results, "Lmod", SEVERITY_WARNING, "this shell has no `module` command",
                          str_format("source %s", shell_quote(init_script)));
    const char *module_root = settings->module_path.items[0];
    if (!is_on_modulepath(module_root))
        doctor_add_result(results, "Lmod", SEVERITY_WARNING,
                          "`module` will not see what you install",
                          str_format("module use %s", shell_quote(module_root)));
}

static void check_lmod(const struct build_settings *settings, const struct workspace *workspace,
                       kv_list environment, check_result_list *results)
{
    const char *program;
    struct error error = {};
    if (!load_probe_module(workspace, &environment, &program, &error)) {
        doctor_add_result(results, "Lmod", SEVERITY_ERROR, error.message,
                          error.hint ? error.hint : "set LMOD_CMD to Lmod's libexec/lmod");
        return;
    }
    check_lmod_version(program, environment, results);
    check_lmod_in_sandbox(settings, workspace, environment, results);
    check_user_shell(settings, program, results);
}

static const struct compiler_probe {
    const char *language, *program;
    enum check_severity failure_severity;
    const char *filename, *source;
} compiler_probes[] = {
    {"C", "gcc", SEVERITY_ERROR, "probe.c",
     "#include <stdio.h>\nint main(void) { return puts(\"\") < 0; }"},
    {"C++", "g++", SEVERITY_WARNING, "probe.cpp",
     "#include <cstdio>\nint main() { return std::puts(\"\") < 0; }"},
    {"Fortran", "gfortran", SEVERITY_WARNING, "probe.f90", "print *\nend"},
};

static void check_compiler(const struct compiler_probe *probe, kv_list environment,
                           check_result_list *results)
{
    const char *program = probe->program;
    const char *path = path_find_program(program, kv_list_get(environment, "PATH"));
    const char *script =
        str_format("echo %s >%s && %s %s -o probe && ./probe && %s -dumpfullversion -dumpversion",
                   shell_quote(probe->source), probe->filename, program, probe->filename, program);
    enum check_severity severity = probe->failure_severity;
    const char *message, *output;
    if (!path) {
        message = str_format("there is no %s for builds, which do not inherit your PATH", program);
    } else if (!run_script(script, environment, &output)) {
        message = str_format("%s cannot build a program: %s", path, get_first_line(output));
    } else {
        severity = SEVERITY_OK;
        message = str_format("%s %s builds %s (%s)", program, get_first_line(output),
                             probe->language, path);
    }
    doctor_add_result(results, "compilers", severity, message,
                      str_format("%s recipes on the SYSTEM toolchain need %s; those on a site's "
                                 "toolchain do not",
                                 probe->language, program));
}

static void check_tools(check_result_list *results)
{
    static const struct {
        const char *name, *purpose;
        bool is_build_tool; // builds run it, so it must be on their PATH
    } tools[] = {
        {"make", "most builds", true},
        {"patch", "patches", true},
        {"patchelf", "relocating cached builds", false},
        {"ccache", "faster rebuilds", false},
        {"dot", "--dep-graph as an image", false},
        {"sbatch", "--job", false},
    };
    string_list found = {}, missing = {};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        const char *name = tools[i].name;
        const char *path = tools[i].is_build_tool
                               ? path_find_program(name, environment_get_search_path())
                               : path_find_tool(name);
        if (path)
            PUSH(found, name);
        else if (!tools[i].is_build_tool)
            PUSH(missing, str_format("%s (for %s)", name, tools[i].purpose));
        else
            doctor_add_result(
                results, "tools", SEVERITY_WARNING,
                str_format("there is no %s, which %s need", name, tools[i].purpose),
                str_format("ask your site to install %s, or add its module to `builddependencies`",
                           name));
    }
    doctor_add_result(
        results, "tools", SEVERITY_OK,
        str_format("found: %s%s%s", found.count ? string_list_join(found, ", ") : "none",
                   missing.count ? "\nmissing: " : "", string_list_join(missing, ", ")),
        nullptr);
}

static void check_certificates(check_result_list *results)
{
    const char *bundle = certificates_find_bundle();
    if (bundle && is_file(bundle))
        doctor_add_result(results, "downloads", SEVERITY_OK, str_format("https trusts %s", bundle),
                          nullptr);
    else
        doctor_add_result(results, "downloads", SEVERITY_WARNING,
                          "there are no CA certificates for https",
                          "set CURL_CA_BUNDLE to a file of CA certificates");
}

// Returns one line that says whether the backend `name` works.
static const char *describe_other_backend(const char *name)
{
    struct sandbox sandbox;
    struct error error;
    if (sandbox_select_backend(name, &sandbox, &error))
        return str_format("%s: works too", name);
    return str_trim(strchr(error.message, '\n'));
}

static void check_sandbox(const char *requested_name, check_result_list *results)
{
    struct sandbox sandbox;
    struct error error;
    if (!sandbox_select_backend(requested_name, &sandbox, &error)) {
        doctor_add_result(results, "sandbox", SEVERITY_ERROR, error.message, error.hint);
        return;
    }
    const char *limitation = "";
    if (str_equal(sandbox.name, "none"))
        limitation = ", and are not confined";
    else if (str_equal(sandbox.name, "seccomp"))
        limitation = ", which stops accidents but not attacks, and does not hide your home";
    string_list lines = STRING_LIST(str_format("builds use %s%s", sandbox.name, limitation));
    string_list names = STRING_LIST("namespace", "landlock", "seccomp");
    EACH (name, names)
        if (!str_equal(*name, sandbox.name))
            PUSH(lines, describe_other_backend(*name));
    doctor_add_result(results, "sandbox", *limitation ? SEVERITY_WARNING : SEVERITY_OK,
                      string_list_join(lines, "\n"),
                      "build only recipes and sources that you trust");
}

static void add_build_path_error(const struct error *error, check_result_list *results)
{
    doctor_add_result(results, "build path", SEVERITY_ERROR,
                      str_format("%s\nso Lmod and the compilers were not tried", error->message),
                      error->hint);
}

// Checks Lmod and the compilers in a temporary workspace under `roots`.
static void check_build_environment(const struct build_settings *settings,
                                    struct workspace_roots roots, check_result_list *results)
{
    struct workspace workspace = workspace_get_paths(roots, ".doctor", make_unique_suffix());
    struct error error = {}, ignored;
    if (workspace_create(&workspace, 0, &error)) {
        const char *lmod_program = nullptr;
        (void)lmod_find_program(&lmod_program, &ignored); // check_lmod() reports a failure
        kv_list environment = environment_create_clean(settings, lmod_program, &workspace);
        check_lmod(settings, &workspace, environment, results);
        for (size_t i = 0; i < COUNT_OF(compiler_probes); i++)
            check_compiler(&compiler_probes[i], environment, results);
    } else {
        add_build_path_error(&error, results);
    }
    if (tree_remove(workspace.directory, &ignored))
        (void)tree_remove(workspace.temporary, &ignored);
}

void doctor_run_checks(const struct build_settings *settings, check_result_list *results)
{
    struct workspace_roots roots;
    struct error error = {};
    bool has_roots =
        workspace_choose_roots(settings->build_path, settings->temporary_path, &roots, &error);
    if (has_roots)
        check_build_environment(settings, roots, results);
    else
        add_build_path_error(&error, results);
    check_tools(results);
    check_certificates(results);
    check_sandbox(settings->sandbox_name, results);
    doctor_check_filesystems(settings, has_roots ? roots.builds : nullptr, results);
}
