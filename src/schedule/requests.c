/* A server outside the world runs in real time. To give it a place in the order, it is treated as
 * the pool is: a request is an event that may be held, and once it is sent, the loop waits for the
 * answer before it sends another or delivers anything. So the server takes one request at a time,
 * in the chosen order, and the answer is then an event like any other.
 *
 * A held request is to the program what one is that the kernel has taken: its write has succeeded.
 * An answer may be slow, or need a later request first, as with a lock. So the wait has a limit,
 * and the log notes where that was reached. A replay waits far longer for all other answers, which
 * keeps the order on a busy machine.
 *
 * The loop's thread owns all of this. */
#include "schedule/requests.h"

#include <linux/sockios.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "os/monotonic.h"
#include "schedule/hash.h"
#include "schedule/next_actor.h"
#include "schedule/virtual_clock.h"

/* All in real time. */
#define PATIENCE (50 * RONDO_MILLISECOND)
#define REPLAY_PATIENCE RONDO_SECOND
#define QUICK_ANSWER (3 * RONDO_MILLISECOND)
#define HALVING_LASTS (250 * RONDO_MILLISECOND)

enum {
  MAX_HALVINGS = 6,
  BUSY_POLLS = 8, /* so many turns with immediates take less time than any answer */
  SLOW_SALT = 0x736c6f77,
  MAX_SLOW_NOTES = 32, /* Each lengthens the token. The last stands for all answers. */
};

static rondo_time earlier(rondo_time one, rondo_time other) { return one < other ? one : other; }
static rondo_time less(rondo_time time, rondo_time by) { return time - earlier(time, by); }

static void set_state(scheduler *self, server_link *link, request_state state) {
  self->answers.awaited += (state == REQUEST_AWAITED) - (link->state == REQUEST_AWAITED);
  link->state = state;
}

server_link *server_link_create(scheduler *self, held_event *connection, int fd) {
  server_link *link = malloc(sizeof *link);
  if (!link) return NULL;
  *link = (server_link){.connection = connection, .fd = fd};
  list_init(&link->request.link);
  list_append(&self->servers, &link->request.peers);
  connection->is_answer = true;
  return link;
}

void server_link_destroy(scheduler *self, server_link *link) {
  if (!link) return;
  set_state(self, link, REQUEST_NONE);
  list_remove(&link->request.link);
  list_remove(&link->request.peers);
  free(link->held_bytes);
  free(link);
}

static uint32_t slow_key(const server_link *link) { return mix(link->request.key, SLOW_SALT); }

static bool came_in_time_before(const server_link *link) {
  uint32_t unused = 0;
  return this_world->schedule.length && !choice_decided(slow_key(link), &unused) &&
         !choice_decided(SLOW_SALT, &unused);
}

static void note_slow(server_link *link) {
  unsigned earlier_notes = link->grace ? this_world->slow_answers++ : MAX_SLOW_NOTES;
  link->grace = 0;
  if (earlier_notes >= MAX_SLOW_NOTES) return;
  world_log((rondo_choice){.key = earlier_notes + 1 < MAX_SLOW_NOTES ? slow_key(link) : SLOW_SALT,
                           .value = 1,
                           .type = RONDO_CHOICE_DURATION});
}

/* Each wait in vain halves the patience for a while, or many slow requests would add up. */
static unsigned halvings(const answer_wait *answers) {
  return (unsigned)less(answers->halvings, (monotonic_now() - answers->gave_up) / HALVING_LASTS);
}

static bool has_answer(const server_link *link, rondo_time timeout) {
  rondo_time end = monotonic_now() + timeout;
  int ready = 0;
  this_actor->awaits_server = true;
  do {
    struct timespec left = timespec_of(less(end, monotonic_now()));
    ready = ppoll(&(struct pollfd){link->fd, POLLIN, 0}, 1, &left, NULL);
  } while (ready < 0 && errno == EINTR);
  this_actor->awaits_server = false;
  return ready != 0;
}

