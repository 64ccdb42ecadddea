/* bench-load: starts a command, puts it under load, checks its answers and measures it from
 * outside. A server's first line of output is to hold its URL. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "server.h"
#include "watchdog.h"

#define MESSAGE_SIZE 64
#define SETTLE_TIME (100 * MILLISECOND)
#define WARM_UP_TIME (700 * MILLISECOND)

/* What ws-burst answers to each message. */
#define BURST_FRAMES 20
#define FRAME_PAYLOAD 50

typedef struct connection {
  int fd;
  const char *message; /* what is under way */
  int64_t sent_at;
  size_t received; /* of a burst */
} connection;

static struct {
  pid_t pid;
  int port;
  char url[256];
} server;
static figures spent;
static connection *connections;

static void sleep_for(int64_t time) {
  waiting_for(NULL);
  nanosleep(&(struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND}, NULL);
}

/* The child does not outlive this process, however that ends. */
static pid_t fork_bound(void) {
  pid_t parent = getpid();
  pid_t pid = fork();
  CHECK(pid >= 0);
  if (pid == 0) CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent);
  return pid;
}

static pid_t start(char **command, FILE **output) {
  int ends[2];
  CHECK(command[0] && pipe2(ends, O_CLOEXEC) == 0);
  pid_t pid = fork_bound();
  if (pid == 0) {
    dup2(ends[1], STDOUT_FILENO);
    CHECK(execvp(command[0], command) == 0);
  }
  close(ends[1]);
  *output = fdopen(ends[0], "r");
  CHECK(*output);
  return pid;
}

/* Reads the output to its end first, since a command that has filled the pipe would never exit. */
static void await_success(pid_t pid, FILE *output) {
  int status;
  watchdog_follow(pid);
  waiting_for("the command to end");
  while (fgetc(output) != EOF) continue;
  CHECK(waitpid(pid, &status, 0) == pid && status == 0);
  fclose(output);
}

static void server_start(void) {
  struct rlimit files;
  CHECK(getrlimit(RLIMIT_NOFILE, &files) == 0);
  files.rlim_cur = files.rlim_max;
  CHECK(setrlimit(RLIMIT_NOFILE, &files) == 0);

  static FILE *output;
  char line[256];
  server.pid = start(plan.command, &output);
  watchdog_start();
  watchdog_follow(server.pid);
  waiting_for("the server to print its URL");
  CHECK(fgets(line, sizeof line, output));
  const char *url = strstr(line, "http");
  CHECK(url && sscanf(url, "%255s", server.url) == 1 && strstr(server.url, "://" HOST ":"));
  server.port = (int)strtol(strrchr(server.url, ':') + 1, NULL, 10);
}

static void server_end(int64_t operations) {
  CHECK(waitpid(server.pid, NULL, WNOHANG) == 0);
  waiting_for("the killed server to end");
  kill(server.pid, SIGKILL);
  waitpid(server.pid, NULL, 0);
  spent.operations = operations;
  figures_print(&spent);
}

/* Closing resets the connection, so that no run leaves the next a table full of TIME_WAIT. */
static int dial(void) {
  struct sockaddr_in address = loopback_address(server.port);
  struct linger reset = {.l_onoff = 1};
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  CHECK(fd >= 0);
  CHECK(setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset) == 0);
  waiting_for("the server to take a connection");
  CHECK(connect(fd, (struct sockaddr *)&address, sizeof address) == 0);
  return fd;
}

static void ask(connection *client) {
  static long asked;
  client->message = block + draw(asked++, BLOCK_SIZE - MESSAGE_SIZE);
  client->sent_at = monotonic_now();
  CHECK(send(client->fd, client->message, MESSAGE_SIZE, MSG_NOSIGNAL) == MESSAGE_SIZE);
}

