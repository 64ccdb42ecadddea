#include "twin.h"

rondo_loop *loop;

void say(void *text) { puts(text); }

void say_reaction(void *text, void *value, rondo_promise *result) {
  (void)value, (void)result;
  puts(text);
}

rondo_promise *resolved(void) {
  rondo_promise *promise;
  assert_ok(rondo_promise_create(loop, &promise));
  assert_ok(rondo_promise_resolve(promise, NULL, NULL));
  return promise;
}

rondo_promise *rejected(char *reason) {
  rondo_promise *promise;
  assert_ok(rondo_promise_create(loop, &promise));
  assert_ok(rondo_promise_reject(promise, reason, NULL));
  return promise;
}

rondo_promise *then_say(rondo_promise *promise, char *text) {
  rondo_promise *result;
  assert_ok(rondo_promise_then(promise, &result, say_reaction, NULL, text, NULL));
  return result;
}

rondo_address listen_on_loopback(rondo_handle **listener, rondo_connection_fn fn) {
  rondo_address address;
  assert_ok(rondo_address_parse(&address, "127.0.0.1", 0));
  assert_ok(rondo_tcp_listen(loop, listener, &address, 0, fn, NULL));
  assert_ok(rondo_local_address(*listener, &address));
  return address;
}

int main(void) {
  assert_ok(rondo_loop_create(&loop, NULL));
  script();
  assert_int_equal(rondo_run(loop), 0);
  assert_ok(rondo_loop_destroy(loop));
  return 0;
}
