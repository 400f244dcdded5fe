// A Lua state that has no access to files, processes or the network, and whose memory and CPU time
// are limited. A Lua error is a longjmp that skips cleanup attributes, so C code that Lua calls
// must own no resource other than arena memory.
#pragma once

#include "recipe/python/python.h"
#include "recipe/site_config.h"
#include "recipe/value.h"

#include <lauxlib.h>
#include <lua.h>

constexpr size_t MAX_LUA_FILE_BYTES = 4 * 1024 * 1024;
// The initial limits of an interpreter.
constexpr size_t MAX_EVALUATION_BYTES = 64 * 1024 * 1024;
constexpr int MAX_EVALUATION_SECONDS = 2;

// The origin of a piece of Lua code, for error locations.
struct lua_chunk {
    const char *path;
    line_map source_lines; // empty unless the code was translated from Python
};

struct interpreter {
    lua_State *lua;
    struct site_config *site;
    size_t memory_used, memory_limit; // in bytes
    char *scratch;                    // the buffer from which Lua's first blocks are allocated
    size_t scratch_used;
    bool has_heap_blocks;          // a block did not fit in `scratch` and came from malloc()
    int timeout_seconds;           // the CPU time limit of each call; zero for no limit
    LIST(struct lua_chunk) chunks; // in the order of loading
    struct error raised_error;     // the error that is ending the current call
};

// Returns a new interpreter for `site`, with the minimal library. Aborts if memory runs out.
struct interpreter *interpreter_open(struct site_config *site);
// Frees `*interpreter`, unless it is nullptr, and sets it to nullptr.
void interpreter_close(struct interpreter **interpreter);
#define AUTO_CLOSE_LUA CLEANUP(interpreter_close)
// Returns the interpreter that owns `lua`.
struct interpreter *interpreter_from_lua(lua_State *lua);

typedef void interpreter_task(lua_State *lua, void *context);
// Calls `task` with `context` and an empty stack, in protected mode and within the limits of
// `interpreter`. This is the only entry point into Lua. Fails if the task raises an error or
// exceeds a limit. An error without a status gets `default_status`.
[[nodiscard]] bool interpreter_call(struct interpreter *interpreter, interpreter_task *task,
                                    void *context, enum status default_status, struct error *error);

// The following functions are for use within a task, and may raise a Lua error.

// Runs `text`, the contents of the file `path`, with the table at `globals_index` as its globals,
// and pushes its result. The compiled code is cached for all interpreters of the process.
void interpreter_run_source(lua_State *lua, const char *path, const char *text, int globals_index);
// Compiles `text`, whose origin is `chunk`, and pushes the function. Fails on a syntax error, and
// then pushes nothing.
[[nodiscard]] bool interpreter_load_chunk(lua_State *lua, struct lua_chunk chunk, const char *text,
                                          struct error *error);
// Calls the chunk at the top of the stack with the table at `globals_index` as its globals, and
// replaces the chunk by its result.
void interpreter_run_chunk(lua_State *lua, int globals_index);
// Sets `file` and `line` to the current position of the innermost Lua function. Leaves them
// unchanged if no Lua function is running.
void interpreter_get_location(lua_State *lua, const char **file, int *line);
// Returns the path of the file that `short_source`, the short_src of lua_getinfo(), identifies, or
// nullptr if it identifies none.
const char *interpreter_get_chunk_path(lua_State *lua, const char *short_source);
// Raises a Lua error that makes interpreter_call() fail with `error`.
[[noreturn]] void interpreter_raise_error(lua_State *lua, const struct error *error);