/* Gives the latency. */
static int64_t await_answer(connection *client) {
  char answer[MESSAGE_SIZE];
  waiting_for("the server's echo");
  CHECK(recv(client->fd, answer, MESSAGE_SIZE, MSG_WAITALL) == MESSAGE_SIZE);
  CHECK(memcmp(answer, client->message, MESSAGE_SIZE) == 0);
  return monotonic_now() - client->sent_at;
}

static void connect_and_echo(connection *client) {
  client->fd = dial();
  ask(client);
  await_answer(client);
}

/* Notes the memory that the connections take, once each has been used and is idle again. */
static void open_connections(void) {
  connection first; /* makes the server allocate what all connections share */
  connect_and_echo(&first);
  int64_t before = process_memory(server.pid);
  connections = allocate(plan.width, sizeof *connections);
  for (long i = 0; i < plan.width; i++) connect_and_echo(&connections[i]);
  spent.bytes = process_memory(server.pid) - before;
}

static int compare_times(const void *left, const void *right) {
  int64_t difference = *(const int64_t *)left - *(const int64_t *)right;
  return (difference > 0) - (difference < 0);
}

static void note_latencies(int64_t *latencies, long count) {
  qsort(latencies, count, sizeof *latencies, compare_times);
  spent.p99 = latencies[count * 99 / 100];
  spent.slowest = latencies[count - 1];
}

typedef struct protocol {
  void (*ask)(connection *client);
  int64_t (*take_answer)(connection *client); /* gives the latency, or -1 if more is to come */
} protocol;

/* Each connection has one message under way, and sends the next when the answer has come. */
static void converse(protocol protocol, long count) {
  int poller = epoll_create1(EPOLL_CLOEXEC);
  struct epoll_event *ready = allocate(plan.width, sizeof *ready);
  int64_t *latencies = allocate(count, sizeof *latencies);
  for (long i = 0; i < plan.width; i++) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = &connections[i]};
    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, connections[i].fd, &event) == 0);
  }

  spent = (figures){.bytes = spent.bytes};
  measure_resume(&spent, server.pid);
  long asked = 0;
  while (asked < plan.width && asked < count) protocol.ask(&connections[asked++]);
  for (long answered = 0; answered < count;) {
    waiting_for("the server's answer on any connection");
    int ready_count = epoll_wait(poller, ready, (int)plan.width, -1);
    for (int i = 0; i < ready_count; i++) {
      int64_t latency = protocol.take_answer(ready[i].data.ptr);
      if (latency < 0) continue;
      latencies[answered++] = latency;
      if (plan.pace) sleep_for(plan.pace * MILLISECOND);
      if (asked++ < count) protocol.ask(ready[i].data.ptr);
    }
  }
  measure_pause(&spent, server.pid);

  note_latencies(latencies, count);
  free(latencies);
  free(ready);
  close(poller);
}

static void echo(void) {
  server_start();
  open_connections();
  converse((protocol){ask, await_answer}, plan.count);
  server_end(plan.count);
}

static void open_websocket(connection *client) {
  static const char upgrade[] =
      "GET / HTTP/1.1\r\nHost: " HOST
      "\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
      "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
  client->fd = dial();
  CHECK(send(client->fd, upgrade, strlen(upgrade), MSG_NOSIGNAL) == (ssize_t)strlen(upgrade));
  waiting_for("the server to accept a WebSocket");
  char head[1024] = "";
  for (size_t size = 0; !strstr(head, "\r\n\r\n"); size++)
    CHECK(size < sizeof head - 1 && recv(client->fd, head + size, 1, 0) == 1);
  CHECK(strstr(head, " 101 "));
}

/* One binary frame, whose mask of zeros leaves the payload as it is. */
static void ask_for_burst(connection *client) {
  static long asked;
  unsigned char frame[6 + FRAME_PAYLOAD] = {0x82, 0x80 | FRAME_PAYLOAD};
  client->message = block + draw(asked++, BLOCK_SIZE - FRAME_PAYLOAD);
  memcpy(frame + 6, client->message, FRAME_PAYLOAD);
  client->received = 0;
  client->sent_at = monotonic_now();
  CHECK(send(client->fd, frame, sizeof frame, MSG_NOSIGNAL) == sizeof frame);
}

