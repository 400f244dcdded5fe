#include "sandbox/sandbox.h"

// In order of preference.
static const struct {
    const char *name;
    bool (*probe)(struct sandbox *sandbox, struct error *error);
} backends[] = {{"namespace", namespace_probe},
                {"landlock", landlock_probe},
                {"seccomp", seccomp_probe},
                {"none", unconfined_probe}};

bool sandbox_select_backend(const char *name, struct sandbox *sandbox, struct error *error)
{
    // The last result is cached, because a probe takes as long as a small build step.
    static struct sandbox cached_sandbox;
    static bool is_cached_for_auto;
    bool is_auto = str_equal(name, "auto");
    if (is_auto ? is_cached_for_auto : str_equal(name, cached_sandbox.name)) {
        *sandbox = cached_sandbox;
        return true;
    }
    struct buffer reasons = {};
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        bool is_candidate =
            is_auto ? !str_equal(backends[i].name, "none") : str_equal(backends[i].name, name);
        if (!is_candidate)
            continue;
        *sandbox = (struct sandbox){.name = backends[i].name};
        if (backends[i].probe(sandbox, error)) {
            cached_sandbox = *sandbox;
            is_cached_for_auto = is_auto;
            return true;
        }
        buffer_format(&reasons, "\n  %s: %s", backends[i].name, error->message);
    }
    error_set(error, STATUS_HOST, "cannot confine builds on this host:%s",
              buffer_get_string(&reasons));
    return fail_with_hint(error, "--sandbox=none builds without confinement");
}
