// --doctor: checks that this host and the settings provide what builds need.
#pragma once

#include "doctor/check_result.h"
#include "install/install.h"

// Checks Lmod, the compilers, other tools, the sandbox and the file systems under `settings`, and
// appends to `results`. It neither creates the prefix nor leaves files in it.
void doctor_run_checks(const struct build_settings *settings, check_result_list *results);
