/* A child that is given an environment of its own would run outside the world. So it is lent the
 * variables that bring it in. It takes them out again before its program can see them: Node in
 * node/schedule/index.js, and any other in uv/lent_variables.c. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "schedule/scheduler.h"

#define PRELOAD "LD_PRELOAD="

/* As they were when this process started, since it may change them or take them out. */
static struct { char *world, *libraries, *agent; } own;

static char *entry_in(char *const *env, const char *start) {
  for (; env && *env; env++)
    if (strncmp(*env, start, strlen(start)) == 0) return *env;
  return NULL;
}

void lent_variables_remember(void) {
  own.world = entry_in(environ, RONDO_WORLD_VARIABLE "=");
  own.libraries = entry_in(environ, PRELOAD);
  own.agent = entry_in(environ, "RONDO_AGENT_OPTION=");
}

/* Another user could open neither the world nor, perhaps, the libraries. */
char **lent_variables_add(const rondo_spawn_options *options) {
  char *const *env = options->env ? (char *const *)options->env : environ;
  if (!own.world || !own.libraries || !own.agent || !format_from(2)) return NULL;
  if (entry_in(env, RONDO_WORLD_VARIABLE "=") || options->flags & RONDO_SPAWN_SET_UID) return NULL;
  const char *preload = entry_in(env, PRELOAD),
             *libraries = preload ? preload + strlen(PRELOAD) : "";
  size_t count = 0;
  while (env && env[count]) count++;

  enum { ADDED = 5 };
  size_t room =
      strlen(own.libraries) + 2 * strlen(libraries) + sizeof ":" + sizeof RONDO_LENT_VARIABLE "=";
  char **all = malloc((count + ADDED + 1) * sizeof *all + room), **next = all;
  if (!all) return NULL;
  for (size_t i = 0; i < count; i++)
    if (env[i] != preload) *next++ = env[i];
  char *text = (char *)(all + count + ADDED + 1);
  *next++ = text;
  text += sprintf(text, "%s%s%s", own.libraries, *libraries ? ":" : "", libraries) + 1;
  *next++ = text;
  sprintf(text, RONDO_LENT_VARIABLE "=%s", libraries);
  *next++ = own.world;
  *next++ = own.agent;
  *next++ = (char *)"RONDO_AGENT=schedule";
  *next = NULL;
  return all;
}
