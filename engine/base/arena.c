#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING)
// With one block per allocation, the sanitizer checks the bounds of each.
constexpr size_t BLOCK_BYTES = 0;
#else
constexpr size_t BLOCK_BYTES = (size_t)64 * 1024;
#endif

// A list of larger items starts with the capacity for a single item.
constexpr size_t MAX_SMALL_ITEM_BYTES = 64;

struct arena_block {
    struct arena_block *previous;
    size_t size, used_bytes;
    alignas(max_align_t) char bytes[];
};

static thread_local struct arena default_arena, persistent_arena;
static thread_local struct arena *selected_arena; // nullptr stands for default_arena

static struct arena *get_selected_arena(void)
{
    return selected_arena ? selected_arena : &default_arena;
}

struct arena *arena_select(struct arena *arena)
{
    struct arena *previous = get_selected_arena();
    selected_arena = arena;
    return previous;
}

void arena_restore(struct arena *arena)
{
    selected_arena = arena;
}

struct arena *arena_get_persistent(void)
{
    return &persistent_arena;
}

[[gnu::noinline]] static void *allocate_in_new_block(struct arena *arena, size_t used_bytes)
{
    size_t size = used_bytes > BLOCK_BYTES ? used_bytes : BLOCK_BYTES;
    struct arena_block *block = malloc(sizeof *block + size);
    if (!block) {
        fputs("ERROR: out of memory\n", stderr);
        _Exit(1);
    }
    *block = (struct arena_block){
        .previous = arena->newest_block, .size = size, .used_bytes = used_bytes};
    arena->newest_block = block;
    return block->bytes;
}

void *arena_allocate_uninitialized(size_t size, size_t alignment)
{
    struct arena *arena = get_selected_arena();
    struct arena_block *block = arena->newest_block;
    size_t start = block ? (block->used_bytes + alignment - 1) & ~(alignment - 1) : 0;
    if (!block || start + size > block->size)
        return allocate_in_new_block(arena, size);
    block->used_bytes = start + size;
    return block->bytes + start;
}

struct arena_mark arena_get_mark(void)
{
    struct arena *arena = get_selected_arena();
    struct arena_block *block = arena->newest_block;
    return (struct arena_mark){arena, block, block ? block->used_bytes : 0};
}

void arena_release(struct arena_mark mark)
{
    // A Lua error can skip the arena_restore() of the code in between.
    selected_arena = mark.arena;
    // The code since `mark` may have filled a cache, which would be in this arena too.
    if (mark.arena == &persistent_arena)
        return;
    while (mark.arena->newest_block != mark.block) {
        struct arena_block *block = mark.arena->newest_block;
        mark.arena->newest_block = block->previous;
        free(block);
    }
    if (mark.block)
        mark.block->used_bytes = mark.used_bytes;
}

struct arena_block *arena_detach_blocks(void)
{
    struct arena *arena = get_selected_arena();
    struct arena_block *blocks = arena->newest_block;
    arena->newest_block = nullptr;
    return blocks;
}

void arena_attach_blocks(struct arena_block *blocks)
{
    struct arena *arena = get_selected_arena();
    struct arena_block **end = &blocks;
    while (*end)
        end = &(*end)->previous;
    *end = arena->newest_block;
    arena->newest_block = blocks;
}

void *list_grow(void *items, size_t count, size_t *capacity, size_t item_size)
{
    size_t initial_capacity = item_size > MAX_SMALL_ITEM_BYTES ? 2 : 4;
    *capacity = count ? 2 * count + 2 : initial_capacity;
    void *larger = arena_allocate(*capacity * item_size);
    return items ? memcpy(larger, items, count * item_size) : larger;
}
