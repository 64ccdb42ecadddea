#ifndef NODE_SCHEDULE_H
#define NODE_SCHEDULE_H

#include "addon.h"

extern const addon_function schedule_functions[];

#endif
