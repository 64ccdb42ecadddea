/* Descriptors under a schedule: when each is seen to be ready, and how its bytes are cut into
 * reads.
 *
 * A descriptor has one event at a time, which is held for as long as the kernel goes on reporting
 * it. Signals, changes of files, stdout and stderr have none: poll delivers those as they come. */
#include <assert.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "schedule/cuts.h"
#include "schedule/date.h"
#include "schedule/hash.h"
#include "schedule/peer.h"
#include "schedule/requests.h"
#include "schedule/scheduler.h"

enum { SPLIT_SALT = 1, LONGEST_READ = 65536 };

typedef struct descriptor {
  held_event event;
  watcher *watcher;
  ready_event ready;   /* its key is the back end's, which changes when the watcher lets go */
  uint64_t ready_in;   /* the last gathering that found it */
  unsigned deliveries; /* since it got its key, or since its latest request */
  server_link *server; /* if it has connected to one outside the world */
  bool connects;
  uint32_t scopes; /* the scheduler's, when it got its key */
  medium medium;
  ports ports;
  bool inspected;
  bool inside;   /* its other end is known to belong to the world */
  bool accepted; /* this loop has both ends of the connection */
  uint32_t pieces[MAX_CUTS], piece_count, next_piece; /* the sizes of the next reads */
  size_t before_exit; /* bytes that must be read before a child's exit is seen */
  size_t read_size;   /* of the one that is under way, or 0 */
} descriptor;

static descriptor *descriptor_at(list *node) { return CONTAINER_OF(node, descriptor, event.peers); }

static bool is_current(const scheduler *self, const descriptor *one) {
  const interest *interest = backend_interest(&self->loop->poller.backend, one->ready.key);
  return interest && interest->owner == one->watcher;
}

static descriptor *descriptor_of(const scheduler *self, int fd) {
  descriptor *found = self && (size_t)fd < self->fd_capacity ? self->by_fd[fd] : NULL;
  return found && is_current(self, found) ? found : NULL;
}

static bool reserve(scheduler *self, size_t fd) {
  size_t old = self->fd_capacity, capacity = 2 * fd + 32;
  if (fd < old) return true;
  descriptor **table = reallocarray(self->by_fd, capacity, sizeof(descriptor *));
  if (!table) return false;
  memset(table + old, 0, (capacity - old) * sizeof(descriptor *));
  self->by_fd = table;
  self->fd_capacity = capacity;
  return true;
}

/* Whether stdout has to wait depends on what it leads to, so it must not rename anything. */
static bool is_output(int fd) { return fd == 1 || fd == 2; }

static key_class class_of(const descriptor *one) {
  return one->watcher->kind == RONDO_KIND_TCP ? KEY_TCP : KEY_DESCRIPTOR;
}

/* Those that a scope finds open, such as a pool's, are named in the order in which it uses them. */
static void note_use(scheduler *self, descriptor *one) {
  if (one->scopes == self->scopes) return;
  one->scopes = self->scopes;
  one->deliveries = 0;
  if (one->server && request_would_begin(one->server)) one->server->request.key = 0;
  scheduler_inherit(self, &one->event.source, class_of(one));
}

void descriptors_add(rondo_loop *loop, watcher *watcher) {
  scheduler *self = scheduler_of(loop);
  if (!self || !watcher->kind || is_output(watcher->fd) || descriptor_of(self, watcher->fd)) return;
  descriptor *made = reserve(self, (size_t)watcher->fd) ? calloc(1, sizeof *made) : NULL;
  if (!made) return;
  made->watcher = watcher;
  made->ready.key = backend_key(&loop->poller.backend, watcher->fd);
  made->scopes = self->scopes;
  scheduler_begin(self, &made->event, class_of(made), watcher->kind);
  self->by_fd[watcher->fd] = made;
  list_append(&self->descriptors, &made->event.peers);
}

/* A server's end of a connection takes its turns with the client's, if this loop has that too. */
static void pair_with_client(scheduler *self, descriptor *served) {
  for (list *node = self->descriptors.next; node != &served->event.peers; node = node->next) {
    descriptor *client = descriptor_at(node);
    if (client->ports.own != served->ports.other || client->ports.other != served->ports.own)
      continue;
    client->accepted = served->accepted = true;
    source *own = &served->event.source;
    own->priority = priority_following(own->priority, client->event.source.priority);
  }
}

