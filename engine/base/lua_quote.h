// Quoting of text for generated Lua code.
#pragma once

// Returns a string literal, valid in Lua 5.1 and later, whose value is exactly `text`.
const char *format_lua_literal(const char *text);
