#include "install/resume_inputs.h"

#include "base/descriptor.h"
#include "base/file.h"

#include "base/version.h"
#include "install/cache_key.h"
#include "install/environment.h"
#include "recipe/auxiliary_files.h"
#include "recipe/fingerprint.h"
#include "recipe/recipe_loader.h"
#include "store/record.h"
#include "worker/passes.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

// The first step and item that each parameter affects, by fnmatch pattern. Any other parameter
// affects the build from its start.
static const struct first_use {
    enum step_id step;
    size_t item;
    const char *parameters;
} first_uses[] = {
    {STEP_CONFIGURE, 1,
     "@(?(pre)configopts|configure_cmd*|prefix_opt|unrecognized_configure_options)"},
    {STEP_BUILD, 1, "@(?(pre)buildopts|build_cmd?(_targets))"},
    {STEP_TEST, 1, "@(?(pre)testopts|runtest|test_cmd)"},
    {STEP_INSTALL, 1,
     "@(?(pre)installopts|install_cmd?(s)|files_to_copy|components|default_component_specs|"
     "default_easyblock)"},
    {STEP_EXTENSIONS, 1, "exts_@(defaultclass|classmap|default_options)"},
    {STEP_POSTPROC, MAX_CHECKPOINT_ITEM, "@(fix_*_shebang_for|license_files|example_scripts)"},
};

// These parameters are added item by item, affect only the last steps, which always run, or affect
// no installed file.
constexpr char SKIPPED_PARAMETERS[] =
    "@(exts_list|postinstall*|steps|skipsteps|mod*|*sanity_check*|exts_filter|tests|"
    "allowed_libraries|bin_lib_subdirs|description|homepage|usage|examples|citing|doc@(urls|paths)|"
    "*_contacts|whatis|license|software_license*|checksums|source_urls|?(max)parallel)";

struct input_collector {
    const struct recipe *recipe;
    size_t last_pass;
    kv_list inputs;
};

static void add_input(struct input_collector *collector, long long ordinal, const char *name,
                      const char *value)
{
    kv_list_add(&collector->inputs, str_format("%lld %s", ordinal, name), value);
}

static long long get_ordinal(const struct input_collector *collector, enum step_id step,
                             size_t item)
{
    return checkpoint_get_ordinal(step > STEP_INSTALL ? collector->last_pass : 0, step, item);
}

static void add_parameter(struct input_collector *collector, const char *name)
{
    struct first_use first_use = {};
    for (size_t i = 0; i < COUNT_OF(first_uses); i++)
        if (fnmatch(first_uses[i].parameters, name, FNM_EXTMATCH) == 0)
            first_use = first_uses[i];
    // A subpackage is built with the parent's module loaded, including its modextra* settings.
    if (collector->recipe->subpackages.count && str_starts_with(name, "modextra"))
        first_use.step = STEP_INSTALL;
    else if (fnmatch(SKIPPED_PARAMETERS, name, FNM_EXTMATCH) == 0)
        return;

    const struct parameter *parameter =
        easyblock_find_parameter(collector->recipe->easyblock, name);
    if (!parameter)
        return;
    const struct value *value = recipe_get_value(collector->recipe, name);
    if (!parameter->is_per_pass || !value_is_sequence(value)) {
        add_input(collector, get_ordinal(collector, first_use.step, first_use.item), name,
                  fingerprint_value(value));
        return;
    }
    for (size_t pass = 0; pass < value->items.count; pass++)
        add_input(collector, checkpoint_get_ordinal(pass, first_use.step, first_use.item), name,
                  fingerprint_value(value_get_item(value, pass)));
}

// `name` is that of a step or of its before_ or after_ function. Returns STEP_MODULE for any step
// from that one on, since those always run.
static enum step_id find_step_by_suffix(const char *name)
{
    enum step_id step = STEP_EXTRACT;
    while (step < STEP_MODULE && !str_ends_with(name, step_get_name(step)))
        step++;
    return step;
}

// Returns the checkpoint item at which the step function `name` runs within its step.
static size_t get_function_item(const char *name)
{
    if (str_starts_with(name, "before_"))
        return 0;
    return str_starts_with(name, "after_") ? MAX_CHECKPOINT_ITEM : 1;
}