/* And a listener, with the most urgent client that waits for it. */
static void pair_with_backlog(scheduler *self, descriptor *listener) {
  priority most = 0;
  LIST_EACH (node, &self->descriptors) {
    const descriptor *client = descriptor_at(node);
    if (!client->accepted && client->ports.other && client->ports.other == listener->ports.own &&
        client->event.source.priority > most)
      most = client->event.source.priority;
  }
  source *own = &listener->event.source;
  if (most) own->priority = priority_following(own->priority, most);
}

void descriptors_inspect_new(scheduler *self) {
  LIST_EACH (node, &self->descriptors) {
    descriptor *each = descriptor_at(node);
    if (each->inspected || !is_current(self, each)) continue;
    each->inspected = true;
    each->medium = peer_inspect(each->watcher->fd, &each->ports);
    if (each->ports.other && each->event.source.priority) pair_with_client(self, each);
  }
}

static bool has_pieces_left(const descriptor *one) { return one->next_piece < one->piece_count; }

static void hold_next_event(scheduler *self, descriptor *one) {
  uint32_t key = one->event.source.key;
  if (one->server && one->server->request.key) key = one->server->request.key;
  event_hold(self, &one->event, RONDO_CHOICE_READY, mix(key, ~one->deliveries));
}

static void hold(scheduler *self, descriptor *one) {
  note_use(self, one);
  held_event *event = &one->event;
  event->action =
      (uint8_t)(one->ready.events & one->watcher->wanted & (RONDO_READABLE | RONDO_WRITABLE));
  if (one->medium == MEDIUM_LISTENER) {
    event->kind = RONDO_KIND_ACCEPT;
    pair_with_backlog(self, one);
  }
  if (list_linked(&event->link)) return;
  rondo_time hold_until = event->hold_until;
  hold_next_event(self, one);
  /* The pieces of one read share its delay. */
  if (has_pieces_left(one) && hold_until > this_world->now) event->hold_until = hold_until;
}

/* In the order of their requests, whenever they came. One that is awaited has not been seen yet. */
static void hold_answers(scheduler *self) {
  LIST_EACH (node, &self->servers) {
    server_link *link = server_link_at(node);
    descriptor *each = (descriptor *)link->connection;
    if (each->ready_in != self->gatherings) continue;
    if (link->state == REQUEST_OVERDUE && each->ready.events & RONDO_READABLE)
      link->state = REQUEST_NONE;
    if (link->state != REQUEST_AWAITED || list_linked(&each->event.link)) hold(self, each);
  }
}

static int by_descriptor(const void *one, const void *other) {
  return (int)((const ready_event *)one)->key - (int)((const ready_event *)other)->key;
}

void descriptors_hold(scheduler *self) {
  poller *poller = &self->loop->poller;
  ready_event *first = poller->ready + poller->ready_next,
              *end = poller->ready + poller->ready_count;
  /* The kernel lists them as they became ready, and only actors write in the same order each time.
   */
  if (self->has_spawned) qsort(first, (size_t)(end - first), sizeof *first, by_descriptor);
  self->gatherings++;
  poller->ready_count = poller->ready_next = 0;
  for (ready_event *ready = first; ready < end; ready++) {
    watcher *watcher = watcher_of(self->loop, *ready);
    descriptor *known = watcher ? descriptor_of(self, watcher->fd) : NULL;
    if (watcher && !known) poller->ready[poller->ready_count++] = *ready;
    if (!known) continue;
    known->ready.events = ready->events;
    known->ready_in = self->gatherings;
    if (!known->server) hold(self, known);
  }
  hold_answers(self);
  /* One that is closed may still be the source of a callback, if that is running the loop. */
  for (list *node = self->descriptors.next, *next; node != &self->descriptors; node = next) {
    next = node->next;
    descriptor *each = descriptor_at(node), **slot = &self->by_fd[(uint32_t)each->ready.key];
    if (each->ready_in != self->gatherings) list_remove(&each->event.link);
    if (is_current(self, each) || self->loop->observers.depth) continue;
    assert(!list_linked(&each->event.link));
    list_remove(node);
    if (*slot == each) *slot = NULL;
    server_link_destroy(self, each->server);
    free(each);
  }
}

