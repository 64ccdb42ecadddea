#include "http_request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BAD_REQUEST "400 Bad Request"

typedef struct text {
  const char *start, *end;
} text;

static size_t length(text text) { return (size_t)(text.end - text.start); }

static bool is(text text, const char *word) {
  return length(text) == strlen(word) && strncasecmp(text.start, word, length(text)) == 0;
}

static text trim(text text) {
  while (length(text) && isblank((unsigned char)text.start[0])) text.start++;
  while (length(text) && isblank((unsigned char)text.end[-1])) text.end--;
  return text;
}

/* Cuts off what comes before the separator, or all if there is none. */
static text cut(text *rest, char separator) {
  const char *found = memchr(rest->start, separator, length(*rest));
  text before = {rest->start, found ? found : rest->end};
  rest->start = found ? found + 1 : rest->end;
  return before;
}

static http_event refuse(http_parser *parser, const char *status) {
  parser->refusal = status;
  return HTTP_REFUSED;
}

static http_event read_request_line(http_parser *parser, text line) {
  text method = cut(&line, ' '), target = cut(&line, ' ');
  bool is_1_0 = is(line, "HTTP/1.0");
  if (!length(method) || !length(target) || !(is_1_0 || is(line, "HTTP/1.1")))
    return refuse(parser, BAD_REQUEST);
  parser->request =
      (http_request){.is_head = is(method, "HEAD"), .is_1_0 = is_1_0, .keep_alive = !is_1_0};
  parser->state = HTTP_IN_HEADERS;
  return HTTP_NEEDS_MORE;
}

static bool read_content_length(http_request *request, text value) {
  if (request->has_length || !length(value) || length(value) > 18) return false;
  request->has_length = true;
  for (const char *digit = value.start; digit < value.end; digit++) {
    if (!isdigit((unsigned char)*digit)) return false;
    request->body_left = request->body_left * 10 + (uint64_t)(*digit - '0');
  }
  return true;
}

static void read_connection_options(http_request *request, text options) {
  while (length(options)) {
    text option = trim(cut(&options, ','));
    if (is(option, request->is_1_0 ? "keep-alive" : "close")) request->keep_alive = request->is_1_0;
  }
}

static http_event read_header(http_parser *parser, text line) {
  http_request *request = &parser->request;
  text name = cut(&line, ':'), value = trim(line);
  if (name.end == line.end || !length(name) || length(trim(name)) != length(name))
    return refuse(parser, BAD_REQUEST);
  if (is(name, "Transfer-Encoding")) return refuse(parser, "411 Length Required");
  if (is(name, "Content-Length") && !read_content_length(request, value))
    return refuse(parser, BAD_REQUEST);
  if (is(name, "Connection")) read_connection_options(request, value);
  if (is(name, "Expect")) request->expects_continue = !request->is_1_0 && is(value, "100-continue");
  return HTTP_NEEDS_MORE;
}

static http_event read_line(http_parser *parser, text line) {
  if (length(line) && line.end[-1] == '\r') line.end--;
  if (parser->state == HTTP_AT_START)
    return length(line) ? read_request_line(parser, line) : HTTP_NEEDS_MORE;
  if (length(line)) return read_header(parser, line);
  parser->head_size = 0;
  parser->state = parser->request.body_left ? HTTP_IN_BODY : HTTP_AT_START;
  if (parser->state == HTTP_AT_START) return HTTP_REQUEST;
  return parser->request.expects_continue ? HTTP_EXPECTS_CONTINUE : HTTP_NEEDS_MORE;
}

static http_event skip_body(http_parser *parser, const char **data, const char *end) {
  uint64_t available = (uint64_t)(end - *data), *left = &parser->request.body_left;
  uint64_t skipped = available < *left ? available : *left;
  *data += skipped;
  *left -= skipped;
  if (*left) return HTTP_NEEDS_MORE;
  parser->state = HTTP_AT_START;
  return HTTP_REQUEST;
}

http_event http_parse(http_parser *parser, const char **data, const char *end) {
  if (parser->state == HTTP_IN_BODY) return skip_body(parser, data, end);
  text rest = {*data, end}, line = cut(&rest, '\n');
  bool complete = line.end != end;
  *data = rest.start;
  parser->head_size += length(line) + complete;
  if (parser->head_size > HTTP_MAX_HEAD)
    return refuse(parser, "431 Request Header Fields Too Large");
  if (complete && !parser->partial) return read_line(parser, line);

  char *joined = realloc(parser->partial, parser->partial_size + length(line));
  if (!joined) return refuse(parser, "503 Service Unavailable");
  memcpy(joined + parser->partial_size, line.start, length(line));
  parser->partial = joined;
  parser->partial_size += length(line);
  if (!complete) return HTTP_NEEDS_MORE;
  http_event event = read_line(parser, (text){joined, joined + parser->partial_size});
  http_parser_free(parser);
  return event;
}

void http_parser_free(http_parser *parser) {
  free(parser->partial);
  parser->partial = NULL;
  parser->partial_size = 0;
}
