#include "worker/step_sources.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "recipe/naming.h"
#include "recipe/sources.h"
#include "source/file_kind.h"
#include "source/patch_level.h"
#include "worker/shell_command.h"

static const char *get_fetched_path(const struct worker *worker, const struct source *source)
{
    return worker->request->source_paths.items[source - worker->recipe->sources.items];
}

// The members of a source may still contain the templates that are known only during a build.
// Returns nullptr if `text` is nullptr.
static const char *expand_source_member(struct worker *worker, const char *text)
{
    if (!text)
        return nullptr;
    return template_expand_parameter(&worker->templates, "sources", value_new_string(text))->text;
}

static const char *get_first_source_directory(const struct worker *worker)
{
    return worker->source_directories.count ? worker->source_directories.items[0]
                                            : worker->build_directory;
}

// Returns the program that produces the compression that `filename` implies, or nullptr.
static const char *find_compressor(const char *filename)
{
    if (str_ends_with(filename, "gz"))
        return "gzip";
    if (str_ends_with(filename, "xz"))
        return "xz";
    if (str_ends_with(filename, "bz2"))
        return "bzip2";
    return nullptr;
}

// Sets `path` to the file to pass to an extract command. The command may rely on the compression
// that the filename implies, whereas the archive of a git source is an uncompressed tar file.
[[nodiscard]] static bool prepare_command_input(struct worker *worker, const struct source *source,
                                                const char **path, struct error *error)
{
    const char *filename = path_basename(source->filename);
    const char *fetched_path = get_fetched_path(worker, source);
    const char *compressor = find_compressor(filename);
    *path = fetched_path;
    if (!source->git || !compressor || !str_ends_with(fetched_path, ".tar"))
        return true;
    *path = path_join(worker_get_temporary_directory(worker), filename);
    const char *command =
        str_format("%s -1 <%s >%s", compressor, shell_quote(fetched_path), shell_quote(*path));
    return worker_run_command(worker, command, false, nullptr, error);
}

// Replaces each %s in `command` with `path`, and appends the unpack_options. In an upstream
// easyconfig the command is a Python format string, in which %% stands for %.
static const char *format_extract_command(struct worker *worker, const char *command,
                                          const char *path)
{
    string_list segments = {};
    if (worker->recipe->easybuild_compat)
        for (const char *escape; (escape = strstr(command, "%%")); command = escape + 2)
            PUSH(segments, str_ndup(command, (size_t)(escape - command)));
    PUSH(segments, command);
    EACH (segment, segments)
        *segment = str_replace(*segment, "%s", shell_quote(path));
    const char *options = worker_get_parameter(worker, "unpack_options")->text;
    return str_trim(str_format("%s %s", string_list_join(segments, "%"), options));
}

// Sets `top_directory` only if `command` adds one directory, and nothing else, to the build
// directory.
[[nodiscard]] static bool extract_with_command(struct worker *worker, const struct source *source,
                                               const char *command, const char **top_directory,
                                               struct error *error)
{
    string_list old_names = directory_list_names(worker->build_directory);
    const char *path;
    if (!prepare_command_input(worker, source, &path, error))
        return false;
    if (!worker_run_command(worker, format_extract_command(worker, command, path), false, nullptr,
                            error))
        return false;
    string_list names = directory_list_names(worker->build_directory), added_paths = {};
    EACH (name, names)
        if (!string_list_contains(old_names, *name))
            PUSH(added_paths, path_join(worker->build_directory, *name));
    if (added_paths.count == 1 && is_directory(added_paths.items[0]))
        *top_directory = added_paths.items[0];
    return true;
}

// A dry run may not have the archive, and assumes that its top directory is named after the file.
static const char *guess_top_directory(const char *directory, const struct source *source)
{
    if (source->git)
        return path_join(directory, source->git->directory);
    const char *filename = path_basename(source->filename);
    const char *extension = strstr(filename, ".tar");
    if (!extension)
        extension = strrchr(filename, '.');
    return path_join(directory, str_ndup(filename, (size_t)(extension - filename)));
}

// A vendored crate goes into a subdirectory, because it may have the same name as the main source.
static const char *get_extraction_directory(const struct worker *worker,
                                            const struct source *source)
{
    if (!source_is_vendored(worker->recipe, source))
        return worker->build_directory;
    if (!source->git)
        return path_join(worker->build_directory, "easybuild_vendor");
    return str_format("%s/easybuild_git/%s-%s", worker->build_directory,
                      value_get_item(source->crate, 0)->text,
                      value_get_item(source->crate, 1)->text);
}

