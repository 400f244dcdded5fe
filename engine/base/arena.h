// Arena allocation and growable arrays.
//
// Every thread allocates from its selected arena, which is its default arena unless arena_select()
// has changed it. The results of the engine's functions are in that arena and are never freed
// individually. A loop over many independent items frees each item's memory with arena_get_mark()
// and arena_release(). Data that must survive such a loop, like a cache, goes into another arena.
#pragma once

#if defined __clang__ ? __clang_major__ < 22 : __GNUC__ < 16
#error "eb-lite is built with GCC 16 or later; name one with `make CC=...`"
#endif

#include <stddef.h>
#include <string.h>

// A zero-initialized arena is empty. Only one thread may use an arena at a time.
struct arena {
    struct arena_block *newest_block;
};

// A position in an arena.
struct arena_mark {
    struct arena *arena;
    struct arena_block *block;
    size_t used_bytes;
};

// Makes this thread allocate from `arena`. Returns the previously selected arena, which the caller
// must select again.
[[nodiscard]] struct arena *arena_select(struct arena *arena);
// Selects `arena` again after the arena_select() call that returned it.
void arena_restore(struct arena *arena);
// Returns this thread's arena for data that lasts until the process exits.
struct arena *arena_get_persistent(void);

// Returns the current position in the selected arena.
struct arena_mark arena_get_mark(void);
// Selects the arena of `mark`, and frees all that was allocated from it after `mark`. A list or map
// that is older than `mark` must not have grown in that arena since. Frees nothing if that arena is
// the persistent one.
void arena_release(struct arena_mark mark);

// Empties the selected arena and returns its blocks, for arena_attach_blocks() in another thread.
struct arena_block *arena_detach_blocks(void);
// Adds `blocks` to the selected arena as its newest allocations.
void arena_attach_blocks(struct arena_block *blocks);

// Returns `size` uninitialized bytes with the given `alignment`. Exits if malloc() fails.
[[gnu::returns_nonnull]] void *arena_allocate_uninitialized(size_t size, size_t alignment);

// Returns `size` zeroed bytes that are aligned for any type.
static inline void *arena_allocate(size_t size)
{
    return memset(arena_allocate_uninitialized(size, alignof(max_align_t)), 0, size);
}

// Allocates a zeroed object of `type`.
#define NEW(type) ((type *)arena_allocate(sizeof(type)))

// A growable array. A zero-initialized list is empty, and a zeroed item always follows the last.
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// Returns a larger array with a copy of the `count` `items` of `item_size` bytes each, and stores
// its size in `capacity`.
[[gnu::returns_nonnull]] void *list_grow(void *items, size_t count, size_t *capacity,
                                         size_t item_size);

// Returns `items` if `capacity` allows one more item, and otherwise the result of list_grow().
static inline void *list_ensure_capacity(void *items, size_t count, size_t *capacity,
                                         size_t item_size)
{
    return items && count + 2 <= *capacity ? items : list_grow(items, count, capacity, item_size);
}

// Appends `item` to `list`.
#define PUSH(list, item)                                                                           \
    do {                                                                                           \
        typeof(*(list).items) pushed_item = (item);                                                \
        (list).items = list_ensure_capacity((list).items, (list).count, &(list).capacity,          \
                                            sizeof pushed_item);                                   \
        (list).items[(list).count++] = pushed_item;                                                \
    } while (0)

// Allocates exactly `item_count` items for the empty `list`.
#define RESERVE(list, item_count)                                                                  \
    do {                                                                                           \
        (list).capacity = (item_count) ? (item_count) + 1 : 0;                                     \
        (list).items =                                                                             \
            (list).capacity ? arena_allocate((list).capacity * sizeof *(list).items) : nullptr;    \
    } while (0)

// Points `cursor` at each item of `list` in turn. The list must not grow during the loop.
#define EACH(cursor, list)                                                                         \
    for (typeof(*(list).items) *(cursor) = (list).items;                                           \
         (cursor) && (cursor) < (list).items + (list).count; (cursor)++)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
// Calls `function` with the variable's address when the variable goes out of scope.
#define CLEANUP(function) __attribute__((cleanup(function)))
