/* Every host here is numeric or in /etc/hosts, so no name server is asked. */
#include <string.h>

#include "support/uv_fixture.h"

static const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};

static void log_addresses(uv_getaddrinfo_t *request, int status, struct addrinfo *answers) {
  char host[64] = "";
  assert_ptr_equal(answers, request->addrinfo);
  if (answers) assert_ok(uv_ip_name(answers->ai_addr, host, sizeof host));
  log_event("%s", status ? uv_err_name(status) : host);
  uv_freeaddrinfo(answers);
}

static void assert_lookup(uv_loop_t *loop, const char *host, const char *service,
                          struct addrinfo hints, const char *expected) {
  uv_getaddrinfo_t request;
  int status = uv_getaddrinfo(loop, &request, NULL, host, service, &hints);
  log_addresses(&request, status, request.addrinfo);
  assert_log(expected);
  assert_ok(uv_getaddrinfo(loop, &request, log_addresses, host, service, &hints));
  memset(&hints, 0xdb, sizeof hints);
  assert_ok(uv_run(loop, UV_RUN_DEFAULT));
  assert_log(expected);
}

static void getaddrinfo_gives_addresses_or_the_resolvers_error(void **state) {
  assert_lookup(*state, "localhost", NULL, (struct addrinfo){.ai_family = AF_INET}, "127.0.0.1");
  assert_lookup(*state, NULL, "80", (struct addrinfo){.ai_family = AF_INET6}, "::1");
  assert_lookup(*state, "127．0．0．1", "80", numeric, "127.0.0.1");
  assert_lookup(*state, "not a number", NULL, numeric, "EAI_NONAME");
  assert_lookup(*state, "::1", "no-such-service", numeric, "EAI_SERVICE");
}

static void getaddrinfo_refuses_what_is_no_name(void **state) {
  uv_getaddrinfo_t request;
  assert_int_equal(uv_getaddrinfo(*state, &request, NULL, NULL, NULL, NULL), UV_EINVAL);
  assert_int_equal(uv_getaddrinfo(*state, &request, NULL, "\xff", NULL, &numeric), UV_EINVAL);
}

static void log_names(uv_getnameinfo_t *request, int status, const char *host,
                      const char *service) {
  (void)request;
  log_event("%d %s %s", status, host, service);
}

static void getnameinfo_gives_host_and_service(void **state) {
  const int flags = NI_NUMERICHOST | NI_NUMERICSERV;
  uv_getnameinfo_t request;
  struct sockaddr_in6 address;
  const struct sockaddr *any = (const struct sockaddr *)&address;
  assert_ok(uv_ip6_addr("::1", 8080, &address));
  assert_ok(uv_getnameinfo(*state, &request, NULL, any, flags));
  assert_string_equal(request.service, "8080");
  assert_ok(uv_getnameinfo(*state, &request, log_names, any, flags));
  address.sin6_family = AF_UNIX;
  assert_ok(uv_run(*state, UV_RUN_DEFAULT));
  assert_log("0 ::1 8080");
  assert_int_equal(uv_getnameinfo(*state, &request, log_names, any, flags), UV_EINVAL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(getaddrinfo_gives_addresses_or_the_resolvers_error),
      uv_test(getaddrinfo_refuses_what_is_no_name),
      uv_test(getnameinfo_gives_host_and_service),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
