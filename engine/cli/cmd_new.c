// --new: generates a recipe in the current directory from a source archive.
#include "base/directory.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "cli/commands.h"
#include "config/settings.h"
#include "report/console.h"
#include "source/scaffold/scaffold_archive.h"
#include "source/url_util.h"

#include <stdio.h>

// Returns a scaffold with the name and version that the --try-software options specify, if any.
static struct scaffold create_scaffold(const struct options *options)
{
    struct scaffold scaffold = {.name = option_get_string(options, OPTION_TRY_SOFTWARE_NAME),
                                .version = option_get_string(options, OPTION_TRY_SOFTWARE_VERSION)};
    string_list fields = str_split(option_get_string(options, OPTION_TRY_SOFTWARE), ",");
    if (fields.count > 0)
        scaffold.name = fields.items[0];
    if (fields.count > 1)
        scaffold.version = fields.items[1];
    return scaffold;
}

[[nodiscard]] static bool write_recipe(const struct options *options,
                                       const struct scaffold *scaffold, const char *text,
                                       struct error *error)
{
    const char *filename = str_format("%s-%s.eb", scaffold->name, scaffold->version);
    // An empty file is overwritten, because the shell creates one for `--new URL > FILE`.
    if (file_read_range(filename, 0, 1).length && !option_is_enabled(options, OPTION_FORCE)) {
        error_set(error, STATUS_GENERAL, "%s already exists", filename);
        return fail_with_hint(error, "--force replaces the file");
    }
    const char *path = path_make_absolute(filename);
    if (!file_write_text(path, text, error))
        return false;

    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_pack("{so so so}", "recipe", json_from_string(path), "text",
                              json_from_string(text), "doubts",
                              json_from_string_list(scaffold->warnings)));
    else
        fputs(sanitize_for_terminal(text), stdout);
    fflush(stdout);
    EACH (warning, scaffold->warnings)
        report_warning("%s", *warning);
    fprintf(stderr, "\n== Wrote %s. Add its dependencies, and build it with: eb-lite %s\n",
            filename, filename);
    return true;
}

// Copies the downloaded `archive` to the source path. If that fails, the build downloads it again.
static void save_download(const struct options *options, const struct fetch_settings *settings,
                          const struct scaffold *scaffold, const char *archive)
{
    const char *path = source_get_cache_path(settings, scaffold->name, scaffold->filename);
    struct error ignored;
    if (!path_exists(path) && settings_apply_sharing(options, &ignored))
        (void)file_copy(archive, path, &ignored);
}

[[nodiscard]] static bool generate_recipe(const struct options *options, struct scaffold *scaffold,
                                          const char *temporary_directory, struct error *error)
{
    struct fetch_settings settings = build_settings_from_options(options).fetch;
    if (!directory_create(temporary_directory, error))
        return false;
    const char *location = option_get_string(options, OPTION_NEW);
    bool is_url = url_has_scheme(location, DOWNLOAD_SCHEMES);
    const char *archive =
        is_url ? path_join(temporary_directory, "archive") : path_make_absolute(location);
    if (is_url && !scaffold_download_archive(location, archive, &settings, error))
        return false;
    if (!scaffold_unpack_archive(scaffold, archive, path_join(temporary_directory, "source"),
                                 error))
        return false;
    const char *text;
    if (!scaffold_generate_recipe(scaffold, &text, error))
        return false;
    if (!write_recipe(options, scaffold, text, error))
        return false;
    if (is_url)
        save_download(options, &settings, scaffold, archive);
    return true;
}

bool cmd_generate_recipe(const struct options *options, struct error *error)
{
    struct scaffold scaffold = create_scaffold(options);
    if (!scaffold_set_archive_location(&scaffold, option_get_string(options, OPTION_NEW), error))
        return false;
    struct workspace_roots roots;
    if (!workspace_choose_roots(option_get_string(options, OPTION_BUILDPATH),
                                option_get_string(options, OPTION_TMPDIR), &roots, error))
        return false;
    const char *temporary_directory = str_format("%s/.new-%s", roots.builds, make_unique_suffix());
    install_interrupt_handlers(); // so that the directory is removed after Ctrl-C too
    bool is_generated = generate_recipe(options, &scaffold, temporary_directory, error);
    struct error ignored; // a leftover temporary directory does not affect the recipe
    (void)tree_remove(temporary_directory, &ignored);
    return is_generated;
}
