#include "recipe/interpreter.h"

#include "recipe/lua_stdlib.h"

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/time.h>

// Lua's first blocks come from a bump allocator in a scratch buffer, and are never freed. That is
// enough for most recipes, and much faster than malloc(). Sanitizers need to see each block.
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING)
constexpr int SCRATCH_BYTES = 0;
#else
constexpr int SCRATCH_BYTES = 256 * 1024;
#endif

static bool is_in_scratch(const struct interpreter *interpreter, const void *block)
{
    return (uintptr_t)block - (uintptr_t)interpreter->scratch < interpreter->scratch_used;
}

static void *allocate_block(struct interpreter *interpreter, size_t size)
{
    if (interpreter->scratch_used + size > SCRATCH_BYTES) {
        interpreter->has_heap_blocks = true;
        return malloc(size);
    }
    void *block = interpreter->scratch + interpreter->scratch_used;
    interpreter->scratch_used += (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    return block;
}

static void *resize_block(struct interpreter *interpreter, void *block, size_t old_size,
                          size_t new_size)
{
    if (block && !is_in_scratch(interpreter, block)) {
        if (new_size)
            return realloc(block, new_size);
        free(block);
        return nullptr;
    }
    if (new_size <= old_size)
        return new_size ? block : nullptr;
    void *new_block = allocate_block(interpreter, new_size);
    if (block && new_block)
        memcpy(new_block, block, old_size);
    return new_block;
}

// The lua_Alloc function.
static void *allocate_within_limit(void *context, void *block, size_t old_size, size_t new_size)
{
    struct interpreter *interpreter = context;
    if (!block)
        old_size = 0; // for a new block, Lua passes the object's type in this parameter
    size_t other_bytes = interpreter->memory_used - old_size;
    if (new_size > interpreter->memory_limit || other_bytes + new_size > interpreter->memory_limit)
        return nullptr;
    interpreter->memory_used = other_bytes + new_size;
    return resize_block(interpreter, block, old_size, new_size);
}

struct interpreter *interpreter_open(struct site_config *site)
{
    struct interpreter *interpreter = NEW(struct interpreter);
    interpreter->site = site;
    interpreter->memory_limit = MAX_EVALUATION_BYTES;
    interpreter->timeout_seconds = MAX_EVALUATION_SECONDS;
    interpreter->scratch = malloc(SCRATCH_BYTES + 1);
    if (!interpreter->scratch)
        abort();
    interpreter->lua = lua_newstate(allocate_within_limit, interpreter);
    if (!interpreter->lua)
        abort();
    // A negative step postpones the first collection, which cannot free scratch memory.
    lua_gc(interpreter->lua, LUA_GCSTEP, -SCRATCH_BYTES / 1024);
    stdlib_open_minimal(interpreter->lua);
    return interpreter;
}

void interpreter_close(struct interpreter **interpreter)
{
    if (!*interpreter)
        return;
    // Without heap blocks lua_close() has nothing to do, since no code can set a finalizer.
    if ((*interpreter)->has_heap_blocks)
        lua_close((*interpreter)->lua);
    free((*interpreter)->scratch);
    *interpreter = nullptr;
}

struct interpreter *interpreter_from_lua(lua_State *lua)
{
    void *interpreter;
    lua_getallocf(lua, &interpreter);
    return interpreter;
}

// Definitions and hooks run in many interpreters, so their bytecode is cached for the process.
struct cached_chunk {
    struct lua_chunk chunk;
    const char *text;
    struct buffer bytecode; // empty until the text has been compiled successfully
};
static LIST(struct cached_chunk) cached_chunks;

// Lua truncates long chunk names in its messages, so a chunk is named <N> after its index in
// `interpreter->chunks`, or <cN> after its index in `cached_chunks`. If such a name is at `cursor`,
// advances past it and returns the chunk. Otherwise returns nullptr.
static const struct lua_chunk *parse_chunk_name(const struct interpreter *interpreter,
                                                const char **cursor)
{
    if (**cursor != '<')
        return nullptr;
    bool is_cached = (*cursor)[1] == 'c';
    char *end;
    unsigned long index = strtoul(*cursor + 1 + is_cached, &end, 10);
    if (*end != '>' || index >= (is_cached ? cached_chunks.count : interpreter->chunks.count))
        return nullptr;
    *cursor = end + 1;
    return is_cached ? &cached_chunks.items[index].chunk : &interpreter->chunks.items[index];
}

// Maps a `line` of translated code back to its Python source.
static int get_source_line(const struct lua_chunk *chunk, int line)
{
    bool is_mapped = chunk && line > 0 && (size_t)line <= chunk->source_lines.count;
    return is_mapped ? chunk->source_lines.items[line - 1] : line;
}

void interpreter_get_location(lua_State *lua, const char **file, int *line)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "Sl", &frame);
        if (frame.currentline <= 0) // a C function
            continue;
        const char *name = frame.short_src;
        const struct lua_chunk *chunk = parse_chunk_name(interpreter_from_lua(lua), &name);
        *file = chunk ? chunk->path : nullptr;
        *line = get_source_line(chunk, frame.currentline);
        return;
    }
}

