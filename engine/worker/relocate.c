#include "worker/relocate.h"

#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/process.h"
#include "store/record.h"
#include "worker/elf_sections.h"
#include "worker/encoded_paths.h"
#include "worker/python_bytecode.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static constexpr size_t FILES_PER_THREAD = 32;
// The sizes of the fragments in which a compiler may store a string that it copies inline.
static constexpr size_t VECTOR_BYTES = 16;
static constexpr size_t IMMEDIATE_BYTES = 8;

struct installed_file {
    const char *path;
    const char *python_source; // nullptr unless the file is a bytecode cache
    size_t size;
    char *bytes; // a private mapping, while the file is being relocated
    bool has_padded_path, has_invalid_path;
    struct error error; // has a message only after a failure
};
typedef LIST(struct installed_file) installed_file_list;

struct relocator {
    const struct relocation *relocation;
    const char *root;
    prefix_map mappings;
    struct map seen_inodes;
    installed_file_list bytecode_files, other_files;
    installed_file_list *current_files; // the list that the threads are processing
};

// Writes into the existing inode, so that hard links remain linked.
[[nodiscard]] static bool write_in_place(const char *path, size_t offset, const char *bytes,
                                         size_t length, int open_flags, struct error *error)
{
    AUTO_CLOSE int descriptor = open(path, O_WRONLY | O_CLOEXEC | open_flags);
    if (descriptor < 0 || lseek(descriptor, (off_t)offset, SEEK_SET) < 0 ||
        !descriptor_write(descriptor, bytes, length) || close(descriptor_take(&descriptor)) != 0)
        return fail_system(error, "cannot write %s", path);
    return true;
}

// Treats overlapping ranges as equal.
static int compare_disjoint_ranges(const void *left, const void *right)
{
    const struct byte_range *a = left, *b = right;
    if (a->start + a->length <= b->start)
        return -1;
    return b->start + b->length <= a->start;
}

