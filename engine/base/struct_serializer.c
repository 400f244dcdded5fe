#include "base/struct_serializer.h"

void members_pack(const struct member *table, const void *object, kv_list *pairs)
{
    for (const struct member *member = table; member->name; member++) {
        const void *address = (const char *)object + member->offset;
        switch (member->kind) {
        case MEMBER_STRING:
            kv_list_add(pairs, member->name, *(const char *const *)address);
            break;
        case MEMBER_STRING_LIST:
            kv_list_add_each(pairs, member->name, *(const string_list *)address);
            break;
        case MEMBER_INT:
            kv_list_add_number(pairs, member->name, *(const int *)address);
            break;
        case MEMBER_LONG_LONG:
            kv_list_add_number(pairs, member->name, *(const long long *)address);
            break;
        case MEMBER_BOOL:
            kv_list_add_number(pairs, member->name, *(const bool *)address);
            break;
        }
    }
}

void members_unpack(const struct member *table, void *object, kv_list pairs)
{
    for (const struct member *member = table; member->name; member++) {
        void *address = (char *)object + member->offset;
        switch (member->kind) {
        case MEMBER_STRING:
            *(const char **)address = kv_list_get(pairs, member->name);
            break;
        case MEMBER_STRING_LIST:
            *(string_list *)address = kv_list_get_all(pairs, member->name);
            break;
        case MEMBER_INT:
            *(int *)address = (int)kv_list_get_number(pairs, member->name);
            break;
        case MEMBER_LONG_LONG:
            *(long long *)address = kv_list_get_number(pairs, member->name);
            break;
        case MEMBER_BOOL:
            *(bool *)address = kv_list_get_number(pairs, member->name);
            break;
        }
    }
}

bool members_are_complete(const struct member *table, const void *object)
{
    for (const struct member *member = table; member->name; member++)
        if (member->is_required && !*(const char *const *)((const char *)object + member->offset))
            return false;
    return true;
}
