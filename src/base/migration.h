/* Moving a thread to another CPU, without binding it there. */
#ifndef BASE_MIGRATION_H
#define BASE_MIGRATION_H

/* Moves the calling thread to `cpu`, if it may run there. The kernel is free to move it on. */
void migrate_to(int cpu);

#endif
