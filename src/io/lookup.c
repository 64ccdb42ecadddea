/* DNS lookups. getaddrinfo and getnameinfo block, so each lookup is a job on the pool. The loop's
 * thread fills in the request, a pool thread owns it while it writes the answer, and the loop's
 * thread then calls the user and frees it. */
#include <netdb.h>
#include <rondo/lookup.h>
#include <stdio.h>
#include <string.h>

#include "loop/dispatch.h"
#include "loop/loop.h"
#include "pool/named_job.h"

typedef struct address_lookup {
  named_job named;
  rondo_addresses_fn fn;
  int family, count;
  rondo_address *found;
  char port[8], host[RONDO_NAME_SIZE];
} address_lookup;

typedef struct host_lookup {
  named_job named;
  rondo_host_fn fn;
  rondo_address address;
  int status;
  char host[NI_MAXHOST];
} host_lookup;

int rondo_lookup_start(rondo_loop *loop, rondo_job *job, rondo_fn work, rondo_status_fn done) {
  return job_start(loop, job, JOB_LOOKUP, RONDO_KIND_LOOKUP, work, done);
}

static int status_from(int resolver_error) {
  switch (resolver_error) {
    case 0:
      return 0;
    case EAI_NONAME:
      return -ENOENT;
    case EAI_NODATA:
    case EAI_ADDRFAMILY:
      return -ENODATA;
    case EAI_AGAIN:
      return -EAGAIN;
    case EAI_MEMORY:
      return -ENOMEM;
    case EAI_SYSTEM:
      return errno ? -errno : -EIO;
    default:
      return -EIO;
  }
}

static int collect_addresses(const struct addrinfo *answers, rondo_address **found) {
  int count = 0;
  for (const struct addrinfo *answer = answers; answer; answer = answer->ai_next) count++;
  if (!count) return -ENODATA;
  rondo_address *next = *found = calloc(count, sizeof *next);
  if (!next) return -ENOMEM;
  for (const struct addrinfo *answer = answers; answer; answer = answer->ai_next)
    memcpy(next++, answer->ai_addr, answer->ai_addrlen);
  return count;
}

/* The hints name a socket type, or getaddrinfo would return each address once for each type. */
static void find_addresses(void *job) {
  address_lookup *lookup = job;
  struct addrinfo *answers = NULL;
  struct addrinfo hints = {
      .ai_flags = AI_NUMERICSERV, .ai_family = lookup->family, .ai_socktype = SOCK_STREAM};
  lookup->count = status_from(getaddrinfo(lookup->host, lookup->port, &hints, &answers));
  if (lookup->count < 0) return;
  lookup->count = collect_addresses(answers, &lookup->found);
  freeaddrinfo(answers);
}

static void report_addresses(void *job, int status) {
  address_lookup *lookup = job;
  named_job_end(&lookup->named);
  callback_is(lookup->named.job.loop, (callback_code)lookup->fn);
  lookup->fn(lookup->named.context, status ? status : lookup->count, lookup->found);
  free(lookup->found);
  free(lookup);
}

rondo_id rondo_lookup(rondo_loop *loop, const char *host, int port, int family,
                      rondo_addresses_fn fn, void *context) {
  int status = fn && port >= 0 && port <= UINT16_MAX ? loop_check(loop) : -EINVAL;
  if (status) return status;
  if (family != AF_UNSPEC && family != AF_INET && family != AF_INET6) return -EAFNOSUPPORT;
  address_lookup wanted = {{.loop = loop, .context = context}, .fn = fn, .family = family};
  status = rondo_host_to_ascii(host, wanted.host);
  if (status) return status;
  (void)snprintf(wanted.port, sizeof wanted.port, "%d", port);
  address_lookup *lookup = malloc(sizeof *lookup);
  if (!lookup) return -ENOMEM;
  *lookup = wanted;
  return named_job_start(&lookup->named, rondo_lookup_start, find_addresses, report_addresses);
}

static void find_host(void *job) {
  host_lookup *lookup = job;
  lookup->status =
      status_from(getnameinfo(&lookup->address.any, rondo_address_length(&lookup->address),
                              lookup->host, sizeof lookup->host, NULL, 0, NI_NAMEREQD));
}

static void report_host(void *job, int status) {
  host_lookup *lookup = job;
  named_job_end(&lookup->named);
  if (!status) status = lookup->status;
  callback_is(lookup->named.job.loop, (callback_code)lookup->fn);
  lookup->fn(lookup->named.context, status, status ? NULL : lookup->host);
  free(lookup);
}

rondo_id rondo_lookup_host(rondo_loop *loop, const rondo_address *address, rondo_host_fn fn,
                           void *context) {
  int status = fn && address ? loop_check(loop) : -EINVAL;
  if (status) return status;
  if (address->any.sa_family != AF_INET && address->any.sa_family != AF_INET6) return -EAFNOSUPPORT;
  host_lookup *lookup = malloc(sizeof *lookup);
  if (!lookup) return -ENOMEM;
  *lookup = (host_lookup){{.loop = loop, .context = context}, .fn = fn, .address = *address};
  return named_job_start(&lookup->named, rondo_lookup_start, find_host, report_host);
}
