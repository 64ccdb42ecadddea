/* Every name here is numeric or in /etc/hosts, so no name server is asked. */
#include <errno.h>
#include <string.h>

#include "support/loop_fixture.h"

static void log_addresses(void *loop, int count, const rondo_address *addresses) {
  assert_int_equal(rondo_loop_phase(loop), RONDO_PHASE_POLL);
  char host[RONDO_HOST_SIZE];
  if (count < 0) {
    log_event("%s", strerrorname_np(-count));
    return;
  }
  assert_ok(rondo_address_host(addresses, host, sizeof host));
  log_event("%s/%d", host, rondo_address_port(addresses));
}

static void assert_lookup(rondo_loop *loop, const char *host, int family, const char *expected) {
  rondo_id id = rondo_lookup(loop, host, 80, family, log_addresses, loop);
  assert_ok(id);
  assert_ok(rondo_run(loop));
  assert_log(expected);
  assert_int_equal(rondo_cancel(loop, id), -ENOENT);
}

static void a_name_gives_addresses_with_the_port(void **state) {
  assert_lookup(*state, "localhost", AF_INET, "127.0.0.1/80");
  assert_lookup(*state, "::1", AF_UNSPEC, "::1/80");
  assert_lookup(*state, "127。0。0。1", AF_UNSPEC, "127.0.0.1/80");
#ifdef __GLIBC__ /* musl has told this from an unknown name only since 1.2.4. */
  assert_lookup(*state, "::1", AF_INET, "ENODATA");
#endif
}

static void log_host(void *context, int status, const char *host) {
  (void)context;
  log_event("%d:%.9s", status, host);
}

static void an_address_gives_its_name(void **state) {
  rondo_address address;
  assert_ok(rondo_address_parse(&address, "127.0.0.1", 0));
  assert_ok(rondo_lookup_host(*state, &address, log_host, NULL));
  assert_ok(rondo_run(*state));
  assert_log("0:localhost");
}

static void bad_arguments_are_refused(void **state) {
  rondo_loop *loop = *state;
  assert_int_equal(rondo_lookup(loop, "", 80, AF_INET, log_addresses, loop), -EINVAL);
  assert_int_equal(rondo_lookup(loop, NULL, 80, AF_INET, log_addresses, loop), -EINVAL);
  assert_int_equal(rondo_lookup(loop, "::1", 65536, AF_INET6, log_addresses, loop), -EINVAL);
  assert_int_equal(rondo_lookup(loop, "::1", 80, AF_UNIX, log_addresses, loop), -EAFNOSUPPORT);
  assert_int_equal(rondo_lookup_host(loop, &(rondo_address){0}, log_host, NULL), -EAFNOSUPPORT);
}

static void international_names_become_punycode(void **state) {
  (void)state;
  const char *pairs[][2] = {
      {"Plain.example.", "Plain.example."},
      {"bücher.example", "xn--bcher-kva.example"},
      {"mañana．例え｡faß", "xn--maana-pta.xn--r8jz45g.xn--fa-hia"},
      {"☃-⌘", "xn----dqo34k"},
      {"😀a😀", "xn--a-iv3sba"},
      {"PorquénopuedensimplementehablarenEspañol",
       "xn--PorqunopuedensimplementehablarenEspaol-fmd56a"},
  };
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
    char ascii[RONDO_NAME_SIZE];
    assert_ok(rondo_host_to_ascii(pairs[i][0], ascii));
    assert_string_equal(ascii, pairs[i][1]);
  }
}

static void a_name_that_is_not_utf8_or_too_long_is_refused(void **state) {
  (void)state;
  char ascii[RONDO_NAME_SIZE], name[RONDO_NAME_SIZE + 2] = "";
  const char *broken[] = {"\x80", "a\xc3", "\xc0\xae", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"};
  for (size_t i = 0; i < sizeof broken / sizeof *broken; i++)
    assert_int_equal(rondo_host_to_ascii(broken[i], ascii), -EINVAL);
  memset(name, 'a', RONDO_NAME_SIZE - 1);
  assert_ok(rondo_host_to_ascii(name, ascii));
  name[RONDO_NAME_SIZE - 1] = '.';
  assert_int_equal(rondo_host_to_ascii(name, ascii), -EINVAL);
  memcpy(name + 250, "é", sizeof "é");
  assert_int_equal(rondo_host_to_ascii(name, ascii), -EINVAL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_name_gives_addresses_with_the_port),
      loop_test(an_address_gives_its_name),
      loop_test(bad_arguments_are_refused),
      loop_test(international_names_become_punycode),
      loop_test(a_name_that_is_not_utf8_or_too_long_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
