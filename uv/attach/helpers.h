/* The functions of libuv 1.44 to 1.52 that the host may keep. */
#ifndef UV_ATTACH_HELPERS_H
#define UV_ATTACH_HELPERS_H

#include <stdbool.h>

/* `name` starts with "uv_". */
bool is_host_helper(const char *name);

#endif