static int64_t take_burst(connection *client) {
  unsigned char frame[2 + FRAME_PAYLOAD] = {0x82, FRAME_PAYLOAD};
  unsigned char bytes[BURST_FRAMES * sizeof frame];
  memcpy(frame + 2, client->message, FRAME_PAYLOAD);
  ssize_t size = recv(client->fd, bytes, sizeof bytes - client->received, 0);
  CHECK(size > 0);
  for (ssize_t i = 0; i < size; i++) CHECK(bytes[i] == frame[client->received++ % sizeof frame]);
  return client->received < sizeof bytes ? -1 : monotonic_now() - client->sent_at;
}

/* A quarter as many bursts go first, to warm the server's compiler up. */
static void websocket(void) {
  server_start();
  connections = allocate(plan.width, sizeof *connections);
  for (long i = 0; i < plan.width; i++) open_websocket(&connections[i]);
  converse((protocol){ask_for_burst, take_burst}, plan.count / 4 + 1);
  converse((protocol){ask_for_burst, take_burst}, plan.count);
  server_end(plan.count);
}

/* Reads the monotonic time of a write, and gives how much later it arrived. The kernel notes the
 * arrival, since this process may have had to wait for a CPU. */
static int64_t read_stamp(int fd) {
  int64_t written;
  alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct timespec))];
  struct msghdr message = {.msg_iov = &(struct iovec){&written, sizeof written},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
  waiting_for("the server's next write");
  CHECK(recvmsg(fd, &message, MSG_WAITALL) == sizeof written);
  struct timespec now, arrived;
  int64_t since_write = monotonic_now() - written;
  clock_gettime(CLOCK_REALTIME, &now);
  /* The kernel takes a moment to turn its timestamps on. */
  if (!CMSG_FIRSTHDR(&message)) return since_write;
  memcpy(&arrived, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof arrived);
  return since_write - (now.tv_sec - arrived.tv_sec) * SECOND - (now.tv_nsec - arrived.tv_nsec);
}

/* The server answers a byte with `width` timestamps, and is then held up for some milliseconds. A
 * quarter as many rounds go first, to warm its compiler up. */
static void stamps(void) {
  server_start();
  int fd = dial();
  CHECK(setsockopt(fd, SOL_SOCKET, SO_TIMESTAMPNS, &(int){1}, sizeof(int)) == 0);
  long count = plan.count * plan.width;
  int64_t *latencies = allocate(count, sizeof *latencies);
  for (long round = -plan.count / 4; round < plan.count; round++) {
    CHECK(send(fd, "?", 1, MSG_NOSIGNAL) == 1);
    for (long i = 0; i < plan.width; i++) {
      int64_t latency = read_stamp(fd);
      if (round >= 0) latencies[round * plan.width + i] = latency;
    }
  }
  note_latencies(latencies, count);
  free(latencies);
  server_end(count);
}

/* Leaves the connections silent for `count` milliseconds. */
static void idle(void) {
  server_start();
  open_connections();
  sleep_for(SETTLE_TIME);
  int64_t before = process_switches(server.pid);
  measure_resume(&spent, server.pid);
  sleep_for(plan.count * MILLISECOND);
  measure_pause(&spent, server.pid);
  spent.wakeups = process_switches(server.pid) - before;
  server_end(1);
}

/* Connects `width` clients at a time, each of which the server is to close. */
static void accept_and_close(void) {
  server_start();
  connections = allocate(plan.width, sizeof *connections);
  measure_resume(&spent, server.pid);
  while (tally.started < plan.count) {
    long open = 0;
    while (open < plan.width && operation_start()) connections[open++].fd = dial();
    for (long i = 0; i < open; i++) {
      char byte;
      waiting_for("the server to close a connection");
      CHECK(recv(connections[i].fd, &byte, 1, 0) == 0);
      close(connections[i].fd);
    }
  }
  measure_pause(&spent, server.pid);
  server_end(plan.count);
}