static void give_up(scheduler *self) {
  answer_wait *answers = &self->answers;
  answers->halvings = (unsigned)earlier(halvings(answers) + 1, MAX_HALVINGS);
  answers->gave_up = monotonic_now();
  LIST_EACH (node, &self->servers) {
    server_link *each = server_link_at(node);
    if (each->state != REQUEST_AWAITED) continue;
    set_state(self, each, has_answer(each, 0) ? REQUEST_NONE : REQUEST_OVERDUE);
    if (each->state == REQUEST_OVERDUE) note_slow(each);
  }
}

static bool any_event_is_held(const scheduler *self) {
  return !list_empty(&self->held) || sum_up_waits().holding;
}

/* The wait takes its time on the clock, up to `limit`; but a quick answer takes none while events
 * are held, since they would make their timeouts fire. Those of this loop may stay for as long as
 * the patience lasts, whatever the clock does. */
static void count_wait(scheduler *self, rondo_time waited, rondo_time limit, bool is_sure) {
  bool is_free = waited < QUICK_ANSWER && waited < limit && any_event_is_held(self);
  rondo_time passed = is_free ? 0 : earlier(waited, limit);
  rondo_time spent = is_sure ? 0 : waited / (PATIENCE / RONDO_DEFAULT_MAX_DELAY);
  clock_pass_until(this_world->now + passed);
  LIST_EACH (node, &self->held) {
    held_event *each = CONTAINER_OF(node, held_event, link);
    each->hold_until = earlier(each->hold_until + passed - spent,
                               this_world->now + this_world->schedule.max_delay);
  }
}

/* Gives false if a timer has come due first. */
static bool await_one(scheduler *self, server_link *link) {
  bool is_sure = came_in_time_before(link);
  rondo_time to_timer = less(waiting_next_deadline(self), this_world->now);
  rondo_time patience = less(PATIENCE >> halvings(&self->answers), self->answers.waited);
  rondo_time timeout = earlier(patience, earlier(to_timer, PATIENCE) + link->grace);
  rondo_time began = monotonic_now();
  bool came = has_answer(link, is_sure ? REPLAY_PATIENCE : timeout);
  rondo_time waited = monotonic_now() - began;
  self->answers.waited += waited;
  if (came) {
    set_state(self, link, REQUEST_NONE);
    /* It stops short of the timer, so that the answer is first. */
    count_wait(self, earlier(waited, PATIENCE), less(to_timer, RONDO_MILLISECOND), is_sure);
    return true;
  }
  count_wait(self, timeout, to_timer, false);
  bool is_over = is_sure || timeout == patience;
  if (is_over)
    give_up(self);
  else
    note_slow(link);
  return is_over;
}

static bool await_all(scheduler *self) {
  int saved = errno;
  for (list *node = self->servers.next; self->answers.awaited; node = node->next) {
    server_link *each = server_link_at(node);
    if (each->state == REQUEST_AWAITED && !await_one(self, each)) break;
  }
  errno = saved;
  return !self->answers.awaited;
}

bool answers_await(scheduler *self) {
  if (!await_all(self)) return false;
  self->answers.waited = self->answers.busy_polls = 0;
  return true;
}

void answers_before_poll(scheduler *self) {
  bool is_busy = !self->poll.may_wait || timers_next(&self->loop->timers) <= this_world->now;
  if (!is_busy || !self->answers.awaited || ++self->answers.busy_polls > BUSY_POLLS)
    answers_await(self);
}

priority answers_priority(const scheduler *self) {
  priority most = 0;
  unsigned left = self->answers.awaited;
  for (list *node = self->servers.prev; left; node = node->prev) {
    const server_link *each = server_link_at(node);
    priority own = priority_of_event(each->request.source.priority, RONDO_CHOICE_READY);
    left -= each->state == REQUEST_AWAITED;
    if (each->state == REQUEST_AWAITED && own > most) most = own;
  }
  return most;
}