[[nodiscard]] static bool add_steps(struct input_collector *collector,
                                    const struct worker_request *request, struct error *error)
{
    string_list skipped = value_to_strings(recipe_get_value(collector->recipe, "skipsteps"));
    EACH (step, skipped)
        add_input(collector, get_ordinal(collector, find_step_by_suffix(*step), 1), "skipsteps",
                  *step);
    if (!recipe_has_parameter(collector->recipe, "steps"))
        return true;
    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(request->site);
    struct recipe *recipe;
    kv_list functions;
    if (!recipe_load_files(interpreter, request->recipe_files, (string_list){},
                           request->option_values, &recipe, error) ||
        !fingerprint_steps(interpreter, recipe, &functions, error))
        return false;
    EACH (function, functions) {
        const char *name = kv_get_key(*function);
        add_input(collector,
                  get_ordinal(collector, find_step_by_suffix(name), get_function_item(name)),
                  str_format("steps.%s", name), kv_get_value(*function));
    }
    return true;
}

// Adds the post-install commands and the recipe's own sources, whose digests come first in
// `source_digests`.
static void add_commands_and_sources(struct input_collector *collector, string_list source_digests)
{
    const struct recipe *recipe = collector->recipe;
    string_list commands = value_to_strings(recipe_get_value(recipe, "postinstallcmds"));
    for (size_t i = 0; i < commands.count; i++)
        add_input(collector, get_ordinal(collector, STEP_POSTPROC, i + 1), "postinstallcmds",
                  commands.items[i]);
    for (size_t i = 0; i < recipe->direct_source_count; i++) {
        const struct source *source = &recipe->sources.items[i];
        add_input(
            collector,
            source->is_post_install ? get_ordinal(collector, STEP_POSTPROC, commands.count + 1) : 0,
            source->filename, source_digests.items[i]);
    }
}

// In `source_digests`, the subpackages' sources follow the recipe's own, components before
// extensions.
static void add_subpackages(struct input_collector *collector, string_list source_digests)
{
    const struct recipe *recipe = collector->recipe;
    size_t source_index = recipe->direct_source_count, extension_index = 0;
    EACH (subpackage, recipe->subpackages) {
        long long ordinal = get_ordinal(collector, STEP_INSTALL, 0);
        if ((*subpackage)->role == ROLE_EXTENSION) {
            const struct value *entry =
                value_get_item(recipe_get_value(recipe, "exts_list"), extension_index++);
            ordinal = get_ordinal(collector, STEP_EXTENSIONS, extension_index);
            add_input(collector, ordinal, str_format("the extension %s", (*subpackage)->name),
                      fingerprint_value(entry));
        }
        EACH (source, (*subpackage)->sources)
            add_input(collector, ordinal, source->filename, source_digests.items[source_index++]);
    }
}

// Adds the contents of the auxiliary files that are not sources, such as example scripts.
static void add_auxiliary_files(struct input_collector *collector)
{
    const struct recipe *recipe = collector->recipe;
    string_list names = recipe_list_auxiliary_files(recipe), source_names = {};
    EACH (source, recipe->sources)
        PUSH(source_names, source->filename);
    EACH (name, names) {
        struct buffer content = {};
        struct error ignored; // the step that installs the file reports an error
        if (!string_list_contains(source_names, *name) &&
            file_read(recipe_find_sibling(recipe, *name), NO_SIZE_LIMIT, &content, &ignored))
            add_input(collector, get_ordinal(collector, STEP_POSTPROC, MAX_CHECKPOINT_ITEM), *name,
                      buffer_get_string(&content));
    }
}

