#ifndef HOSTS_REPORT_H
#define HOSTS_REPORT_H

/* Starts a timer on the default loop. It prints "rondo" or "libuv": whose code called it. */
void report_start(void);

/* The same, and runs the loop. */
int report_run(void);

/* Replaces the allocator, and prints who then used it. */
int report_allocator(void);

#endif
