/* Name lookup in both directions, by the C library's resolver. Lookups have a lane of their own in
 * the pool, so a slow one holds up no file operation, and exit does not wait for it.
 *
 * Callbacks run in poll. Beside -ECANCELED and the system's own errors, they may get -ENOENT (no
 * such name), -ENODATA (the name has no address of that family), -EAGAIN (no answer for now) or
 * -EIO (the name server failed). */
#ifndef RONDO_LOOKUP_H
#define RONDO_LOOKUP_H

#include <rondo/address.h>
#include <rondo/types.h>

/* `count` is at least 1, or a negative errno. The addresses are in the order in which to try them,
 * and are good until the callback returns. */
typedef void (*rondo_addresses_fn)(void *context, int count, const rondo_address *addresses);

/* `host` is NULL after an error, and is good until the callback returns. */
typedef void (*rondo_host_fn)(void *context, int status, const char *host);

/* Finds the addresses of a name in UTF-8 or of a numeric host, and gives each of them `port`.
 * `family` is AF_INET, AF_INET6 or AF_UNSPEC for both. -EINVAL for a host that rondo_host_to_ascii
 * refuses, or a port outside 0 to 65535. */
RONDO_API rondo_id rondo_lookup(rondo_loop *loop, const char *host, int port, int family,
                                rondo_addresses_fn fn, void *context);

/* Finds the name of an address. */
RONDO_API rondo_id rondo_lookup_host(rondo_loop *loop, const rondo_address *address,
                                     rondo_host_fn fn, void *context);

/* Writes a name as DNS has it, with Punycode for each label that is not ASCII: "bücher.example"
 * becomes "xn--bcher-kva.example". Case is kept. -EINVAL if the name is empty, is not UTF-8, or is
 * too long for RONDO_NAME_SIZE bytes. */
#define RONDO_NAME_SIZE 256
RONDO_API int rondo_host_to_ascii(const char *host, char ascii[RONDO_NAME_SIZE]);

#endif
