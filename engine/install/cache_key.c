#include "install/cache_key.h"

#include "base/cpu_info.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/version.h"
#include "install/environment.h"
#include "install/package_paths.h"
#include "module/modulefile_parser.h"
#include "plan/load_commands.h"
#include "recipe/auxiliary_files.h"
#include "recipe/compiler_flags.h"
#include "recipe/constants.h"
#include "recipe/hash.h"
#include "recipe/naming.h"
#include "recipe/site_config.h"
#include "recipe/template.h"
#include "store/record.h"
#include "worker/prefix_map.h"

#include <gnu/libc-version.h>

static const char *host_identity;

// Returns an empty string if the host does not have the compiler `name`.
static const char *get_compiler_version(const char *name)
{
    const char *program = path_find_program(name, SYSTEM_PATH);
    if (!program)
        return "";
    struct buffer output = {};
    struct process compiler = {.arguments = STRING_LIST(program, "--version"), .output = &output};
    struct error ignored; // a compiler that cannot start counts as absent
    (void)process_run(&compiler, &ignored);
    return buffer_get_string(&output);
}

// Whatever its toolchain is, a build may use the host's compilers and may inspect the CPU.
void cache_key_probe_host(void)
{
    string_list properties =
        STRING_LIST(host_get_architecture(), cpu_get_description(), gnu_get_libc_version());
    string_list recipe_constants = STRING_LIST("OS_NAME", "OS_VERSION", "SYS_PYTHON_VERSION");
    EACH (name, recipe_constants)
        string_list_add_all(&properties, value_to_strings(constant_find_value(*name)));
    PUSH(properties, get_compiler_version("gcc"));
    PUSH(properties, get_compiler_version("gfortran"));
    host_identity = string_list_join(properties, "\n");
}

const char *cache_key_get_host_identity(void)
{
    return host_identity;
}

bool cache_key_is_dependency_modified(const struct package *dependency,
                                      const struct build_settings *settings)
{
    return map_get(&settings->modified_modules, dependency->module);
}

// Returns the install directory of `package`, or nullptr for an alias or if it is unknown. For a
// kept module this is the root in its modulefile, which is what a build sees, whichever tool wrote
// it.
static const char *find_install_root(const struct package *package, const struct store *store)
{
    if (package->is_alias || !package->version)
        return nullptr;
    if (package->modulefile && !package_writes_module(package))
        return modulefile_read_info(package->modulefile).root;
    return package_find_install_paths(package, store).directory;
}

// Returns what identifies the installed `package` in the keys of its dependents, or nullptr: the
// key in its record, or without a record, the digest of its modulefile and its root.
static const char *get_installed_key(const struct package *package,
                                     const struct build_settings *settings)
{
    if (cache_key_is_dependency_modified(package, settings))
        return nullptr;
    const char *root =
        package->is_third_party ? nullptr : find_install_root(package, &settings->store);
    struct error ignored; // after an error there is no key, and the build proceeds without one
    if (root && is_file(store_get_record_path(root))) {
        json_auto_t *record = record_read_summary(root, &ignored);
        const char *key = json_get_string(record, "key");
        return *key ? key : nullptr;
    }
    const char *digest = "";
    if (package->modulefile && !package->is_alias &&
        !digest_file("sha256", package->modulefile, &digest, &ignored))
        return nullptr;
    return str_format("%s %s", digest, root ? root : "");
}

// Adds the source text of each easyblock of `recipe` and its subpackages to `texts`.
[[nodiscard]] static bool collect_easyblock_texts(const struct recipe *recipe, struct map *texts)
{
    struct error ignored;
    for (const struct easyblock *easyblock = recipe->easyblock; easyblock;
         easyblock = easyblock->parent)
        if (!definition_collect_sources(recipe->site, &easyblock_kind, easyblock->name, texts,
                                        &ignored))
            return false;
    EACH (subpackage, recipe->subpackages)
        if (!collect_easyblock_texts(*subpackage, texts))
            return false;
    return true;
}

// Settings that affect only the modulefile are omitted, because a restore writes a new one.
static void add_site_inputs(kv_list *inputs, const struct build_settings *settings)
{
    const struct site_config *site = settings->site;
    kv_list_add(inputs, "optarch", site->optarch);
    kv_list_add(inputs, "cuda", site->cuda_capabilities);
    kv_list_add(inputs, "amdgcn", site->amdgcn_capabilities);
    kv_list_add_number(inputs, "without extensions", site->skip_extensions);
    kv_list_add_each(inputs, "hook", kv_list_get_all(site->hooks, "text"));
    kv_list_add_each(inputs, "hook's variable", site->hook_variables);
    kv_list_add_each(inputs, "metadata", site->external_metadata);
    kv_list_add_each(inputs, "variable", environment_get_build_inputs(settings));
}

[[nodiscard]] static bool add_recipe_inputs(kv_list *inputs, struct recipe *recipe)
{
    const char *hash;
    struct error ignored;
    struct map easyblocks = {};
    if (!recipe_compute_hash(recipe, &hash, &ignored) ||
        !collect_easyblock_texts(recipe, &easyblocks))
        return false;
    kv_list_add(inputs, "recipe", hash);
    kv_list_add_each(inputs, "option", recipe_options_get_changed(recipe->options));
    EACH (entry, easyblocks.entries)
        kv_list_add(inputs, "easyblock", entry->value);
    const struct value *options = recipe_get_expanded(recipe, "toolchainopts");
    kv_list_add_each(
        inputs, "toolchain",
        toolchain_compute_variables(recipe->site, recipe->toolchain_definition, options, nullptr));
    kv_list_add_each(inputs, "vendor", recipe->toolchain_definition->vendor_directories);
    kv_list_add_number(inputs, "rpath", toolchain_is_rpath_enabled(recipe->site, options));
    return true;
}

