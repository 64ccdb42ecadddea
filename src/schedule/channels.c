/* Descriptors in a world: when each is seen to be ready, and how its bytes are split into reads. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "schedule/cuts.h"
#include "schedule/hash.h"
#include "schedule/peer.h"
#include "schedule/scheduler.h"

enum {
  SPLIT_SALT = 1,
  LONGEST_READ = 65536,
  PAUSE_NS = 20000,
};

typedef struct channel {
  offer offer;
  list link;
  watcher *watcher;
  uint64_t key;      /* the back end's, which changes when the watcher lets go */
  uint64_t ready_in; /* the last poll that found it */
  unsigned events, deliveries;
  medium medium;
  ports ports;
  bool enrolled, inside, accepted;
  uint32_t pieces[MAX_CUTS], piece_count, next_piece;
  size_t read_size;
} channel;

static bool is_current(const scheduler *self, const channel *channel) {
  const interest *interest = backend_interest(&self->loop->poller.backend, channel->key);
  return interest && interest->owner == channel->watcher;
}

static channel *channel_of(const scheduler *self, int fd) {
  channel *found = (size_t)fd < self->channel_capacity ? self->channels[fd] : NULL;
  return found && is_current(self, found) ? found : NULL;
}

static bool reserve(scheduler *self, size_t fd) {
  size_t old = self->channel_capacity, capacity = 2 * fd + 32;
  if (fd < old) return true;
  channel **table = reallocarray(self->channels, capacity, sizeof(channel *));
  if (!table) return false;
  memset(table + old, 0, (capacity - old) * sizeof(channel *));
  self->channels = table;
  self->channel_capacity = capacity;
  return true;
}

/* Whether stdout has to wait depends on what it leads to, so it must not rename anything. */
static bool is_output(int fd) { return fd == 1 || fd == 2; }

void schedule_watch(rondo_loop *loop, watcher *watcher) {
  scheduler *self = scheduler_of(loop);
  if (!self || !watcher->kind || is_output(watcher->fd) || channel_of(self, watcher->fd)) return;
  channel *made = reserve(self, (size_t)watcher->fd) ? calloc(1, sizeof *made) : NULL;
  if (!made) return;
  made->watcher = watcher;
  made->key = backend_key(&loop->poller.backend, watcher->fd);
  made->read_size = SIZE_MAX;
  scheduler_begin(self, &made->offer, watcher->kind == RONDO_KIND_TCP ? KEY_TCP : KEY_DESCRIPTOR,
                  watcher->kind);
  self->channels[watcher->fd] = made;
  list_append(&self->all_channels, &made->link);
}

/* A server's end of a connection takes its turns with the client's, if this loop has that too. */
static void pair_with_client(scheduler *self, channel *served) {
  LIST_EACH (node, &self->all_channels) {
    channel *client = CONTAINER_OF(node, channel, link);
    if (client == served) return;
    if (client->ports.own != served->ports.other || client->ports.other != served->ports.own)
      continue;
    client->accepted = served->accepted = true;
    source *own = &served->offer.source;
    own->priority = strategy_follow(own->priority, client->offer.source.priority);
  }
}

/* And a listener, with the most urgent client that waits for it. */
static void pair_with_backlog(scheduler *self, channel *listener) {
  priority most = 0;
  LIST_EACH (node, &self->all_channels) {
    const channel *client = CONTAINER_OF(node, channel, link);
    if (!client->accepted && client->ports.other && client->ports.other == listener->ports.own &&
        client->offer.source.priority > most)
      most = client->offer.source.priority;
  }
  source *own = &listener->offer.source;
  if (most) own->priority = strategy_follow(own->priority, most);
}

void channels_enrol(scheduler *self) {
  LIST_EACH (node, &self->all_channels) {
    channel *each = CONTAINER_OF(node, channel, link);
    if (each->enrolled || !is_current(self, each)) continue;
    each->enrolled = true;
    each->medium = peer_enrol(each->watcher->fd, &each->ports);
    if (each->ports.other && each->offer.source.priority) pair_with_client(self, each);
  }
}

bool channel_offer(scheduler *self, watcher *watcher, unsigned events) {
  channel *ready = channel_of(self, watcher->fd);
  if (!ready) return false;
  ready->events = events;
  ready->ready_in = self->polls;
  offer *offer = &ready->offer;
  offer->action = (uint8_t)(events & watcher->wanted & (RONDO_READABLE | RONDO_WRITABLE));
  if (ready->medium == MEDIUM_LISTENER) {
    offer->kind = RONDO_KIND_ACCEPT;
    pair_with_backlog(self, ready);
  }
  if (list_linked(&offer->link)) return true;
  rondo_time limit = offer->limit;
  offer_add(self, offer, RONDO_CHOICE_READY, mix(offer->source.key, ~ready->deliveries));
  /* The pieces of one read share its delay. */
  if (ready->next_piece < ready->piece_count && limit > this_world->now) offer->limit = limit;
  return true;
}

static void release(scheduler *self, channel *channel) {
  list_remove(&channel->offer.link);
  list_remove(&channel->link);
  if (self->channels[(uint32_t)channel->key] == channel)
    self->channels[(uint32_t)channel->key] = NULL;
  free(channel);
}

void channels_withdraw_unready(scheduler *self) {
  for (list *node = self->all_channels.next, *next; node != &self->all_channels; node = next) {
    next = node->next;
    channel *each = CONTAINER_OF(node, channel, link);
    if (!is_current(self, each) && !self->loop->observers.depth)
      release(self, each);
    else if (each->ready_in != self->polls)
      list_remove(&each->offer.link);
  }
}

