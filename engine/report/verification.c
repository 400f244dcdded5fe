#include "report/verification.h"

#include "report/console.h"

#include <stdio.h>

void report_verification(const struct verification *verification)
{
    const struct file_check *files = &verification->files;
    const struct installation_status *status = &verification->status;
    // An unreadable record is already reported as the reason for the state.
    const char *read_error = files->is_record_unreadable ? nullptr : files->error.message;
    const struct {
        const char *label;
        string_list items;
    } categories[] = {
        {"changed", files->differences.changed},
        {"missing", files->differences.missing},
        {"added", files->differences.added},
        {"unsafe RPATH", verification->unsafe_rpaths},
        {"error", STRING_LIST(read_error)},
        {status->state == INSTALLATION_DAMAGED ? "damaged" : "out of date",
         STRING_LIST(status->reason)},
    };
    struct buffer lines = {};
    for (size_t i = 0; i < COUNT_OF(categories); i++)
        EACH (item, categories[i].items)
            buffer_format(&lines, "  %s: %s\n", categories[i].label, *item);
    if (verification->unsafe_rpaths.count)
        buffer_add(&lines, "  --rebuild removes such entries\n");
    printf("%s: %s\n%s", sanitize_for_terminal(verification->installation->module),
           verification_has_passed(verification) ? "OK" : "DIFFERS",
           sanitize_for_terminal(buffer_get_string(&lines)));
}

json_t *verification_to_json(const struct verification *verification)
{
    const struct manifest_differences *differences = &verification->files.differences;
    json_t *json = json_object();
    json_put(json, "module", json_from_string(verification->installation->module));
    json_put(json, "changed", json_from_string_list(differences->changed));
    json_put(json, "missing", json_from_string_list(differences->missing));
    json_put(json, "added", json_from_string_list(differences->added));
    json_put(json, "unsafe_rpaths", json_from_string_list(verification->unsafe_rpaths));
    json_put(json, "error", json_from_string(verification->files.error.message));
    json_put(json, "state",
             json_from_string(installation_get_state_name(verification->status.state)));
    json_put(json, "reason", json_from_string(verification->status.reason));
    return json;
}
