/* What seccomp.c has seen. */
#ifndef UV_LAYER_SECCOMP_H
#define UV_LAYER_SECCOMP_H

#include <stdatomic.h>

/* Whether this process has added a filter. It guards no other memory, so every order will do. */
extern atomic_bool has_own_filter;

#endif
