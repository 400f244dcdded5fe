#include "worker/checkpoint.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/struct_serializer.h"
#include "recipe/fingerprint.h"
#include "worker/tree_changes.h"

#include <unistd.h>

static constexpr size_t MAX_CHECKPOINT_BYTES = 16 * 1024 * 1024;
static constexpr size_t MAX_PASSES = 100000;

static const struct member position_members[] = {
    MEMBER("pass", struct checkpoint, pass),
    MEMBER("step", struct checkpoint, step),
    MEMBER("item", struct checkpoint, item),
    MEMBER("title", struct checkpoint, title),
    MEMBER("obstacle", struct checkpoint, resume_blocker),
    MEMBER("is_unstarted", struct checkpoint, is_unstarted),
    MEMBER("has_installed", struct checkpoint, has_installed_files),
    MEMBER("directory", struct checkpoint, working_directory),
    MEMBER("start_directory", struct checkpoint, start_directory),
    MEMBER("source_directories", struct checkpoint, source_directories),
    MEMBER("environment", struct checkpoint, environment),
    {},
};

// These members are appended to the file, so that a full disk leaves the position intact.
static const struct member failure_members[] = {
    MEMBER("failed_environment", struct checkpoint, failed_environment),
    MEMBER("failed_directory", struct checkpoint, failed_directory),
    MEMBER("failed_command", struct checkpoint, failed_command),
    MEMBER("failed_step", struct checkpoint, failed_step),
    MEMBER("failed_without_changes", struct checkpoint, failed_without_changes),
    {},
};

long long checkpoint_get_ordinal(size_t pass, enum step_id step, size_t item)
{
    return ((long long)pass * STEP_COUNT + step) * (MAX_CHECKPOINT_ITEM + 1) + (long long)item;
}

struct checkpoint checkpoint_read(int descriptor)
{
    struct buffer packed = {};
    struct checkpoint checkpoint = {};
    if (lseek(descriptor, 0, SEEK_SET) != 0 ||
        !descriptor_read(descriptor, MAX_CHECKPOINT_BYTES, &packed))
        return checkpoint;
    kv_list pairs = kv_list_unpack(packed.bytes, packed.length);
    members_unpack(position_members, &checkpoint, pairs);
    members_unpack(failure_members, &checkpoint, pairs);
    bool is_valid = checkpoint.working_directory && checkpoint.start_directory &&
                    (size_t)checkpoint.pass < MAX_PASSES &&
                    (size_t)checkpoint.step <= STEP_MODULE &&
                    (size_t)checkpoint.item <= MAX_CHECKPOINT_ITEM;
    return is_valid ? checkpoint : (struct checkpoint){};
}

bool checkpoint_has_partial_results(const struct checkpoint *checkpoint)
{
    return !checkpoint->is_unstarted && !checkpoint->failed_without_changes;
}

static bool has_checkpoints(const struct worker *worker)
{
    return worker->request->checkpoint_fd && !worker_is_subpackage(worker);
}

bool checkpoint_is_completed(const struct worker *worker, enum step_id step, size_t item)
{
    const struct checkpoint *resumed = worker->resume_checkpoint;
    return resumed && has_checkpoints(worker) &&
           checkpoint_get_ordinal(worker->pass, step, item) <
               checkpoint_get_ordinal((size_t)resumed->pass, (enum step_id)resumed->step,
                                      (size_t)resumed->item);
}

static bool is_resumed_at(const struct worker *worker, enum step_id step, size_t item)
{
    const struct checkpoint *resumed = worker->resume_checkpoint;
    return resumed && (size_t)resumed->pass == worker->pass && resumed->step == (int)step &&
           (size_t)resumed->item == item;
}

// Returns true if the recipe's step functions may have changed their Lua variables since the first
// checkpoint. A resumed build would lose those changes.
static bool has_changed_lua_state(struct worker *worker)
{
    if (!recipe_has_parameter(worker->recipe, "steps"))
        return false;
    kv_list fingerprints;
    struct error ignored;
    if (!fingerprint_steps(worker->interpreter, worker->recipe, &fingerprints, &ignored))
        return true;
    const char *current = string_list_join(fingerprints, "\n");
    if (!worker->initial_step_fingerprints)
        worker->initial_step_fingerprints = current;
    return !str_equal(worker->initial_step_fingerprints, current);
}

[[nodiscard]] static bool write_members(int descriptor, const struct member *table,
                                        const struct checkpoint *checkpoint)
{
    struct arena_mark mark = arena_get_mark();
    kv_list pairs = {};
    members_pack(table, checkpoint, &pairs);
    struct buffer packed = kv_list_pack(pairs);
    bool is_written = descriptor_write(descriptor, packed.bytes, packed.length);
    arena_release(mark);
    return is_written;
}

