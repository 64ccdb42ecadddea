/* Running a command in a world: --schedule and --virtual-time, and what explore shares with them.
 */
#ifndef CLI_SCHEDULE_H
#define CLI_SCHEDULE_H

#include <rondo.h>

#include "subcommand.h"

/* Adds what a world needs to this process's environment. Like the rest, it gives 0, or an exit code
 * after saying why. */
int schedule_prepare(void);

/* Makes a world in a new temporary file, and names it in this process's environment. */
int schedule_create_world(rondo_world **world, const rondo_schedule *schedule, unsigned flags);

/* Reads the value of --schedule. It reports a wrong one, and exits. The result is static. */
const rondo_schedule *schedule_option(const subcommand *self, const char *token);

struct ending;

/* Both of the first two, for one run. Without a schedule it is the usual order. */
int replay_begin(rondo_world **world, const rondo_schedule *schedule);

/* Says if the run was not the token's, and destroys the world. `end` is NULL if it never started.
 */
void replay_end(rondo_world *world, const struct ending *end);

#endif
