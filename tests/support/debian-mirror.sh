#!/bin/bash
# Prints DEBIAN_MIRROR, or else the machine's own Debian mirror.
set -euo pipefail

find_configured_mirror() {
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
        awk '$2 ~ /^(bullseye|bookworm|trixie|forky|sid|stable|testing|unstable)$/ && $3 == "main" && $1 ~ /debian\/?$/ && !seen++ { print $1 }'
}
mirror=${DEBIAN_MIRROR:-$(find_configured_mirror)}
echo "${mirror:?this machine has no Debian mirror; set DEBIAN_MIRROR}"