// Adds the dependencies, the host and the settings. A rebuilt dependency is detected by the
// modification time of its modulefile.
static void add_external_inputs(struct input_collector *collector,
                                const struct worker_request *request,
                                const struct build_settings *settings)
{
    string_list modulefiles = passes_list_modulefiles(request);
    EACH (path, modulefiles) {
        struct stat status = {};
        stat(*path, &status);
        add_input(collector, 0, str_format("the module %s", *path),
                  str_format("%lld.%ld", (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
    }
    add_input(collector, 0, "the host or its compiler", cache_key_get_host_identity());
    add_input(collector, 0, "the environment",
              string_list_join(environment_get_build_inputs(settings), "\n"));
    add_input(collector, 0, "an option or variable of the recipe",
              str_format("%s\n%s", string_list_join(request->option_values, "\n"),
                         string_list_join(request->recipe_environment, "\n")));
    add_input(
        collector, 0, "a setting",
        str_format(EB_LITE_VERSION " %d %d %zu %s %s", request->site->disable_rpath,
                   request->adds_extensions, collector->last_pass,
                   request->site->amdgcn_capabilities ? request->site->amdgcn_capabilities : "",
                   string_list_join(record_get_site_inputs(request->site), "\n")));
    add_input(collector, get_ordinal(collector, STEP_EXTENSIONS, 0), "--skip-extensions",
              request->site->skip_extensions ? "" : nullptr);
}

bool resume_inputs_collect(const struct recipe *recipe, string_list source_digests,
                           const struct worker_request *request,
                           const struct build_settings *settings, kv_list *inputs,
                           struct error *error)
{
    struct input_collector collector = {.recipe = recipe,
                                        .last_pass = recipe_get_pass_count(recipe) - 1};
    EACH (entry, recipe->assignments.entries)
        add_parameter(&collector, entry->key);
    add_commands_and_sources(&collector, source_digests);
    add_subpackages(&collector, source_digests);
    add_auxiliary_files(&collector);
    add_external_inputs(&collector, request, settings);
    if (!add_steps(&collector, request, error))
        return false;
    *inputs = collector.inputs;
    return true;
}

// Returns the name of the first of `inputs` that is not in `others` and whose ordinal is at least
// `first_ordinal` and less than `end_ordinal`, or nullptr.
static const char *find_missing_input(kv_list inputs, kv_list others, long long first_ordinal,
                                      long long end_ordinal)
{
    struct map other_set = {};
    EACH (other, others)
        map_put(&other_set, *other, *other);
    EACH (input, inputs) {
        char *name;
        long long ordinal = strtoll(*input, &name, 10);
        if (ordinal >= first_ordinal && ordinal < end_ordinal && !map_get(&other_set, *input))
            return str_trim(kv_get_key(name));
    }
    return nullptr;
}

static const char *find_change(kv_list old_inputs, kv_list new_inputs, long long first_ordinal,
                               long long end_ordinal)
{
    const char *change = find_missing_input(new_inputs, old_inputs, first_ordinal, end_ordinal);
    return change ? change : find_missing_input(old_inputs, new_inputs, first_ordinal, end_ordinal);
}

const char *resume_inputs_find_earlier_change(kv_list old_inputs, kv_list new_inputs,
                                              const struct checkpoint *checkpoint)
{
    long long ordinal = checkpoint_get_ordinal(
        (size_t)checkpoint->pass, (enum step_id)checkpoint->step, (size_t)checkpoint->item);
    return find_change(old_inputs, new_inputs, 0, ordinal);
}

const char *resume_inputs_find_item_change(kv_list old_inputs, kv_list new_inputs,
                                           const struct checkpoint *checkpoint)
{
    size_t pass = (size_t)checkpoint->pass, item = (size_t)checkpoint->item;
    enum step_id step = (enum step_id)checkpoint->step;
    long long first_ordinal = checkpoint_get_ordinal(pass, step, item);
    // Item 0 is the start of a step, and its checkpoint also covers item 1.
    long long end_ordinal = checkpoint_get_ordinal(pass, step, item ? item + 1 : 2);
    long long last_ordinal = checkpoint_get_ordinal(pass, step, MAX_CHECKPOINT_ITEM);
    // In postproc a new input is an appended item, which has not run yet.
    const char *change =
        step == STEP_POSTPROC
            ? find_missing_input(old_inputs, new_inputs, first_ordinal, end_ordinal)
            : find_change(old_inputs, new_inputs, first_ordinal, end_ordinal);
    // The end of a step, such as its after_ function, has no checkpoint of its own.
    return change ? change
                  : find_missing_input(old_inputs, new_inputs, last_ordinal, last_ordinal + 1);
}