const char *interpreter_get_chunk_path(lua_State *lua, const char *short_source)
{
    const struct lua_chunk *chunk = parse_chunk_name(interpreter_from_lua(lua), &short_source);
    return chunk ? chunk->path : nullptr;
}

// Converts the message at the top of the stack, which may start with "CHUNK:LINE: ".
static struct error parse_error_message(lua_State *lua)
{
    const char *message = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "error() needs a message";
    const struct lua_chunk *chunk = parse_chunk_name(interpreter_from_lua(lua), &message);
    struct error error = {.file = chunk ? chunk->path : nullptr};
    if (chunk && *message == ':') {
        char *end;
        error.line = get_source_line(chunk, (int)strtol(message + 1, &end, 10));
        message = end + strspn(end, ": ");
    }
    error.message = str_dup(message);
    return error;
}

void interpreter_raise_error(lua_State *lua, const struct error *error)
{
    interpreter_from_lua(lua)->raised_error = *error;
    lua_pushnil(lua);
    lua_error(lua);
    abort(); // lua_error() does not return
}

// The message handler of lua_pcall(). It runs before the stack unwinds, so it can find the
// location.
static int record_error(lua_State *lua)
{
    struct error *error = &interpreter_from_lua(lua)->raised_error;
    if (!error->message)
        *error = parse_error_message(lua);
    if (!error->file)
        interpreter_get_location(lua, &error->file, &error->line);
    return 1;
}

// Lua quotes a non-ASCII character by the decimal value of its first UTF-8 byte.
static void explain_syntax_error(struct error *error)
{
    if (strstr(error->message, "C stack overflow"))
        error->message = "the code is nested deeper than Lua's limit of 200 levels";
    else if (strstr(error->message, "<\\226>"))
        error_set_hint(error, "the line has a typographic quote or dash; type plain ' or \" or --");
    else if (strstr(error->message, "<\\194>"))
        error_set_hint(error, "the line has a character such as a no-break space; retype the line");
}

[[nodiscard]] static bool compile_chunk(lua_State *lua, const char *path, const char *chunk_name,
                                        const char *text, struct error *error)
{
    if (luaL_loadbufferx(lua, text, strlen(text), chunk_name, "t") == LUA_OK)
        return true;
    *error = parse_error_message(lua);
    error->file = path;
    explain_syntax_error(error);
    lua_pop(lua, 1);
    return false;
}

bool interpreter_load_chunk(lua_State *lua, struct lua_chunk chunk, const char *text,
                            struct error *error)
{
    struct interpreter *interpreter = interpreter_from_lua(lua);
    const char *chunk_name = str_format("=<%zu>", interpreter->chunks.count);
    PUSH(interpreter->chunks, chunk);
    return compile_chunk(lua, chunk.path, chunk_name, text, error);
}

void interpreter_run_chunk(lua_State *lua, int globals_index)
{
    lua_pushvalue(lua, globals_index);
    lua_setupvalue(lua, -2, 1); // _ENV
    lua_call(lua, 0, 1);
}

// Returns the index of the entry in `cached_chunks`.
static size_t find_or_add_cached_chunk(const char *path, const char *text)
{
    for (size_t i = 0; i < cached_chunks.count; i++)
        if (str_equal(cached_chunks.items[i].text, text) &&
            str_equal(cached_chunks.items[i].chunk.path, path))
            return i;
    struct arena *previous_arena = arena_select(arena_get_persistent());
    PUSH(cached_chunks,
         ((struct cached_chunk){.chunk.path = str_dup(path), .text = str_dup(text)}));
    arena_restore(previous_arena);
    return cached_chunks.count - 1;
}

// The lua_Writer function.
static int append_bytecode(lua_State *, const void *bytes, size_t length, void *buffer)
{
    buffer_add_bytes(buffer, bytes, length);
    return 0;
}

