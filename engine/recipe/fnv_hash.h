// A fast, non-cryptographic hash whose results are stable across versions and hosts.
#pragma once

#include <stdint.h>

// Returns the 64-bit FNV-1a hash of `text`. The results appear in module names and checkpoints, so
// the algorithm must never change.
static inline uint64_t fnv_hash_string(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}
