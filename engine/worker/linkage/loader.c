#include "worker/linkage/loader.h"

#include "base/map.h"
#include "base/path.h"
#include "worker/host_probe_cache.h"
#include "worker/linkage/rpath.h"

#include <errno.h>
#include <unistd.h>

// A directory of a search path.
struct directory {
    string_list variants; // its existing hardware-capability subdirectories, then itself
    struct map objects;   // the results of lookups, by library name
};
typedef LIST(struct directory *) search_path;

// A file under one of its paths. $ORIGIN is that path's directory, with no symlink resolved.
struct object {
    const char *path, *real_path;
    bool is_valid;
    struct elf_file file;
    string_list needed; // with tokens expanded
    search_path rpath, runpath;
};

struct loader {
    struct elf_file host_file;
    struct loader_defaults defaults;
    search_path library_path, default_directories;
    struct map cache;                // /etc/ld.so.cache: lists of paths by name
    struct map directories, objects; // by path
};

// An object in one process image.
struct loaded_object {
    const struct object *object;
    const struct loaded_object *parent; // the first object that needed it
};

// Results of a lookup that finds no object. The second is for an error other than ENOENT and
// EACCES, such as a symlink loop, at which the loader skips the rest of that search path.
static struct object missing_object, unopenable_object;

static const char *expand_tokens(const struct loader *loader, const char *text, const char *origin)
{
    text = rpath_expand_token(text, "LIB", loader->defaults.lib);
    text = rpath_expand_token(text, "PLATFORM", loader->defaults.platform);
    return origin ? rpath_expand_token(text, "ORIGIN", origin) : text;
}

static struct directory *get_directory(struct loader *loader, const char *path)
{
    struct directory *directory = map_get(&loader->directories, path);
    if (directory)
        return directory;
    directory = NEW(struct directory);
    map_put(&loader->directories, path, directory);
    if (!is_directory(path))
        return directory;
    EACH (subdirectory, loader->defaults.subdirectories)
        if (is_directory(path_join(path, *subdirectory)))
            PUSH(directory->variants, path_join(path, *subdirectory));
    PUSH(directory->variants, path);
    return directory;
}

static search_path parse_search_path(struct loader *loader, string_list entries, const char *origin)
{
    search_path directories = {};
    EACH (entry, entries) {
        const char *path = expand_tokens(loader, *entry, origin);
        if (path[0] == '/')
            PUSH(directories, get_directory(loader, path));
    }
    return directories;
}

bool loader_is_compatible(const struct loader *loader, const struct elf_file *file)
{
    return file->machine == loader->host_file.machine && file->class == loader->host_file.class &&
           file->is_big_endian == loader->host_file.is_big_endian;
}

// Returns `&missing_object` for a file that the loader skips: an unreadable one, or one for another
// architecture.
static struct object *read_object(struct loader *loader, const char *path)
{
    if (access(path, R_OK) != 0)
        return errno == ENOENT || errno == EACCES ? &missing_object : &unopenable_object;
    const char *real_path = path_realpath(path);
    if (!real_path)
        return &missing_object;
    struct object *object = NEW(struct object);
    *object = (struct object){.path = path, .real_path = real_path};
    const struct elf_file *file = &object->file;
    object->is_valid = elf_file_read(path, &object->file);
    if (!object->is_valid)
        return object;
    if (!loader_is_compatible(loader, file))
        return &missing_object;
    const char *origin = path_dirname(path);
    EACH (name, file->needed_libraries)
        PUSH(object->needed, expand_tokens(loader, *name, origin));
    if (file->runpath)
        object->runpath = parse_search_path(loader, rpath_split(file->runpath), origin);
    else
        object->rpath = parse_search_path(loader, rpath_split(file->rpath), origin);
    return object;
}

// Returns the cached result of read_object().
static const struct object *look_up_path(struct loader *loader, const char *path)
{
    struct object *object = map_get(&loader->objects, path);
    if (!object) {
        object = read_object(loader, path);
        map_put(&loader->objects, path, object);
    }
    return object;
}

// Returns nullptr if the loader would not find an object at `path`.
static const struct object *get_object(struct loader *loader, const char *path)
{
    const struct object *object = look_up_path(loader, path);
    return object->path ? object : nullptr;
}

static const struct object *look_up_name(struct loader *loader, struct directory *directory,
                                         const char *name)
{
    const struct object *object = map_get(&directory->objects, name);
    if (object)
        return object;
    object = &missing_object;
    for (size_t i = 0; i < directory->variants.count && !object->path; i++)
        object = look_up_path(loader, path_join(directory->variants.items[i], name));
    map_put(&directory->objects, name, object);
    return object;
}

static const struct object *search_directories(struct loader *loader, search_path directories,
                                               const char *name)
{
    EACH (directory, directories) {
        const struct object *object = look_up_name(loader, *directory, name);
        if (object != &missing_object)
            return object == &unopenable_object ? nullptr : object;
    }
    return nullptr;
}

static bool is_in_default_directory(const struct loader *loader, const char *path)
{
    EACH (directory, loader->defaults.directories)
        if (path_is_within(path, *directory))
            return true;
    return false;
}

