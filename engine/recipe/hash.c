#include "recipe/hash.h"

#include "base/digest.h"
#include "recipe/auxiliary_files.h"
#include "recipe/validate_build.h"

static bool is_patch(const struct recipe *recipe, const char *filename)
{
    EACH (source, recipe->sources)
        if (source->is_patch && str_equal(source->filename, filename))
            return true;
    return false;
}

[[nodiscard]] static bool compute_hash(struct recipe *recipe, bool includes_patches,
                                       const char **hash, struct error *error)
{
    struct error ignored_error; // the build reports an invalid source
    (void)recipe_validate_sources(recipe, &ignored_error);
    string_list inputs = {}, auxiliary_files = recipe_list_auxiliary_files(recipe);
    EACH (file, recipe->files)
        PUSH(inputs, digest_sha256_string(file->text));
    EACH (name, auxiliary_files) {
        const char *digest;
        if (!includes_patches && is_patch(recipe, *name))
            continue;
        if (!digest_file("sha256", recipe_find_sibling(recipe, *name), &digest, error))
            return false;
        PUSH(inputs, digest);
    }
    string_list_add_all(&inputs, recipe->environment_inputs);
    *hash = digest_sha256_string(string_list_join(inputs, "\n"));
    return true;
}

bool recipe_compute_hash(struct recipe *recipe, const char **hash, struct error *error)
{
    return compute_hash(recipe, true, hash, error);
}

bool recipe_compute_hash_without_patches(struct recipe *recipe, const char **hash,
                                         struct error *error)
{
    return compute_hash(recipe, false, hash, error);
}
