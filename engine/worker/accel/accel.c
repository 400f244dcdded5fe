#include "worker/accel/accel.h"

#include "base/cpu_info.h"
#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "worker/accel/wrapper_protocol.h"

#include <fcntl.h>
#include <sys/mman.h>

static constexpr char COMPILER_NAMES[] = "cc c++ gcc g++ clang clang++";

// These names are relative to TMPDIR.
static constexpr char HOOK_FILE[] = "eb-lite-bash-env";
static constexpr char LIBTOOL_CACHE_DIRECTORY[] = "eb-lite-libtool";
static constexpr char CCACHE_LINK_DIRECTORY[] = "eb-lite-ccache-links";

struct accel_state *accel_create_state(const struct worker *worker)
{
    const struct worker_request *request = worker->request;
    struct accel_state *state = NEW(struct accel_state);
    // A build that installs the path of a ccache symlink must be able to restart from scratch.
    bool can_restart = !request->adds_extensions &&
                       !value_is_true(recipe_get_value(worker->recipe, "keeppreviousinstall")) &&
                       !str_equal(worker->build_directory, request->install_directory);
    state->is_enabled = request->uses_accelerators && !worker_is_dry_run(worker);
    state->uses_ccache = state->is_enabled && request->ccache_directory && can_restart;
    return state;
}

static const char *get_temporary_path(const struct worker *worker, const char *name)
{
    return path_join(worker_get_temporary_directory(worker), name);
}

// bash sources $BASH_ENV before any script, so no file of the package is modified. With shell
// options other than the default ones, the script itself runs.
static const char *format_libtool_hook(const struct worker *worker)
{
    return str_format("case /$0:$- in */libtool:hB)\n"
                      "    case \" $* \" in *' --mode=compile '* | *' --mode=link '*)\n"
                      "        %s --libtool %s \"$BASH\" \"$0\" \"$@\"\n"
                      "        eb_lite_status=$?\n"
                      "        test $eb_lite_status -ge %d || exit $eb_lite_status\n"
                      "    esac\n"
                      "esac\n",
                      shell_quote(path_get_helper(LIBTOOL_WRAPPER_NAME)),
                      shell_quote(get_temporary_path(worker, LIBTOOL_CACHE_DIRECTORY)),
                      LIBTOOL_WRAPPER_DECLINED);
}

// Creates symlinks only for the compilers in PATH, because a makefile may test which ones exist.
[[nodiscard]] static bool create_ccache_links(const struct worker *worker, struct error *error)
{
    const char *directory = get_temporary_path(worker, CCACHE_LINK_DIRECTORY);
    const char *search_path = kv_list_get(worker->environment, "PATH");
    if (!tree_remove(directory, error))
        return false;
    if (!symlink_create(worker->request->ccache_path, path_join(directory, "ccache"), error))
        return false;
    string_list names = str_split(COMPILER_NAMES, " ");
    EACH (name, names)
        if (search_path && path_find_program(*name, search_path) &&
            !symlink_create(worker->request->ccache_path, path_join(directory, *name), error))
            return false;
    return true;
}

static void set_default_variable(kv_list *environment, const char *name, const char *value)
{
    if (!kv_list_get(*environment, name))
        kv_list_set(environment, name, value);
}

// The symlinks are on PATH in the build step alone, so that configure cannot record their paths.
// CMake records the compiler's absolute path, and therefore needs a launcher.
[[nodiscard]] static bool add_ccache(const struct worker *worker, kv_list *environment,
                                     struct error *error)
{
    const struct worker_request *request = worker->request;
    const char *directory = get_temporary_path(worker, CCACHE_LINK_DIRECTORY);
    kv_list_set(environment, "CCACHE_DIR", request->ccache_directory);
    set_default_variable(environment, "CCACHE_MAXSIZE",
                         str_format("%dMi", request->ccache_mebibytes));
    set_default_variable(environment, "CCACHE_TEMPDIR", get_temporary_path(worker, "ccache"));
    set_default_variable(environment, "CCACHE_NAMESPACE",
                         cpu_get_description()); // for -march=native
    if (worker->step != STEP_CONFIGURE && worker->step != STEP_BUILD)
        return true;
    if (worker->step == STEP_CONFIGURE) {
        set_default_variable(environment, "CMAKE_C_COMPILER_LAUNCHER",
                             path_join(directory, "ccache"));
        set_default_variable(environment, "CMAKE_CXX_COMPILER_LAUNCHER",
                             path_join(directory, "ccache"));
    } else {
        // Otherwise ccache would call a wrapper that is prepended to PATH and that calls ccache.
        set_default_variable(environment, "CCACHE_PATH", kv_list_get(*environment, "PATH"));
        kv_list_prepend(environment, "PATH", directory, ":");
    }
    return create_ccache_links(worker, error);
}

// Without accelerators the hook file is empty, so that the environment is the same either way.
[[nodiscard]] static bool add_libtool_hook(struct worker *worker, kv_list *environment,
                                           struct error *error)
{
    struct accel_state *state = worker->accelerators;
    const char *hook_path = get_temporary_path(worker, HOOK_FILE);
    if (!state->has_hook) {
        const char *script = state->is_enabled ? format_libtool_hook(worker) : "";
        if (!file_write_text(hook_path, script, error))
            return false;
        state->has_hook = true;
    }
    kv_list_set(environment, "BASH_ENV", hook_path);
    return true;
}

bool accel_update_environment(struct worker *worker, kv_list *environment, struct error *error)
{
    if (worker->step == STEP_NONE)
        return true;
    bool needs_hook = worker->step == STEP_BUILD && !kv_list_get(*environment, "BASH_ENV");
    if (needs_hook && !add_libtool_hook(worker, environment, error))
        return false;
    if (!worker->accelerators->uses_ccache)
        return true;
    return add_ccache(worker, environment, error);
}

static bool has_ccache_path(const char *path, const struct stat *status)
{
    if (S_ISLNK(status->st_mode))
        return strstr(symlink_read(path), CCACHE_LINK_DIRECTORY) != nullptr;
    size_t size = (size_t)status->st_size;
    if (!S_ISREG(status->st_mode) || size == 0)
        return false;
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return false;
    bool is_found = memmem(bytes, size, CCACHE_LINK_DIRECTORY, strlen(CCACHE_LINK_DIRECTORY));
    munmap(bytes, size);
    return is_found;
}

[[nodiscard]] static bool check_no_ccache_path(const char *path, const struct stat *status, void *,
                                               struct error *error)
{
    if (has_ccache_path(path, status))
        return fail(error, STATUS_GENERAL, "%s contains the path of a ccache symlink", path);
    return true;
}

bool accel_check_installation(struct worker *worker, struct error *error)
{
    if (worker_is_dry_run(worker))
        return true;
    // This tests the directory and not uses_ccache, because the run before --resume may have used
    // ccache.
    const char *link_directory = get_temporary_path(worker, CCACHE_LINK_DIRECTORY);
    if (!is_directory(link_directory))
        return true;
    if (tree_walk(worker->request->install_directory, check_no_ccache_path, nullptr, error))
        return true;
    worker->accelerators->rebuild_reason = error->message;
    // If the directory remains, the only cost is that the rebuild runs this check again.
    struct error ignored;
    (void)tree_remove(link_directory, &ignored);
    return false;
}
