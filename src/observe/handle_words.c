#include "observe/handle_words.h"

#include <rondo.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>

#include "io/stream.h"

typedef struct address_text {
  char text[sizeof(struct sockaddr_un) + 16];
} address_text;

/* "" if there is none. */
static address_text address_in_words(const rondo_handle *handle, bool of_peer) {
  address_text words = {""};
  union {
    struct sockaddr any;
    rondo_address internet;
    struct sockaddr_un local;
  } address = {0};
  socklen_t length = sizeof address;
  int fd = rondo_handle_fd(handle);
  if (of_peer ? getpeername(fd, &address.any, &length) : getsockname(fd, &address.any, &length))
    return words;
  char host[80];
  const char *path = address.local.sun_path;
  int room = (int)sizeof address.local.sun_path;
  if (address.any.sa_family == AF_UNIX && *path)
    snprintf(words.text, sizeof words.text, "%.*s", room, path);
  else if (address.any.sa_family == AF_UNIX && path[1])
    snprintf(words.text, sizeof words.text, "@%.*s", room - 1, path + 1);
  else if (rondo_address_host(&address.internet, host, sizeof host) >= 0)
    snprintf(words.text, sizeof words.text, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host,
             rondo_address_port(&address.internet));
  return words;
}

static void stream_in_words(const rondo_handle *handle, char *text, size_t size) {
  static const char *const standard[] = {"stdin", "stdout", "stderr"};
  const char *kind = rondo_kind_name(handle->type->kind);
  address_text own = address_in_words(handle, false), peer = address_in_words(handle, true);
  int fd = rondo_handle_fd(handle);
  if (((const stream *)handle)->listening)
    snprintf(text, size, "%s server on %s", kind, own.text);
  else if (*peer.text)
    snprintf(text, size, "%s connection with %s", kind, peer.text);
  else if (fd >= 0 && fd <= 2)
    snprintf(text, size, "%s (%s)", kind, standard[fd]);
  else
    snprintf(text, size, "%s (fd %d)", kind, fd);
}

void handle_in_words(const rondo_handle *handle, char *text, size_t size) {
  rondo_kind kind = handle->type->kind;
  if (is_stream(handle))
    stream_in_words(handle, text, size);
  else if (kind == RONDO_KIND_UDP)
    snprintf(text, size, "udp socket on %s", address_in_words(handle, false).text);
  else if (kind == RONDO_KIND_PROCESS)
    snprintf(text, size, "child process %d", rondo_process_pid(handle));
  else if (kind == RONDO_KIND_FILE_WATCH)
    snprintf(text, size, "file watch of %s", rondo_file_watch_path(handle));
  else if (kind == RONDO_KIND_FILE_POLL)
    snprintf(text, size, "file poll of %s", rondo_file_poll_path(handle));
  else if (kind == RONDO_KIND_WAKEUP)
    snprintf(text, size, "wake-up or message port");
  else if (kind == RONDO_KIND_WATCH)
    snprintf(text, size, "watch of fd %d", rondo_handle_fd(handle));
  else
    snprintf(text, size, "%s", rondo_kind_name(kind));
}
