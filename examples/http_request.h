/* Finds where HTTP/1.x requests end in a stream of bytes, however it is split into reads. Bodies
 * are skipped; a chunked one is refused. */
#ifndef HTTP_REQUEST_H
#define HTTP_REQUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HTTP_MAX_HEAD = 16 * 1024 };

typedef struct http_request {
  bool is_head, is_1_0, keep_alive, expects_continue, has_length;
  uint64_t body_left;
} http_request;

/* Zeroed, it is ready for use. It holds memory only while a line is split across reads. */
typedef struct http_parser {
  enum { HTTP_AT_START, HTTP_IN_HEADERS, HTTP_IN_BODY } state;
  size_t head_size;
  char *partial;
  size_t partial_size;
  http_request request;
  const char *refusal; /* a status, such as "400 Bad Request" */
} http_parser;

typedef enum http_event {
  HTTP_NEEDS_MORE,
  HTTP_EXPECTS_CONTINUE,
  HTTP_REQUEST, /* `request` is complete */
  HTTP_REFUSED, /* `refusal` says why; the stream is of no more use */
} http_event;

/* Takes at least one byte, at most a line or a body, and moves `*data` past what it took. */
http_event http_parse(http_parser *parser, const char **data, const char *end);

void http_parser_free(http_parser *parser);

#endif