// Returns the shell command that extracts `source`, or nullptr if the engine handles the file.
static const char *find_extract_command(struct worker *worker, const struct source *source,
                                        bool extracts_sources)
{
    if (!extracts_sources)
        return worker->recipe->easybuild_compat ? nullptr : source->extract_command;
    if (source->extract_command || source_is_vendored(worker->recipe, source))
        return source->extract_command;
    // The unpack_options are command-line options, and therefore require tar or unzip.
    if (!*str_trim(worker_get_parameter(worker, "unpack_options")->text))
        return nullptr;
    const char *filename = str_to_lower(source->filename);
    if (str_ends_with(filename, ".zip"))
        return "unzip -qq %s";
    return is_archive_name(filename) ? "tar xf %s" : nullptr;
}

// Upstream easyconfigs rely on EasyBuild's rule for the source directory: descend from `directory`
// for as long as a subdirectory is its only visible entry.
static const char *find_innermost_directory(const char *directory)
{
    string_list paths = {}, names = directory_list_names(directory);
    EACH (name, names)
        if (**name != '.' && !str_equal(*name, "easybuild"))
            PUSH(paths, path_join(directory, *name));
    if (paths.count == 1 && is_directory(paths.items[0]) && !is_symlink(paths.items[0]))
        return find_innermost_directory(paths.items[0]);
    return directory;
}

[[nodiscard]] static bool extract_source(struct worker *worker, const struct source *source,
                                         const char **top_directory, struct error *error)
{
    const char *path = get_fetched_path(worker, source);
    bool extracts_sources = value_is_true(worker_get_parameter(worker, "extract_sources"));
    *top_directory = worker->build_directory;
    const char *command =
        expand_source_member(worker, find_extract_command(worker, source, extracts_sources));
    if (command)
        return extract_with_command(worker, source, command, top_directory, error);
    if (!source->git && !(extracts_sources && is_archive_name(source->filename))) {
        const char *copy = path_join(worker->build_directory, path_basename(source->filename));
        return worker_copy_path(worker, path, copy, error);
    }

    const char *directory = get_extraction_directory(worker, source);
    *top_directory = guess_top_directory(directory, source);
    worker_log(worker, "unpacking %s in %s", path, directory);
    if (worker_is_dry_run(worker))
        return true;
    if (!directory_create(directory, error) ||
        !worker->extract_archive(path, source->filename, directory, top_directory, error))
        return fail_with_context(error, STATUS_EXTRACT, "cannot unpack %s", path);
    return true;
}

bool step_run_extract(struct worker *worker, struct error *error)
{
    worker->source_directories = (string_list){};
    EACH (source, worker->recipe->sources) {
        if (source->is_patch)
            break;
        const char *top_directory;
        if (!extract_source(worker, source, &top_directory, error))
            return false;
        bool is_first = worker->source_directories.count == 0;
        if (is_first && worker->recipe->easybuild_compat && !worker_is_dry_run(worker))
            top_directory = find_innermost_directory(top_directory);
        PUSH(worker->source_directories, top_directory);
    }
    worker->working_directory = worker->start_directory = get_first_source_directory(worker);
    return true;
}

// Returns the absolute form of `path`, which is relative to `directory`. In an upstream easyconfig,
// `path` may start by repeating the last components of `directory`.
static const char *resolve_source_path(const struct recipe *recipe, const char *directory,
                                       const char *path)
{
    const char *joined = path_join(directory, path);
    if (!recipe->easybuild_compat || path_exists(joined))
        return path_make_absolute(joined);
    for (const char *end = path + strlen(path); end > path; end--) {
        bool ends_component = *end == '\0' || *end == '/';
        if (ends_component &&
            str_ends_with(directory, str_format("/%.*s", (int)(end - path), path)))
            return path_make_absolute(str_format("%s%s", directory, end));
    }
    return path_make_absolute(joined);
}

// If `patch` is compressed, replaces `path` with the path of an uncompressed copy.
[[nodiscard]] static bool decompress_patch(struct worker *worker, const struct source *patch,
                                           const char **path, struct error *error)
{
    const char *filename = path_basename(patch->filename);
    if (worker_is_dry_run(worker) || !is_archive_name(filename))
        return true;
    const char *directory = worker_get_temporary_directory(worker);
    const char *compressed_path = *path, *top_directory;
    *path = path_join(directory, str_ndup(filename, (size_t)(strrchr(filename, '.') - filename)));
    return worker->extract_archive(compressed_path, filename, directory, &top_directory, error);
}

// Handles an entry of `patches` that is a file to copy.
[[nodiscard]] static bool copy_patch_file(struct worker *worker, const struct source *patch,
                                          const char *root, struct error *error)
{
    const char *path = get_fetched_path(worker, patch);
    const char *destination = resolve_source_path(
        worker->recipe, root, expand_source_member(worker, patch->copy_destination));
    if (is_directory(destination) || str_ends_with(patch->copy_destination, "/"))
        destination = path_join(destination, path_basename(path));
    return worker_copy_path(worker, path, destination, error);
}

