// The version of eb-lite. The Makefile reads it from this file.
#pragma once

#define EB_LITE_VERSION "0.2.0"
