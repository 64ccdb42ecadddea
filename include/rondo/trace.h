/* Tracing. docs/tracing.md says what a trace shows. A program needs nothing from here to be traced:
 * `rondo trace` has each new loop start a recording. */
#ifndef RONDO_TRACE_H
#define RONDO_TRACE_H

#include <rondo/types.h>

/* Records the loop, until it is destroyed, in a new file in `directory`, which `rondo trace --from`
 * reads. The recordings in one directory take at most `max_size` bytes between them, 64 MiB if it
 * is 0. -EALREADY if the loop is being recorded, or the error of making the file. */
RONDO_API int rondo_trace_start(rondo_loop *loop, const char *directory, uint64_t max_size);

/* For a callback that only passes the call on: traces and warnings then name `code`, which is cast
 * from any function, in its place. It costs one branch when nothing looks on. */
RONDO_API void rondo_name_callback(rondo_loop *loop, void (*code)(void));

/* For embedders: the records of a recording. A language's engine adds its own, to show the
 * callbacks that it runs within one of the loop's. */

typedef enum rondo_record_type {
  RONDO_RECORD_TEXT,     /* gives an id to its bytes, for the text fields of later records */
  RONDO_RECORD_SCHEDULE, /* gives an id to something that waits in `queue`; `value`: its delay */
  RONDO_RECORD_READY,    /* the schedule `id` has joined the microtask queue */
  RONDO_RECORD_CANCEL,   /* the schedule `id` waits no longer */
  RONDO_RECORD_WITHDRAW, /* the schedule `id` was a mistake, unless it is called after all */
  RONDO_RECORD_BEGIN,    /* a callback, of the schedule `id` or of none. An engine's do not nest */
  RONDO_RECORD_ENTER,    /* the running callback calls the program's function `name`, or `id`'s */
  RONDO_RECORD_END,
  RONDO_RECORD_OUTPUT, /* its bytes were written to the descriptor `id`, at `place` */
  RONDO_RECORD_SOURCE, /* its bytes are the text of `name`, which is no file */
  /* Only the loop adds these four. */
  RONDO_RECORD_CODE,  /* as TEXT: a line for each frame, with a hexadecimal offset and a file */
  RONDO_RECORD_PHASE, /* the phase `queue` begins; `id`: the turn */
  RONDO_RECORD_WAIT,  /* poll sleeps; `value`: its timeout */
  RONDO_RECORD_WOKE,  /* `id`: 1 for I/O, 0 for a timer */

  RONDO_RECORD_RESTART,  /* the timer of the schedule `id` counts its delay from now */
  RONDO_RECORD_PEER,     /* the socket of the schedule `id` is connected to `name` */
  RONDO_RECORD_REQUEST,  /* number `id`, from 1, has come in: method `kind`, path `name` */
  RONDO_RECORD_RESPONSE, /* the request `id` is over; `value`: its status, 0 if it has none */
  RONDO_RECORD_ERROR,    /* its bytes tell of `name` at `place`; `id`: 1 if the program goes on */
  RONDO_RECORD_UNSEEN,   /* the command `name` is started, whose output is not recorded */
  RONDO_RECORD_THREAD,   /* this loop is that of the engine's worker `id` */
  RONDO_RECORD_WORKER,   /* the worker `id` is started; its bytes: its file, a NUL, its name */
  RONDO_RECORD_WORKER_EXIT, /* the worker `id` has ended; `value`: its exit code */
} rondo_record_type;

/* Where something waits: one of these, or a rondo_phase. RONDO_PHASE_NONE is nowhere. */
enum { RONDO_QUEUE_TICK = 16, RONDO_QUEUE_MICROTASK, RONDO_QUEUE_PROMISE };

enum rondo_record_flags {
  RONDO_RECORD_INTERNAL = 1 << 0, /* not the program's own code */
  RONDO_RECORD_REPEATS = 1 << 1,  /* a schedule that waits until it is cancelled */
  RONDO_RECORD_OF_LOOP = 1 << 2,  /* the loop's record: `kind` is a rondo_kind, texts are CODE */
  RONDO_RECORD_BRIEF = 1 << 3,    /* only in a file: see below */
};

/* In a file, a record with bytes has their count in `value` and is followed by them, padded with
 * zeros to a multiple of 8. One without bytes whose fields after `time` are all 0 may be without
 * those, and is then marked RONDO_RECORD_BRIEF. A brief BEGIN of the loop has its kind in `queue`.
 * In version 1, PHASE and WOKE have in `value` what is now in `id`. */
typedef struct rondo_record {
  uint8_t type;
  uint8_t queue;
  uint16_t flags;
  uint32_t id;
  rondo_time time;
  /* Texts, or 0. A place is FILE:LINE. If that is in a library, a NUL and the project's line that
   * called it may follow. */
  uint32_t kind, name, event, place;
  uint64_t value;
} rondo_record;

enum { RONDO_BRIEF_RECORD_SIZE = offsetof(rondo_record, kind) };

/* A bit for each type of record that has bytes. */
enum {
  RONDO_RECORDS_WITH_BYTES = 1 << RONDO_RECORD_TEXT | 1 << RONDO_RECORD_OUTPUT |
                             1 << RONDO_RECORD_SOURCE | 1 << RONDO_RECORD_CODE |
                             1 << RONDO_RECORD_ERROR | 1 << RONDO_RECORD_WORKER
};

/* Adds a record, and sets its time. Gives the id of a new text or schedule, else 0; -ENOENT if the
 * loop is not being recorded, -ENOSPC if the recording is full. From the first call on, the engine
 * answers for all schedules, names and output. */
RONDO_API int64_t rondo_trace_add(rondo_loop *loop, const rondo_record *record, const void *bytes);

#define RONDO_RECORDING_MAGIC "rondo recording"
enum { RONDO_RECORDING_VERSION = 2 };

/* A recording's file starts with this, and is valid at every moment. */
typedef struct rondo_recording {
  char magic[16];
  uint32_t version;
  int32_t error; /* 0, or why it stopped early: -ENOSPC for its size limit, or the disk's error */
  uint64_t size; /* of this header and the whole records after it */
  int32_t pid, tid;
  char command[216];
  char library_source[256]; /* the directory of rondo's own sources, to tell its frames */
} rondo_recording;

#endif
