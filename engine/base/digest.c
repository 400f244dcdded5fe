#include "base/digest.h"

#include "base/descriptor.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/opensslv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#if OPENSSL_VERSION_NUMBER >= 0x30000000L
#define LIBRARY "libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION)
#else
#define LIBRARY "libcrypto.so." SHLIB_VERSION_NUMBER
#endif

// libcrypto is loaded on demand: that takes as long as the rest of the startup, and most queries
// need no digest.
static struct {
    typeof(EVP_get_digestbyname) *get_algorithm;
    typeof(EVP_MD_CTX_new) *new_context;
    typeof(EVP_MD_CTX_free) *free_context;
    typeof(EVP_DigestInit_ex) *init;
    typeof(EVP_DigestUpdate) *update;
    typeof(EVP_DigestFinal_ex) *final;
    const EVP_MD *sha256;
} crypto;

// For callers that cannot return an error.
[[noreturn]] static void exit_with_error(const char *message)
{
    fprintf(stderr, "ERROR: %s\n", message);
    _Exit(STATUS_HOST);
}

static void *load_symbol(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : nullptr;
    if (!function)
        exit_with_error(str_format("cannot load OpenSSL: %s", dlerror()));
    return function;
}

static void load_library(void)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    crypto.get_algorithm = load_symbol(library, "EVP_get_digestbyname");
    crypto.new_context = load_symbol(library, "EVP_MD_CTX_new");
    crypto.free_context = load_symbol(library, "EVP_MD_CTX_free");
    crypto.init = load_symbol(library, "EVP_DigestInit_ex");
    crypto.update = load_symbol(library, "EVP_DigestUpdate");
    crypto.final = load_symbol(library, "EVP_DigestFinal_ex");
#if OPENSSL_VERSION_NUMBER >= 0x30000000L // otherwise OpenSSL looks it up for each digest
    typeof(EVP_MD_fetch) *fetch = load_symbol(library, "EVP_MD_fetch");
    crypto.sha256 = fetch(nullptr, "SHA256", nullptr);
#endif
}

void digest_load_library(void)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load_library);
}

static void free_context(EVP_MD_CTX **context)
{
    crypto.free_context(*context);
}

// Returns nullptr if OpenSSL does not provide `algorithm`.
static EVP_MD_CTX *start_digest(const char *algorithm)
{
    digest_load_library();
    EVP_MD_CTX *context = crypto.new_context();
    bool is_prefetched = crypto.sha256 && str_equal(algorithm, "sha256");
    if (crypto.init(context, is_prefetched ? crypto.sha256 : crypto.get_algorithm(algorithm),
                    nullptr))
        return context;
    free_context(&context);
    return nullptr;
}

static const char *finish_digest(EVP_MD_CTX *context)
{
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    if (!crypto.final(context, bytes, &length))
        exit_with_error("OpenSSL failed to compute a digest");
    char *text = arena_allocate(2 * (size_t)length + 1);
    for (size_t i = 0; i < 2 * (size_t)length; i++)
        text[i] = "0123456789abcdef"[(bytes[i / 2] >> (i % 2 ? 0 : 4)) & 0xf];
    return text;
}

bool digest_file(const char *algorithm, const char *path, const char **digest, struct error *error)
{
    CLEANUP(free_context) EVP_MD_CTX *context = start_digest(algorithm);
    if (!context)
        return fail(error, STATUS_HOST, "this host's OpenSSL does not offer %s", algorithm);
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    char chunk[128 * 1024];
    ssize_t count = -1;
    while (descriptor >= 0 && (count = read(descriptor, chunk, sizeof chunk)) > 0)
        crypto.update(context, chunk, (size_t)count);
    if (count < 0)
        return fail_system(error, "cannot read %s", path);
    *digest = finish_digest(context);
    return true;
}

const char *digest_sha256_bytes(const char *bytes, size_t length)
{
    CLEANUP(free_context) EVP_MD_CTX *context = start_digest("sha256");
    if (!context)
        exit_with_error("this host's OpenSSL does not offer sha256; check the providers in its "
                        "configuration file (OPENSSL_CONF)");
    crypto.update(context, bytes, length);
    return finish_digest(context);
}

const char *digest_sha256_string(const char *text)
{
    return digest_sha256_bytes(text, strlen(text));
}
