// --doctor: checks the settings and the host, and prints the result of each check.
#include "base/json.h"
#include "cli/commands.h"
#include "config/config_errors.h"
#include "config/settings.h"
#include "config/site_setup.h"
#include "doctor/doctor.h"
#include "report/console.h"
#include "report/terminal.h"
#include "report/units.h"

static const struct {
    const char *name; // also the value of "verdict" in the JSON output
    enum text_style style;
} severities[] = {
    [SEVERITY_OK] = {"ok", STYLE_SUCCESS},
    [SEVERITY_WARNING] = {"warning", STYLE_WARNING},
    [SEVERITY_ERROR] = {"problem", STYLE_ERROR},
};

static void add_settings_error(check_result_list *results, const struct error *error)
{
    PUSH(*results,
         ((struct check_result){"settings", SEVERITY_ERROR, error_format(error), error->hint}));
}

static void check_settings(const struct options *options, check_result_list *results)
{
    struct error error;
    if (!site_setup_definitions(options, &error) || !settings_apply_sharing(options, &error))
        add_settings_error(results, &error);
    error_list config_errors = config_collect_errors(options, true);
    EACH (config_error, config_errors)
        add_settings_error(results, config_error);
}

static void print_result(const struct check_result *result)
{
    const char *text = result->message;
    if (result->hint)
        text = str_format("%s\nfix: %s", text, result->hint);
    const char *label = str_format("%-8s", severities[result->severity].name);
    printf("%s %-12s %s\n", terminal_apply_style(stdout, severities[result->severity].style, label),
           result->check_name,
           str_replace(sanitize_for_terminal(text), "\n", str_format("\n%22s", "")));
}

static json_t *results_to_json(check_result_list results)
{
    json_t *list = json_array();
    EACH (result, results) {
        json_t *object = json_object();
        json_put(object, "subject", json_from_string(result->check_name));
        json_put(object, "verdict", json_from_string(severities[result->severity].name));
        json_put(object, "text", json_from_string(result->message));
        json_put(object, "fix", json_from_string(result->hint));
        json_array_append_new(list, object);
    }
    return list;
}

bool cmd_diagnose_host(const struct options *options, struct error *error)
{
    check_result_list results = {};
    check_settings(options, &results);
    struct build_settings settings = build_settings_from_options(options);
    doctor_run_checks(&settings, &results);

    size_t counts[COUNT_OF(severities)] = {};
    EACH (result, results)
        counts[result->severity]++;
    if (option_is_enabled(options, OPTION_JSON)) {
        report_json(results_to_json(results));
    } else {
        EACH (result, results)
            print_result(result);
        printf("== %s, %s\n", format_count(counts[SEVERITY_ERROR], "problem"),
               format_count(counts[SEVERITY_WARNING], "warning"));
    }
    *error = (struct error){.status = STATUS_HOST};
    return !counts[SEVERITY_ERROR];
}