static bool is_cacheable(const struct package *package, const struct recipe *recipe,
                         const struct build_settings *settings)
{
    // The output of such a build depends on a server or on the old installation.
    if (package_needs_network(package) || (settings->skip_installed && package->is_requested) ||
        value_is_true(recipe_get_value(recipe, "skip")) ||
        value_is_true(recipe_get_value(recipe, "keeppreviousinstall")))
        return false;
    // A record is JSON, so it cannot store a prefix that is not valid UTF-8.
    const char *software = settings->store.software_directory;
    return utf8_get_valid_length(software, strlen(software)) == strlen(software);
}

// `precomputed_keys` has the dependencies' keys by package index. If it is nullptr, they are read
// from the installations.
static const char *compute_key(const struct package *package, struct recipe *recipe,
                               string_list source_digests, const struct build_settings *settings,
                               const char *const *precomputed_keys)
{
    if (!is_cacheable(package, recipe, settings))
        return nullptr;
    kv_list inputs = STRING_LIST("engine=" EB_LITE_VERSION);
    kv_list_add(&inputs, "module", module_get_visible_name(package->module));
    kv_list_add(&inputs, "host", host_identity);
    kv_list_add_each(&inputs, "source", source_digests);
    add_site_inputs(&inputs, settings);
    if (!add_recipe_inputs(&inputs, recipe))
        return nullptr;
    package_list closure = load_get_closure(package_get_all_dependencies(package));
    EACH (dependency, closure) {
        const char *key = precomputed_keys ? precomputed_keys[(*dependency)->index]
                                           : get_installed_key(*dependency, settings);
        if (!key)
            return nullptr;
        kv_list_add(&inputs, module_get_visible_name((*dependency)->module), key);
    }
    struct buffer text = {};
    EACH (input, inputs)
        buffer_format(&text, "%zu %s", strlen(*input), *input);
    return digest_sha256_string(buffer_get_string(&text));
}

const char *cache_key_compute(const struct package *package, struct recipe *recipe,
                              string_list source_digests, const struct build_settings *settings)
{
    return compute_key(package, recipe, source_digests, settings, nullptr);
}

// Returns nullptr if the digest of `source` is not known before it is fetched.
static const char *predict_source_digest(const struct recipe *recipe, const struct source *source,
                                         const struct fetch_settings *settings)
{
    if (source->checksum) {
        bool is_usable = str_equal(source->checksum->algorithm, "sha256") && !source->git &&
                         !settings->ignore_checksums;
        return is_usable ? str_to_lower(source->checksum->digest) : nullptr;
    }
    const char *sibling = recipe_find_sibling(recipe, source->filename), *digest;
    struct error ignored; // the fetch reports an unreadable file
    if (!sibling || !digest_file("sha256", sibling, &digest, &ignored))
        return nullptr;
    return digest;
}

bool cache_key_predict_source_digests(const struct recipe *recipe,
                                      const struct fetch_settings *settings, string_list *digests)
{
    *digests = (string_list){};
    EACH (source, recipe->sources) {
        const char *digest = predict_source_digest(recipe, source, settings);
        if (!digest)
            return false;
        PUSH(*digests, digest);
    }
    return true;
}

const char *const *cache_key_precompute_all(const struct plan *plan,
                                            const struct build_settings *settings)
{
    const char **keys = arena_allocate(plan->packages.count * sizeof *keys);
    EACH (entry, plan->packages) {
        const struct package *package = *entry;
        string_list digests;
        if (package->action != ACTION_BUILD || package->is_alias)
            keys[package->index] = get_installed_key(package, settings);
        else if (cache_key_predict_source_digests(package->recipe, &settings->fetch, &digests))
            keys[package->index] = compute_key(package, package->recipe, digests, settings, keys);
    }
    return keys;
}

// Adds `path`, which may be nullptr, under `name`, and its canonical form if that differs.
static void add_prefix(kv_list *prefixes, const char *name, const char *path)
{
    const char *canonical_path = path ? path_realpath(path) : nullptr;
    kv_list_add(prefixes, name, path);
    if (canonical_path && !str_equal(canonical_path, path))
        kv_list_add(prefixes, str_format("%s" PREFIX_KEY_REAL_SUFFIX, name), canonical_path);
}

kv_list cache_key_get_prefix_map(const struct package *package, const struct store *store,
                                 const char *build_root)
{
    kv_list prefixes = {};
    add_prefix(&prefixes, PREFIX_KEY_SOFTWARE, store->software_directory);
    add_prefix(&prefixes, "modules", store_get_module_root(store));
    kv_list_add(&prefixes, PREFIX_KEY_BUILD, build_root);
    package_list closure = load_get_closure(package_get_all_dependencies(package));
    EACH (dependency, closure)
        add_prefix(&prefixes, module_get_visible_name((*dependency)->module),
                   find_install_root(*dependency, store));
    return prefixes;
}
