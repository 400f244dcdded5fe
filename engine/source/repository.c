#include "source/repository.h"

#include "base/descriptor.h"
#include "base/digest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/helper.h"
#include "base/lock.h"
#include "base/path.h"
#include "source/git_changes.h"
#include "source/pins.h"
#include "source/url_util.h"

constexpr char REPOSITORY_SCHEMES[] = "https http ssh git file";
constexpr size_t MIN_COMMIT_ID_LENGTH = 7;

// Returns whether `prefix` is like the part before the colon in git@example.org:site/recipes.git.
static bool is_ssh_host(const char *prefix)
{
    const char *at_sign = strchr(prefix, '@');
    return at_sign && at_sign > prefix && strchr(at_sign, '.') && !strchr(prefix, '/');
}

bool is_repository_location(const char *location)
{
    return url_has_scheme(location, REPOSITORY_SCHEMES) ||
           (strchr(location, ':') && is_ssh_host(str_ndup(location, strcspn(location, ":"))));
}

const char *repository_strip_credentials(const char *location)
{
    return url_has_scheme(location, "https http") ? url_strip_credentials(location) : location;
}

// Returns whether the colon between `prefix` and `next_segment` belongs to a repository location.
static bool is_colon_in_location(const char *prefix, const char *next_segment)
{
    if (strstr(prefix, "://")) // a colon before the path precedes a password or a port
        return !strchr(url_skip_scheme(prefix), '/');
    if (strchr(prefix, ':'))
        return false;
    return is_ssh_host(prefix) ||
           (is_word_in(prefix, REPOSITORY_SCHEMES) && str_starts_with(next_segment, "//"));
}

string_list repository_split_list(const char *list)
{
    // Unlike str_split(), str_split_lines() keeps empty segments.
    string_list segments = str_split_lines(str_replace(str_format("%s:", list), ":", "\n"));
    string_list entries = {};
    EACH (segment, segments) {
        const char **last_entry = entries.count ? &entries.items[entries.count - 1] : nullptr;
        if (last_entry && is_colon_in_location(*last_entry, *segment))
            *last_entry = str_format("%s:%s", *last_entry, str_trim(*segment));
        else
            PUSH(entries, str_trim(*segment));
    }
    return entries;
}

static bool is_commit_id(const char *reference)
{
    return strlen(reference) >= MIN_COMMIT_ID_LENGTH &&
           !reference[strspn(reference, "0123456789abcdef")];
}

static const char *get_url(const struct repository_request *request)
{
    return str_ndup(request->location, strcspn(request->location, "#"));
}

static const char *get_reference(const struct repository_request *request)
{
    const char *separator = strchr(request->location, '#');
    return separator && separator[1] ? separator + 1 : "HEAD";
}

const char *repository_get_cache_directory(void)
{
    return path_get_in_user_cache("repositories");
}

// Returns the path for `location` in the given `subdirectory` of the cache.
static const char *get_cache_path(const char *subdirectory, const char *location)
{
    return str_format("%s/%s/%.16s", repository_get_cache_directory(), subdirectory,
                      digest_sha256_string(repository_strip_credentials(location)));
}

static const char *get_pins_path(const struct repository_request *request)
{
    return get_cache_path("pins", request->location);
}

// Sends `message` to eb-lite-fetch, with the URL and the settings of `request`.
[[nodiscard]] static bool send_git_request(const struct repository_request *request,
                                           struct message message, struct reply_payload *reply,
                                           struct error *error)
{
    if (request->offline && !url_has_scheme(request->location, "file"))
        return fail(error, STATUS_NO_RECIPE,
                    "the recipes of %s are not in the cache, and --offline forbids a download",
                    repository_strip_credentials(request->location));
    message.git.url = get_url(request);
    message.git.timeout_seconds = request->timeout_seconds;
    message.git.is_offline = request->offline;
    return helper_call(&message, reply, error);
}

// Returns the commit for `request` if it is known without contacting the repository, or nullptr.
static const char *find_known_commit(const struct repository_request *request)
{
    if (request->commit)
        return request->commit;
    if (is_commit_id(get_reference(request)))
        return get_reference(request);
    return request->update ? nullptr : pins_get_value(get_pins_path(request), "commit");
}

