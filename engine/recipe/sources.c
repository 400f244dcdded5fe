#include "recipe/sources.h"

#include "base/key_value.h"
#include "base/path.h"
#include "recipe/template.h"

#include <fnmatch.h>

constexpr int MAX_PATCH_LEVEL = 32;

// The settings that apply to all sources of a recipe.
struct source_defaults {
    value_list base_urls; // the entries of source_urls
    bool easybuild_compat;
};

// Parses `item`, an entry of a parameter such as `sources`, into `source`.
typedef bool entry_parser(const struct value *item, const struct source_defaults *defaults,
                          struct source *source, struct error *error);

static value_list concatenate_lists(value_list first, value_list second)
{
    value_list result = {};
    EACH (item, first)
        PUSH(result, *item);
    EACH (item, second)
        PUSH(result, *item);
    return result;
}

[[nodiscard]] static bool check_relative_path(const char *path, const char *label,
                                              struct error *error)
{
    if (path && *path && !path_escapes(path) && !strchr(path, '\n') && !str_ends_with(path, "/"))
        return true;
    return fail(error, STATUS_BAD_RECIPE, "%s must be a file name with no '..', not '%s'", label,
                path ? path : "");
}

// Adds a URL of the file `remote_name` to `source` for each entry of `base_urls`.
[[nodiscard]] static bool add_urls(struct source *source, const char *remote_name,
                                   value_list base_urls, struct error *error)
{
    EACH (entry, base_urls) {
        if (!value_check_type(*entry, "string|strings", "an entry of source_urls", error))
            return false;
        string_list segments = value_to_strings(*entry);
        if (!segments.count || segments.count > 2)
            return fail(error, STATUS_BAD_RECIPE,
                        "an entry of source_urls must be a base URL, or a base URL and a suffix");
        const char *base_url = str_trim(segments.items[0]);
        bool needs_slash = !str_ends_with(base_url, "/") && !str_ends_with(base_url, "=");
        const char *url = str_join_pair(base_url, needs_slash ? "/" : "", remote_name);
        if (segments.count == 2)
            url = str_format("%s/%s", url, segments.items[1]);
        PUSH(source->urls, url);
    }
    return true;
}

// Sets the filename and URLs of `source`. `name` is a filename, an absolute path or a URL.
// `remote_name` is nullptr, the filename on the server, or a URL.
[[nodiscard]] static bool set_location(struct source *source, const char *name,
                                       const char *remote_name, value_list base_urls,
                                       struct error *error)
{
    source->filename = name;
    if (name && strstr(name, "://")) {
        source->filename = path_basename(str_ndup(name, strcspn(name, "?#")));
        source->urls = STRING_LIST(name);
    } else if (remote_name && strstr(remote_name, "://")) {
        source->urls = STRING_LIST(remote_name);
    } else if (name) {
        source->download_filename = remote_name;
        if (name[0] == '/')
            return true;
        if (!add_urls(source, remote_name ? remote_name : name, base_urls, error))
            return false;
    }
    return check_relative_path(source->filename,
                               source->is_patch ? "a patch's name" : "a source's filename", error);
}

// Only a few settings are allowed, because git runs outside the sandbox and many of its settings
// specify a command.
static bool is_allowed_git_setting(const char *setting)
{
    static const char *const allowed_patterns[] = {"lfs.fetchinclude", "lfs.fetchexclude",
                                                   "submodule.*.active"};
    const char *name = str_to_lower(kv_get_key(setting));
    for (size_t i = 0; i < COUNT_OF(allowed_patterns); i++)
        if (fnmatch(allowed_patterns[i], name, 0) == 0)
            return true;
    return fnmatch("submodule.*.update", name, 0) == 0 && str_equal(kv_get_value(setting), "none");
}

[[nodiscard]] static bool normalize_git_settings(struct git_origin *git, struct error *error)
{
    EACH (setting, git->settings) {
        // EasyBuild passes a setting through a shell, which removes its quotes.
        *setting = str_replace(str_replace(*setting, "\"", ""), "'", "");
        if (!is_allowed_git_setting(*setting))
            return fail(error, STATUS_BAD_RECIPE,
                        "extra_config_params may set only lfs.fetchinclude, lfs.fetchexclude, "
                        "submodule.NAME.active and submodule.NAME.update=none, not '%s'",
                        *setting);
    }
    return true;
}

