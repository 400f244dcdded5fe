#include "worker/elf_file.h"

#include "base/descriptor.h"
#include "base/file.h"

#include <elf.h>
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

// Limits on what a damaged header can make this code allocate.
static constexpr size_t MAX_TABLE_BYTES = 1 << 20;
static constexpr size_t MAX_STRING_BYTES = 1 << 20;

// The layout of the structure Elf32_`type` or Elf64_`type`, by the class of `file`.
#define IS_64_BIT(file) ((file)->class == ELFCLASS64)
#define STRUCT_SIZE(file, type) (IS_64_BIT(file) ? sizeof(Elf64_##type) : sizeof(Elf32_##type))
#define FIELD_RANGE(type, field)                                                                   \
    ((struct byte_range){offsetof(type, field), sizeof((type *)nullptr)->field})
#define FIELD(file, type, field)                                                                   \
    (IS_64_BIT(file) ? FIELD_RANGE(Elf64_##type, field) : FIELD_RANGE(Elf32_##type, field))
#define GET_FIELD(file, bytes, type, field) get_integer(file, bytes, FIELD(file, type, field))

// Returns the offset of the byte of `field` with that significance, where 0 is the lowest.
static size_t get_byte_offset(const struct elf_file *file, struct byte_range field,
                              size_t significance)
{
    return field.start + (file->is_big_endian ? field.length - 1 - significance : significance);
}

static uint64_t get_integer(const struct elf_file *file, const char *bytes, struct byte_range field)
{
    uint64_t value = 0;
    for (size_t i = 0; i < field.length; i++)
        value |= (uint64_t)(unsigned char)bytes[get_byte_offset(file, field, i)] << (8 * i);
    return value;
}

static void set_integer(const struct elf_file *file, char *bytes, struct byte_range field,
                        uint64_t value)
{
    for (size_t i = 0; i < field.length; i++)
        bytes[get_byte_offset(file, field, i)] = (char)(value >> (8 * i));
}

// Returns nullptr unless the file has all `length` bytes at `offset`.
static char *read_table(int descriptor, size_t offset, size_t length)
{
    if (length > MAX_TABLE_BYTES)
        return nullptr;
    char *bytes = arena_allocate(length + 1);
    return pread(descriptor, bytes, length, (off_t)offset) == (ssize_t)length ? bytes : nullptr;
}

// Returns nullptr unless a null-terminated string starts at `offset`.
static const char *read_string(int descriptor, size_t offset)
{
    for (size_t length = 64; length <= MAX_STRING_BYTES; length *= 4) {
        char *bytes = arena_allocate(length);
        ssize_t byte_count = pread(descriptor, bytes, length, (off_t)offset);
        if (byte_count <= 0)
            return nullptr;
        if (memchr(bytes, '\0', (size_t)byte_count))
            return bytes;
    }
    return nullptr;
}

struct segment {
    uint64_t type, offset, address, size;
};
typedef LIST(struct segment) segment_list;

static segment_list read_segments(int descriptor, const struct elf_file *file, const char *header)
{
    size_t count = GET_FIELD(file, header, Ehdr, e_phnum), size = STRUCT_SIZE(file, Phdr);
    const char *table =
        read_table(descriptor, GET_FIELD(file, header, Ehdr, e_phoff), count * size);
    segment_list segments = {};
    for (size_t i = 0; table && i < count; i++) {
        const char *entry = table + i * size;
        PUSH(segments, ((struct segment){GET_FIELD(file, entry, Phdr, p_type),
                                         GET_FIELD(file, entry, Phdr, p_offset),
                                         GET_FIELD(file, entry, Phdr, p_vaddr),
                                         GET_FIELD(file, entry, Phdr, p_filesz)}));
    }
    return segments;
}

// Returns 0 if no segment loads `address` from the file.
static size_t get_file_offset(segment_list segments, uint64_t address)
{
    EACH (segment, segments)
        if (segment->type == PT_LOAD && address >= segment->address &&
            address - segment->address < segment->size)
            return segment->offset + address - segment->address;
    return 0;
}

static void add_string_entry(int descriptor, struct elf_file *file, uint64_t tag,
                             size_t string_offset, size_t entry_offset)
{
    const char *text = read_string(descriptor, string_offset);
    if (!text)
        return;
    if (tag == DT_NEEDED) {
        PUSH(file->needed_libraries, text);
    } else if (tag == DT_SONAME) {
        file->soname = text;
    } else {
        if (tag == DT_RPATH)
            file->rpath = text;
        else
            file->runpath = text;
        PUSH(file->search_paths,
             ((struct elf_search_path){text, {string_offset, strlen(text)}, entry_offset}));
    }
}

static void read_dynamic_section(int descriptor, struct elf_file *file, segment_list segments,
                                 const struct segment *dynamic)
{
    const char *table = read_table(descriptor, dynamic->offset, dynamic->size);
    size_t entry_size = STRUCT_SIZE(file, Dyn), table_size = 0, strings_offset = 0;
    for (; table && table_size + entry_size <= dynamic->size; table_size += entry_size) {
        uint64_t tag = GET_FIELD(file, table + table_size, Dyn, d_tag);
        uint64_t value = GET_FIELD(file, table + table_size, Dyn, d_un);
        if (tag == DT_NULL)
            break;
        if (tag == DT_STRTAB)
            strings_offset = get_file_offset(segments, value);
        if (tag == DT_FLAGS_1)
            file->ignores_default_directories = value & DF_1_NODEFLIB;
    }
    file->dynamic_end = dynamic->offset + table_size;
    for (size_t offset = 0; strings_offset && offset < table_size; offset += entry_size) {
        uint64_t tag = GET_FIELD(file, table + offset, Dyn, d_tag);
        uint64_t value = GET_FIELD(file, table + offset, Dyn, d_un);
        if (tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH)
            add_string_entry(descriptor, file, tag, strings_offset + value,
                             dynamic->offset + offset);
    }
}

bool elf_file_read(const char *path, struct elf_file *file)
{
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char header[sizeof(Elf64_Ehdr)];
    if (descriptor < 0 || pread(descriptor, header, sizeof header, 0) != sizeof header ||
        memcmp(header, ELFMAG, SELFMAG) != 0)
        return false;
    *file = (struct elf_file){.class = header[EI_CLASS],
                              .is_big_endian = header[EI_DATA] == ELFDATA2MSB};
    uint64_t type = GET_FIELD(file, header, Ehdr, e_type);
    if ((file->class != ELFCLASS32 && file->class != ELFCLASS64) ||
        (type != ET_EXEC && type != ET_DYN))
        return false;
    file->machine = (int)GET_FIELD(file, header, Ehdr, e_machine);
    segment_list segments = read_segments(descriptor, file, header);
    // In a file of separate debugging information, these segments have no bytes.
    EACH (segment, segments) {
        if (segment->type == PT_INTERP && segment->size)
            file->interpreter = read_string(descriptor, segment->offset);
        if (segment->type == PT_DYNAMIC && !file->dynamic_end)
            read_dynamic_section(descriptor, file, segments, segment);
    }
    return true;
}

[[nodiscard]] static bool write_at(int descriptor, size_t offset, const char *bytes, size_t length)
{
    return lseek(descriptor, (off_t)offset, SEEK_SET) >= 0 &&
           descriptor_write(descriptor, bytes, length);
}

bool elf_file_remove_search_path(int descriptor, const struct elf_file *file,
                                 const struct elf_search_path *search_path)
{
    size_t entry_size = STRUCT_SIZE(file, Dyn);
    size_t length = file->dynamic_end - search_path->entry_offset;
    char *entries = read_table(descriptor, search_path->entry_offset, length);
    if (!entries)
        return false;
    memmove(entries, entries + entry_size, length - entry_size);
    memset(entries + length - entry_size, 0, entry_size);
    return write_at(descriptor, search_path->entry_offset, entries, length);
}

// A linker stores a string that is a suffix of another inside that one, so the name of a symbol may
// share the end of the last directory. That directory's bytes must therefore not change: the new
// value either ends with them, or ends before them.
bool elf_file_shorten_search_path(int descriptor, const struct elf_file *file,
                                  const struct elf_search_path *search_path,
                                  const char *directories)
{
    const char *old_text = search_path->value, *last_colon = strrchr(old_text, ':');
    size_t head_length = last_colon ? (size_t)(last_colon - old_text) + 1 : 0;
    size_t new_length = strlen(directories);
    bool keeps_end = old_text[head_length] && str_ends_with(directories, old_text + head_length);
    size_t shift = keeps_end ? search_path->range.length - new_length : 0;

    char *text = arena_allocate(search_path->range.length + 1);
    memcpy(text + shift, directories, new_length + 1);
    char *entry = read_table(descriptor, search_path->entry_offset, STRUCT_SIZE(file, Dyn));
    if (!entry || !write_at(descriptor, search_path->range.start, text, head_length))
        return false;
    set_integer(file, entry, FIELD(file, Dyn, d_un), GET_FIELD(file, entry, Dyn, d_un) + shift);
    return write_at(descriptor, search_path->entry_offset, entry, STRUCT_SIZE(file, Dyn));
}
