#include "io/schedule_hooks.h"

const io_hook_table *io_hooks;
