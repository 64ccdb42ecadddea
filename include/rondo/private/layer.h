/* What the libuv layer needs beyond the public API. libuv's callers own the memory of handles,
 * requests and buffers, and set sockets up in steps, so these functions do the same.
 * <rondo/private/tools.h> says what "private" means. */
#ifndef RONDO_PRIVATE_LAYER_H
#define RONDO_PRIVATE_LAYER_H

#include <rondo/private/tools.h>

/* Has a new loop copy two counts to where libuv's callers read them: what keeps it alive, and the
 * operations that are owed a callback. */
RONDO_PRIVATE void rondo_loop_count_in(rondo_loop *loop, unsigned *referenced,
                                       unsigned *operations);

/* Opens the pipe for signals and children's exits now, so that a process which later runs out of
 * descriptors can still start to wait for a signal. */
RONDO_PRIVATE int rondo_signal_reserve(rondo_loop *loop);

/* A one-shot timer in the caller's storage, with an absolute deadline. The storage has
 * rondo_timer_size() bytes, is aligned as a pointer, and must not move while the timer is active.
 * Such a timer is started, stopped and referenced without any allocation. */
typedef struct rondo_timer rondo_timer;

RONDO_PRIVATE size_t rondo_timer_size(void);
RONDO_PRIVATE void rondo_timer_init(rondo_timer *timer, rondo_fn fn, void *context);

/* Starts or restarts the timer. A deadline that has passed counts as now. */
RONDO_PRIVATE int rondo_timer_start(rondo_loop *loop, rondo_timer *timer, rondo_time deadline);
RONDO_PRIVATE int rondo_timer_stop(rondo_loop *loop, rondo_timer *timer);
RONDO_PRIVATE int rondo_timer_set_ref(rondo_loop *loop, rondo_timer *timer, bool referenced);
RONDO_PRIVATE bool rondo_timer_active(const rondo_timer *timer);

/* Stops the timer and calls `closed` with its context in the close phase, in line with the handles
 * that close. A timer needs this only if its owner promises such a callback. */
RONDO_PRIVATE int rondo_timer_close(rondo_loop *loop, rondo_timer *timer, rondo_fn closed);

/* A job in the caller's storage, which has rondo_job_size() bytes, is aligned as a
 * pointer, and belongs to the loop until `done` is called. The callbacks' context is the storage.
 */
typedef struct rondo_job rondo_job;

RONDO_PRIVATE size_t rondo_job_size(void);
RONDO_PRIVATE int rondo_job_start(rondo_loop *loop, rondo_job *job, rondo_fn work,
                                  rondo_status_fn done);

/* -EBUSY if the job has begun or finished. */
RONDO_PRIVATE int rondo_job_cancel(rondo_job *job);

/* Waits for CPU work that is running, and for every job that may create or change a file. It does
 * not wait for reads or lookups, nor for an open of a FIFO or a device. After that the pool starts
 * nothing, and new jobs get -ESHUTDOWN. Runs by itself when the process exits. */
RONDO_PRIVATE void rondo_pool_shutdown(void);

/* As rondo_job_start, for `work` that calls a resolver itself. */
RONDO_PRIVATE int rondo_lookup_start(rondo_loop *loop, rondo_job *job, rondo_fn work,
                                     rondo_status_fn done);

/* As rondo_job_start, for `work` that calls rondo_random_fill. */
RONDO_PRIVATE int rondo_random_start(rondo_loop *loop, rondo_job *job, rondo_fn work,
                                     rondo_status_fn done);

/* Starts the operation as a job, without copying or allocating: `job`, `op` and what it points to
 * are the loop's until `done`. Only the caller knows the way from the job to `op`, so it supplies
 * both of the job's callbacks. `work` must call rondo_file_work; it is skipped if the operation ran
 * inline. `done` must call rondo_file_end with its status, which gives the operation's result. */
RONDO_PRIVATE int rondo_file_start(rondo_loop *loop, rondo_job *job, rondo_file_op *op,
                                   rondo_fn work, rondo_status_fn done);