// An older timestamp is safe, because it only counts more files as changed. A new timestamp costs a
// clock tick, so it is taken only where a restart from scratch would repeat work.
static void update_timestamp(struct worker *worker, const struct checkpoint *checkpoint)
{
    const struct recipe *recipe = worker->recipe;
    bool starts_item =
        checkpoint->step > STEP_INSTALL && checkpoint->item &&
        (recipe->subpackages.count || recipe_has_parameter(recipe, "postinstallcmds"));
    if (checkpoint->step < STEP_BUILD || (!worker->has_run_command && !starts_item))
        return;
    worker->checkpoint_time = changes_take_timestamp();
    worker->has_run_command = false;
}

// The caller has set the members step, item, title, resume_blocker and is_unstarted of
// `checkpoint`.
static void write_checkpoint(struct worker *worker, struct checkpoint checkpoint)
{
    checkpoint.pass = (int)worker->pass;
    if (has_changed_lua_state(worker))
        checkpoint.resume_blocker = "its steps keep values in Lua variables";
    checkpoint.has_installed_files = checkpoint.step > STEP_INSTALL ||
                                     directory_list_names(worker->request->install_directory).count;
    checkpoint.working_directory = worker->working_directory;
    checkpoint.start_directory = worker->start_directory;
    checkpoint.source_directories = worker->source_directories;
    checkpoint.environment = worker->environment;
    update_timestamp(worker, &checkpoint);
    // Overwriting the old checkpoint needs no additional disk space.
    int descriptor = worker->request->checkpoint_fd;
    bool is_written = lseek(descriptor, 0, SEEK_SET) == 0 &&
                      write_members(descriptor, position_members, &checkpoint);
    if (ftruncate(descriptor, is_written ? lseek(descriptor, 0, SEEK_CUR) : 0) != 0)
        worker_log(worker, "cannot write the checkpoint file");
}

bool checkpoint_begin_item(struct worker *worker, enum step_id step, size_t item, const char *title,
                           const char *resume_blocker)
{
    if (checkpoint_is_completed(worker, step, item))
        return false;
    if (has_checkpoints(worker))
        write_checkpoint(worker, (struct checkpoint){.step = (int)step,
                                                     .item = (int)item,
                                                     .title = title,
                                                     .resume_blocker = resume_blocker});
    return true;
}

static const char *format_step_title(enum step_id step)
{
    return str_format("the %s step", step_get_name(step));
}

// Returns why `step` cannot run again on the results of an incomplete run, or nullptr if it can.
static const char *get_resume_blocker(const struct recipe *recipe, enum step_id step)
{
    if (step <= STEP_PATCH)
        return "its source was not ready";
    if (step == STEP_INSTALL && recipe_has_parameter(recipe, "components"))
        return "its components share their directory";
    return nullptr;
}

void checkpoint_begin_step(struct worker *worker, enum step_id step, size_t item)
{
    checkpoint_begin_item(worker, step, item, format_step_title(step),
                          get_resume_blocker(worker->recipe, step));
}

void checkpoint_save_unstarted(struct worker *worker, enum step_id step)
{
    if (!has_checkpoints(worker) || checkpoint_is_completed(worker, step, 0))
        return;
    // The checkpoint that the build was resumed from may record partial results, and must stay.
    if (is_resumed_at(worker, step, 0))
        return;
    write_checkpoint(worker, (struct checkpoint){.step = (int)step,
                                                 .title = format_step_title(step),
                                                 .is_unstarted = true});
}

// Files that a resumed build discards are ignored: the source of an extension is extracted again,
// and an install directory that was empty at `checkpoint` is emptied again.
static bool has_changed_files(const struct worker *worker, const struct checkpoint *checkpoint)
{
    if (is_resumed_at(worker, (enum step_id)checkpoint->step, (size_t)checkpoint->item) &&
        checkpoint_has_partial_results(worker->resume_checkpoint))
        return true;
    const struct worker_request *request = worker->request;
    if (checkpoint->step == STEP_EXTENSIONS && checkpoint->item)
        return changes_exist_since(request->install_directory, worker->checkpoint_time, false);
    return changes_exist_since(request->build_directory, worker->checkpoint_time, true) ||
           (checkpoint->has_installed_files &&
            changes_exist_since(request->install_directory, worker->checkpoint_time, true));
}

void checkpoint_record_failure(const struct worker *worker)
{
    if (worker->step == STEP_NONE || !has_checkpoints(worker))
        return;
    struct checkpoint checkpoint = checkpoint_read(worker->request->checkpoint_fd);
    struct checkpoint failure = {.failed_step = step_get_name(worker->step),
                                 .failed_without_changes = !has_changed_files(worker, &checkpoint),
                                 .failed_command = worker->failed_command,
                                 .failed_directory = worker->working_directory,
                                 .failed_environment = worker->environment};
    // Without these members, --resume assumes that the failed item has left partial results.
    (void)write_members(worker->request->checkpoint_fd, failure_members, &failure);
}

void checkpoint_restore(struct worker *worker, const struct checkpoint *checkpoint)
{
    worker->pass = (size_t)checkpoint->pass;
    worker->working_directory = checkpoint->working_directory;
    worker->start_directory = checkpoint->start_directory;
    worker->source_directories = checkpoint->source_directories;
    worker->environment = checkpoint->environment;
}
