// libFuzzer targets, one for each of the engine's parsers. FUZZ_TARGET selects one. Without it, the
// program lists them.
#include "base/cpu_count.h"
#include "base/descriptor.h"
#include "base/digest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/message.h"
#include "base/path.h"
#include "config/config_file.h"
#include "config/easystack.h"
#include "install/dry_run.h"
#include "libexec/supervisor/supervisor.h"
#include "module/external_modules.h"
#include "module/modulefile_parser.h"
#include "module/modulefile_variables.h"
#include "module/references/references.h"
#include "plan/search.h"
#include "recipe/compiler_flags.h"
#include "recipe/interpreter.h"
#include "recipe/option_overrides.h"
#include "recipe/recipe_loader.h"
#include "recipe/template.h"
#include "recipe/version_compare.h"
#include "report/console.h"
#include "report/installations.h"
#include "report/log_excerpt.h"
#include "slurm/job_state.h"
#include "source/patch_level.h"
#include "source/repository.h"
#include "source/scaffold/scaffold.h"
#include "source/unpack.h"
#include "source/url_util.h"
#include "store/cache/entry.h"
#include "store/reverse_dependencies.h"
#include "store/state.h"
#include "worker/elf_file.h"
#include "worker/relocate.h"
#include "worker/worker_request.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct error error;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static const char *write_input(const char *path, struct buffer input)
{
    require(file_write(path, input.bytes, input.length, 0666, &error));
    return path;
}

static struct site_config *const test_site = &(struct site_config){};

static void fuzz_recipe(struct buffer input)
{
    struct recipe *recipe;
    if (recipe_load(test_site, write_input("./a.eb", input), (string_list){}, &recipe, &error))
        (void)dry_run_check_recipe(recipe, false, &error);
}

// Every translation must compile, unless it exceeds a limit of Lua.
static void fuzz_python(struct buffer input)
{
    struct translation translation;
    const char *text;
    if (!file_read_text(write_input("./a.eb", input), NO_SIZE_LIMIT, &text, &error) ||
        !python_translate(text, &translation, &error))
        return;
    AUTO_CLOSE_LUA struct interpreter *interpreter = interpreter_open(test_site);
    require(interpreter_load_chunk(interpreter->lua, (struct lua_chunk){.path = "a"},
                                   translation.lua, &error) ||
            strstr(error.message, "limit") || strstr(error.message, "too many"));
    fuzz_recipe(input);
}

static void fuzz_template(struct buffer input)
{
    static struct recipe *recipe;
    if (!recipe) {
        struct arena *previous_arena = arena_select(arena_get_persistent());
        require(file_write_text(
            "t.eb", "name = 'a' version = '1.2' toolchain = SYSTEM dependencies = { { 'R', '4' } }",
            &error));
        require(recipe_load(test_site, "t.eb", (string_list){}, &recipe, &error));
        arena_restore(previous_arena);
    }
    const char *expanded;
    (void)template_expand(&(struct template_context){.recipe = recipe}, input.bytes, &expanded,
                          &error);
}

static void fuzz_version(struct buffer input)
{
    string_list versions = str_split(input.bytes, " ");
    if (versions.count < 3)
        return;
    const char *a = versions.items[0], *b = versions.items[1], *c = versions.items[2];
    require((version_compare(a, b) < 0) == (version_compare(b, a) > 0));
    require(version_compare(a, b) >= 0 || version_compare(b, c) >= 0 || version_compare(a, c) < 0);
}

static void fuzz_patch(struct buffer input)
{
    int level;
    (void)patch_find_level(input.bytes, ".", &level, &error);
}

static void fuzz_modulefile(struct buffer input)
{
    modulefile_read_info(write_input("./m.lua", input));
    modulefile_read_info(write_input("./m", input));
    references_read("./m.lua", "a/1");
    references_read("./m", "a/1");
}

