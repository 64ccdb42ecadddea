/* Each packet goes through the whole TCP stack and wakes its reader, which costs several times as
 * much as the write that copies its bytes. So where bursts are long or many, each is corked.
 *
 * The first write of a burst always goes at once. A lone request is then as quick as ever, and a
 * peer that has gone answers with a reset, which fails the second write as it does on libuv.
 *
 * A thread has one burst at most. It ends before poll, and before anything else that another thread
 * or process could see, so they all see the program's effects in the program's order. A burst
 * begins and ends within one run of its loop, and so on one thread. */
#include "io/stream_batch.h"

#include <netinet/tcp.h>
#include <rondo/address.h>
#include <rondo/private/layer.h>

#include "io/cork.h"
#include "io/schedule_hooks.h"
#include "io/stream.h"
#include "os/monotonic.h"

enum {
  /* To set the cork's timer and stop it costs a lightly loaded process about as much as six
   * packets. So a period of the timer must save more on average, or twice that by itself. */
  PACKETS_WORTH_A_TIMER = 8,
  PERIODS_REMEMBERED = 4,
  /* From this size on, a write's time goes into its bytes and not into its packet. */
  LARGE_WRITE = 16 * 1024,
};

static _Thread_local write_batch *current;

void rondo_batch_flush(void) {
  write_batch *batch = current;
  if (!batch) return;
  if (batch->cork) cork_release(batch->cork);
  batch->stream = NULL;
  current = NULL;
}

void rondo_batch_flush_in_handler(void) {
  const write_batch *batch = current;
  if (batch && batch->cork) cork_lift(batch->cork);
}

static void end_period(write_batch *batch) {
  if (!batch->period_end) return;
  batch->saved_lately += batch->saved - batch->saved_lately / PERIODS_REMEMBERED;
  batch->saved = 0;
  batch->period_end = 0;
}

/* Counts a write that goes on with a burst. Gives whether holding such writes pays at present. */
static bool count_write(write_batch *batch) {
  if (batch->last_write >= batch->period_end) {
    end_period(batch);
    batch->period_end = batch->last_write + CORK_PERIOD_NS;
  }
  /* The first write is a packet, and so are all the others together. */
  if (++batch->writes > 2) batch->saved++;
  return batch->saved_lately >= PERIODS_REMEMBERED * PACKETS_WORTH_A_TIMER ||
         batch->saved >= 2 * PACKETS_WORTH_A_TIMER;
}

static void end_turn(rondo_loop *loop) {
  stream_service *service = loop->services[SERVICE_STREAMS].state;
  loop->flush = NULL;
  rondo_batch_flush();
  end_period(&service->batch);
  if (service->batch.cork) cork_rest(service->batch.cork);
}

/* The two ends of a connection have the same mark, which is never 0. */
static uint16_t connection_mark(stream *stream) {
  if (stream->mark) return stream->mark;
  rondo_address own = {0}, other = {0};
  getsockname(stream->watcher.fd, &own.any, &(socklen_t){sizeof own});
  getpeername(stream->watcher.fd, &other.any, &(socklen_t){sizeof other});
  uint16_t mark = (uint16_t)(rondo_address_port(&own) ^ rondo_address_port(&other));
  return stream->mark = mark ? mark : 1;
}

/* A connection inherits TCP_CORK from its listener. */
static bool has_cork_of_its_own(const stream *stream) {
  int on = 0;
  return getsockopt(stream->watcher.fd, IPPROTO_TCP, TCP_CORK, &on, &(socklen_t){sizeof on}) || on;
}

static void hold(write_batch *batch, stream *stream) {
  if (!stream->cork_checked && has_cork_of_its_own(stream)) {
    rondo_stream_share(&stream->handle);
    return;
  }
  stream->cork_checked = true;
  if (!batch->cork && !batch->has_no_cork) batch->has_no_cork = !(batch->cork = cork_create());
  if (batch->cork) cork_apply(batch->cork, stream->watcher.fd, batch->last_write);
}

void batch_before_write(stream *stream, size_t size) {
  rondo_loop *loop = stream->handle.loop;
  /* The cork's timer counts real time, so a schedule decides in its place which writes merge. */
  if (io_hooks) return;
  if (stream->batching != BATCHING_ON || size >= LARGE_WRITE || !loop_runs_here(loop)) {
    rondo_batch_flush();
    return;
  }
  write_batch *batch = &stream_service_of(stream)->batch;
  rondo_time now = monotonic_now();
  bool goes_on = batch->stream == stream && now - batch->last_write < CORK_MARGIN_NS;
  batch->last_write = now;
  if (goes_on) {
    if (count_write(batch)) hold(batch, stream);
    return;
  }
  rondo_batch_flush();
  current = batch;
  batch->stream = stream;
  batch->writes = 1;
  loop->flush = end_turn;
}

/* A thread that has both ends of a connection reads at one all that it has written at the other. */
void batch_before_read(stream *stream) {
  const write_batch *batch = current;
  if (!batch || !batch->cork || !cork_is_on(batch->cork) || batch->stream == stream) return;
  if (stream->handle.type->kind != RONDO_KIND_TCP) return;
  if (connection_mark(stream) == connection_mark(batch->stream)) rondo_batch_flush();
}

void batch_destroy(write_batch *batch) {
  if (batch->cork) cork_destroy(batch->cork);
}

static void set_batching(rondo_handle *handle, batching batching) {
  stream *sink = (stream *)handle;
  if (!is_stream(handle) || sink->batching == BATCHING_NEVER) return;
  if (current && current->stream == sink) rondo_batch_flush();
  sink->batching = (uint8_t)batching;
}

void rondo_stream_batch_writes(rondo_handle *handle, bool on) {
  set_batching(handle, on ? BATCHING_ON : BATCHING_OFF);
}

void rondo_stream_share(rondo_handle *handle) { set_batching(handle, BATCHING_NEVER); }
