#include "store/cache/signature.h"

#include "base/file.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <sys/stat.h>

constexpr size_t SIGNATURE_BYTES = 64;
constexpr size_t MAX_KEY_FILE_BYTES = 64 * 1024;

// The prefix separates the domain: nothing else that the key has signed is valid as a cache entry.
static const char *format_signed_message(const char *line)
{
    return str_format("eb-lite cache entry\n%s", line);
}

static void free_key(EVP_PKEY **key)
{
    EVP_PKEY_free(*key);
}

static void free_digest_context(EVP_MD_CTX **context)
{
    EVP_MD_CTX_free(*context);
}

// A password callback that keeps OpenSSL from prompting on the terminal.
static int reject_passphrase_request(char *, int, int, void *)
{
    return -1;
}

// Returns the rest of a sentence, after the file's path, that says why `pem` is not a usable key.
static const char *explain_invalid_key(const char *pem, bool is_private)
{
    if (strstr(pem, "ENCRYPTED"))
        return "has a passphrase, which eb-lite cannot ask for";
    if (is_private && strstr(pem, "PUBLIC KEY"))
        return "is a public key, but signing requires the private key";
    if (!is_private && strstr(pem, "PRIVATE KEY"))
        return "is a private key, but only the public key should be distributed";
    return str_format("is not a %s Ed25519 key in PEM form", is_private ? "private" : "public");
}

// The caller must free `key`, even after a failure.
[[nodiscard]] static bool load_key(const char *key_path, bool is_private, EVP_PKEY **key,
                                   struct error *error)
{
    const char *pem;
    if (!file_read_text(key_path, MAX_KEY_FILE_BYTES, &pem, error))
        return fail_with_context(error, STATUS_OPTION, "cannot use the key");
    BIO *input = BIO_new_mem_buf(pem, -1);
    if (is_private)
        *key = PEM_read_bio_PrivateKey(input, nullptr, reject_passphrase_request, nullptr);
    else
        *key = PEM_read_bio_PUBKEY(input, nullptr, reject_passphrase_request, nullptr);
    BIO_free(input);
    if (*key && EVP_PKEY_id(*key) == EVP_PKEY_ED25519)
        return true;
    error_set(error, STATUS_OPTION, "%s %s", key_path, explain_invalid_key(pem, is_private));
    return fail_with_hint(error,
                          "create a key pair with: openssl genpkey -algorithm ed25519 -out "
                          "private.pem && openssl pkey -in private.pem -pubout -out public.pem");
}

bool signature_check_key(const char *key_path, bool is_private, struct error *error)
{
    CLEANUP(free_key) EVP_PKEY *key = nullptr;
    if (!load_key(key_path, is_private, &key, error))
        return false;
    struct stat status;
    if (is_private && (stat(key_path, &status) != 0 || (status.st_mode & S_IROTH))) {
        error_set(error, STATUS_OPTION, "the private key %s is world-readable", key_path);
        return fail_with_hint(error, "chmod o-r %s", shell_quote(key_path));
    }
    return true;
}

// Returns the signature of `message` in hexadecimal, or nullptr if OpenSSL fails.
static const char *sign_message(EVP_PKEY *key, const char *message)
{
    CLEANUP(free_digest_context) EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (EVP_DigestSignInit(context, nullptr, nullptr, nullptr, key) != 1)
        return nullptr;
    unsigned char signature[SIGNATURE_BYTES];
    size_t length = sizeof signature;
    if (EVP_DigestSign(context, signature, &length, (const unsigned char *)message,
                       strlen(message)) != 1)
        return nullptr;
    char hexadecimal[2 * SIGNATURE_BYTES + 1];
    if (!OPENSSL_buf2hexstr_ex(hexadecimal, sizeof hexadecimal, nullptr, signature, length, '\0'))
        return nullptr;
    return str_dup(hexadecimal);
}

bool signature_append(const char *line, const char *private_key_path, const char **signed_text,
                      struct error *error)
{
    CLEANUP(free_key) EVP_PKEY *key = nullptr;
    if (!load_key(private_key_path, true, &key, error))
        return false;
    const char *signature = sign_message(key, format_signed_message(line));
    if (!signature)
        return fail(error, STATUS_HOST, "this host's OpenSSL cannot sign with Ed25519");
    *signed_text = str_format("%s\n%s\n", line, signature);
    return true;
}

[[nodiscard]] static bool parse_signature(const char *hexadecimal,
                                          unsigned char signature[SIGNATURE_BYTES])
{
    size_t length = 0;
    return OPENSSL_hexstr2buf_ex(signature, SIGNATURE_BYTES, &length, hexadecimal, '\0') &&
           length == SIGNATURE_BYTES;
}

static bool is_valid_signature(EVP_PKEY *key, const char *message,
                               const unsigned char signature[SIGNATURE_BYTES])
{
    CLEANUP(free_digest_context) EVP_MD_CTX *context = EVP_MD_CTX_new();
    return EVP_DigestVerifyInit(context, nullptr, nullptr, nullptr, key) == 1 &&
           EVP_DigestVerify(context, signature, SIGNATURE_BYTES, (const unsigned char *)message,
                            strlen(message)) == 1;
}

bool signature_verify(const struct buffer *signed_text, string_list key_paths, bool are_private,
                      const char **line, struct error *error)
{
    const char *content = buffer_get_string(signed_text);
    bool has_null_byte = strlen(content) != signed_text->length;
    string_list lines = str_split_lines(content);
    unsigned char signature[SIGNATURE_BYTES];
    if (has_null_byte || lines.count != 2 || !parse_signature(lines.items[1], signature))
        return fail(error, STATUS_CHECKSUM, "the entry is unsigned or truncated");
    *line = lines.items[0];
    const char *message = format_signed_message(*line);
    EACH (key_path, key_paths) {
        CLEANUP(free_key) EVP_PKEY *key = nullptr;
        if (!load_key(*key_path, are_private, &key, error))
            return false;
        if (is_valid_signature(key, message, signature))
            return true;
    }
    return fail(error, STATUS_CHECKSUM,
                "the entry was altered, or signed with a key that is not trusted");
}
