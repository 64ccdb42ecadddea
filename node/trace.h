#ifndef NODE_TRACE_H
#define NODE_TRACE_H

#include "addon.h"

extern const addon_function trace_functions[];

#endif