/* A server that has not answered the last request, as one that takes a log, is not waited for. */
static void take_turn(scheduler *self, server_link *link) {
  await_all(self);
  list_remove(&link->request.peers);
  list_append(&self->servers, &link->request.peers);
  link->grace = QUICK_ANSWER;
  if (link->state == REQUEST_NONE) set_state(self, link, REQUEST_AWAITED);
  world_mark(RONDO_WORLD_REAL_TIME);
}

/* If it fails, so will the next read. */
static void send_held(server_link *link) {
  int saved = errno;
  for (size_t done = 0; done < link->held_size;) {
    ssize_t sent = send(link->fd, link->held_bytes + done, link->held_size - done,
                        MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) break;
    if (sent < 0) poll(&(struct pollfd){link->fd, POLLOUT, 0}, 1, -1);
    if (sent > 0) done += (size_t)sent;
  }
  free(link->held_bytes);
  link->held_bytes = NULL;
  link->held_size = 0;
  errno = saved;
}

void request_release(scheduler *self, held_event *event) {
  take_turn(self, (server_link *)event);
  send_held((server_link *)event);
}

void request_flush(scheduler *self, server_link *link) {
  if (!list_linked(&link->request.link)) return;
  list_remove(&link->request.link);
  event_log(self, &link->request, 0);
  send_held(link);
}

void requests_flush(scheduler *self) {
  LIST_EACH (node, &self->servers) request_flush(self, server_link_at(node));
}

/* It holds no more than the kernel is sure to take at once. */
static bool has_room(const server_link *link, size_t size) {
  int capacity = 0, queued = 0;
  getsockopt(link->fd, SOL_SOCKET, SO_SNDBUF, &capacity, &(socklen_t){sizeof capacity});
  return ioctl(link->fd, SIOCOUTQ, &queued) == 0 &&
         link->held_size + size + (size_t)queued <= (size_t)capacity / 2;
}

static size_t keep(server_link *link, const struct iovec *pieces, size_t count) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++) size += pieces[i].iov_len;
  char *all =
      size && has_room(link, size) ? realloc(link->held_bytes, link->held_size + size) : NULL;
  if (!all) return 0;
  link->held_bytes = all;
  for (size_t i = 0; i < count; link->held_size += pieces[i++].iov_len)
    if (pieces[i].iov_len) memcpy(all + link->held_size, pieces[i].iov_base, pieces[i].iov_len);
  return size;
}

/* A pooled connection serves many chains of callbacks, so it goes with its latest request. */
static void begin_request(scheduler *self, server_link *link) {
  source *connection = &link->connection->source;
  uint32_t key = source_next_key(connection, RONDO_CHOICE_REQUEST);
  connection->age = ++self->age;
  if (self->writes_here) connection->place = self->place;
  connection->priority =
      priority_of_operation(key, self->age, self->source->priority, self->chain_is_open);
  self->chain_is_open = false;
  link->request.source = *connection;
  link->request.kind = link->connection->kind;
  event_hold(self, &link->request, RONDO_CHOICE_REQUEST, key);
}

bool request_would_begin(const server_link *link) {
  return !list_linked(&link->request.link) && link->state != REQUEST_AWAITED;
}

size_t request_take(scheduler *self, server_link *link, const struct iovec *pieces, size_t count) {
  held_event *request = &link->request;
  bool begins = scheduler_chooses(self) && request_would_begin(link);
  if (begins) begin_request(self, link);
  if (!list_linked(&request->link)) return 0;
  rondo_choice choice = choice_about(self, request, RONDO_CHOICE_REQUEST, request->key);
  bool waits = !begins || choice_make(&choice, 1);
  size_t taken = waits ? keep(link, pieces, count) : 0;
  if (taken && begins) event_wait(self, request);
  if (taken) return taken;
  list_remove(&request->link);
  event_log(self, request, waits ? 0 : RONDO_CHOICE_HAS_NEXT);
  request_release(self, request);
  return 0;
}
