// Maps EasyBuild 5's alternative names of parameters, templates and constants to the canonical
// ones, and the Lua terms in error messages to Python's.
#include "recipe/python/python.h"

#include "base/map.h"
#include "recipe/parameters.h"

struct replacement {
    const char *from, *to;
};

static const char *find_replacement(const struct replacement *table, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (*table[i].from == *name && str_equal(table[i].from, name))
            return table[i].to;
    return nullptr;
}

const char *python_canonicalize_parameter(const char *name)
{
    static const struct replacement aliases[] = {
        {"build_deps", "builddependencies"},
        {"configure_opts", "configopts"},
        {"deps", "dependencies"},
        {"do_not_create_install_dir", "dontcreateinstalldir"},
        {"env_mod_aliases", "modaliases"},
        {"env_mod_alt_soft_name", "modaltsoftname"},
        {"env_mod_category", "moduleclass"},
        {"env_mod_depends_on", "module_depends_on"},
        {"env_mod_extra_paths", "modextrapaths"},
        {"env_mod_extra_vars", "modextravars"},
        {"env_mod_force_unload", "moduleforceunload"},
        {"env_mod_load_msg", "modloadmsg"},
        {"env_mod_load_no_conflict", "moduleloadnoconflict"},
        {"env_mod_lua_footer", "modluafooter"},
        {"env_mod_tcl_footer", "modtclfooter"},
        {"env_mod_unload_msg", "modunloadmsg"},
        {"exts_class_map", "exts_classmap"},
        {"exts_default_class", "exts_defaultclass"},
        {"exts_default_opts", "exts_default_options"},
        {"hidden_deps", "hiddendependencies"},
        {"include_modulepath_exts", "include_modpath_extensions"},
        {"modulepath_prepend_paths", "moddependpaths"},
        {"only_toolchain_env_mod", "onlytcmod"},
        {"os_deps", "osdependencies"},
        {"pre_configure_opts", "preconfigopts"},
        {"recursive_env_mod_unload", "recursive_module_unload"},
        {"sanity_check_cmds", "sanity_check_commands"},
        {"skip_fortran_mod_files_sanity_check", "skip_mod_files_sanity_check"},
        {"unpack_opts", "unpack_options"},
    };
    // The canonical form of each of these is the name without its underscores.
    static struct word_set underscored_names = {
        .words = "build_in_install_dir build_opts build_stats clean_up_old_build "
                 "clean_up_old_install doc_paths doc_urls install_opts keep_previous_install "
                 "keep_symlinks max_parallel post_install_cmds post_install_msgs "
                 "post_install_patches pre_build_opts pre_install_opts pre_test_opts run_test "
                 "skip_steps test_opts toolchain_opts version_prefix version_suffix"};
    if (core_parameter_find(name))
        return name;
    if (word_set_contains(&underscored_names, name))
        return str_replace(name, "_", "");
    const char *canonical = find_replacement(aliases, COUNT_OF(aliases), name);
    return canonical ? canonical : name;
}

const char *python_canonicalize_template(const char *name)
{
    if (str_starts_with(name, "ver_"))
        return str_format(
            "version_%s",
            str_replace(str_replace(name + strlen("ver_"), "maj", "major"), "min", "minor"));
    if (str_equal(name, "toolchain_ver"))
        return "toolchain_version";
    if (str_equal(name, "cuda_cc_comma_sep"))
        return "cuda_compute_capabilities";
    bool drops_underscores =
        str_ends_with(name, "_ver") ||
        is_word_in(name, "build_dir install_dir name_letter name_letter_lower name_lower "
                         "version_prefix version_suffix");
    return drops_underscores ? str_replace(name, "_", "") : name;
}

const char *python_canonicalize_constant(const char *name)
{
    static const struct replacement aliases[] = {
        {"BITBUCKET_GET_URL", "BITBUCKET_SOURCE"},
        {"BITBUCKET_DOWNLOADS_URL", "BITBUCKET_DOWNLOADS"},
        {"FTP_GNOME_URL", "FTPGNOME_SOURCE"},
        {"GITHUB_URL_LOWER", "GITHUB_LOWER_SOURCE"},
        {"GITHUB_RELEASE_URL", "GITHUB_RELEASE"},
        {"GITHUB_RELEASE_URL_LOWER", "GITHUB_LOWER_RELEASE"},
        {"PYPI_URL_LOWER", "PYPI_LOWER_SOURCE"},
    };
    const char *canonical = find_replacement(aliases, COUNT_OF(aliases), name);
    if (canonical)
        return canonical;
    if (str_ends_with(name, "_URL"))
        return str_replace(name, "_URL", "_SOURCE");
    return str_replace(name, "SOURCE_LOWER_", "SOURCELOWER_");
}

void python_reword_error(struct error *error)
{
    static const struct replacement terms[] = {
        {"true or false", "True or False"},
        {"not true", "not True"},
        {"not false", "not False"},
        {"contains true", "contains True"},
        {"contains false", "contains False"},
        {"a map", "a dict"},
        {"{ name, version[, suffix[, toolchain]] }", "(name, version[, suffix[, toolchain]])"},
        {"braces of its own: dependencies = { { 'zlib', '1.3.1' } }",
         "brackets of its own: dependencies = [('zlib', '1.3.1')]"},
        {"any_of { ... }", "a tuple"},
        {"{ files = {} }", "{'files': [], 'dirs': []}"},
        {"{ name, version[, options] }", "(name, version[, options])"},
        {"`local ", "`local_"},
        {"network = true", "network = True"},
        {"has an ordered table with an item that is not { 'key', value }",
         "has a dict with a key that is not a string"},
    };
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        if (error->message)
            error->message = str_replace(error->message, terms[i].from, terms[i].to);
        if (error->hint)
            error->hint = str_replace(error->hint, terms[i].from, terms[i].to);
    }
}
