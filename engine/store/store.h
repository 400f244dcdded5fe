// The layout of an installation prefix, which is EasyBuild's: the paths of installations,
// modulefiles and locks.
#pragma once

#include "base/error.h"
#include "module/naming_scheme.h"

// The metadata directory in each installation.
#define RECORD_DIRECTORY "easybuild"
// The file in which the worker lists the extensions that it has built, for --skip.
#define RECORD_EXTENSION_LIST RECORD_DIRECTORY "/extensions.tsv"

struct store {
    const char *software_directory;
    const char *modules_directory;
    const char *repository_directory; // the archive of the installed recipes
    enum naming_scheme scheme;
    const char *module_root_suffix;       // nullptr for the default of `scheme`
    const char *easybuild_lock_directory; // --locks-dir; nullptr for store_get_lock_directory()
};

// The paths that belong to one version of a package. A hidden module and the visible module of the
// same version share all paths but the modulefile.
struct install_paths {
    const char *directory;
    const char *modulefile;
    const char *alternate_modulefile; // the hidden name of a visible `modulefile`, and vice versa
    const char *temporary_modulefile; // the new modulefile, until the commit renames it
    const char *lock_file;
    const char *easybuild_lock_directory;
    const char *staging_directory; // the new installation, while it is built
    const char *backup_directory;  // the old installation, until the new one is committed
    const char *trash_prefix;      // starts the paths of directories that await deletion
    const char *saved_prefix;      // starts the paths at which the user's files are saved
    // A symbolic link whose target is the modulefile's path relative to `modules_directory`. It
    // exists only if that path is not the one of the default naming scheme.
    const char *module_link;
    const char *modules_directory;
};
typedef LIST(struct install_paths) install_paths_list;

// Returns the directory of `store` that goes on MODULEPATH, or that contains the levels of a module
// hierarchy.
const char *store_get_module_root(const struct store *store);
// Returns the directory of `store` that has a lock file NAME@VERSION for each installation that is
// being changed.
const char *store_get_lock_directory(const struct store *store);
// Returns the names of eb-lite's locks in the lock directory of `store`. EasyBuild's locks in that
// directory are omitted.
string_list store_list_lock_names(const struct store *store);

// Returns the paths of the package `name` with the full `version` in `store`. `relative_modulefile`
// is the modulefile's path relative to the module root, without ".lua".
struct install_paths store_get_install_paths(const struct store *store, const char *name,
                                             const char *version, const char *relative_modulefile);
// Returns `paths` with the visible modulefile that store_register_modulefile() has stored, under
// whichever naming scheme that was.
struct install_paths store_resolve_modulefile(struct install_paths paths);
// Returns `paths` with the visible modulefile of the default naming scheme. This equals
// store_resolve_modulefile() if `paths.module_link` does not exist, and saves a system call.
struct install_paths store_use_default_modulefile(struct install_paths paths);
// Swaps the modulefile and the alternate modulefile of `paths` if only the latter exists. Returns
// false, and leaves `paths` unchanged, if neither exists.
bool store_select_existing_modulefile(struct install_paths *paths);
// Stores the location of the modulefile of `paths` in its `module_link`. Fails if the installation
// already has a modulefile under another naming scheme.
[[nodiscard]] bool store_register_modulefile(const struct install_paths *paths,
                                             struct error *error);

// Returns the path of the record.json of the installation in `install_directory`.
const char *store_get_record_path(const char *install_directory);
// Returns whether `path` is a non-empty modulefile that eb-lite did not write.
bool store_is_third_party_modulefile(const char *path);

// Links the modulefile of the installed `module` into the directory of the module class `class` in
// `store`, and removes it from all other classes. Fails if a link cannot be created.
[[nodiscard]] bool store_link_class(const struct store *store, const char *module,
                                    const char *class, struct error *error);
// Removes the links to `modulefile` from the directories of all module classes.
void store_unlink_classes(const char *modulefile);

// Tries to delete the trash directories below `directory` whose relative paths, up to "~trash-",
// match the glob `pattern`. What cannot be deleted stays for the next call.
void store_remove_trash(const char *directory, const char *pattern);

// Fails if `path` contains a character, such as a space or a colon, that build systems, RPATH or
// PATH-like variables do not support. `description` says in the message what the path is for.
[[nodiscard]] bool store_check_path(const char *path, const char *description, struct error *error);
