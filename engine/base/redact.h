// Keeps the credentials in URLs out of messages, pages and stored files.
#pragma once

#include "base/string.h"

// Returns `text` with *** in place of the password of each URL in it. In an HTTP URL, a user name
// without a password is replaced too, since it may be a token. A reference to a variable stays.
const char *redact_passwords(const char *text);
// Returns the distinct substrings of `text` that redact_passwords() would replace.
string_list redact_list_passwords(const char *text);