bool descriptor_may_go(const scheduler *self, const held_event *event) {
  return watcher_of(self->loop, ((const descriptor *)event)->ready);
}

/* `value` is that of a RONDO_CHOICE_SPLIT. */
static void plan_pieces(descriptor *one, uint32_t value, uint32_t size) {
  one->next_piece = 0;
  one->pieces[0] = value - 1;
  one->piece_count = 1;
  if (value > 1) return;
  unsigned char *bytes = malloc(size);
  ssize_t seen = bytes ? recv(one->watcher->fd, bytes, size, MSG_PEEK | MSG_DONTWAIT) : 0;
  one->piece_count = seen > 0 ? cuts_find(bytes, (uint32_t)seen, one->pieces) : 0;
  free(bytes);
}

/* Where this machine's kernel could have ended the read, or 0: after a segment, or after the first
 * write of a child that is not on rondo. An actor can pause between its writes instead. */
static uint32_t first_cut(const scheduler *self, const descriptor *one, uint32_t size) {
  bool has_stranger = self->has_spawned && !(this_world->marks & RONDO_WORLD_SEVERAL);
  uint32_t end = size;
  if (one->medium == MEDIUM_TCP)
    end = peer_segment_size(one->watcher->fd);
  else if (size > ATOMIC_SOCKET_WRITE || (one->medium == MEDIUM_LOCAL && has_stranger))
    end = peer_first_write(one->watcher->fd, size);
  return end < size ? end : 0;
}

static bool may_cut_anywhere(const descriptor *one, uint32_t size) {
  if (format_from(2) && !(this_world->schedule.flags & RONDO_SCHEDULE_SPLIT)) return false;
  return one->medium != MEDIUM_LOCAL || size > ATOMIC_PIPE_WRITE;
}

static void choose_split(scheduler *self, descriptor *one, uint32_t size) {
  if (has_pieces_left(one) || !scheduler_chooses(self)) return;
  if (this_world->schedule.flags & RONDO_SCHEDULE_NO_SPLIT) return;
  if (size < 2 || one->medium == MEDIUM_OTHER) return;
  bool is_atomic = !may_cut_anywhere(one, size);
  uint32_t only_cut = is_atomic ? first_cut(self, one, size) : 0;
  if (is_atomic && !only_cut) return;
  rondo_choice split =
      choice_about(self, &one->event, RONDO_CHOICE_SPLIT, mix(one->event.key, SPLIT_SALT));
  split.amount = size;
  split.action = 0;
  if (choice_make(&split, only_cut ? 1 : size) && only_cut) split.value = only_cut + 1;
  if (split.value) plan_pieces(one, split.value, size);
  world_log(split);
}

static void finish_connect(scheduler *self, descriptor *one) {
  one->connects = false;
  if (!peer_is_outside(one->watcher->fd, one->medium)) return;
  one->server = server_link_create(self, &one->event, one->watcher->fd);
  if (!scheduler_chooses(self)) return;
  world_mark(RONDO_WORLD_OUTSIDE);
  date_keep_real();
}

void descriptor_release(scheduler *self, held_event *event, poll_event *next) {
  descriptor *one = (descriptor *)event;
  *next = (poll_event){POLL_DESCRIPTOR, one->ready.events, .watcher = one->watcher, .held = event};
  bool is_stream = event->kind == RONDO_KIND_TCP || event->kind == RONDO_KIND_PIPE;
  int size = 0;
  if (is_stream && event->action & RONDO_READABLE &&
      ioctl(one->watcher->fd, FIONREAD, &size) == 0 && size > 0) {
    next->events &= ~(unsigned)RONDO_HANG_UP; /* The end of the stream is an event of its own. */
    choose_split(self, one, size < LONGEST_READ ? (uint32_t)size : LONGEST_READ);
    if (has_pieces_left(one)) one->read_size = one->pieces[one->next_piece++];
  }
  size_t taken = one->read_size ? one->read_size : one->before_exit;
  one->before_exit -= taken < one->before_exit ? taken : one->before_exit;
  one->deliveries++;
  if (one->connects) finish_connect(self, one);
  self->chain_is_open = one->server;
}

