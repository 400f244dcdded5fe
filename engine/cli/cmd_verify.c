// --verify: compares installations with their records, and prints each result as it is known.
#include "cli/commands.h"
#include "config/settings.h"
#include "report/console.h"
#include "report/verification.h"

#include <stdio.h>

bool cmd_verify_installations(const struct options *options, struct error *error)
{
    struct build_settings settings = build_settings_from_options(options);
    installation_list installations;
    if (!options->arguments.count)
        installations = inventory_read(&settings.store);
    else if (!inventory_read_named(&settings.store, options->arguments, &installations, error))
        return false;
    size_t count = installations.count;
    struct verification *verifications = arena_allocate(count * sizeof *verifications);
    for (size_t i = 0; i < count; i++)
        verifications[i].installation = installations.items[i];

    json_auto_t *json_results = json_array();
    struct map identity_cache = {};
    bool all_passed = true;
    size_t checked_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct verification *verification = &verifications[i];
        if (i == checked_count) {
            fflush(stdout);
            checked_count += verification_check_next_batch(verification, count - i);
        }
        struct arena_mark mark = arena_get_mark();
        verification->status = installation_get_status(
            &(struct state_request){.site = settings.site,
                                    .installation = verification->installation,
                                    .files = &verification->files,
                                    .fetch = &settings.fetch,
                                    .identity_cache = &identity_cache});
        all_passed &= verification_has_passed(verification);
        if (option_is_enabled(options, OPTION_JSON))
            json_array_append_new(json_results, verification_to_json(verification));
        else
            report_verification(verification);
        arena_release(mark);
    }
    if (option_is_enabled(options, OPTION_JSON))
        report_json(json_incref(json_results));
    *error = (struct error){.status = STATUS_GENERAL};
    return all_passed;
}
