/* The agent, which every Node among the command's processes loads if a feature needs it. */
#ifndef CLI_AGENT_H
#define CLI_AGENT_H

/* Has this process's environment turn on node/<feature>.js. Call it once for each feature. Gives 0,
 * or an exit code after saying why. */
int agent_enable(const char *feature);

#endif
