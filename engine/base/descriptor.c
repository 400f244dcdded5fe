#include "base/descriptor.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

void descriptor_close(int *descriptor)
{
    int saved_errno = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    errno = saved_errno;
}

int descriptor_take(int *descriptor)
{
    int taken = *descriptor;
    *descriptor = -1;
    return taken;
}

bool descriptor_read(int descriptor, size_t limit, struct buffer *content)
{
    char chunk[64 * 1024];
    ssize_t count;
    while ((count = read(descriptor, chunk, sizeof chunk)) > 0) {
        buffer_add_bytes(content, chunk, (size_t)count);
        if (content->length > limit) {
            errno = EFBIG;
            return false;
        }
    }
    return count == 0;
}

bool descriptor_write(int descriptor, const char *bytes, size_t length)
{
    while (length) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes, length));
        if (count < 0)
            return false;
        bytes += count;
        length -= (size_t)count;
    }
    return true;
}

int descriptor_from_bytes(const char *bytes, size_t length)
{
    int descriptor = memfd_create("eb-lite", MFD_CLOEXEC);
    if (!descriptor_write(descriptor, bytes, length) || lseek(descriptor, 0, SEEK_SET) != 0)
        descriptor_close(&descriptor);
    return descriptor;
}
