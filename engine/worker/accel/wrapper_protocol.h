// The interface between the worker and eb-lite-libtool-wrapper, which accelerates libtool.
#pragma once

#define LIBTOOL_WRAPPER_NAME "eb-lite-libtool-wrapper"

// The exit status that makes bash run the libtool script itself. Any greater status does so too.
static constexpr int LIBTOOL_WRAPPER_DECLINED = 125;