[[nodiscard]] static bool normalize_git_commit(struct git_origin *git, bool easybuild_compat,
                                               struct error *error)
{
    if (!git->commit)
        return true;
    bool is_hexadecimal = !git->commit[strspn(git->commit, "0123456789abcdefABCDEF")];
    if (!is_hexadecimal && easybuild_compat) { // EasyBuild checks out any ref that is given
        git->tag = git->commit;
        git->commit = nullptr;
        return true;
    }
    size_t min_digits = easybuild_compat ? 4 : 7; // git's own minimum is 4
    if (!is_hexadecimal || strlen(git->commit) < min_digits)
        return fail(error, STATUS_BAD_RECIPE,
                    "the commit '%s' must be at least %zu hexadecimal digits", git->commit,
                    min_digits);
    return true;
}

[[nodiscard]] static bool parse_git_config(const struct value *config, bool easybuild_compat,
                                           struct source *source, struct error *error)
{
    if (!value_check_map(config,
                         "url:string repo_name:string tag:string commit:string recursive:boolean "
                         "clone_into:string keep_git_dir:boolean recurse_submodules:strings "
                         "extra_config_params:strings",
                         "git_config", error))
        return false;
    const char *base_url = value_get(config, "url")->text;
    const struct value *repository = value_get(config, "repo_name");
    struct git_origin *git = NEW(struct git_origin);
    *git = (struct git_origin){
        .tag = value_get(config, "tag")->text,
        .commit = value_get(config, "commit")->text,
        .directory = value_or_default(value_get(config, "clone_into"), repository)->text,
        .submodule_paths = value_to_strings(value_get(config, "recurse_submodules")),
        .settings = value_to_strings(value_get(config, "extra_config_params")),
        .is_recursive = value_is_true(value_get(config, "recursive")),
        .keeps_history = value_is_true(value_get(config, "keep_git_dir")),
    };
    if (!base_url || !repository->text || !git->tag == !git->commit)
        return fail(error, STATUS_BAD_RECIPE,
                    "git_config needs url, repo_name, and either tag or commit");
    if (!normalize_git_settings(git, error))
        return false;
    if (!normalize_git_commit(git, easybuild_compat, error))
        return false;
    const char *separator = str_ends_with(base_url, "/") ? "" : "/";
    git->url = str_format("%s%s%s", base_url, separator, repository->text);
    source->git = git;
    source->urls = (string_list){};
    return check_relative_path(git->directory, "the directory of a git source", error);
}

[[nodiscard]] static bool parse_alt_location(const struct value *item, struct source *source,
                                             struct error *error)
{
    source->alt_location = value_get(item, "alt_location")->text;
    // Unlike str_split(), strsep() keeps the empty components, which name_check() rejects.
    for (char *rest = source->alt_location ? str_dup(source->alt_location) : nullptr; rest;)
        if (!name_check(strsep(&rest, "/"), "alt_location", error))
            return false;
    return true;
}

[[nodiscard]] static bool parse_source(const struct value *item,
                                       const struct source_defaults *defaults,
                                       struct source *source, struct error *error)
{
    if (!value_check_type(item, "string|map", "a source", error))
        return false;
    if (item->text)
        return set_location(source, item->text, nullptr, defaults->base_urls, error);
    if (!value_check_map(item,
                         "filename:string download_filename:string source_urls:string|list "
                         "extract_cmd:string git_config:map alt_location:string",
                         "a source", error))
        return false;
    source->extract_command = value_get(item, "extract_cmd")->text;
    if (!parse_alt_location(item, source, error))
        return false;
    value_list base_urls =
        concatenate_lists(value_to_list(value_get(item, "source_urls")), defaults->base_urls);
    if (!set_location(source, value_get(item, "filename")->text,
                      value_get(item, "download_filename")->text, base_urls, error))
        return false;
    const struct value *git_config = value_get(item, "git_config");
    if (git_config->kind == VALUE_NONE)
        return true;
    return parse_git_config(git_config, defaults->easybuild_compat, source, error);
}