// The generated code must be valid Lua for all values.
static void fuzz_variables(struct buffer input)
{
    struct value map = {.kind = VALUE_MAP};
    string_list texts = str_split(input.bytes, "|");
    for (size_t i = 0; i < texts.count && i < 26; i++) {
        PUSH(map.keys, str_format("%c", (int)('A' + i)));
        PUSH(map.items, value_new_string(texts.items[i]));
    }
    struct buffer code = {};
    lua_State *lua = luaL_newstate();
    require(!modulefile_write_variables(test_site, &code, (kv_list){}, &map, &error) ||
            luaL_loadstring(lua, buffer_get_string(&code)) == LUA_OK);
    lua_close(lua);
}

static void fuzz_config(struct buffer input)
{
    struct options options;
    memset(&options, 0, sizeof options);
    struct option_source flag = {ORIGIN_FLAG, "--configfiles"};
    require(option_set_from_source(&options, "configfiles", write_input("./c.cfg", input), flag,
                                   &error));
    (void)config_read_easybuild_files(&options, &error);
}

static void fuzz_overrides(struct buffer input)
{
    option_override_list overrides;
    string_list lines = str_split_lines(input.bytes);
    (void)option_overrides_parse(lines, &overrides, &error);
    (void)optarch_check(input.bytes, &error);
    repository_split_list(input.bytes);
    if (lines.count > 1 && version_range_check(lines.items[0], &error))
        version_range_contains(lines.items[0], lines.items[1]);
}

static void fuzz_metadata(struct buffer input)
{
    kv_list metadata = {},
            environment = STRING_LIST("LOADEDMODULES=a/1", "A_DIR=/a", "A_VERSION=1");
    if (external_metadata_read(write_input("./m.cfg", input), &metadata, &error))
        external_module_set_variables("a", metadata, &environment);
}

static void fuzz_easystack(struct buffer input)
{
    options_list batches;
    (void)easystack_read(write_input("./s.yaml", input), &(struct options){.batch_index = 0},
                         &batches, &error);
}

// A valid lockfile can be written and read again.
static void fuzz_lockfile(struct buffer input)
{
    locked_plan_list lock;
    if (lockfile_read(write_input("./a.lock", input), &lock, &error))
        require(lockfile_write("./b.lock", lock, &error) &&
                lockfile_read("./b.lock", &lock, &error));
}

static void fuzz_message(struct buffer input)
{
    kv_list message = kv_list_unpack(input.bytes, input.length);
    struct worker_request request = worker_request_deserialize(message);
    worker_request_serialize(&request);
    struct message decoded;
    if (message_deserialize(message, &decoded))
        require(message_deserialize(message_serialize(&decoded), &decoded));
}

static void fuzz_output(struct buffer input)
{
    excerpt_from_log(write_input("./log", input), 0);
    require(!strchr(sanitize_for_terminal(input.bytes), '\033'));
    json_decref(json_from_string(input.bytes));
}

// No metadata in a source may cause a syntax error in the generated recipe.
static void fuzz_scaffold(struct buffer input)
{
    string_list files = STRING_LIST("PKG-INFO", "Cargo.toml", "Makefile", "configure", "README",
                                    "LICENSE", "Cargo.lock");
    (void)tree_remove("./source", &error);
    for (size_t i = input.length % 4; i < files.count; i++)
        write_input(path_join("./source", files.items[i]), input);
    struct scaffold scaffold = {.source_directory = path_make_absolute("source"),
                                .filename = "a-1.0.tar",
                                .sha256 = digest_sha256_string("")};
    const char *text;
    struct recipe *recipe;
    if (scaffold_generate_recipe(&scaffold, &text, &error) &&
        file_write_text("./draft.eb", text, &error))
        require(recipe_load(test_site, "./draft.eb", (string_list){}, &recipe, &error) ||
                !strstr(error.message, "near"));
}

