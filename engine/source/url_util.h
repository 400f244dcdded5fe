// Parses the URLs of sources and of git repositories.
#pragma once

// The URL schemes from which a source can be downloaded.
constexpr char DOWNLOAD_SCHEMES[] = "https http ftp ftps file";

// Returns whether the scheme of `url`, in any letter case, is one of the space-separated `schemes`.
bool url_has_scheme(const char *url, const char *schemes);
// Returns the part of `url` after "://", or all of `url` if it has no scheme.
const char *url_skip_scheme(const char *url);
// Returns the "USER" or "USER:PASSWORD" before the host in `url`, or nullptr.
const char *url_get_userinfo(const char *url);
// Returns `url` without the user name and the password that it may contain.
const char *url_strip_credentials(const char *url);
// Returns `encoded` with each %XX replaced by its byte.
const char *url_decode(const char *encoded);

// Returns whether the git `url` is a file:// URL or a path. HOST:PATH is not local, because git
// reaches it by SSH.
bool git_url_is_local(const char *url);
// Returns whether the git `url` has a network protocol that does not authenticate the server.
bool git_url_is_insecure(const char *url);
