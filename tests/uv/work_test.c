/* Requests in a pool of one thread, where their order is certain. */
#include <stdlib.h>
#include <string.h>

#include "support/temp_dir.h"
#include "support/uv_fixture.h"

static uv_sem_t began, may_end;
static uv_work_t blocker;

static void log_status(const char *name, int status) {
  log_event("%s:%s", name, status ? uv_err_name(status) : "ok");
}

static void block(uv_work_t *request) {
  (void)request;
  uv_sem_post(&began);
  uv_sem_wait(&may_end);
}

static void worked(uv_work_t *request, int status) { (void)request, log_status("work", status); }

static void statted(uv_fs_t *request) {
  log_status("stat", (int)request->result);
  uv_fs_req_cleanup(request);
}

static void found(uv_getaddrinfo_t *request, int status, struct addrinfo *answers) {
  (void)request, log_status("address", status);
  uv_freeaddrinfo(answers);
}

static void named(uv_getnameinfo_t *request, int status, const char *host, const char *service) {
  (void)request, log_status("name", status);
  assert_int_equal(host && service, status == 0);
}

static void filled(uv_random_t *request, int status, void *buffer, size_t size) {
  log_status("random", status);
  assert_ptr_equal(buffer, request->data);
  assert_int_equal(size, 16);
}

static struct {
  uv_fs_t stat;
  uv_getaddrinfo_t address;
  uv_getnameinfo_t name;
  uv_random_t random;
  char bytes[16];
} queued;

static void queue_behind_blocker(uv_loop_t *loop) {
  struct sockaddr_in address;
  assert_ok(uv_ip4_addr("127.0.0.1", 80, &address));
  assert_ok(uv_queue_work(loop, &blocker, block, worked));
  uv_sem_wait(&began);
  assert_ok(uv_fs_stat(loop, &queued.stat, temp_dir(), statted));
  assert_ok(uv_getaddrinfo(loop, &queued.address, found, "127.0.0.1", NULL, NULL));
  queued.random.data = queued.bytes;
  assert_ok(uv_random(loop, &queued.random, queued.bytes, sizeof queued.bytes, 0, filled));
  assert_ok(uv_getnameinfo(loop, &queued.name, named, (struct sockaddr *)&address, NI_NUMERICHOST));
}

static void requests_wait_their_turn(void **state) {
  for (int round = 0; round < 2; round++) {
    queue_behind_blocker(*state);
    uv_sem_post(&may_end);
    assert_ok(uv_run(*state, UV_RUN_DEFAULT));
    assert_log("work:ok stat:ok address:ok random:ok name:ok");
  }
  assert_memory_not_equal(queued.bytes, (char[16]){0}, sizeof queued.bytes);
}

static void every_waiting_request_can_be_cancelled(void **state) {
  queue_behind_blocker(*state);
  void *requests[] = {&queued.stat, &queued.address, &queued.random, &queued.name};
  for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) assert_ok(uv_cancel(requests[i]));
  assert_int_equal(uv_cancel((uv_req_t *)&blocker), UV_EBUSY);
  assert_log("");
  uv_sem_post(&may_end);
  assert_ok(uv_run(*state, UV_RUN_DEFAULT));
  assert_log("stat:ECANCELED address:EAI_CANCELED random:ECANCELED name:EAI_CANCELED work:ok");
}

static void bad_arguments_are_refused(void **state) {
  char byte = 0;
  assert_int_equal(uv_queue_work(*state, &blocker, NULL, worked), UV_EINVAL);
  assert_int_equal(uv_cancel(&(uv_req_t){.type = UV_WRITE}), UV_EINVAL);
  assert_int_equal(uv_random(NULL, NULL, &byte, 1, 1, NULL), UV_EINVAL);
  assert_int_equal(uv_random(NULL, NULL, &byte, 1UL << 31, 0, NULL), UV_E2BIG);
  assert_int_equal(uv_random(NULL, NULL, &byte, 1, 0, NULL), 0);
}

int main(void) {
  setenv("UV_THREADPOOL_SIZE", "1", 1);
  if (uv_sem_init(&began, 0) || uv_sem_init(&may_end, 0)) return 1;
  const struct CMUnitTest tests[] = {
      uv_test(requests_wait_their_turn),
      uv_test(every_waiting_request_can_be_cancelled),
      uv_test(bad_arguments_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
