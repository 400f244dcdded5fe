// The identity of this machine's CPU.
#pragma once

// Returns the CPU's model and instruction sets, which determine the code that it can run.
const char *cpu_get_description(void);
