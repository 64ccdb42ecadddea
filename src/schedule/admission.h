/* Gives new actors keys that are the same in every run, and a time at which to start. */
#ifndef SCHEDULE_ADMISSION_H
#define SCHEDULE_ADMISSION_H

#include "schedule/world.h"

void admission_note_child(actor *parent, int pid, uint32_t place);

/* For the director, once the world has settled. */
void admit_newcomers(void);

#endif