RONDO_PRIVATE void rondo_file_work(rondo_file_op *op);
RONDO_PRIVATE int64_t rondo_file_end(rondo_loop *loop, rondo_file_op *op, int status);

/* A stream that is put together step by step, from the caller's descriptor. */

/* Makes a stream without a descriptor. `kind` is RONDO_KIND_TCP, _PIPE or _TERMINAL. */
RONDO_PRIVATE int rondo_stream_create(rondo_loop *loop, rondo_handle **stream, rondo_kind kind);

/* Gives the stream its descriptor, which should be non-blocking, and adds `flags` to its own. With
 * the descriptor that it already has, this only adds the flags. -EBUSY if it has another. */
RONDO_PRIVATE int rondo_stream_open(rondo_handle *stream, int fd, unsigned flags);

/* Connects the stream's socket. Writes may be queued meanwhile. `done` runs in poll, or in the
 * pending phase if the kernel refused at once. With a NULL address, this only waits for a
 * connect(2) that the caller has begun. -EALREADY while another connect is under way. */
RONDO_PRIVATE int rondo_stream_connect(rondo_handle *stream, const struct sockaddr *address,
                                       socklen_t length, rondo_status_fn done, void *context);

/* Ends as a connect does that the kernel refused at once with `error`. The stream needs no
 * descriptor. */
RONDO_PRIVATE int rondo_stream_fail_connect(rondo_handle *stream, int error, rondo_status_fn done,
                                            void *context);

/* Listens on the stream's bound socket. `fn` runs in poll with a non-blocking descriptor that it
 * then owns, or a negative errno. */
typedef void (*rondo_accept_fn)(void *context, int fd);
RONDO_PRIVATE int rondo_stream_listen(rondo_handle *stream, int backlog, rondo_accept_fn fn,
                                      void *context);

/* Reads into the caller's buffers. `supply` is asked before each read, and `fn` is called exactly
 * once for each buffer: with -EAGAIN if there was nothing to read, and with -ENOBUFS if the buffer
 * was empty. Reading goes on after both. */
typedef struct iovec (*rondo_buffer_fn)(void *context);
RONDO_PRIVATE int rondo_read_start_into(rondo_handle *stream, rondo_buffer_fn supply,
                                        rondo_read_fn fn, void *context);

/* A write in the caller's storage, which has rondo_write_op_size() bytes and is aligned as a
 * pointer. Nothing is copied: the storage, the array, which rondo changes, and the bytes are the
 * loop's until `done` is called with the storage as its context. `fd`, unless it is -1, is sent
 * with the first byte, and may be closed on return. */
typedef struct rondo_write_op rondo_write_op;
RONDO_PRIVATE size_t rondo_write_op_size(void);
RONDO_PRIVATE int rondo_write_start(rondo_handle *stream, rondo_write_op *op, struct iovec *pieces,
                                    size_t count, int fd, rondo_write_fn done);

/* Ends such a write with -ECANCELED in the pending phase, ahead of earlier writes that still wait.
 * The bytes that the kernel has taken stay written, and later writes follow them. A write that has
 * ended already keeps its result. */
RONDO_PRIVATE int rondo_write_cancel(rondo_handle *stream, rondo_write_op *op);

/* Has the stream keep rondo_write_queued in `*counter`, which must outlive it. */
RONDO_PRIVATE int rondo_write_count_in(rondo_handle *stream, size_t *counter);

/* Write batching, which is off for a new stream. Turn it on only for a TCP socket with TCP_NODELAY,
 * and off before clearing that. The first batch starts a thread, and handles the signals of a crash
 * before the program does. */
RONDO_PRIVATE void rondo_stream_batch_writes(rondo_handle *stream, bool on);

/* Says that somebody else has the stream's descriptor, or is about to. It is never batched again.
 */
RONDO_PRIVATE void rondo_stream_share(rondo_handle *stream);

/* Sends the bytes that this thread holds back. Call it before anything that another process could
 * see. Streams and UDP sockets do so themselves. */
RONDO_PRIVATE void rondo_batch_flush(void);

/* The same for a signal handler. The rest of the burst is then not batched. */
RONDO_PRIVATE void rondo_batch_flush_in_handler(void);