void interpreter_run_source(lua_State *lua, const char *path, const char *text, int globals_index)
{
    globals_index = lua_absindex(lua, globals_index);
    size_t cache_index = find_or_add_cached_chunk(path, text);
    struct cached_chunk *cached = &cached_chunks.items[cache_index];
    struct buffer *bytecode = &cached->bytecode;
    PUSH(interpreter_from_lua(lua)->chunks, cached->chunk);
    stdlib_open_full(lua);
    if (bytecode->length) {
        if (luaL_loadbufferx(lua, bytecode->bytes, bytecode->length, path, "b") != LUA_OK)
            lua_error(lua); // out of memory
    } else {
        struct error error;
        if (!compile_chunk(lua, cached->chunk.path, str_format("=<c%zu>", cache_index), text,
                           &error))
            interpreter_raise_error(lua, &error);
        struct arena *previous_arena = arena_select(arena_get_persistent());
        lua_dump(lua, append_bytecode, bytecode, false);
        arena_restore(previous_arena);
    }
    interpreter_run_chunk(lua, globals_index);
}

struct deadline {
    struct interpreter *interpreter;
    volatile sig_atomic_t has_expired;
    sigjmp_buf jump_buffer;
};

// Calls nest when a recipe loads an easyblock.
static struct deadline *volatile innermost_deadline;

static struct error make_timeout_error(const struct interpreter *interpreter)
{
    return (struct error){.message =
                              str_format("evaluation took longer than the limit of %d seconds",
                                         interpreter->timeout_seconds),
                          .hint = "look for an infinite loop"};
}

static void raise_timeout(lua_State *lua, lua_Debug *)
{
    struct error error = make_timeout_error(interpreter_from_lua(lua));
    interpreter_raise_error(lua, &error);
}

// The first signal installs a hook that stops Lua code. Only a library function that does not
// return, such as a pattern match that backtracks, is still running at the second signal. Such
// functions hold no lock, so it is safe to jump out of them.
static void handle_timer_signal(int)
{
    struct deadline *deadline = innermost_deadline;
    if (deadline->has_expired)
        siglongjmp(deadline->jump_buffer, 1);
    deadline->has_expired = true;
    lua_sethook(deadline->interpreter->lua, raise_timeout, LUA_MASKCOUNT, 1);
}

struct task_call {
    interpreter_task *task;
    void *context;
};

static int run_task(lua_State *lua)
{
    const struct task_call *call = lua_touserdata(lua, 1);
    lua_pop(lua, 1);
    call->task(lua, call->context);
    return 0;
}

[[nodiscard]] static bool call_protected(struct interpreter *interpreter, struct task_call *call)
{
    lua_State *lua = interpreter->lua;
    lua_settop(lua, 0);
    lua_pushcfunction(lua, record_error);
    lua_pushcfunction(lua, run_task);
    lua_pushlightuserdata(lua, call);
    int result = lua_pcall(lua, 1, 0, 1);
    if (result == LUA_ERRMEM || (result != LUA_OK && !interpreter->raised_error.message))
        interpreter->raised_error = (struct error){
            .message = str_format("evaluation needs more memory than the limit of %zu MiB",
                                  interpreter->memory_limit >> 20)};
    return result == LUA_OK;
}

[[nodiscard]] static bool call_with_deadline(struct interpreter *interpreter,
                                             struct task_call *call)
{
    struct deadline deadline = {.interpreter = interpreter};
    struct deadline *outer_deadline = innermost_deadline;
    struct sigaction action = {.sa_handler = handle_timer_signal,
                               .sa_flags = SA_RESTART | SA_NODEFER};
    struct itimerval timer = {.it_value.tv_sec = interpreter->timeout_seconds,
                              .it_interval.tv_sec = 1};
    struct itimerval outer_timer;
    volatile bool has_succeeded = false;
    sigaction(SIGVTALRM, &action, nullptr);
    innermost_deadline = &deadline;
    setitimer(ITIMER_VIRTUAL, &timer, &outer_timer);
    if (sigsetjmp(deadline.jump_buffer, 0) == 0)
        has_succeeded = call_protected(interpreter, call);
    else
        interpreter->raised_error = make_timeout_error(interpreter);
    setitimer(ITIMER_VIRTUAL, &outer_timer, nullptr);
    innermost_deadline = outer_deadline;
    return has_succeeded;
}

bool interpreter_call(struct interpreter *interpreter, interpreter_task *task, void *context,
                      enum status default_status, struct error *error)
{
    struct task_call call = {task, context};
    interpreter->raised_error = (struct error){};
    bool has_succeeded = interpreter->timeout_seconds ? call_with_deadline(interpreter, &call)
                                                      : call_protected(interpreter, &call);
    if (has_succeeded)
        return true;
    *error = interpreter->raised_error;
    if (!error->status)
        error->status = default_status;
    if (!error->file && interpreter->chunks.count)
        error->file = interpreter->chunks.items[0].path;
    return false;
}