// Searches the loader's cache, and then its default directories.
static const struct object *
search_system_libraries(struct loader *loader, const struct object *requester, const char *name)
{
    bool ignores_defaults = requester->file.ignores_default_directories;
    const string_list *paths = map_get(&loader->cache, name);
    for (size_t i = 0; paths && i < paths->count; i++) {
        if (ignores_defaults && is_in_default_directory(loader, paths->items[i]))
            continue;
        const struct object *object = get_object(loader, paths->items[i]);
        if (object)
            return object;
    }
    return ignores_defaults ? nullptr
                            : search_directories(loader, loader->default_directories, name);
}

// The order is: the RPATHs of `requester` and its ancestors, unless `requester` has a RUNPATH;
// LD_LIBRARY_PATH; the RUNPATH of `requester`; the system's libraries.
static const struct object *find_library(struct loader *loader,
                                         const struct loaded_object *requester, const char *name)
{
    if (strchr(name, '/'))
        return name[0] == '/' ? get_object(loader, name) : nullptr;
    const struct object *object = nullptr;
    if (!requester->object->file.runpath)
        for (const struct loaded_object *ancestor = requester; ancestor && !object;
             ancestor = ancestor->parent)
            object = search_directories(loader, ancestor->object->rpath, name);
    if (!object)
        object = search_directories(loader, loader->library_path, name);
    if (!object)
        object = search_directories(loader, requester->object->runpath, name);
    return object ? object : search_system_libraries(loader, requester->object, name);
}

// The objects that loading one file has loaded so far.
struct process_image {
    LIST(const struct loaded_object *) objects; // in load order
    struct map by_name;                         // by requested name and by DT_SONAME
    struct map by_real_path;
};

static void add_name(struct process_image *image, const char *name, const struct object *object)
{
    if (name && !map_get(&image->by_name, name))
        map_put(&image->by_name, name, object);
}

// Returns `object`, or the same file under the path by which it was loaded before.
static const struct object *load_object(struct process_image *image, const struct object *object,
                                        const struct loaded_object *parent)
{
    const struct object *loaded_earlier = map_get(&image->by_real_path, object->real_path);
    if (loaded_earlier)
        return loaded_earlier;
    struct loaded_object *loaded = NEW(struct loaded_object);
    *loaded = (struct loaded_object){object, parent};
    PUSH(image->objects, loaded);
    map_put(&image->by_real_path, object->real_path, object);
    add_name(image, object->file.soname, object);
    return object;
}

library_lookup_list loader_resolve(struct loader *loader, const char *path)
{
    library_lookup_list lookups = {};
    struct process_image image = {};
    const struct object *root = get_object(loader, path);
    if (!root)
        return lookups;
    load_object(&image, root, nullptr);
    const struct object *interpreter =
        root->file.interpreter ? get_object(loader, root->file.interpreter) : nullptr;
    if (interpreter)
        load_object(&image, interpreter, nullptr);
    // The search is breadth-first, and skips a name that is already loaded.
    for (size_t i = 0; i < image.objects.count; i++) {
        const struct loaded_object *requester = image.objects.items[i];
        EACH (name, requester->object->needed) {
            const struct object *object = map_get(&image.by_name, *name);
            if (!object)
                object = find_library(loader, requester, *name);
            if (object && object->is_valid) {
                object = load_object(&image, object, requester);
                add_name(&image, *name, object);
            }
            PUSH(lookups, ((struct library_lookup){.requester = requester->object->path,
                                                   .name = *name,
                                                   .path = object ? object->path : nullptr,
                                                   .is_invalid = object && !object->is_valid}));
        }
    }
    return lookups;
}

const char *loader_search_rpath(struct loader *loader, const char *program_path, const char *name)
{
    const struct object *program = get_object(loader, program_path);
    const struct object *object =
        program ? search_directories(loader, program->rpath, name) : nullptr;
    return object && object->is_valid ? object->path : nullptr;
}

// The cache also lists variants for hardware capabilities that this CPU does not have.
static bool is_supported_variant(const struct loader *loader, const char *path)
{
    EACH (subdirectory, loader->defaults.subdirectories)
        if (str_ends_with(path_dirname(path), str_format("/%s", *subdirectory)))
            return true;
    return false;
}

// Each line of `ldconfig -p` is "\tNAME (FLAGS) => PATH".
static void read_cache(struct loader *loader)
{
    string_list lines = str_split_lines(host_get_loader_cache());
    EACH (line, lines) {
        const char *name = *line + strspn(*line, "\t");
        const char *flags = strstr(name, " (");
        const char *arrow = flags ? strstr(flags, ") => ") : nullptr;
        if (!arrow)
            continue;
        const char *path = arrow + strlen(") => ");
        if (strstr(flags, "hwcap: ") && !is_supported_variant(loader, path))
            continue;
        string_list *paths = map_get_or_create(
            &loader->cache, str_ndup(name, (size_t)(flags - name)), sizeof *paths);
        PUSH(*paths, path);
    }
}

struct loader *loader_create(const char *library_path)
{
    struct loader *loader = NEW(struct loader);
    // If this read fails, no file is compatible and the audit checks no library.
    (void)elf_file_read("/proc/self/exe", &loader->host_file);
    loader->defaults = host_get_loader_defaults();
    loader->library_path = parse_search_path(loader, str_split(library_path, ":;"), nullptr);
    loader->default_directories = parse_search_path(loader, loader->defaults.directories, nullptr);
    read_cache(loader);
    return loader;
}