// Returns false for a file among the patches that is to be copied rather than applied.
static bool is_patch_filename(const char *name, bool easybuild_compat)
{
    if (easybuild_compat)
        return str_ends_with(name, ".patch");
    return strstr(path_basename(name), ".patch") || strstr(path_basename(name), ".diff");
}

[[nodiscard]] static bool parse_patch(const struct value *item,
                                      const struct source_defaults *defaults, struct source *patch,
                                      struct error *error)
{
    const struct value *name = item, *level = &value_none;
    if (item->kind == VALUE_MAP) {
        if (!value_check_map(item,
                             "name:string level:integer sourcepath:string copy:string opts:string "
                             "alt_location:string",
                             "a patch", error))
            return false;
        if (!parse_alt_location(item, patch, error))
            return false;
        name = value_get(item, "name");
        level = value_get(item, "level");
        patch->patch_directory = value_get(item, "sourcepath")->text;
        patch->copy_destination = value_get(item, "copy")->text;
        patch->patch_options = value_get(item, "opts")->text;
    } else if (value_is_sequence(item) && item->items.count == 2) {
        name = value_get_item(item, 0);
        const struct value *second = value_get_item(item, 1);
        if (!value_check_type(second, "integer|string", "a patch's second item", error))
            return false;
        if (second->kind == VALUE_INTEGER)
            level = second;
        else if (name->text && is_patch_filename(name->text, defaults->easybuild_compat))
            patch->patch_directory = second->text;
        else
            patch->copy_destination = second->text;
    }
    if (level->integer < 0 || level->integer > MAX_PATCH_LEVEL)
        return fail(error, STATUS_BAD_RECIPE, "a patch's level must be from 0 to %d, not %lld",
                    MAX_PATCH_LEVEL, level->integer);
    patch->patch_level = level->kind == VALUE_INTEGER ? (int)level->integer : -1;
    return value_check_type(name, "string", "a patch's name", error) &&
           set_location(patch, name->text, nullptr, defaults->base_urls, error);
}

// Returns the git_config that fetches `commit` of the repository at `url`.
static struct value make_crate_git_config(const char *url, const char *commit)
{
    url = str_remove_suffix(url, "/");
    const char *repository = path_basename(url);
    struct value config = {.kind = VALUE_MAP};
    value_put(&config, "url", value_new_string(str_ndup(url, (size_t)(repository - url))));
    value_put(&config, "repo_name", value_new_string(repository));
    value_put(&config, "commit", value_new_string(commit));
    value_put(&config, "clone_into", value_new_string(str_remove_suffix(repository, ".git")));
    value_put(&config, "recursive", &value_true);
    return config;
}

// A crate is { name, version } from the registry, or { name, version, url, commit } from git.
[[nodiscard]] static bool parse_crate(const struct value *item,
                                      const struct source_defaults *defaults, struct source *source,
                                      struct error *error)
{
    if (!value_check_type(item, "strings", "a crate", error))
        return false;
    string_list fields = value_to_strings(item);
    if (fields.count != 2 && fields.count != 4)
        return fail(
            error, STATUS_BAD_RECIPE,
            "a crate must have a name and a version, and optionally a git URL and a commit");
    const char *name = fields.items[0], *version = fields.items[1];
    source->crate = item;
    source->alt_location = "crates.io";
    if (fields.count == 2)
        return set_location(source, str_format("%s-%s.tar.gz", name, version),
                            str_format("%s/%s/download", name, version),
                            value_to_list(value_new_string("https://crates.io/api/v1/crates")),
                            error);
    const char *url = fields.items[2], *commit = fields.items[3];
    if (!set_location(source, str_format("%s-%s-%.8s.tar.xz", name, version, commit), nullptr,
                      (value_list){}, error))
        return false;
    struct value git_config = make_crate_git_config(url, commit);
    return parse_git_config(&git_config, defaults->easybuild_compat, source, error);
}

