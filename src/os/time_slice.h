/* Has a thread that runs only briefly get a CPU as soon as it wakes. */
#ifndef OS_TIME_SLICE_H
#define OS_TIME_SLICE_H

/* Asks for the shortest time slice for this thread, which needs no rights. Since Linux 6.12 it then
 * preempts a thread that it is woken beside, where it would else wait some milliseconds even with
 * another CPU idle. Older kernels ignore the request. */
void time_slice_shorten(void);

#endif
