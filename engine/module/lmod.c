#include "module/lmod.h"

#include "base/directory.h"
#include "base/path.h"
#include "base/process.h"
#include "module/lmod_preload.h"

#include <stdlib.h>
#include <unistd.h>

constexpr char LMOD_SEARCH_PATH[] =
    "/usr/share/lmod/lmod/libexec:/usr/local/lmod/lmod/libexec:/opt/apps/lmod/lmod/libexec";

bool lmod_find_program(const char **program, struct error *error)
{
    *program = getenv("LMOD_CMD");
    if (!str_is_nonempty(*program))
        *program = path_find_program("lmod", LMOD_SEARCH_PATH);
    if (*program && access(*program, X_OK) == 0)
        return true;
    error_set(error, STATUS_MODULE, "cannot find Lmod%s",
              *program ? str_format(" at LMOD_CMD=%s", *program) : "");
    return fail_with_hint(error, "install Lmod, or set LMOD_CMD to its libexec/lmod");
}

// Returns the definition, without a name, of a bash function that runs Lmod with the variable
// `assignments`. It ignores the spider caches: a build cannot access the user's, and the site's
// does not list what was just built.
static const char *format_module_function(const char *assignments)
{
    return str_format("() { local code; code=$(%s\"$LMOD_CMD\" bash --ignore_cache \"$@\") && "
                      "eval \"$code\"; }",
                      assignments);
}

void lmod_add_shell_function(kv_list *environment)
{
    kv_list_set(environment, "BASH_FUNC_module%%", format_module_function(""));
}

static struct process make_shell_process(kv_list environment)
{
    return (struct process){.environment = environment,
                            .directory = "/",
                            .output = NEW(struct buffer),
                            .diagnostics = NEW(struct buffer)};
}

// Runs `commands` in `shell`, whose output is then the resulting environment. `assignments` is as
// for format_module_function().
[[nodiscard]] static bool run_shell(struct process *shell, const char *assignments,
                                    string_list commands, struct error *error)
{
    const char *script = str_format("{ run_lmod%s; run_lmod %s; } >&2 && exec /usr/bin/env -0",
                                    format_module_function(assignments),
                                    string_list_join(commands, " && run_lmod "));
    shell->arguments = STRING_LIST("/bin/bash", "--norc", "-c", script);
    return process_run(shell, error);
}

// Without LMOD_TERM_WIDTH, Lmod starts four programs to find the terminal's width. Without
// LMOD_IGNORE_CACHE, an Lmod that is configured for cached loads evaluates every modulefile when it
// has no cache.
static const char *format_preload_assignments(const char *lua_init)
{
    return str_format(
        "LMOD_TERM_WIDTH=${LMOD_TERM_WIDTH-80} LMOD_IGNORE_CACHE=1 LUA_INIT=${LUA_INIT-%s} ",
        shell_quote(lua_init));
}

// Lmod ends an error message with paragraphs of general advice.
static const char *remove_general_advice(const char *message)
{
    const char *advice = strstr(message, "Please check the spelling");
    return str_trim(advice ? str_ndup(message, (size_t)(advice - message)) : message);
}

bool lmod_run_commands(string_list commands, kv_list *environment, struct error *error)
{
    if (!commands.count)
        return true;
    struct process shell = make_shell_process(*environment);
    const char *lua_init = lmod_preload_inherit_descriptors(&shell);
    if (lua_init && !run_shell(&shell, format_preload_assignments(lua_init), commands, error))
        return false;
    // The preload script may itself have caused a failure, so only an unmodified Lmod reports one.
    if (!lua_init || shell.wait_status) {
        shell = make_shell_process(*environment);
        if (!run_shell(&shell, "", commands, error))
            return false;
    }
    if (shell.wait_status)
        return fail(error, STATUS_MODULE, "cannot %s: %s", string_list_join(commands, ", "),
                    remove_general_advice(buffer_get_string(shell.diagnostics)));
    kv_list variables = kv_list_unpack(shell.output->bytes, shell.output->length);
    *environment = (kv_list){};
    EACH (variable, variables)
        if (!is_word_in(kv_get_key(*variable), "_ SHLVL PWD OLDPWD")) // bash itself sets these
            PUSH(*environment, *variable);
    return true;
}

void lmod_remove_user_cache(void)
{
    string_list cache_files =
        directory_glob(path_get_home(), "{.cache/lmod,.lmod.d/.cache,.lmod.d/__cache__}/spiderT*");
    const char *xdg_cache_home = getenv("XDG_CACHE_HOME");
    if (str_is_nonempty(xdg_cache_home))
        string_list_add_all(&cache_files, directory_glob(xdg_cache_home, "lmod/spiderT*"));
    EACH (file, cache_files)
        unlink(*file);
}
