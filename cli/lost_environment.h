/* Undoes what a shell did to the environment. The npm package starts the command through sh, which
 * sets PWD and, on Debian, drops every variable with a name such as `log.level` or `INPUT_DRY-RUN`.
 *
 * Only a child can still read what the shell was given. So the launcher first runs the command with
 * --lost-environment, and passes what that prints to the real run, in RONDO_LOST_ENVIRONMENT. */
#ifndef CLI_LOST_ENVIRONMENT_H
#define CLI_LOST_ENVIRONMENT_H

/* Reads the earlier environment on stdin, as /proc has it, and prints how this process's differs.
 */
int lost_environment_print(void);

/* Applies RONDO_LOST_ENVIRONMENT, and removes it. Gives 0, or an exit code after saying why. */
int lost_environment_restore(void);

#endif