bool channel_is_eligible(const scheduler *self, const offer *offer) {
  const channel *ready = (const channel *)offer;
  return watcher_of(self->loop, (ready_event){ready->key, ready->events});
}

static void plan_pieces(channel *ready, uint32_t value, uint32_t size) {
  ready->next_piece = 0;
  if (value > 1) {
    ready->pieces[0] = value - 1;
    ready->piece_count = 1;
    return;
  }
  unsigned char *bytes = malloc(size);
  ssize_t seen = bytes ? recv(ready->watcher->fd, bytes, size, MSG_PEEK | MSG_DONTWAIT) : 0;
  ready->piece_count = seen > 0 ? cuts_find(bytes, (uint32_t)seen, ready->pieces) : 0;
  free(bytes);
}

/* An actor's writes are told apart as it makes them. A child that is not on rondo has run on. */
static uint32_t find_seam(const scheduler *self, const channel *ready, uint32_t size) {
  if (!self->has_spawned || this_world->marks & RONDO_WORLD_SEVERAL) return 0;
  uint32_t seam = peer_first_write(ready->watcher->fd, size);
  return seam < size ? seam : 0;
}

static void choose_split(scheduler *self, channel *ready, uint32_t size) {
  if (ready->next_piece < ready->piece_count || !scheduler_chooses(self)) return;
  if (this_world->schedule.flags & RONDO_SCHEDULE_NO_SPLIT) return;
  if (size < 2 || ready->medium == MEDIUM_OTHER) return;
  bool is_atomic = ready->medium == MEDIUM_LOCAL && size <= ATOMIC_PIPE_WRITE;
  uint32_t seam = is_atomic ? find_seam(self, ready, size) : 0;
  if (is_atomic && !seam) return;
  const offer *offer = &ready->offer;
  uint32_t key = mix(offer->key, SPLIT_SALT), value = strategy_split(key, size);
  if (value > size) value = 0;
  if (value && seam) value = seam + 1;
  if (value) plan_pieces(ready, value, size);
  world_log((rondo_choice){.key = key,
                           .value = value,
                           .source = offer->source.key,
                           .place = offer->source.place,
                           .amount = size,
                           .type = RONDO_CHOICE_SPLIT,
                           .kind = offer->kind,
                           .flags = value < (seam ? 1 : size) ? RONDO_CHOICE_HAS_NEXT : 0,
                           .actor = self->actor->key});
}

static bool is_stream_kind(rondo_kind kind) {
  return kind == RONDO_KIND_TCP || kind == RONDO_KIND_PIPE;
}

/* It usually follows the last bytes at once, and so comes before the writer's exit. */
static void offer_end(scheduler *self, channel *ended) {
  offer *offer = &ended->offer;
  offer_add(self, offer, RONDO_CHOICE_READY, mix(offer->source.key, ~ended->deliveries));
  offer->ripe = true;
  list_remove(&offer->link);
  list_prepend(&self->offers, &offer->link);
}

void channel_deliver(scheduler *self, offer *offer) {
  channel *ready = (channel *)offer;
  watcher *watcher = ready->watcher;
  unsigned events = ready->events;
  int size = 0;
  if (is_stream_kind(offer->kind) && offer->action & RONDO_READABLE &&
      ioctl(watcher->fd, FIONREAD, &size) == 0 && size > 0) {
    /* The end of the stream is an event of its own. */
    events &= ~(unsigned)RONDO_HANG_UP;
    choose_split(self, ready, size < LONGEST_READ ? (uint32_t)size : LONGEST_READ);
    if (ready->next_piece < ready->piece_count)
      ready->read_size = ready->pieces[ready->next_piece++];
  }
  ready->deliveries++;
  scheduler_enter(self, &offer->source);
  watcher_run(self->loop, watcher, events);
  ready->read_size = SIZE_MAX;
  if (events != ready->events && ready->next_piece == ready->piece_count) offer_end(self, ready);
}

size_t schedule_read_size(rondo_loop *loop, int fd, size_t room) {
  const channel *reading = channel_of(loop->scheduler, fd);
  return reading && reading->read_size < room ? reading->read_size : room;
}

/* So the reader may see this write apart from the next, and act before the writer goes on. */
void schedule_after_write(rondo_loop *loop, int fd) {
  scheduler *self = scheduler_of(loop);
  if (!self || !actor_has_company(self->actor)) return;
  /* A terminal is opened again under another number. */
  if ((is_output(fd) && !peer_is_inside(fd, MEDIUM_LOCAL)) || isatty(fd)) return;
  if (!scheduler_flip(self, scheduler_next_key(self, KEY_PAUSE), RONDO_CHOICE_PAUSE, 0)) return;
  this_world->news++;
  baton_wait(actor_self(), (wish){this_world->now + PAUSE_NS, RONDO_NEVER, .deaf = true}, -1);
}

bool channels_reach_outside(scheduler *self) {
  channels_enrol(self);
  LIST_EACH (node, &self->all_channels) {
    channel *each = CONTAINER_OF(node, channel, link);
    if (!is_current(self, each) || !each->watcher->wanted || list_linked(&each->offer.link))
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

void channels_destroy(scheduler *self) {
  for (list *node; (node = list_shift(&self->all_channels));)
    free(CONTAINER_OF(node, channel, link));
  free(self->channels);
}