static int compare_range_starts(const void *left, const void *right)
{
    const struct byte_range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

// Uses a binary search, because a static library may have a hundred thousand `sorted_ranges`.
static bool is_in_ranges(byte_range_list sorted_ranges, size_t offset)
{
    return sorted_ranges.count &&
           bsearch(&(struct byte_range){offset, 1}, sorted_ranges.items, sorted_ranges.count,
                   sizeof *sorted_ranges.items, compare_disjoint_ranges);
}

// `reason` completes a sentence whose subject is the file.
[[nodiscard]] static bool fail_not_relocatable(const struct relocator *relocator,
                                               const struct installed_file *file,
                                               const char *reason, struct error *error)
{
    return fail(error, STATUS_INSTALL, "the installation cannot be relocated safely: %s %s",
                file->path + strlen(relocator->root) + 1, reason);
}

static bool has_string_at(const struct installed_file *file, size_t offset, const char *text)
{
    return text && file->size - offset >= strlen(text) &&
           memcmp(file->bytes + offset, text, strlen(text)) == 0;
}

// Returns true if the bytes before `offset` encode the x86-64 instruction `movabs $imm64, %reg`.
static bool is_movabs_operand(const struct installed_file *file, size_t offset)
{
    return offset >= 2 && (file->bytes[offset - 2] & 0xfe) == 0x48 &&
           (file->bytes[offset - 1] & 0xf8) == 0xb8;
}

// Returns true if `file` contains the first fragment of the old path of `mapping`. A compiler may
// copy a string in fragments, from vector constants or from immediate operands. Each complete path
// must already be blanked in the file's memory mapping.
static bool has_path_fragment(const struct relocator *relocator, const struct installed_file *file,
                              byte_range_list ignored_ranges, const struct prefix_mapping *mapping)
{
    const char *old_prefix = str_format("%s/", mapping->old_path);
    if (str_equal(mapping->old_path, mapping->new_path) || strlen(old_prefix) < IMMEDIATE_BYTES)
        return false;
    const char *vector =
        strlen(old_prefix) >= VECTOR_BYTES ? str_ndup(old_prefix, VECTOR_BYTES) : nullptr;
    const char *build_root = kv_list_get(relocator->relocation->old_prefixes, PREFIX_KEY_BUILD);
    const char *end = file->bytes + file->size;
    for (const char *match = file->bytes;
         (match = memmem(match, (size_t)(end - match), old_prefix, IMMEDIATE_BYTES)); match++) {
        size_t offset = (size_t)(match - file->bytes);
        bool is_vector = offset % VECTOR_BYTES == 0 && has_string_at(file, offset, vector) &&
                         !has_string_at(file, offset, build_root);
        if ((is_vector || is_movabs_operand(file, offset)) && !is_in_ranges(ignored_ranges, offset))
            return true;
    }
    return false;
}

// patchelf overwrites the whole old search path, whose suffix may be shared with the name of a
// symbol. Zeroing the string up to its last slash makes patchelf see an empty search path.
[[nodiscard]] static bool blank_search_paths(const struct installed_file *file,
                                             const struct elf_file *elf, struct error *error)
{
    EACH (search_path, elf->search_paths) {
        struct byte_range range = search_path->range;
        const char *start = file->bytes + range.start;
        const char *last_slash = memrchr(start, '/', range.length);
        size_t length = last_slash ? (size_t)(last_slash - start) + 1 : 0;
        if (!write_in_place(file->path, range.start, arena_allocate(length), length, 0, error))
            return false;
    }
    return true;
}

[[nodiscard]] static bool relocate_search_path(const struct relocator *relocator,
                                               const struct installed_file *file,
                                               const struct elf_file *elf, struct error *error)
{
    const char *old_value = elf->runpath ? elf->runpath : elf->rpath;
    if (!old_value)
        return true;
    const char *new_value =
        prefix_map_apply(relocator->mappings, old_value, strlen(old_value)).bytes;
    if (str_equal(old_value, new_value))
        return true;
    const char *patchelf_path = relocator->relocation->patchelf_path;
    if (!patchelf_path)
        return fail_not_relocatable(relocator, file,
                                    "needs a new RPATH, and patchelf is not on PATH", error);
    if (!blank_search_paths(file, elf, error))
        return false;

    struct buffer output = {};
    struct process patchelf = {.arguments = STRING_LIST(patchelf_path, "--set-rpath", new_value),
                               .output = &output};
    if (!elf->runpath)
        PUSH(patchelf.arguments, "--force-rpath");
    PUSH(patchelf.arguments, file->path);
    if (!process_run(&patchelf, error))
        return false;
    if (patchelf.wait_status == 0)
        return true;
    const char *reason =
        str_format("cannot be edited by patchelf: %s", str_trim(buffer_get_string(&output)));
    return fail_not_relocatable(relocator, file, reason, error);
}

// Rewrites the compiled-in path at `match` without changing its length, and then blanks it in the
// file's memory mapping.
[[nodiscard]] static bool relocate_compiled_path(const struct relocator *relocator,
                                                 struct installed_file *file,
                                                 const struct prefix_match *match,
                                                 struct error *error)
{
    if (!match->is_inside_other_path && prefix_match_pad(match, file->bytes)) {
        file->has_padded_path = true;
    } else if (relocator->relocation->has_prefix_variables &&
               prefix_match_invalidate(match, file->bytes)) {
        file->has_invalid_path = true;
    } else {
        const char *problem =
            match->is_inside_other_path ? "as part of a longer path" : "and the new path is longer";
        const char *reason =
            str_format("has %s compiled in, %s", match->mapping->old_path, problem);
        return fail_not_relocatable(relocator, file, reason, error);
    }
    char *path_bytes = file->bytes + match->start;
    if (!write_in_place(file->path, match->start, path_bytes, match->length, 0, error))
        return false;
    memset(path_bytes, 0, match->length);
    return true;
}

// `ignored_ranges` are the sections that are not loaded, whose paths have no effect at run time.
[[nodiscard]] static bool relocate_compiled_file(const struct relocator *relocator,
                                                 struct installed_file *file,
                                                 byte_range_list ignored_ranges,
                                                 struct error *error)
{
    prefix_map mappings = relocator->mappings;
    struct elf_file elf = {};
    (void)elf_file_read(file->path, &elf); // an object file or static library has no search path
    EACH (search_path, elf.search_paths)
        PUSH(ignored_ranges, search_path->range);
    if (ignored_ranges.count)
        qsort(ignored_ranges.items, ignored_ranges.count, sizeof *ignored_ranges.items,
              compare_range_starts);

    for (size_t offset = 0; encoded_paths_find_wide(mappings, file->bytes, file->size, &offset);
         offset++)
        if (!is_in_ranges(ignored_ranges, offset))
            return fail_not_relocatable(relocator, file,
                                        "has the old prefix compiled in, as a wide string", error);

    struct prefix_match match = {};
    while (prefix_map_find_next(mappings, file->bytes, file->size, &match))
        if (!is_in_ranges(ignored_ranges, match.start) &&
            !relocate_compiled_path(relocator, file, &match, error))
            return false;

    EACH (mapping, mappings) {
        if (!has_path_fragment(relocator, file, ignored_ranges, mapping))
            continue;
        if (!relocator->relocation->has_prefix_variables) {
            const char *reason = str_format("has %s compiled in, in fragments", mapping->old_path);
            return fail_not_relocatable(relocator, file, reason, error);
        }
        file->has_invalid_path = true;
    }
    return relocate_search_path(relocator, file, &elf, error);
}

// Python compiles the source again when the cache file is missing.
[[nodiscard]] static bool remove_stale_bytecode(const struct relocator *relocator,
                                                const struct installed_file *file,
                                                struct error *error)
{
    enum bytecode_state state =
        bytecode_get_state(relocator->mappings, file->bytes, file->size, file->python_source);
    if (state == BYTECODE_NOT_RELOCATABLE)
        return fail_not_relocatable(
            relocator, file, "has the old prefix in a constant that is not in its source", error);
    if (state == BYTECODE_STALE && unlink(file->path) != 0)
        return fail_system(error, "cannot remove %s", file->path);
    return true;
}

[[nodiscard]] static bool relocate_content(const struct relocator *relocator,
                                           struct installed_file *file, struct error *error)
{
    if (file->python_source)
        return remove_stale_bytecode(relocator, file, error);
    prefix_map mappings = relocator->mappings;
    bool is_text = !memchr(file->bytes, '\0', file->size);
    // Short compressed data may have no null byte.
    if (!is_text || utf8_get_valid_length(file->bytes, file->size) < file->size) {
        const char *reason = encoded_paths_check_compressed(mappings, file->bytes, file->size);
        if (reason)
            return fail_not_relocatable(relocator, file, reason, error);
    }
    if (is_text) {
        if (!prefix_map_has_match(mappings, file->bytes, file->size))
            return true;
        struct buffer text = prefix_map_apply(mappings, file->bytes, file->size);
        return write_in_place(file->path, 0, text.bytes, text.length, O_TRUNC, error);
    }
    byte_range_list unloaded_sections = {};
    if (elf_list_unloaded_sections(file->path, &unloaded_sections))
        return relocate_compiled_file(relocator, file, unloaded_sections, error);
    if (prefix_map_has_match(mappings, file->bytes, file->size) ||
        encoded_paths_find_wide(mappings, file->bytes, file->size, &(size_t){0}))
        return fail_not_relocatable(
            relocator, file, "contains the old prefix, and is neither text nor compiled code",
            error);
    return true;
}

// A parallel_job whose `context` is the relocator.
static void relocate_file(size_t index, void *context)
{
    const struct relocator *relocator = context;
    struct installed_file *file = &relocator->current_files->items[index];
    AUTO_CLOSE int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    file->bytes = mmap(nullptr, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
    if (file->bytes == MAP_FAILED) {
        error_set_system(&file->error, "cannot read %s", file->path);
        return;
    }
    struct arena_mark mark = arena_get_mark();
    struct error error;
    if (relocate_content(relocator, file, &error))
        arena_release(mark);
    else
        file->error = error;
    munmap(file->bytes, file->size);
}

[[nodiscard]] static bool relocate_files(struct relocator *relocator, installed_file_list *files,
                                         struct error *error)
{
    relocator->current_files = files;
    parallel_for_each(files->count, files->count / FILES_PER_THREAD, relocate_file, relocator);
    EACH (file, *files)
        if (file->error.message) {
            *error = file->error;
            return false;
        }
    return true;
}

[[nodiscard]] static bool relocate_symlink(const struct relocator *relocator, const char *path,
                                           struct error *error)
{
    const char *old_target = symlink_read(path);
    const char *new_target =
        prefix_map_apply(relocator->mappings, old_target, strlen(old_target)).bytes;
    if (str_equal(old_target, new_target))
        return true;
    return symlink_create(new_target, path, error);
}

// Relocates a symlink immediately, and adds a regular file to a list of the relocator in `context`.
[[nodiscard]] static bool visit_entry(const char *path, const struct stat *status, void *context,
                                      struct error *error)
{
    struct relocator *relocator = context;
    if (S_ISLNK(status->st_mode))
        return relocate_symlink(relocator, path, error);
    if (!S_ISREG(status->st_mode) || status->st_size == 0)
        return true;
    struct installed_file file = {
        .path = path, .python_source = bytecode_get_source(path), .size = (size_t)status->st_size};
    const char *inode = str_format("%llx", (unsigned long long)status->st_ino);
    if (file.python_source) {
        PUSH(relocator->bytecode_files, file);
    } else if (!map_get(&relocator->seen_inodes, inode)) {
        map_put(&relocator->seen_inodes, inode, inode);
        PUSH(relocator->other_files, file);
    }
    return true;
}

bool relocate_installation(const char *directory, struct relocation *relocation,
                           struct error *error)
{
    struct relocator relocator = {
        .relocation = relocation,
        .root = directory,
        .mappings = prefix_map_create(relocation->old_prefixes, relocation->new_prefixes)};
    if (!relocator.mappings.count)
        return true;
    if (!tree_walk(directory, visit_entry, &relocator, error))
        return false;
    // The bytecode comes first, because it is checked against sources that still have the old
    // prefix.
    if (!relocate_files(&relocator, &relocator.bytecode_files, error))
        return false;
    if (!relocate_files(&relocator, &relocator.other_files, error))
        return false;
    EACH (file, relocator.other_files) {
        if (file->has_invalid_path)
            relocation->compiled_paths = COMPILED_PATHS_VOID;
        else if (file->has_padded_path && !relocation->compiled_paths)
            relocation->compiled_paths = COMPILED_PATHS_PADDED;
    }
    return true;
}
