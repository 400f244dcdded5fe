#include "recipe/version_compare.h"

#include "recipe/naming.h"

#include <ctype.h>
#include <strings.h>

// The kinds of token that can follow "1.0", in ascending order, from "1.0dev" to "1.0.1".
enum token_rank {
    RANK_DEVELOPMENT,
    RANK_ALPHA,
    RANK_BETA,
    RANK_PREVIEW,
    RANK_RELEASE_CANDIDATE,
    RANK_END,
    RANK_PLUS,
    RANK_WORD,
    RANK_NUMBER,
};

struct version_token {
    enum token_rank rank;
    const char *start; // for a number, after its leading zeros
    size_t length;
};

static enum token_rank get_word_rank(const char *start, size_t length)
{
    static const struct {
        const char *word;
        enum token_rank rank;
    } prerelease_words[] = {
        {"dev", RANK_DEVELOPMENT}, {"alpha", RANK_ALPHA},
        {"a", RANK_ALPHA},         {"beta", RANK_BETA},
        {"b", RANK_BETA},          {"pre", RANK_PREVIEW},
        {"preview", RANK_PREVIEW}, {"rc", RANK_RELEASE_CANDIDATE},
    };
    if (length == 1 && !isdigit((unsigned char)start[1]))
        return RANK_WORD; // 2023b and 1.1.1a come after 2023 and 1.1.1
    for (size_t i = 0; i < COUNT_OF(prerelease_words); i++)
        if (strlen(prerelease_words[i].word) == length &&
            strncasecmp(start, prerelease_words[i].word, length) == 0)
            return prerelease_words[i].rank;
    return RANK_WORD;
}

// Returns the next token at `cursor`, skipping separators, and advances `cursor` past it.
static struct version_token read_token(const char **cursor)
{
    const char *start = *cursor;
    while (*start && *start != '+' && !isalnum((unsigned char)*start))
        start++;
    const char *end = start;
    enum token_rank rank = RANK_END;
    if (*start == '+') {
        end++;
        rank = RANK_PLUS;
    } else if (isdigit((unsigned char)*start)) {
        start += strspn(start, "0");
        end = start + strspn(start, "0123456789");
        rank = RANK_NUMBER;
    } else if (isalpha((unsigned char)*start)) {
        while (isalpha((unsigned char)*end))
            end++;
        rank = get_word_rank(start, (size_t)(end - start));
    }
    *cursor = end;
    return (struct version_token){rank, start, (size_t)(end - start)};
}

static int compare_tokens(struct version_token a, struct version_token b)
{
    if (a.rank != b.rank)
        return a.rank < b.rank ? -1 : 1;
    if (a.rank < RANK_WORD)
        return 0;
    int length_order = (a.length > b.length) - (a.length < b.length);
    // Numbers are compared as text, so that their size is unlimited.
    if (a.rank == RANK_NUMBER && length_order)
        return length_order;
    int text_order = strncasecmp(a.start, b.start, length_order < 0 ? a.length : b.length);
    return text_order ? text_order : length_order;
}

static const char *skip_v_prefix(const char *version)
{
    bool has_prefix =
        tolower((unsigned char)version[0]) == 'v' && isdigit((unsigned char)version[1]);
    return has_prefix ? version + 1 : version;
}

int version_compare(const char *a, const char *b)
{
    const char *a_cursor = skip_v_prefix(a), *b_cursor = skip_v_prefix(b);
    for (;;) {
        struct version_token token = read_token(&a_cursor);
        int order = compare_tokens(token, read_token(&b_cursor));
        if (order)
            return order;
        if (token.rank == RANK_END)
            return strcmp(a, b); // two spellings of one version still need an order
    }
}

bool version_is_range(const char *text)
{
    return strpbrk(text, "<>=!*,") != nullptr;
}

struct condition {
    const char *relation; // such as ">="
    const char *bound;
    bool is_prefix; // the bound was followed by ".*"
};

static struct condition parse_condition(const char *text)
{
    text = str_trim(text);
    size_t relation_length = strspn(text, "<>=!");
    const char *bound = str_trim(text + relation_length);
    return (struct condition){.relation = relation_length ? str_ndup(text, relation_length) : "==",
                              .bound = str_remove_suffix(bound, ".*"),
                              .is_prefix = str_ends_with(bound, ".*")};
}

static bool is_valid_condition(struct condition condition)
{
    if (!is_word_in(condition.relation, condition.is_prefix ? "== !=" : "== != < <= > >="))
        return false;
    struct error ignored_error;
    return name_check(condition.bound, "bound", &ignored_error);
}

bool version_range_check(const char *range, struct error *error)
{
    string_list conditions = str_split(range, ",");
    bool is_valid = conditions.count > 0;
    EACH (condition, conditions)
        is_valid &= is_valid_condition(parse_condition(*condition));
    if (is_valid)
        return true;
    error_set(error, STATUS_BAD_RECIPE, "'%s' is not a version range", range);
    return fail_with_hint(
        error, "write comma-separated conditions, such as '>=1.15,<2', '1.15.*' or '>=1,!=1.4'");
}

// read_token() skips leading zeros, so zero has no digits.
static bool is_zero(struct version_token token)
{
    return token.rank == RANK_NUMBER && !token.length;
}

static bool satisfies_condition(const char *version, struct condition condition)
{
    const char *version_cursor = skip_v_prefix(version);
    const char *bound_cursor = skip_v_prefix(condition.bound);
    struct version_token version_token = read_token(&version_cursor);
    struct version_token bound_token = read_token(&bound_cursor);
    int order = 0;
    while (bound_token.rank != RANK_END || !condition.is_prefix) {
        // Zeros at the end of a run of numbers are ignored: 2rc1 equals 2.0.0rc1.
        if (is_zero(version_token) && bound_token.rank != RANK_NUMBER) {
            version_token = read_token(&version_cursor);
        } else if (is_zero(bound_token) && version_token.rank != RANK_NUMBER) {
            bound_token = read_token(&bound_cursor);
        } else {
            order = compare_tokens(version_token, bound_token);
            if (order || version_token.rank == RANK_END)
                break;
            version_token = read_token(&version_cursor);
            bound_token = read_token(&bound_cursor);
        }
    }

    if (str_equal(condition.relation, "!="))
        return order != 0;
    if (str_equal(condition.relation, "<") && bound_token.rank == RANK_END)
        return false; // the version starts with the bound; it may be a pre-release of it
    if (order == 0)
        return strchr(condition.relation, '=') != nullptr;
    return strchr(condition.relation, order < 0 ? '<' : '>') != nullptr;
}

bool version_range_contains(const char *range, const char *version)
{
    string_list conditions = str_split(range, ",");
    EACH (condition, conditions)
        if (!satisfies_condition(version, parse_condition(*condition)))
            return false;
    return true;
}