[[nodiscard]] static bool resolve_commit(const struct repository_request *request,
                                         const char **commit, struct error *error)
{
    *commit = find_known_commit(request);
    if (*commit && !is_commit_id(*commit))
        return fail(error, STATUS_OPTION, "'%s' is not a valid commit ID for %s", *commit,
                    repository_strip_credentials(request->location));
    if (*commit)
        return true;
    if (git_url_is_insecure(request->location)) {
        error_set(error, STATUS_CHECKSUM,
                  "cannot trust the recipes of %s: a URL that is not HTTPS requires a commit",
                  repository_strip_credentials(request->location));
        return fail_with_hint(error, "end the URL with #COMMIT, or use https");
    }
    struct message message = {.type = MESSAGE_GIT_RESOLVE, .git = {.tag = get_reference(request)}};
    struct reply_payload reply;
    if (!send_git_request(request, message, &reply, error))
        return false;
    *commit = reply.result;
    return true;
}

// Pins the location of `request` to `commit`, unless `request` specifies the commit itself.
[[nodiscard]] static bool pin_commit(const struct repository_request *request, const char *commit,
                                     struct error *error)
{
    if (request->commit)
        return true;
    return pins_update_value(get_pins_path(request), "commit", commit, error);
}

// Has eb-lite-fetch write the files for `message` below `partial_directory`, and renames them to
// `directory`. The rename is atomic, so a `directory` that exists is complete.
[[nodiscard]] static bool write_checkout(const struct repository_request *request,
                                         struct message message, const char *partial_directory,
                                         const char *directory, struct error *error)
{
    if (!tree_remove(partial_directory, error) || !directory_create(partial_directory, error))
        return false;
    message.git.path = partial_directory;
    message.git.directory = "files";
    if (!send_git_request(request, message, nullptr, error))
        return false;
    return file_rename(path_join(partial_directory, message.git.directory), directory, error);
}

// Creates `directory` with the files for `message`, unless it exists. Holds the lock of
// `locked_path` while it does so.
[[nodiscard]] static bool ensure_checkout(const struct repository_request *request,
                                          struct message message, const char *directory,
                                          const char *locked_path, struct error *error)
{
    if (is_directory(directory))
        return true;
    struct lock lock;
    if (!lock_acquire(&lock, str_format("%s.lock", locked_path), nullptr, nullptr, error))
        return false;
    const char *partial_directory = str_format("%s.part", directory);
    bool succeeded = is_directory(directory); // the previous lock holder may have created it
    if (!succeeded)
        succeeded = write_checkout(request, message, partial_directory, directory, error);
    (void)tree_remove(partial_directory, &(struct error){});
    lock_release(&lock, false);
    return succeeded;
}

bool repository_open(const struct repository_request *request, struct repository *repository,
                     struct error *error)
{
    if (!resolve_commit(request, &repository->commit, error))
        return false;
    const char *checkout = path_join(repository_get_cache_directory(), repository->commit);
    struct message message = {.type = MESSAGE_GIT_CHECKOUT, .git = {.commit = repository->commit}};
    if (!ensure_checkout(request, message, checkout, checkout, error))
        return false;
    string_list subdirectories = directory_glob(checkout, "{easybuild/easyconfigs,easyconfigs}");
    repository->directory = subdirectories.count ? subdirectories.items[0] : checkout;
    return pin_commit(request, repository->commit, error);
}

bool repository_list_changed_files(const struct repository_request *request,
                                   const char *target_branch, string_list *paths,
                                   struct error *error)
{
    const char *commit;
    if (!resolve_commit(request, &commit, error))
        return false;
    const char *mirror_directory = get_cache_path("mirrors", get_url(request));
    const char *checkout =
        get_cache_path("changes", str_format("%s %s %s", request->location, commit,
                                             target_branch ? target_branch : ""));
    struct message message = {.type = MESSAGE_GIT_CHANGES,
                              .git = {.commit = commit,
                                      .mirror = mirror_directory,
                                      .branch = target_branch,
                                      .tag = request->commit ? nullptr : get_reference(request)}};
    if (!ensure_checkout(request, message, checkout, mirror_directory, error))
        return false;
    const char *content;
    if (!file_read_text(path_join(checkout, CHANGED_FILES_LIST), NO_SIZE_LIMIT, &content, error))
        return false;
    string_list relative_paths = str_split(content, "\n");
    EACH (relative_path, relative_paths)
        PUSH(*paths, path_join(checkout, *relative_path));
    return pin_commit(request, commit, error);
}
