/* Redirects the calls that one loaded library makes to others. So faults go into the very binary
 * that is shipped, which carries nothing for it, and the test's own calls are left alone. */
#ifndef FAULTS_IMPORTS_H
#define FAULTS_IMPORTS_H

/* Asks `replace` about each function that the library around `address` imports. It gives what to
 * call instead, or NULL. */
void imports_redirect(const void *address, void *(*replace)(const char *name));

#endif
