/* rondo: Node.js's event loop as a C library for Linux.
 *
 * These rules hold for every function:
 *
 * - An error is a negative errno value, and leaves the loop usable. Any function that takes a loop
 *   or a handle may give -EINVAL (a bad argument, or a handle of the wrong kind), -EBADF (a closed
 *   handle), -ENOMEM, -EPERM (another thread is running the loop) or -ECHILD (the loop belongs to
 *   the parent of a fork; see rondo_loop_revive).
 * - A callback is a function and a context pointer. It never runs inside the call that started it.
 * - An operation that was accepted gets exactly one final callback.
 * - Time is in nanoseconds on the monotonic clock, unless a name says milliseconds.
 * - An options struct starts with its own size. Zero is every field's default. */
#ifndef RONDO_H
#define RONDO_H

#include <rondo/file.h>
#include <rondo/file_op.h>
#include <rondo/file_watch.h>
#include <rondo/guard.h>
#include <rondo/handle.h>
#include <rondo/hook.h>
#include <rondo/lookup.h>
#include <rondo/loop.h>
#include <rondo/pipe.h>
#include <rondo/process.h>
#include <rondo/promise.h>
#include <rondo/random.h>
#include <rondo/schedule.h>
#include <rondo/signal.h>
#include <rondo/stream.h>
#include <rondo/tcp.h>
#include <rondo/terminal.h>
#include <rondo/tick.h>
#include <rondo/timer.h>
#include <rondo/trace.h>
#include <rondo/udp.h>
#include <rondo/wakeup.h>
#include <rondo/watch.h>
#include <rondo/work.h>

#endif
