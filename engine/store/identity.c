#include "store/identity.h"

#include "base/digest.h"
#include "base/directory.h"
#include "base/path.h"
#include "module/modulefile_parser.h"
#include "store/record.h"

// EasyBuild keeps no list of the installed files, but each of its builds leaves a log whose name
// contains the time. The identity therefore covers the modulefile and the names of the logs.
static const char *compute_modulefile_identity(const char *modulefile)
{
    const char *digest;
    if (!digest_file("sha256", modulefile, &digest, &(struct error){}))
        return nullptr;
    string_list inputs = STRING_LIST(digest);
    const char *root = modulefile_read_info(modulefile).root;
    string_list filenames =
        root ? directory_list_names(path_join(root, RECORD_DIRECTORY)) : (string_list){};
    EACH (filename, filenames) {
        const char *extension = strstr(*filename, ".log"); // .gz or .bz2 may follow
        if (extension && str_starts_with(*filename, "easybuild-"))
            PUSH(inputs, str_ndup(*filename, (size_t)(extension - *filename)));
    }
    return digest_sha256_string(string_list_join(inputs, "\n"));
}

const char *identity_read(const char *path)
{
    if (is_directory(path))
        return record_read_identity(path);
    return compute_modulefile_identity(path);
}
