#include "source/repack.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "source/archive_util.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr size_t BLOCK_BYTES = 512;
constexpr size_t RECORD_BYTES = 20 * BLOCK_BYTES;
constexpr size_t NAME_FIELD_BYTES = 100;

// The numbers are octal strings.
struct tar_header {
    char name[NAME_FIELD_BYTES];
    char mode[8], owner[8], group[8];
    char size[12], modification_time[12];
    char checksum[8];
    char type;
    char link_target[NAME_FIELD_BYTES];
    char magic[255]; // includes the later fields, which stay zero
};
static_assert(sizeof(struct tar_header) == BLOCK_BYTES);

enum tar_type : char {
    TAR_REGULAR_FILE = '0',
    TAR_SYMLINK = '2',
    TAR_DIRECTORY = '5',
    TAR_LONG_LINK_TARGET = 'K',
    TAR_LONG_NAME = 'L',
};

struct tar_member {
    const char *name;
    const char *link_target; // "" unless it is a symbolic link
    enum tar_type type;
    unsigned mode;
    long long size;
    long long offset; // of its data in the input archive
};
typedef LIST(struct tar_member) tar_member_list;

struct tar_writer {
    struct archive *archive;
    size_t byte_count; // before compression
    bool has_failed;
};

static enum tar_type get_tar_type(mode_t mode)
{
    if (S_ISDIR(mode))
        return TAR_DIRECTORY;
    return S_ISLNK(mode) ? TAR_SYMLINK : TAR_REGULAR_FILE;
}

[[nodiscard]] static bool read_members(const char *path, tar_member_list *members)
{
    CLEANUP(archive_cleanup) struct archive *reader = archive_read_new();
    archive_read_support_format_tar(reader);
    if (archive_read_open_filename(reader, path, RECORD_BYTES) < ARCHIVE_WARN)
        return false;
    while (true) {
        struct archive_entry *entry;
        int result = archive_read_next_header(reader, &entry);
        if (result == ARCHIVE_EOF)
            return true;
        if (result < ARCHIVE_WARN)
            return false;
        mode_t mode = archive_entry_mode(entry);
        struct tar_member member = {
            .name = str_remove_suffix(str_dup(archive_entry_pathname(entry)), "/"),
            .link_target = S_ISLNK(mode) ? str_dup(archive_entry_symlink(entry)) : "",
            .type = get_tar_type(mode),
            .mode = mode & S_IXUSR ? 0755 : 0644,
            .size = archive_entry_size(entry),
            .offset = archive_filter_bytes(reader, 0),
        };
        PUSH(*members, member);
    }
}

static int compare_member_names(const void *left, const void *right)
{
    return strcmp(((const struct tar_member *)left)->name,
                  ((const struct tar_member *)right)->name);
}

static void write_bytes(struct tar_writer *writer, const void *bytes, size_t length)
{
    if (length && archive_write_data(writer->archive, bytes, length) != (la_ssize_t)length)
        writer->has_failed = true;
    writer->byte_count += length;
}

// Writes zeros up to the next multiple of `alignment`.
static void write_padding(struct tar_writer *writer, size_t alignment)
{
    static const char zeros[RECORD_BYTES];
    write_bytes(writer, zeros, (alignment - writer->byte_count % alignment) % alignment);
}

static void write_header(struct tar_writer *writer, struct tar_member member)
{
    struct tar_header header = {
        .owner = "0000000",
        .group = "0000000",
        .modification_time = "00000000000",
        .type = member.type,
        .magic = "ustar  ",
    };
    memcpy(header.name, member.name, strnlen(member.name, NAME_FIELD_BYTES));
    memcpy(header.link_target, member.link_target, strnlen(member.link_target, NAME_FIELD_BYTES));
    snprintf(header.mode, sizeof header.mode, "%07o", member.mode & 0777);
    snprintf(header.size, sizeof header.size, "%s", str_format("%011llo", member.size));
    // The checksum is computed with spaces in its own field.
    memset(header.checksum, ' ', sizeof header.checksum);
    unsigned checksum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        checksum += ((const unsigned char *)&header)[i];
    snprintf(header.checksum, sizeof header.checksum, "%06o", checksum & 0777777);
    write_bytes(writer, &header, sizeof header);
}

// In GNU's format, a `name` that does not fit into the header precedes it as a member of `type`.
static void write_name_if_long(struct tar_writer *writer, const char *name, enum tar_type type)
{
    if (strlen(name) <= NAME_FIELD_BYTES)
        return;
    size_t size = strlen(name) + 1;
    write_header(writer, (struct tar_member){.name = "././@LongLink",
                                             .link_target = "",
                                             .type = type,
                                             .size = (long long)size});
    write_bytes(writer, name, size);
    write_padding(writer, BLOCK_BYTES);
}

// Writes `member`, with its data from the input archive `input_descriptor`.
static void write_member(struct tar_writer *writer, struct tar_member member, int input_descriptor)
{
    if (member.type == TAR_DIRECTORY)
        member.name = str_format("%s/", member.name);
    write_name_if_long(writer, member.link_target, TAR_LONG_LINK_TARGET);
    write_name_if_long(writer, member.name, TAR_LONG_NAME);
    write_header(writer, member);
    char chunk[RECORD_BYTES];
    for (long long position = 0; position < member.size && !writer->has_failed;
         position += (long long)sizeof chunk) {
        size_t remaining_bytes = (size_t)(member.size - position);
        size_t length = remaining_bytes < sizeof chunk ? remaining_bytes : sizeof chunk;
        if (pread(input_descriptor, chunk, length, member.offset + position) != (ssize_t)length)
            writer->has_failed = true;
        write_bytes(writer, chunk, length);
    }
    write_padding(writer, BLOCK_BYTES);
}

// libarchive's tar headers differ from EasyBuild's in small ways, so `archive` only compresses the
// bytes that this file produces.
[[nodiscard]] static bool open_raw_output(struct archive *archive, const char *path, bool uses_xz)
{
    if (archive_write_set_format_raw(archive) != ARCHIVE_OK)
        return false;
    if (uses_xz && archive_write_add_filter_xz(archive) != ARCHIVE_OK)
        return false;
    if (archive_write_set_bytes_in_last_block(archive, 1) != ARCHIVE_OK)
        return false;
    if (archive_write_open_filename(archive, path) != ARCHIVE_OK)
        return false;
    CLEANUP(archive_cleanup_entry) struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    return archive_write_header(archive, entry) == ARCHIVE_OK;
}

bool archive_repack_for_easybuild(const char *input_path, const char *output_path, bool uses_xz,
                                  struct error *error)
{
    tar_member_list members = {};
    AUTO_CLOSE int input_descriptor = open(input_path, O_RDONLY | O_CLOEXEC);
    if (input_descriptor < 0 || !read_members(input_path, &members) || !members.count)
        return fail_system(error, "cannot read %s", input_path);
    qsort(members.items, members.count, sizeof *members.items, compare_member_names);

    CLEANUP(archive_cleanup) struct archive *archive = archive_write_new();
    if (!open_raw_output(archive, output_path, uses_xz))
        return fail_system(error, "cannot write %s", output_path);
    struct tar_writer writer = {.archive = archive};
    EACH (member, members)
        write_member(&writer, *member, input_descriptor);
    static const char end_of_archive[2 * BLOCK_BYTES];
    write_bytes(&writer, end_of_archive, sizeof end_of_archive);
    write_padding(&writer, RECORD_BYTES);
    if (writer.has_failed || archive_write_close(archive) != ARCHIVE_OK)
        return fail_system(error, "cannot write %s", output_path);
    return true;
}
