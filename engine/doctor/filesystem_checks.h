// --doctor's checks of permissions, locks and free space.
#pragma once

#include "doctor/check_result.h"
#include "install/install.h"

// Checks the prefix of `settings` and the directory `build_root`, which may be nullptr, and appends
// to `results`.
void doctor_check_filesystems(const struct build_settings *settings, const char *build_root,
                              check_result_list *results);