/* Sends what any thread holds back, since the process may be about to end without `exit`.
 * Async-signal-safe. */
RONDO_PRIVATE void rondo_process_ending(void);

/* A socket that is put together step by step. Until it has a descriptor, other calls
 * give -EBADF. */
RONDO_PRIVATE int rondo_udp_create(rondo_loop *loop, rondo_handle **socket);

/* Gives the socket a non-blocking descriptor, which it then owns. -EBUSY if it has one. It may be a
 * Unix datagram socket, whose addresses then stand where a rondo_address is declared. */
RONDO_PRIVATE int rondo_udp_adopt(rondo_handle *socket, int fd);

/* Binds the descriptor, which this makes if there is none. It is kept even if binding fails. */
RONDO_PRIVATE int rondo_udp_bind(rondo_handle *socket, const rondo_address *address,
                                 unsigned flags);

/* Further rondo_datagram_flags, for the next function. */
enum {
  RONDO_DATAGRAM_TRUNCATED = 1 << 1, /* the buffer was too small, and the rest is lost */
  RONDO_DATAGRAM_IN_BATCH = 1 << 2,  /* more callbacks follow for this buffer */
  RONDO_DATAGRAM_BATCH_END = 1 << 3, /* no datagram, only the end of the buffer's use */
};

/* Receives into the caller's buffers. `supply` is asked before each system call, and `fn` is called
 * for each buffer: with -EAGAIN if nothing was there, and with -ENOBUFS if the buffer was empty.
 *
 * With `batches`, a buffer takes one datagram for each RONDO_DATAGRAM_MAX of its bytes. A callback
 * with RONDO_DATAGRAM_BATCH_END follows theirs, and they all run even after a stop or a close.
 *
 * -EBUSY while rondo_udp_receive_start is in force or has kept datagrams. */
#define RONDO_DATAGRAM_MAX 65536
RONDO_PRIVATE int rondo_udp_receive_start_into(rondo_handle *socket, rondo_buffer_fn supply,
                                               bool batches, rondo_datagram_fn fn, void *context);

/* A send in the caller's storage, which has rondo_send_op_size() bytes and is aligned as a pointer.
 * Nothing is copied: the storage and all that the message points to are the loop's until `done` is
 * called with the storage as its context. While earlier sends owe their callbacks, it waits to go
 * in one batch with the sends that follow. */
typedef struct rondo_send_op rondo_send_op;
RONDO_PRIVATE size_t rondo_send_op_size(void);
RONDO_PRIVATE int rondo_udp_send_start(rondo_handle *socket, rondo_send_op *op,
                                       const rondo_message *message, rondo_status_fn done);

/* Rondo_spawn in two steps, for a caller whose handle must exist even if the program
 * does not. -EALREADY if the handle has started one before. */
RONDO_PRIVATE int rondo_process_create(rondo_loop *loop, rondo_handle **child, rondo_exit_fn exited,
                                       void *context);
RONDO_PRIVATE int rondo_process_start(rondo_handle *child, const rondo_spawn_options *options);

/* Opens the terminal that `fd` refers to a second time, and gives a non-blocking
 * descriptor that the caller owns. -ENOTTY for a pseudo-terminal's master side, or an error of
 * open(2). */
RONDO_PRIVATE int rondo_terminal_reopen(int fd);

/* Whether one of the loop's handles is waiting on `fd`. */
RONDO_PRIVATE bool rondo_is_watched(const rondo_loop *loop, int fd);

/* Blocks a signal while poll waits, so that a profiler's SIGPROF does not keep waking the loop. */
RONDO_PRIVATE int rondo_loop_block_signal(rondo_loop *loop, int signal);

/* As rondo_job_start, for work that may touch files. It takes its turn among the file operations,
 * and exit waits for it if it may change one. */
RONDO_PRIVATE int rondo_job_start_on_files(rondo_loop *loop, rondo_job *job, bool may_change,
                                           rondo_fn work, rondo_status_fn done);

/* Says that a seccomp filter is about to be added. From then on rondo makes only libuv's calls. */
RONDO_PRIVATE void rondo_seccomp_filter_added(void);

#endif
