#pragma once

// The median time, in seconds, that a message takes between ranks 0 and 1. Both must call it.
double exchange_latency(int bytes);
