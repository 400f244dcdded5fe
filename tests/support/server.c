// A web server for the tests. Usage: test-server DIRECTORY [CERTIFICATE KEY]
// It listens on loopback, or on LISTEN_ADDRESS in a network namespace that a test has created.
// It prints its port, and then one line per request. The path /MODE/NAME serves the file NAME with
// the behavior that MODE selects (see respond_in_mode). Paths under /tree/ and /private/ are plain
// file paths, and those under /private/ require a password.
#include "base/descriptor.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"

#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static constexpr unsigned CONNECTION_TIMEOUT_SECONDS = 60;
static constexpr useconds_t POLL_MICROSECONDS = 20000;

static void send_bytes(BIO *client, const char *bytes, size_t length)
{
    BIO_write(client, bytes, (int)length);
}

static void send_headers(BIO *client, const char *status, const char *headers, size_t length)
{
    const char *response =
        str_format("HTTP/1.1 %s\r\n%sContent-Length: %zu\r\nConnection: close\r\n\r\n", status,
                   headers, length);
    send_bytes(client, response, strlen(response));
}

// Records a request for `name` in `mode`. Returns true if it is the first such request. The record
// is a directory, because each request is handled by a separate process.
static bool record_first_request(const char *mode, const char *name)
{
    return mkdir(str_format("seen-%s-%s", mode, name), 0777) == 0;
}

// Records a request for `name` in `mode`, and returns the number of earlier such requests.
static int count_request(const char *mode, const char *name)
{
    int count = 0;
    while (!record_first_request(str_format("%s-%d", mode, count), name))
        count++;
    return count;
}

// `mode` is fail-STATUS-COUNT: the first COUNT requests get STATUS. Returns false after those.
static bool send_failure(BIO *client, const char *mode, const char *name)
{
    string_list fields = str_split(mode, "-");
    if (count_request(mode, name) >= strtol(fields.items[2], nullptr, 10))
        return false;
    send_headers(client, str_format("%s Failure", fields.items[1]), "", 0);
    return true;
}

// Rejects requests until `seconds` after the first. Returns false from then on.
static bool send_rate_limit(BIO *client, const char *mode, const char *name, long seconds)
{
    struct stat first_request;
    record_first_request(mode, name);
    if (stat(str_format("seen-%s-%s", mode, name), &first_request) != 0 ||
        time(nullptr) >= first_request.st_mtime + seconds)
        return false;
    send_headers(client, "429 Too Many Requests", str_format("Retry-After: %ld\r\n", seconds), 0);
    return true;
}

static void send_slowly(BIO *client)
{
    constexpr useconds_t MICROSECONDS_PER_BYTE = 250000;
    send_headers(client, "200 OK", "", 1000000);
    while (BIO_write(client, "x", 1) == 1)
        usleep(MICROSECONDS_PER_BYTE);
}

// Sends the file `name` from the byte offset `start`. With `is_truncated`, sends only half of the
// body.
static void send_file(BIO *client, const char *name, size_t start, bool is_truncated)
{
    struct buffer content = {};
    struct error error;
    if (!file_read(name, NO_SIZE_LIMIT, &content, &error)) {
        send_headers(client, "404 Not Found", "", 0);
    } else if (start && start >= content.length) {
        send_headers(client, "416 Range Not Satisfiable", "", 0);
    } else {
        const char *range = str_format("Content-Range: bytes %zu-%zu/%zu\r\n", start,
                                       content.length - 1, content.length);
        send_headers(client, start ? "206 Partial Content" : "200 OK", start ? range : "",
                     content.length - start);
        send_bytes(client, buffer_get_string(&content) + start,
                   (content.length - start) / (is_truncated ? 2 : 1));
    }
}

// Blocks until at least `count` files match `pattern`.
static void wait_for_files(const char *pattern, size_t count)
{
    while (directory_glob(".", pattern).count < count)
        usleep(POLL_MICROSECONDS);
}

