#include "worker/elf_sections.h"

#include "base/descriptor.h"
#include "base/file.h"

#include <fcntl.h>
#include <gelf.h>

static void close_elf(Elf **elf)
{
    elf_end(*elf);
}

// `elf` is an ELF file, a static library or a member of one.
static void append_unloaded_sections(int descriptor, Elf *elf, byte_range_list *ranges)
{
    if (elf_kind(elf) == ELF_K_AR) {
        Elf_Cmd command = ELF_C_READ;
        for (Elf *member; (member = elf_begin(descriptor, command, elf)); elf_end(member)) {
            append_unloaded_sections(descriptor, member, ranges);
            command = elf_next(member);
        }
    }
    if (elf_kind(elf) != ELF_K_ELF)
        return;
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || (header.sh_flags & SHF_ALLOC) ||
            header.sh_type == SHT_NOBITS || header.sh_size == 0)
            continue;
        size_t start = (size_t)elf_getbase(elf) + header.sh_offset;
        PUSH(*ranges, ((struct byte_range){.start = start, .length = header.sh_size}));
    }
}

bool elf_list_unloaded_sections(const char *path, byte_range_list *ranges)
{
    elf_version(EV_CURRENT);
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    CLEANUP(close_elf) Elf *elf = elf_begin(descriptor, ELF_C_READ, nullptr);
    if (elf_kind(elf) == ELF_K_NONE)
        return false;
    append_unloaded_sections(descriptor, elf, ranges);
    return true;
}