[[nodiscard]] static bool parse_parameter(struct recipe *recipe, const char *parameter,
                                          entry_parser *parse_entry, struct error *error)
{
    value_list items = value_to_list(recipe_get_expanded(recipe, parameter));
    if (!items.count)
        return true;
    struct source_defaults defaults = {
        .base_urls = value_to_list(recipe_get_expanded(recipe, "source_urls")),
        .easybuild_compat = recipe->easybuild_compat};
    if (recipe->parent)
        defaults.base_urls = concatenate_lists(
            defaults.base_urls, value_to_list(recipe_get_expanded(recipe->parent, "source_urls")));
    EACH (item, items) {
        struct source source = {.is_patch = str_ends_with(parameter, "patches"),
                                .is_post_install = str_equal(parameter, "postinstallpatches"),
                                .is_for_extension = recipe->role == ROLE_EXTENSION};
        if (!parse_entry(*item, &defaults, &source, error))
            return fail_with_parameter_location(recipe, parameter, source.filename, error);
        PUSH(recipe->sources, source);
    }
    return true;
}

// A checksum for a file that is not a source is normally allowed, since the file may be for another
// architecture. But if `unchecked_source` has no checksum, such an entry indicates a mistake, such
// as a new version that still has the old version's checksum.
[[nodiscard]] static bool check_for_stale_checksums(const struct recipe *recipe,
                                                    const struct map *checksums_by_name,
                                                    const struct source *unchecked_source,
                                                    struct error *error)
{
    if (!checksums_by_name->entries.count)
        return true;
    struct map sources_by_name = {};
    EACH (source, recipe->sources) {
        map_put(&sources_by_name, source->filename, source);
        map_put(&sources_by_name, path_basename(source->filename), source);
    }
    EACH (entry, checksums_by_name->entries)
        if (!map_get(&sources_by_name, entry->key)) {
            error_set(error, STATUS_BAD_RECIPE, "checksums has an entry for %s, but none for %s",
                      entry->key, unchecked_source->filename);
            return fail_with_parameter_location(recipe, "checksums", entry->key, error);
        }
    return true;
}

// A source takes the checksum that is keyed by its filename, or else the next positional checksum.
[[nodiscard]] static bool assign_checksums(struct recipe *recipe, struct error *error)
{
    struct map by_name = {};
    value_list by_position = {};
    value_list items = value_to_list(recipe_get_expanded(recipe, "checksums"));
    EACH (item, items) {
        EACH (filename, (*item)->keys)
            map_put(&by_name, *filename, value_get_at_key(*item, filename));
        if ((*item)->kind != VALUE_MAP)
            PUSH(by_position, *item);
    }
    size_t next_position = 0;
    bool has_unchecked_source = false;
    EACH (source, recipe->sources) {
        const struct value *value = map_get(&by_name, source->filename);
        if (!value)
            value = map_get(&by_name, path_basename(source->filename));
        if (!value && next_position < by_position.count)
            value = by_position.items[next_position++];
        if (value) {
            const struct value *selected;
            if (!checksum_select_for_file(value, source->filename, &selected, error) ||
                !checksum_parse(selected, &source->checksum, error))
                return fail_with_parameter_location(recipe, "checksums", value->text, error);
        } else if (!source->git && !has_unchecked_source) {
            has_unchecked_source = true;
            if (!check_for_stale_checksums(recipe, &by_name, source, error))
                return false;
        }
    }
    for (size_t i = next_position; i < by_position.count; i++)
        if (by_position.items[i]->kind != VALUE_NONE) {
            error_set(error, STATUS_BAD_RECIPE,
                      "there are more checksums than sources and patches (%zu)",
                      recipe->sources.count);
            return fail_with_parameter_location(recipe, "checksums", nullptr, error);
        }
    return true;
}

bool recipe_parse_sources(struct recipe *recipe, struct error *error)
{
    if (!parse_parameter(recipe, "sources", parse_source, error))
        return false;
    bool supports_crates = easyblock_find_parameter(recipe->easyblock, "crates") != nullptr;
    if (supports_crates && !parse_parameter(recipe, "crates", parse_crate, error))
        return false;
    if (!parse_parameter(recipe, "patches", parse_patch, error))
        return false;
    if (!parse_parameter(recipe, "postinstallpatches", parse_patch, error))
        return false;
    return assign_checksums(recipe, error);
}

bool source_is_vendored(const struct recipe *recipe, const struct source *source)
{
    return source->crate && source != recipe->sources.items;
}