static void bulk(void) {
  static char received[BLOCK_SIZE];
  server_start();
  measure_resume(&spent, server.pid);
  int fd = dial();
  do {
    waiting_for("the server's next block");
    CHECK(recv(fd, received, BLOCK_SIZE, MSG_WAITALL) == BLOCK_SIZE);
    CHECK(memcmp(received, block, BLOCK_SIZE) == 0);
  } while (!operation_finish());
  waiting_for("the server to close after its last block");
  CHECK(recv(fd, received, 1, 0) == 0);
  measure_pause(&spent, server.pid);
  server_end(plan.count);
}

/* Gives the requests that were answered. A socket error or a status of 400 or more is a failure. */
static long run_wrk(int64_t time) {
  char seconds[32];
  char width[32];
  char line[256];
  snprintf(seconds, sizeof seconds, "-d%ld", (long)((time + SECOND - 1) / SECOND));
  snprintf(width, sizeof width, "-c%ld", plan.width);
  FILE *report;
  pid_t wrk = start(
      (char *[]){"wrk", "-t1", width, seconds, "--timeout", "10", "--latency", server.url, NULL},
      &report);
  sleep_for(time);
  /* It takes only whole seconds, but also reports when it is interrupted. */
  if (time % SECOND) kill(wrk, SIGINT);
  waiting_for("wrk's report");
  long requests = 0;
  while (fgets(line, sizeof line, report)) {
    bool wrk_saw_errors = strstr(line, "Socket errors") || strstr(line, "Non-2xx");
    if (wrk_saw_errors) fputs(line, stderr);
    CHECK(!wrk_saw_errors);
    if (strstr(line, " requests in ")) requests = strtol(line, NULL, 10);
    char *unit = strstr(line, " 99%");
    if (!unit) continue;
    double time = strtod(unit + strlen(" 99%"), &unit);
    spent.p99 = (int64_t)(time * (*unit == 'u' ? 1e3 : *unit == 'm' ? 1e6 : 1e9));
  }
  await_success(wrk, report);
  return requests;
}

/* Runs wrk for `count` seconds, after a run that warms the server's compiler up. */
static void http(void) {
  server_start();
  run_wrk(WARM_UP_TIME);
  spent.wakeups = -process_switches(server.pid);
  measure_resume(&spent, server.pid);
  long requests = run_wrk(plan.count * SECOND);
  measure_pause(&spent, server.pid);
  spent.wakeups += process_switches(server.pid);
  CHECK(requests > 0);
  server_end(requests);
}

/* Times `count` runs of the command, from fork to exit. */
static void launch(void) {
  watchdog_start();
  spent.elapsed = -monotonic_now();
  do {
    FILE *output;
    pid_t pid = start(plan.command, &output);
    await_success(pid, output);
  } while (!operation_finish());
  spent.elapsed += monotonic_now();
  spent.operations = plan.count;
  figures_print(&spent);
}

/* Becomes the command, while a spinning process is pinned to each CPU. */
static void busy(void) {
  cpu_set_t cpus;
  CHECK(plan.command[0] && sched_getaffinity(0, sizeof cpus, &cpus) == 0);
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (!CPU_ISSET(cpu, &cpus) || fork_bound() != 0) continue;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
    for (;;) continue;
  }
  CHECK(execvp(plan.command[0], plan.command) == 0);
}

int main(int argc, char **argv) {
  static const workload loads[] = {
      {"echo", echo}, {"idle", idle},           {"accept", accept_and_close},
      {"bulk", bulk}, {"launch", launch},       {"http", http},
      {"busy", busy}, {"websocket", websocket}, {"stamps", stamps},
      {NULL, NULL},
  };
  return workload_main(argc, argv, loads);
}