void descriptor_delivered(scheduler *self, held_event *event, unsigned events) {
  descriptor *one = (descriptor *)event;
  one->read_size = 0;
  if (events == one->ready.events || has_pieces_left(one)) return;
  /* The end usually follows the last bytes at once, and so comes before the writer's exit. */
  hold_next_event(self, one);
  event->gathered = true;
  list_remove(&event->link);
  list_prepend(&self->held, &event->link);
}

size_t descriptors_read_size(rondo_loop *loop, int fd, size_t room) {
  const descriptor *one = descriptor_of(loop->scheduler, fd);
  return one && one->read_size && one->read_size < room ? one->read_size : room;
}

/* With other children, a pipe is known for this child's only if it has hung up. */
void descriptors_note_exit(scheduler *self, bool is_only_child) {
  LIST_EACH (node, &self->descriptors) {
    descriptor *each = descriptor_at(node);
    if (each->event.kind != RONDO_KIND_PIPE || !is_current(self, each)) continue;
    struct pollfd end = {each->watcher->fd, POLLRDHUP, 0};
    int size = 0;
    if ((is_only_child || poll(&end, 1, 0) > 0) && ioctl(end.fd, FIONREAD, &size) == 0)
      each->before_exit = (size_t)size;
  }
}

bool descriptors_precede_exit(const scheduler *self) {
  LIST_EACH (node, &self->descriptors) {
    const descriptor *each = descriptor_at(node);
    if (each->before_exit && is_current(self, each) && each->watcher->wanted & RONDO_READABLE)
      return true;
  }
  return false;
}

void descriptors_after_connect(rondo_loop *loop, int fd) {
  descriptor *one = descriptor_of(scheduler_of(loop), fd);
  if (one) one->connects = format_from(2);
}

size_t descriptors_take_write(rondo_loop *loop, int fd, const struct iovec *pieces, size_t count) {
  scheduler *self = scheduler_of(loop);
  descriptor *one = descriptor_of(self, fd);
  if (one) note_use(self, one);
  if (!one || !one->server) return 0;
  if (request_would_begin(one->server)) one->deliveries = 0;
  return request_take(self, one->server, pieces, count);
}

void descriptors_before_end(rondo_loop *loop, int fd, bool closes) {
  scheduler *self = scheduler_of(loop);
  descriptor *one = descriptor_of(self, fd);
  if (!one || !one->server) return;
  request_flush(self, one->server);
  if (!closes) return;
  server_link_destroy(self, one->server);
  one->server = NULL;
}

/* A terminal is opened again under another number. */
bool descriptor_writes_inside(int fd) {
  return (!is_output(fd) || peer_is_inside(fd, MEDIUM_LOCAL)) && !isatty(fd);
}

void descriptors_after_write(rondo_loop *loop, int fd) {
  scheduler *self = scheduler_of(loop);
  const descriptor *one = descriptor_of(self, fd);
  if (self && !(one && one->server) && descriptor_writes_inside(fd)) preemption_after_write(self);
}

bool descriptors_reach_outside(scheduler *self) {
  LIST_EACH (node, &self->descriptors) {
    descriptor *each = descriptor_at(node);
    if (!is_current(self, each) || !each->watcher->wanted || list_linked(&each->event.link))
      continue;
    int fd = each->watcher->fd;
    if (!each->inside) each->inside = peer_is_inside(fd, each->medium);
    if (!each->inside || (each->medium == MEDIUM_TCP && peer_has_bytes_under_way(fd))) return true;
  }
  const backend *backend = &self->loop->poller.backend;
  for (int fd = 1; is_output(fd) && (size_t)fd < backend->interest_count; fd++)
    if (backend->interests[fd].events && !peer_is_inside(fd, MEDIUM_LOCAL)) return true;
  return false;
}
