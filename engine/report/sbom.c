#include "report/sbom.h"

#include "base/digest.h"
#include "base/json.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/version.h"
#include "recipe/naming.h"
#include "recipe/recipe_loader.h"
#include "recipe/template.h"
#include "recipe/validate_build.h"
#include "report/console.h"
#include "source/url_util.h"
#include "store/record.h"

#include <ctype.h>
#include <time.h>

// SPDX's value for information that is not known.
static constexpr char NO_ASSERTION[] = "NOASSERTION";
static constexpr char DOCUMENT_ID[] = "SPDXRef-DOCUMENT";
#define LICENSE_ID_REGEX "[(]*[[:alnum:].+-]+[)]*"

struct spdx_document {
    struct site_config *site;
    const struct store *store;
    json_t *packages, *relationships;
    struct map ids;           // SPDX IDs by module, library path or source digest
    string_list module_queue; // the modules that have an ID, in the order to add them
};

// Returns a new SPDX ID that contains `label`, and stores it under `key`. The ID is numbered,
// because two labels may differ only in characters that an ID cannot contain.
static const char *create_id(struct spdx_document *document, const char *key, const char *label)
{
    char *id = str_format("SPDXRef-%zu-%s", document->ids.entries.count + 1, label);
    for (char *c = id; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '.')
            *c = '-';
    map_put(&document->ids, key, id);
    return id;
}

// Returns the ID of `module`. A module that has none yet is also queued.
static const char *get_or_create_module_id(struct spdx_document *document, const char *module)
{
    module = module_get_visible_name(module);
    const char *id = map_get(&document->ids, module);
    if (id)
        return id;
    PUSH(document->module_queue, module);
    return create_id(document, module, module);
}

static void add_relationship(struct spdx_document *document, const char *id, const char *type,
                             const char *related_id)
{
    json_array_append_new(document->relationships,
                          json_pack("{ss ss ss}", "spdxElementId", id, "relationshipType", type,
                                    "relatedSpdxElement", related_id));
}

// Returns a borrowed reference to the new package. `version` may be nullptr or empty.
static json_t *add_package(struct spdx_document *document, const char *id, const char *name,
                           const char *version)
{
    json_t *package = json_pack("{ss so ss sb}", "SPDXID", id, "name", json_from_string(name),
                                "downloadLocation", NO_ASSERTION, "filesAnalyzed", false);
    if (str_is_nonempty(version))
        json_put(package, "versionInfo", json_from_string(version));
    json_array_append_new(document->packages, package);
    return package;
}

// Sets the download location of `package` if `source` has a public URL. Local paths, credentials
// and query strings are omitted, because the document is read on other hosts.
static void set_download_location(json_t *package, const struct source *source)
{
    const char *url = source->urls.count ? source->urls.items[0] : "";
    if (source->git)
        url = source->git->url;
    if (!url_has_scheme(url, "https http ftp"))
        return;
    url = str_replace(url_strip_credentials(str_ndup(url, strcspn(url, "?"))), " ", "%20");
    if (source->git)
        url = str_format("git+%s@%s", url,
                         source->git->commit ? source->git->commit : source->git->tag);
    json_put(package, "downloadLocation", json_from_string(url));
}

// Adds the sources in `record` to the package `id`. `recipe` supplies their URLs, or is nullptr.
static void add_sources(struct spdx_document *document, const char *id, const json_t *record,
                        const struct recipe *recipe)
{
    struct map sources_by_filename = {};
    if (recipe)
        EACH (source, recipe->sources)
            map_put(&sources_by_filename, source->filename, source);
    const json_t *sources = json_object_get(record, "sources");
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const char *filename = json_get_string(json_array_get(sources, i), "filename");
        const char *digest = json_get_string(json_array_get(sources, i), "sha256");
        const char *source_id = map_get(&document->ids, digest);
        if (!source_id) {
            source_id = create_id(document, digest, path_basename(filename));
            json_t *package = add_package(document, source_id, path_basename(filename), nullptr);
            json_put(package, "primaryPackagePurpose", json_string("SOURCE"));
            json_put(package, "checksums",
                     json_pack("[{ss ss}]", "algorithm", "SHA256", "checksumValue", digest));
            const struct source *source = map_get(&sources_by_filename, filename);
            if (source)
                set_download_location(package, source);
        }
        add_relationship(document, id, "GENERATED_FROM", source_id);
    }
}

static void set_recipe_metadata(json_t *package, const struct recipe *recipe)
{
    const char *license = str_trim(recipe_get_expanded(recipe, "license")->text);
    // A LicenseRef is not used, because SPDX would require the text of that license.
    bool is_spdx_expression =
        regex_capture(license, "^" LICENSE_ID_REGEX "( (AND|OR|WITH) " LICENSE_ID_REGEX ")*$") &&
        !strstr(license, "LicenseRef-");
    json_put(package, "licenseDeclared",
             json_from_string(is_spdx_expression ? license : NO_ASSERTION));
    if (*license && !is_spdx_expression)
        json_put(package, "licenseComments", json_from_string(license));
    const char *description = str_trim(recipe_get_expanded(recipe, "description")->text);
    if (*description)
        json_put(package, "description", json_from_string(description));
    string_list homepages = value_to_strings(recipe_get_expanded(recipe, "homepage"));
    if (homepages.count && url_has_scheme(homepages.items[0], "https http"))
        json_put(package, "homepage", json_from_string(url_strip_credentials(homepages.items[0])));
    if (recipe->direct_source_count)
        set_download_location(package, &recipe->sources.items[0]);
}

