// Serializes the members of a struct as key-value pairs, driven by a table of those members.
#pragma once

#include "base/key_value.h"

enum member_kind { MEMBER_STRING, MEMBER_STRING_LIST, MEMBER_INT, MEMBER_LONG_LONG, MEMBER_BOOL };

// A row of a member table. A table ends with an empty row.
struct member {
    const char *name; // the key, which stored files may depend on
    size_t offset;
    enum member_kind kind;
    bool is_required; // applies to a string, which must not be nullptr
};

#define MEMBER_ROW(stored_name, type, member, is_required)                                         \
    {stored_name, offsetof(type, member),                                                          \
     _Generic((type){}.member,                                                                     \
         const char *: MEMBER_STRING,                                                              \
         string_list: MEMBER_STRING_LIST,                                                          \
         int: MEMBER_INT,                                                                          \
         unsigned: MEMBER_INT,                                                                     \
         long long: MEMBER_LONG_LONG,                                                              \
         bool: MEMBER_BOOL),                                                                       \
     is_required}

// The row for `member` of the struct `type`, under the key `stored_name`.
#define MEMBER(stored_name, type, member) MEMBER_ROW(stored_name, type, member, false)
#define REQUIRED_MEMBER(stored_name, type, member) MEMBER_ROW(stored_name, type, member, true)

// Appends to `pairs` each member of `object` that `table` lists.
void members_pack(const struct member *table, const void *object, kv_list *pairs);
// Sets each member of `object` that `table` lists from `pairs`. An absent key gives zero, false,
// nullptr or an empty list.
void members_unpack(const struct member *table, void *object, kv_list pairs);
// Returns true if no required member of `table` is nullptr in `object`.
bool members_are_complete(const struct member *table, const void *object);
