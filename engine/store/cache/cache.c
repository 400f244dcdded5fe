#include "store/cache/cache.h"

#include "base/channel.h"
#include "base/helper.h"
#include "base/path.h"

bool cache_is_url(const char *location)
{
    return location[0] != '/';
}

static struct message make_request(const struct cache_settings *settings, enum message_type type)
{
    return (struct message){.type = type,
                            .cache = {.trusted_keys = settings->trusted_keys,
                                      .private_key = settings->private_key,
                                      .timeout_seconds = settings->timeout_seconds}};
}

bool cache_check_settings(const struct cache_settings *settings, struct error *error)
{
    if (settings->locations.count && !settings->trusted_keys.count)
        return fail(
            error, STATUS_OPTION,
            "--cache needs --cache-trust, with the public key that verifies the cache's entries");
    if (settings->push_directory && !settings->private_key)
        return fail(error, STATUS_OPTION,
                    "--cache-push needs --cache-key, with a private key to sign with");
    EACH (location, settings->locations)
        if (!cache_is_url(*location) && !is_directory(*location) &&
            !str_equal(*location, settings->push_directory))
            return fail(error, STATUS_OPTION, "the cache %s is not a directory", *location);
    if (!settings->locations.count && !settings->push_directory)
        return true;
    struct message request = make_request(settings, MESSAGE_CACHE_CHECK_KEYS);
    return helper_call(&request, nullptr, error);
}

static void report_lookup_failure(int channel, const char *location, const struct error *error)
{
    if (error->status == STATUS_NO_SOURCE) // a cache miss
        return;
    enum message_type type =
        error->status == STATUS_HOST ? MESSAGE_CACHE_UNREACHABLE : MESSAGE_CACHE_ENTRY_REJECTED;
    channel_send(channel, &(struct message){
                              .type = type,
                              .cache_failure = {.location = location, .reason = error->message}});
}

const char *cache_find_entry(const struct cache_settings *settings, const char *module,
                             const char *key, const char *archive_path, int channel,
                             struct cache_entry *entry)
{
    EACH (location, settings->locations) {
        // A miss in a directory does not need the helper program.
        if (!cache_is_url(*location) && !path_exists(cache_entry_get_path(*location, module, key)))
            continue;
        struct message request = make_request(settings, MESSAGE_CACHE_FIND);
        request.cache.location = *location;
        request.cache.module = module;
        request.cache.key = key;
        request.cache.archive_path = archive_path;
        struct reply_payload reply;
        struct error error;
        if (helper_call(&request, &reply, &error) && cache_entry_parse(reply.result, entry, &error))
            return *location;
        if (error.status == STATUS_INTERRUPTED)
            break;
        report_lookup_failure(channel, *location, &error);
    }
    return nullptr;
}

bool cache_push_installation(const struct cache_settings *settings, const char *install_directory,
                             struct cache_push_result *result, struct error *error)
{
    struct message request = make_request(settings, MESSAGE_CACHE_PUSH);
    request.cache.location = settings->push_directory;
    request.cache.install_directory = install_directory;
    struct reply_payload reply;
    if (!helper_call(&request, &reply, error))
        return false;
    *result =
        (struct cache_push_result){.byte_count = reply.byte_count, .skip_reason = reply.result};
    return true;
}