static void respond_in_mode(BIO *client, const char *mode, const char *name, size_t start)
{
    static const char page[] = "\n<!DOCTYPE html>\n<html><body>Please log in</body></html>\n";
    if (str_starts_with(mode, "fail-") && send_failure(client, mode, name))
        return;
    if (str_starts_with(mode, "retry-after-") &&
        send_rate_limit(client, mode, name, strtol(strrchr(mode, '-') + 1, nullptr, 10)))
        return;
    if (str_equal(mode, "slow")) {
        send_slowly(client);
    } else if (str_equal(mode, "redirector")) {
        // Cycles through an unreachable mirror, one without the file, and a working one.
        string_list mirrors = STRING_LIST("http://127.0.0.1:1/files", "/missing", "/files");
        size_t index = (size_t)count_request(mode, name) % mirrors.count;
        send_headers(client, "302 Found",
                     str_format("Location: %s/%s\r\n", mirrors.items[index], name), 0);
    } else if (str_equal(mode, "missing")) {
        send_headers(client, "404 Not Found", "", 0);
    } else if (str_equal(mode, "page")) {
        send_headers(client, "200 OK", "", strlen(page));
        send_bytes(client, page, strlen(page));
    } else if (str_equal(mode, "moved")) {
        send_headers(client, "302 Found", str_format("Location: /files/%s\r\n", name), 0);
    } else if (str_starts_with(mode, "to-port-")) {
        send_headers(client, "302 Found",
                     str_format("Location: http://127.0.0.1:%s/files/%s\r\n",
                                mode + strlen("to-port-"), name),
                     0);
    } else if (str_equal(mode, "busy-once") && record_first_request(mode, name)) {
        send_headers(client, "503 Service Unavailable", "", 0);
    } else if (str_equal(mode, "half-blocked")) {
        send_file(client, name, 0, true);
        wait_for_files("go", 1);
    } else if (str_equal(mode, "stalled")) {
        send_headers(client, "200 OK", "", 1000);
        BIO_read(client, &(char){}, 1); // blocks until the client disconnects
    } else {
        if (str_equal(mode, "three-at-once") && record_first_request(mode, name))
            wait_for_files("seen-three-at-once-*", 3);
        if (str_equal(mode, "blocked"))
            wait_for_files("go", 1);
        send_file(client, name, str_equal(mode, "no-ranges") ? 0 : start,
                  str_equal(mode, "cut-once") && record_first_request(mode, name));
    }
}

// Serves `path` as a static web server does.
static void send_tree_file(BIO *client, const char *path, size_t start)
{
    path = str_ndup(path, strcspn(path, "?"));
    send_file(client, str_format(".%s%s", path, str_ends_with(path, "/") ? "index.html" : ""),
              start, false);
}

static void handle_connection(BIO *client)
{
    struct buffer request = {};
    for (char byte; !str_ends_with(buffer_get_string(&request), "\r\n\r\n");
         buffer_add_bytes(&request, &byte, 1))
        if (BIO_read(client, &byte, 1) != 1)
            return;
    string_list tokens = str_split(buffer_get_string(&request), " \r\n");
    const char *range = strstr(buffer_get_string(&request), "Range: bytes=");
    size_t start = range ? strtoul(range + strlen("Range: bytes="), nullptr, 10) : 0;
    if (tokens.count < 2)
        return;
    printf("%s from %zu\n", tokens.items[1], start);
    fflush(stdout);
    const char *path = tokens.items[1];
    // The credentials are user:s3cr@t.
    if (str_starts_with(path, "/private/") &&
        !strstr(buffer_get_string(&request), "Basic dXNlcjpzM2NyQHQ=")) {
        send_headers(client, "401 Unauthorized", "WWW-Authenticate: Basic realm=\"test\"\r\n", 0);
        return;
    }
    if (str_starts_with(path, "/tree/") || str_starts_with(path, "/private/")) {
        send_tree_file(client, path, start);
        return;
    }
    // A proxy request has an absolute URL, whose last two components are also MODE/NAME.
    respond_in_mode(client, path_basename(path_dirname(tokens.items[1])),
                    path_basename(tokens.items[1]), start);
}

int main(int argc, char **argv)
{
    SSL_CTX *tls = argc == 4 ? SSL_CTX_new(TLS_server_method()) : nullptr;
    if (argc < 2 || (tls && !(SSL_CTX_use_certificate_chain_file(tls, argv[2]) &&
                              SSL_CTX_use_PrivateKey_file(tls, argv[3], SSL_FILETYPE_PEM))))
        return 2;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const char *listen_address = getenv("LISTEN_ADDRESS");
    if (listen_address)
        inet_pton(AF_INET, listen_address, &address.sin_addr);
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || chdir(argv[1]) || bind(listener, (struct sockaddr *)&address, size) ||
        listen(listener, SOMAXCONN) || getsockname(listener, (struct sockaddr *)&address, &size))
        return 1;
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    signal(SIGCHLD, SIG_IGN);
    for (int connection; (connection = accept(listener, nullptr, nullptr)) >= 0;
         close(connection)) {
        if (fork() != 0)
            continue;
        alarm(CONNECTION_TIMEOUT_SECONDS);
        BIO *plain = BIO_new_socket(connection, BIO_NOCLOSE);
        handle_connection(tls ? BIO_push(BIO_new_ssl(tls, 0), plain) : plain);
        _exit(0);
    }
    return 1;
}
