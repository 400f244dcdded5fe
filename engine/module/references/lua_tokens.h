// A lexer for Lua modulefiles. It accepts any text: reporting syntax errors is left to Lmod.
#pragma once

#include "base/string.h"

enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_SYMBOL, TOKEN_STRING, TOKEN_NUMBER };

struct token {
    enum token_kind kind; // a keyword is a TOKEN_SYMBOL
    const char *text;     // for a string, its contents with the escapes decoded
};
typedef LIST(struct token) token_list;

// Returns the tokens of the Lua code `text`, without comments and without a final TOKEN_END.
token_list lua_tokens_read(const char *text);
