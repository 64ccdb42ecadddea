/* uv_getaddrinfo_t and uv_getnameinfo_t. */
#include <errno.h>
#include <string.h>

#include "host.h"
#include "request.h"

static int status_from(int resolver_error) {
  static const int pairs[][2] = {
      {0, 0},
      {EAI_ADDRFAMILY, UV_EAI_ADDRFAMILY},
      {EAI_AGAIN, UV_EAI_AGAIN},
      {EAI_BADFLAGS, UV_EAI_BADFLAGS},
      {EAI_CANCELED, UV_EAI_CANCELED},
      {EAI_FAMILY, UV_EAI_FAMILY},
      {EAI_MEMORY, UV_EAI_MEMORY},
      {EAI_NODATA, UV_EAI_NODATA},
      {EAI_NONAME, UV_EAI_NONAME},
      {EAI_OVERFLOW, UV_EAI_OVERFLOW},
      {EAI_SERVICE, UV_EAI_SERVICE},
      {EAI_SOCKTYPE, UV_EAI_SOCKTYPE},
  };
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
    if (pairs[i][0] == resolver_error) return pairs[i][1];
  return resolver_error == EAI_SYSTEM && errno ? -errno : UV_EAI_FAIL;
}

/* The copies of uv_getaddrinfo's arguments, in one block. */
typedef struct question {
  struct addrinfo hints;
  char host[RONDO_NAME_SIZE];
  char service[];
} question;

/* The first of the private fields is free, since the job is elsewhere. */
static question **question_of(uv_getaddrinfo_t *request) { return (question **)&request->work_req; }

static int keep_question(uv_getaddrinfo_t *request, const char *host, const char *service,
                         const struct addrinfo *hints) {
  size_t service_size = service ? strlen(service) + 1 : 0;
  question *copy = *question_of(request) = host_malloc(sizeof *copy + service_size);
  if (!copy) return UV_ENOMEM;
  request->hints = hints ? memcpy(&copy->hints, hints, sizeof *hints) : NULL;
  request->hostname = host ? memcpy(copy->host, host, strlen(host) + 1) : NULL;
  request->service = service ? memcpy(copy->service, service, service_size) : NULL;
  return 0;
}

static void drop_question(uv_getaddrinfo_t *request) {
  host_free(*question_of(request));
  request->hints = NULL;
  request->hostname = request->service = NULL;
}

static void find_addresses(void *job) {
  uv_getaddrinfo_t *request = job_request(job);
  request->retcode = status_from(
      getaddrinfo(request->hostname, request->service, request->hints, &request->addrinfo));
}

static void report_addresses(void *job, int status) {
  uv_getaddrinfo_t *request = job_request(job);
  drop_question(request);
  if (status) request->retcode = UV_EAI_CANCELED;
  NAME_CALLBACK(request, request->cb);
  request->cb(request, request->retcode, request->addrinfo);
}

int uv_getaddrinfo(uv_loop_t *loop, uv_getaddrinfo_t *request, uv_getaddrinfo_cb callback,
                   const char *host, const char *service, const struct addrinfo *hints) {
  if (!request || (!host && !service) || (callback && !loop)) return UV_EINVAL;
  char ascii[RONDO_NAME_SIZE];
  int status = host ? rondo_host_to_ascii(host, ascii) : 0;
  if (!status) status = keep_question(request, host ? ascii : NULL, service, hints);
  if (status) return status;
  request->type = UV_GETADDRINFO;
  request->loop = loop;
  request->cb = callback;
  request->addrinfo = NULL;
  request->retcode = 0;
  if (callback) {
    status = rondo_lookup_start(inner_loop(loop), request_job(request), find_addresses,
                                report_addresses);
    if (!status) return 0;
  } else {
    find_addresses(request_job(request));
    status = request->retcode;
  }
  drop_question(request);
  return status;
}

static void find_names(void *job) {
  uv_getnameinfo_t *request = job_request(job);
  const rondo_address *address = (const rondo_address *)&request->storage;
  request->retcode = status_from(getnameinfo(&address->any, rondo_address_length(address),
                                             request->host, sizeof request->host, request->service,
                                             sizeof request->service, request->flags));
}

static void report_names(void *job, int status) {
  uv_getnameinfo_t *request = job_request(job);
  if (status) request->retcode = UV_EAI_CANCELED;
  bool found = !request->retcode;
  NAME_CALLBACK(request, request->getnameinfo_cb);
  request->getnameinfo_cb(request, request->retcode, found ? request->host : NULL,
                          found ? request->service : NULL);
}

int uv_getnameinfo(uv_loop_t *loop, uv_getnameinfo_t *request, uv_getnameinfo_cb callback,
                   const struct sockaddr *address, int flags) {
  if (!request || !address || (callback && !loop)) return UV_EINVAL;
  if (address->sa_family != AF_INET && address->sa_family != AF_INET6) return UV_EINVAL;
  memcpy(&request->storage, address,
         address->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6));
  request->type = UV_GETNAMEINFO;
  request->loop = loop;
  request->getnameinfo_cb = callback;
  request->flags = flags;
  request->retcode = 0;
  if (callback)
    return rondo_lookup_start(inner_loop(loop), request_job(request), find_names, report_names);
  find_names(request_job(request));
  return request->retcode;
}
