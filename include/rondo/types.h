/* The types that every part of the API shares. */
#ifndef RONDO_TYPES_H
#define RONDO_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define RONDO_API extern "C" __attribute__((visibility("default")))
#else
#define RONDO_API extern __attribute__((visibility("default")))
#endif

typedef struct rondo_loop rondo_loop;

/* Something that lives until rondo_close: a connection, a listener, a child, a hook. */
typedef struct rondo_handle rondo_handle;

/* Names a timer, an immediate or an operation: positive, or a negative errno where a function
 * returns one. An id that has finished names nothing, so it is harmless to use it. */
typedef int64_t rondo_id;

/* Nanoseconds: a duration, or a point on the monotonic clock. */
typedef uint64_t rondo_time;
#define RONDO_MILLISECOND ((rondo_time)1000000)
#define RONDO_SECOND ((rondo_time)1000000000)
#define RONDO_NEVER UINT64_MAX

typedef void (*rondo_fn)(void *context);

/* `status` is 0 or a negative errno. */
typedef void (*rondo_status_fn)(void *context, int status);

typedef enum rondo_phase {
  RONDO_PHASE_NONE, /* the main code, and the hooks at the end of a run */
  RONDO_PHASE_TIMERS,
  RONDO_PHASE_PENDING,
  RONDO_PHASE_IDLE,
  RONDO_PHASE_PREPARE,
  RONDO_PHASE_POLL,
  RONDO_PHASE_CHECK,
  RONDO_PHASE_CLOSE,
} rondo_phase;

/* What a handle is, or what a callback belongs to. Later releases add values at the end. */
typedef enum rondo_kind {
  RONDO_KIND_NONE,
  RONDO_KIND_TICK,
  RONDO_KIND_MICROTASK,
  RONDO_KIND_TIMER,
  RONDO_KIND_IMMEDIATE,
  RONDO_KIND_HOOK,
  RONDO_KIND_WAKEUP,
  RONDO_KIND_WATCH,
  RONDO_KIND_TCP,
  RONDO_KIND_PIPE,
  RONDO_KIND_TERMINAL,
  RONDO_KIND_UDP,
  RONDO_KIND_PROCESS,
  RONDO_KIND_SIGNAL,
  RONDO_KIND_FILE_WATCH,
  RONDO_KIND_FILE_POLL,
  RONDO_KIND_ACCEPT,
  RONDO_KIND_CONNECT,
  RONDO_KIND_WRITE,
  RONDO_KIND_SHUTDOWN,
  RONDO_KIND_CLOSE,
  RONDO_KIND_WORK,
  RONDO_KIND_FILE,
  RONDO_KIND_LOOKUP,
  RONDO_KIND_RANDOM,
  RONDO_KIND_REJECTION,
  RONDO_KIND_EXIT,
} rondo_kind;

/* Static, lower-case names: "poll", "tcp". A value that does not exist gives "unknown". */
RONDO_API const char *rondo_phase_name(rondo_phase phase);
RONDO_API const char *rondo_kind_name(rondo_kind kind);

/* The library's version, such as "0.1.0". */
RONDO_API const char *rondo_version(void);

#endif
