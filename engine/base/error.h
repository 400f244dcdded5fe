// Errors. A function that can fail returns false or nullptr and fills a struct error. Only report/
// prints one. Each `format_string` is that of printf.
#pragma once

#include "base/string.h"

// The exit statuses. EasyBuild uses the same numbers.
enum status {
    STATUS_OK = 0,
    STATUS_GENERAL = 1,
    STATUS_OPTION = 2,
    STATUS_NO_RECIPE = 4,
    STATUS_BAD_RECIPE = 5,
    STATUS_NO_EASYBLOCK = 6,
    STATUS_BAD_EASYBLOCK = 7,
    STATUS_MODULE = 8,
    STATUS_PREPARE = 14,
    STATUS_CONFIGURE = 15,
    STATUS_BUILD = 16,
    STATUS_TEST = 17,
    STATUS_INSTALL = 18,
    STATUS_POSTPROC = 21,
    STATUS_PERMISSIONS = 25,
    STATUS_NO_SOURCE = 30,
    STATUS_DEPENDENCY = 31,
    STATUS_HOST_PACKAGE = 32,
    STATUS_HOST = 40,
    STATUS_DOWNLOAD = 41,
    STATUS_CHECKSUM = 42,
    STATUS_EXTRACT = 43,
    STATUS_PATCH = 44,
    STATUS_SANITY = 45,
    STATUS_MODULE_WRITE = 46,
    STATUS_INTERRUPTED = 130,
};

struct error {
    enum status status;
    const char *message;
    const char *hint; // what the user can do about it; may be nullptr
    const char *file; // the input file that caused it; may be nullptr
    int line;         // in `file`; 0 if unknown
};
typedef LIST(struct error) error_list;

// Replaces all of `error` with `status` and a message.
void error_set(struct error *error, enum status status, const char *format_string, ...)
    PRINTF_LIKE(3);
// Replaces all of `error` with STATUS_GENERAL and a message that ends with the description of
// errno.
void error_set_system(struct error *error, const char *format_string, ...) PRINTF_LIKE(2);
// Sets the hint of `error`.
void error_set_hint(struct error *error, const char *format_string, ...) PRINTF_LIKE(2);
// Sets the hint of `error` to the one of `candidates` that is most similar to `name`. If none is
// similar and there are few candidates, the hint lists them.
void error_set_suggestion(struct error *error, const char *name, string_list candidates);
// Prefixes the message of `error` with the caller's context, and sets its `status`.
void error_set_context(struct error *error, enum status status, const char *format_string, ...)
    PRINTF_LIKE(3);
// Returns `error` as "file:line: message", without the parts that it does not have.
const char *error_format(const struct error *error);

// Returns false. Unlike the constant, a call may be the unused result of an expression.
static inline bool return_false(void)
{
    return false;
}

// Each of these calls an error_set function and evaluates to false, for `return fail(...);`. As
// macros, they show that result to the compiler and the static analyzer.
#define fail(...) (error_set(__VA_ARGS__), return_false())
#define fail_system(...) (error_set_system(__VA_ARGS__), return_false())
#define fail_with_hint(...) (error_set_hint(__VA_ARGS__), return_false())
#define fail_with_suggestion(...) (error_set_suggestion(__VA_ARGS__), return_false())
#define fail_with_context(...) (error_set_context(__VA_ARGS__), return_false())
