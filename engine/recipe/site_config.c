#include "recipe/site_config.h"

#include "base/regex.h"

const struct member site_members[] = {
    MEMBER("definitions", struct site_config, definitions),
    MEMBER("hooks", struct site_config, hooks),
    MEMBER("variables", struct site_config, hook_variables),
    MEMBER("external_metadata", struct site_config, external_metadata),
    MEMBER("optarch", struct site_config, optarch),
    MEMBER("cuda_capabilities", struct site_config, cuda_capabilities),
    MEMBER("amdgcn_capabilities", struct site_config, amdgcn_capabilities),
    MEMBER("accepted_eulas", struct site_config, accepted_eulas),
    MEMBER("python_easyblocks", struct site_config, python_easyblocks),
    MEMBER("module_classes", struct site_config, module_classes),
    MEMBER("without_rpath", struct site_config, disable_rpath),
    MEMBER("skip_extensions", struct site_config, skip_extensions),
    MEMBER("skip_test_cases", struct site_config, skip_test_cases),
    MEMBER("ignore_test_failure", struct site_config, ignore_test_failure),
    MEMBER("module_header", struct site_config, module_header),
    MEMBER("module_footer", struct site_config, module_footer),
    MEMBER("filtered_variables", struct site_config, filtered_variables),
    MEMBER("plain_loads", struct site_config, disable_depends_on),
    MEMBER("recursive_unload", struct site_config, recursive_unload),
    MEMBER("without_extensions_line", struct site_config, disable_module_extensions),
    {},
};

bool site_accepts_eula(const struct site_config *site, const char *name)
{
    EACH (pattern, site->accepted_eulas) {
        bool matches;
        struct error ignored_error; // an invalid pattern can still be the literal name
        if (str_equal(*pattern, name) ||
            (regex_match_python_prefix(name, *pattern, &matches, &ignored_error) && matches))
            return true;
    }
    return false;
}

const char *external_metadata_get_value(kv_list metadata, const char *module, const char *key)
{
    const char *value = kv_list_get(metadata, str_format("%s %s", module, key));
    if (value)
        return value;
    int name_length = (int)strcspn(module, "/");
    return kv_list_get(metadata, str_format("%.*s %s", name_length, module, key));
}
