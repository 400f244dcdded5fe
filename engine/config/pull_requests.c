#include "config/pull_requests.h"

#include "base/path.h"
#include "source/repository.h"

bool pull_requests_are_requested(const struct options *options)
{
    return options->values[OPTION_FROM_PR].items.count ||
           option_is_enabled(options, OPTION_FROM_COMMIT);
}

static const char *get_repository_url(const struct options *options)
{
    const char *url = option_get_string(options, OPTION_PR_URL);
    if (!url)
        return str_format("https://github.com/%s/%s.git",
                          option_get_string(options, OPTION_PR_ACCOUNT),
                          option_get_string(options, OPTION_PR_REPO));
    return is_directory(url) ? str_format("file://%s", path_make_absolute(url)) : url;
}

// Fetches the pull request `number` from the repository at `request.location`.
[[nodiscard]] static bool fetch_pull_request(struct options *options,
                                             struct repository_request request, const char *number,
                                             struct error *error)
{
    if (number[strspn(number, "0123456789")])
        return fail(error, STATUS_OPTION, "--from-pr: '%s' is not the number of a pull request",
                    number);
    const char *url = request.location;
    request.location = str_format("%s#refs/pull/%s/head", url, number);
    request.update = !request.offline; // the author may have pushed since the last fetch
    if (repository_list_changed_files(&request, option_get_string(options, OPTION_PR_BRANCH),
                                      &options->changed_files, error))
        return true;
    if (error->status == STATUS_NO_SOURCE)
        error_set(error, STATUS_NO_RECIPE, "%s has no pull request %s",
                  repository_strip_credentials(url), number);
    return false;
}

bool pull_requests_fetch(struct options *options, struct error *error)
{
    if (!pull_requests_are_requested(options))
        return true;
    const char *url = get_repository_url(options);
    if (!is_repository_location(url) || strchr(url, '#'))
        return fail(
            error, STATUS_OPTION,
            "the repository for --from-pr and --from-commit, '%s', is not a directory or a git URL",
            repository_strip_credentials(url));
    struct repository_request request = {
        .location = url,
        .timeout_seconds = options->values[OPTION_DOWNLOAD_TIMEOUT].number,
        .offline = option_is_enabled(options, OPTION_OFFLINE),
    };
    EACH (number, options->values[OPTION_FROM_PR].items)
        if (!fetch_pull_request(options, request, *number, error))
            return false;
    if (!option_is_enabled(options, OPTION_FROM_COMMIT))
        return true;
    request.commit = str_to_lower(option_get_string(options, OPTION_FROM_COMMIT));
    return repository_list_changed_files(&request, nullptr, &options->changed_files, error);
}

bool pull_requests_list_recipes(const struct options *options, string_list *paths,
                                struct error *error)
{
    string_list filenames = {};
    EACH (path, options->changed_files) {
        if (!str_ends_with(*path, ".eb") || string_list_contains(filenames, path_basename(*path)))
            continue;
        PUSH(filenames, path_basename(*path));
        PUSH(*paths, *path);
    }
    if (filenames.count)
        return true;
    const char *commit = option_get_string(options, OPTION_FROM_COMMIT);
    error_set(error, STATUS_NO_RECIPE, "no recipe is added or changed by %s %s",
              commit ? "commit" : "pull request",
              commit ? commit : string_list_join(options->values[OPTION_FROM_PR].items, ", "));
    return fail_with_hint(error, "specify the recipes to build as arguments");
}