static void fuzz_names(struct buffer input)
{
    string_list found;
    url_strip_credentials(input.bytes);
    url_has_scheme(input.bytes, "https");
    search_find_similar((string_list){}, input.bytes);
    cgroup_get_cpu_quota(input.bytes, "./cgroup");
    if (!strpbrk(input.bytes, "{*?+(")) // glibc's regcomp can take exponential time
        (void)search_files((string_list){}, input.bytes, &found, &error);
    caller_resolve_path(&(struct seccomp_notif){.pid = (unsigned)getpid()}, AT_FDCWD, input.bytes,
                        true, nullptr);
}

static void fuzz_lease(struct buffer input)
{
    struct lock lock;
    if (symlink_create(input.bytes, "./lock~lease", &error) &&
        lock_acquire(&lock, "./lock", lock_do_not_wait, nullptr, &error))
        lock_release(&lock, false);
}

static void fuzz_record(struct buffer input)
{
    struct store store = {.software_directory = "./software", .modules_directory = "./modules"};
    write_input("./software/a/1/easybuild/record.json", input);
    write_input("./modules/all/a/1.lua", (struct buffer){.bytes = "--", .length = 2});
    installation_list installations = inventory_read(&store);
    inventory_find_dependents(installations, &store, (string_list){}, (string_list){});
    inventory_find_garbage(installations);
    json_decref(installations_to_json(installations));
    struct file_check files = installation_check_files(installations.items[0], true);
    installation_get_status(&(struct state_request){.site = test_site,
                                                    .installation = installations.items[0],
                                                    .files = &files,
                                                    .identity_cache = &(struct map){}});
}

static void fuzz_elf(struct buffer input)
{
    struct elf_file file;
    (void)elf_file_read(write_input("./moved/elf", input), &file);
    (void)relocate_installation(
        path_make_absolute("moved"),
        &(struct relocation){.old_prefixes = STRING_LIST("software=/old/software"),
                             .new_prefixes = STRING_LIST("software=/new/sw")},
        &error);
}

static void fuzz_submission(struct buffer input)
{
    struct cache_entry entry;
    (void)cache_entry_parse(input.bytes, &entry, &error);
    write_input("./jobs/a/members.json", input);
    write_input("./jobs/a/1.journal", input);
    struct submission submission = submission_read("./jobs/a");
    job_state_get_submission_status(&submission, &(struct map){});
}

static void fuzz_archive(struct buffer input)
{
    const char *top;
    require(tree_remove("./outer", &error) && directory_create("./outer/inner", &error));
    (void)archive_unpack(write_input("./a.tar", input), "a.tar", path_make_absolute("outer/inner"),
                         &top, &error);
    require(directory_list_names("outer").count == 1);
}

static const struct {
    const char *name;
    void (*fuzz)(struct buffer input);
} targets[] = {
    {"recipe", fuzz_recipe},       {"python", fuzz_python},
    {"template", fuzz_template},   {"version", fuzz_version},
    {"patch", fuzz_patch},         {"modulefile", fuzz_modulefile},
    {"variables", fuzz_variables}, {"config", fuzz_config},
    {"message", fuzz_message},     {"output", fuzz_output},
    {"names", fuzz_names},         {"lease", fuzz_lease},
    {"record", fuzz_record},       {"elf", fuzz_elf},
    {"archive", fuzz_archive},     {"choices", fuzz_overrides},
    {"metadata", fuzz_metadata},   {"easystack", fuzz_easystack},
    {"lockfile", fuzz_lockfile},   {"submission", fuzz_submission},
    {"draft", fuzz_scaffold},
};

static size_t target_index;

int LLVMFuzzerInitialize(int *, char ***)
{
    for (; target_index < COUNT_OF(targets); target_index++)
        if (str_equal(getenv("FUZZ_TARGET"), targets[target_index].name))
            return 0;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        puts(targets[i].name);
    exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena_mark mark = arena_get_mark();
    targets[target_index].fuzz((struct buffer){str_ndup((const char *)data, size), size, size + 1});
    arena_release(mark);
    return 0;
}
