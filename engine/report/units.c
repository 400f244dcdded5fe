#include "report/units.h"

const char *format_count(size_t count, const char *noun)
{
    return str_format("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *format_duration(double seconds)
{
    size_t whole_seconds = (size_t)seconds, minutes = whole_seconds / 60, hours = minutes / 60;
    if (!minutes)
        return str_format("%.1f secs", seconds);
    if (!hours)
        return str_format("%s %s", format_count(minutes, "min"),
                          format_count(whole_seconds % 60, "sec"));
    return str_format("%s %s", format_count(hours, "hour"), format_count(minutes % 60, "min"));
}

const char *format_elapsed_time(double seconds)
{
    int whole_seconds = (int)seconds, minutes = whole_seconds / 60, hours = minutes / 60;
    if (!hours)
        return str_format("%d:%02d", minutes, whole_seconds % 60);
    return str_format("%d:%02d:%02d", hours, minutes % 60, whole_seconds % 60);
}

const char *format_byte_count(long long byte_count)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    double amount = (double)byte_count / 1024;
    size_t unit_index = 0;
    for (; amount >= 1024 && unit_index + 1 < COUNT_OF(units); unit_index++)
        amount /= 1024;
    return str_format("%.1f %s", amount, units[unit_index]);
}

const char *format_disk_usage(struct disk_usage usage)
{
    return str_format("%lld files, %s", usage.file_count, format_byte_count(usage.byte_count));
}