[[nodiscard]] static bool apply_patch(struct worker *worker, const struct source *patch,
                                      const char *root, struct error *error)
{
    if (patch->copy_destination)
        return copy_patch_file(worker, patch, root, error);
    worker->working_directory = root;
    if (patch->patch_directory)
        worker->working_directory = resolve_source_path(
            worker->recipe, root, expand_source_member(worker, patch->patch_directory));
    const char *path = get_fetched_path(worker, patch);
    if (!decompress_patch(worker, patch, &path, error))
        return false;

    int level = patch->patch_level;
    if (level < 0 && !worker_is_dry_run(worker)) {
        struct buffer content = {};
        if (!file_read(path, NO_SIZE_LIMIT, &content, error))
            return false;
        if (!patch_find_level(buffer_get_string(&content), worker->working_directory, &level,
                              error))
            return false;
    }
    const char *backup_option = worker->recipe->easybuild_compat ? "" : "--no-backup-if-mismatch ";
    const char *level_text = level < 0 ? "<level>" : str_format("%d", level);
    const char *options = expand_source_member(worker, patch->patch_options);
    const char *command = str_format("patch --batch --forward %s-p%s -i %s %s", backup_option,
                                     level_text, shell_quote(path), options ? options : "");
    return worker_run_command(worker, str_trim(command), false, nullptr, error);
}

// Applies to `root` either the post-install patches or the other ones, as `is_post_install` says.
[[nodiscard]] static bool apply_patches(struct worker *worker, const char *root,
                                        bool is_post_install, struct error *error)
{
    const char *saved_directory = worker->working_directory;
    EACH (source, worker->recipe->sources) {
        if (!source->is_patch || source->is_post_install != is_post_install)
            continue;
        if (!apply_patch(worker, source, root, error))
            return fail_with_context(error, STATUS_PATCH, "cannot apply %s", source->filename);
    }
    worker->working_directory = saved_directory;
    return true;
}

bool step_run_patch(struct worker *worker, struct error *error)
{
    return apply_patches(worker, get_first_source_directory(worker), false, error);
}

bool step_apply_postinstall_patches(struct worker *worker, struct error *error)
{
    return apply_patches(worker, worker->request->install_directory, true, error);
}

// The other variables are not logged, because they may contain secrets such as license keys.
static void log_toolchain_variables(struct worker *worker)
{
    EACH (variable, worker->request->build_environment)
        if (str_starts_with(*variable, "EBVAR"))
            worker_log(worker, "export %s=%s", kv_get_key(*variable) + strlen("EBVAR"),
                       shell_quote(kv_get_value(*variable)));
}

static void apply_environment_parameters(struct worker *worker)
{
    string_list unset_names = value_to_strings(worker_get_parameter(worker, "unwanted_env_vars"));
    EACH (name, unset_names) {
        worker_log(worker, "unset %s", *name);
        kv_list_set(&worker->environment, *name, nullptr);
    }
    // As in EasyBuild, $EBROOT* is only the name, which shows that the dependency is satisfied.
    const struct value *system_dependencies = worker_get_parameter(worker, "allow_system_deps");
    EACH (dependency, system_dependencies->items) {
        const char *name = value_get_item(*dependency, 0)->text;
        const char *version = value_get_item(*dependency, 1)->text;
        kv_list_set(&worker->environment, name_format_variable("EBROOT", name), name);
        kv_list_set(&worker->environment, name_format_variable("EBVERSION", name), version);
    }
}

static void send_recipe_notices(struct worker *worker)
{
    const char *message = str_trim(worker_get_parameter(worker, "build_info_msg")->text);
    const char *deprecation_reason = worker_get_parameter(worker, "deprecated")->text;
    if (*message)
        worker_send_notice(worker, message);
    if (str_is_nonempty(deprecation_reason))
        worker_send_notice(worker, str_format("this recipe is deprecated: %s", deprecation_reason));
}

bool step_run_prepare(struct worker *worker, struct error *error)
{
    const char *start_dir = worker_get_parameter(worker, "start_dir")->text;
    worker->working_directory = worker->start_directory =
        resolve_source_path(worker->recipe, get_first_source_directory(worker), start_dir);
    if (!worker_is_dry_run(worker) && !is_directory(worker->start_directory)) {
        error_set(error, STATUS_PREPARE, "the start directory %s does not exist",
                  worker->start_directory);
        return fail_with_parameter_location(worker->recipe, "start_dir", nullptr, error);
    }
    log_toolchain_variables(worker);
    apply_environment_parameters(worker);
    if (worker->pass == 0 && !worker_is_subpackage(worker))
        send_recipe_notices(worker);
    return true;
}
