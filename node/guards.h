#ifndef NODE_GUARDS_H
#define NODE_GUARDS_H

#include "addon.h"

extern const addon_function guard_functions[];

#endif
