// Tests of the check of the installations that a plan keeps, and of the commands to rebuild them.
#include "install/plan_state.h"

#include "base/path.h"
#include "store/record.h"
#include "support.h"

static struct build_settings create_settings(void)
{
    return (struct build_settings){.site = test_site,
                                   .store = {.software_directory = path_make_absolute("software"),
                                             .modules_directory = path_make_absolute("modules")}};
}

// Adds the kept package `name`/1 to `plan`, and installs it with a record that cannot be parsed.
static struct package *add_damaged_package(struct plan *plan, const struct store *store,
                                           const char *name)
{
    struct package *package = NEW(struct package);
    package->name = name;
    package->version = "1";
    package->module = package->load_name = str_format("%s/1", name);
    package->action = ACTION_KEEP;
    struct install_paths paths = store_get_install_paths(store, name, "1", package->module);
    package->modulefile = paths.modulefile;
    write_file(paths.modulefile, "");
    write_file(store_get_record_path(paths.directory), "not JSON");
    plan_add_package(plan, package);
    return package;
}

static void test_damaged_installation_is_rejected_only_if_used(void **)
{
    struct build_settings settings = create_settings();
    struct plan plan = {};
    add_damaged_package(&plan, &settings.store, "unused");
    const struct package *library = add_damaged_package(&plan, &settings.store, "library");
    struct package *application = add_damaged_package(&plan, &settings.store, "application");
    PUSH(application->runtime_dependencies, library);
    struct plan_state_request request = {.plan = &plan, .ignores_recipes = true};
    outdated_list outdated;
    struct error error;
    assert_false(plan_state_has_work(&plan));
    assert_true(plan_state_check(request, &settings, &outdated, &error));
    assert_int_equal(outdated.count, 0);

    application->action = ACTION_BUILD;
    assert_true(plan_state_has_work(&plan));
    assert_false(plan_state_check(request, &settings, &outdated, &error));
    assert_int_equal(error.status, STATUS_DEPENDENCY);
    assert_true(str_starts_with(error.message, "library/1 is damaged: "));
    assert_null(strchr(error.message, '\n'));
    assert_string_equal(error.hint, "run: eb-lite library-1.eb --rebuild --robot");
}

static void test_locked_installation_counts_as_modified(void **)
{
    struct build_settings settings = create_settings();
    struct plan plan = {};
    add_damaged_package(&plan, &settings.store, "library")->is_requested = true;
    struct install_paths paths =
        store_get_install_paths(&settings.store, "library", "1", "library/1");
    assert_true(plan_state_uses_installation(&plan, &paths));
    write_file(paths.lock_file, "");

    outdated_list outdated;
    struct error error;
    assert_true(
        plan_state_check((struct plan_state_request){.plan = &plan}, &settings, &outdated, &error));
    assert_non_null(map_get(&settings.modified_modules, "library/1"));
}

static void add_outdated(outdated_list *outdated, const char *module, const char *recipe_path,
                         kv_list option_values)
{
    struct installation *installation = NEW(struct installation);
    installation->name = path_dirname(module);
    installation->base_version = "1";
    installation->module = module;
    installation->option_values = option_values;
    installation->paths.directory = module;
    PUSH(*outdated, ((struct outdated_installation){installation, {.recipe_path = recipe_path}}));
}

static void test_rebuild_commands_are_grouped_by_flags(void **)
{
    write_file(str_format("b/1/%s/b-1.eb", RECORD_DIRECTORY), "");
    outdated_list outdated = {};
    add_outdated(&outdated, "a/1", "/my recipes/a-1.eb", (kv_list){});
    add_outdated(&outdated, "c/.1", nullptr, (kv_list){});
    add_outdated(&outdated, "b/1", nullptr, (kv_list){});
    add_outdated(&outdated, "d/1+debug", nullptr, STRING_LIST("debug=true"));

    assert_string_equal(outdated_format_rebuild_commands(outdated),
                        str_format("eb-lite '/my recipes/a-1.eb' b/1/%s/b-1.eb --rebuild --robot\n"
                                   "  eb-lite c-1.eb --rebuild --robot --hidden\n"
                                   "  eb-lite d-1.eb --rebuild --robot --set d:debug=true",
                                   RECORD_DIRECTORY));
}

TEST_GROUP("plan_state", TEST(test_damaged_installation_is_rejected_only_if_used),
           TEST(test_locked_installation_counts_as_modified),
           TEST(test_rebuild_commands_are_grouped_by_flags))