// Adds the components and extensions of `recipe` to the package `id`.
static void add_subpackages(struct spdx_document *document, const char *id,
                            const struct recipe *recipe)
{
    for (size_t i = 0; i < recipe->subpackages.count; i++) {
        const struct recipe *subpackage = recipe->subpackages.items[i];
        if (!*subpackage->version) // such an extension is only checked for, not installed
            continue;
        const char *subpackage_id =
            create_id(document, str_format("%s subpackage %zu", id, i), subpackage->name);
        add_package(document, subpackage_id, subpackage->name, subpackage->version);
        add_relationship(document, id, "CONTAINS", subpackage_id);
    }
}

// Adds the modules and the host libraries in `record` as dependencies of the package `id`.
static void add_dependencies(struct spdx_document *document, const char *id, const json_t *record)
{
    string_list runtime_modules = json_get_string_list(record, "dependencies");
    EACH (module, runtime_modules)
        add_relationship(document, id, "DEPENDS_ON", get_or_create_module_id(document, *module));
    string_list build_modules = json_get_string_list(record, "build_dependencies");
    EACH (module, build_modules)
        add_relationship(document, get_or_create_module_id(document, *module),
                         "BUILD_DEPENDENCY_OF", id);
    string_list libraries = json_get_string_list(record, "host_libraries");
    EACH (path, libraries) {
        const char *library_id = map_get(&document->ids, *path);
        if (!library_id) {
            library_id = create_id(document, *path, path_basename(*path));
            json_t *package = add_package(document, library_id, path_basename(*path), nullptr);
            json_put(package, "comment", json_from_string(str_format("The host's %s.", *path)));
        }
        add_relationship(document, id, "DYNAMIC_LINK", library_id);
    }
}

// Loads the copy of the recipe in the installation `directory`. Unlike the original file, the copy
// is the recipe as it was built.
[[nodiscard]] static bool load_stored_recipe(struct site_config *site, const char *directory,
                                             const json_t *record, const char *module,
                                             struct recipe **recipe, struct error *error)
{
    const char *version =
        str_remove_suffix(path_basename(module), json_get_string(record, "variant"));
    const char *path =
        str_format("%s/%s/%s-%s.eb", directory, RECORD_DIRECTORY, path_dirname(module), version);
    struct recipe *base;
    if (!recipe_load(site, path, (string_list){}, &base, error))
        return false;
    if (!recipe_apply_option_values(base, json_get_string_list(record, "options"), recipe, error))
        return false;
    return recipe_validate_sources(*recipe, error);
}

[[nodiscard]] static bool add_module(struct spdx_document *document, const char *module,
                                     struct error *error)
{
    const char *id = map_get(&document->ids, module);
    const char *directory = path_join(document->store->software_directory, module);
    const char *slash = strchr(module, '/');
    if (!slash || !is_file(store_get_record_path(directory))) {
        json_t *package = add_package(document, id, str_ndup(module, strcspn(module, "/")),
                                      slash ? slash + 1 : nullptr);
        json_put(package, "comment",
                 json_from_string(
                     str_format("The module %s, of which this prefix has no record.", module)));
        return true;
    }
    json_auto_t *record = record_read_summary(directory, error);
    if (!record)
        return false;
    json_t *package = add_package(document, id, json_get_string(record, "name"),
                                  json_get_string(record, "version"));
    json_put(package, "comment", json_from_string(str_format("The module %s.", module)));
    json_put(package, "builtDate", json_from_string(json_get_string(record, "installed")));

    struct recipe *recipe;
    struct error recipe_error;
    if (load_stored_recipe(document->site, directory, record, module, &recipe, &recipe_error)) {
        set_recipe_metadata(package, recipe);
        add_subpackages(document, id, recipe);
    } else {
        report_warning("the license and origin of %s are omitted: %s", module,
                       error_format(&recipe_error));
        recipe = nullptr;
    }
    add_sources(document, id, record, recipe);
    add_dependencies(document, id, record);
    return true;
}

json_t *sbom_create(struct site_config *site, const struct installation *installation,
                    const struct store *store, struct error *error)
{
    json_auto_t *packages = json_array(), *relationships = json_array();
    struct spdx_document document = {
        .site = site, .store = store, .packages = packages, .relationships = relationships};
    add_relationship(&document, DOCUMENT_ID, "DESCRIBES",
                     get_or_create_module_id(&document, installation->module));
    for (size_t i = 0; i < document.module_queue.count; i++) // the queue grows in this loop
        if (!add_module(&document, document.module_queue.items[i], error))
            return nullptr;

    char created[sizeof "2000-01-01T00:00:00Z"];
    time_t now = time(nullptr);
    strftime(created, sizeof created, "%FT%TZ", gmtime(&now));
    // SPDX requires a unique namespace for each document.
    const char *digest = digest_sha256_string(
        str_format("%s %s", created, json_serialize(json_incref(packages), 0)));
    const char *namespace_uri =
        str_format("https://spdx.org/spdxdocs/%s-%.32s", installation->name, digest);
    json_t *json = json_object();
    json_put(json, "spdxVersion", json_string("SPDX-2.3"));
    json_put(json, "dataLicense", json_string("CC0-1.0"));
    json_put(json, "SPDXID", json_string(DOCUMENT_ID));
    json_put(json, "name", json_from_string(installation->module));
    json_put(json, "documentNamespace", json_from_string(namespace_uri));
    json_put(
        json, "creationInfo",
        json_pack("{ss s[s]}", "created", created, "creators", "Tool: eb-lite-" EB_LITE_VERSION));
    json_put(json, "packages", json_incref(packages));
    json_put(json, "relationships", json_incref(relationships));
    return json;
}
