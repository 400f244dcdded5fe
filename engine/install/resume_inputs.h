// The inputs of a build, for deciding whether --resume may continue it. Each input is a string
// "ORDINAL NAME=VALUE", where ORDINAL is that of the first checkpoint that the input affects. A
// saved build stores these strings, so their text must not change.
#pragma once

#include "install/install.h"
#include "worker/checkpoint.h"
#include "worker/worker_request.h"

// Sets `inputs` for the build of `request` under `settings`. `recipe` is the installer's copy, with
// its snapshot, and `source_digests` belong to its sources. Fails if the recipe's step functions
// cannot be loaded.
[[nodiscard]] bool resume_inputs_collect(const struct recipe *recipe, string_list source_digests,
                                         const struct worker_request *request,
                                         const struct build_settings *settings, kv_list *inputs,
                                         struct error *error);
// Returns the name of an input that differs between `old_inputs` and `new_inputs` and affects the
// work before `checkpoint`, or nullptr.
const char *resume_inputs_find_earlier_change(kv_list old_inputs, kv_list new_inputs,
                                              const struct checkpoint *checkpoint);
// Returns the name of an input that differs between `old_inputs` and `new_inputs` and affects the
// step or item at `checkpoint`, or nullptr.
const char *resume_inputs_find_item_change(kv_list old_inputs, kv_list new_inputs,
                                           const struct checkpoint *checkpoint);
