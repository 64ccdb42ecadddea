/* An origin names the moment at which a callback was scheduled, so that a trace can say where it
 * came from and a schedule can tell operations apart. It is 0 while nothing looks on. */
#ifndef LOOP_ORIGIN_H
#define LOOP_ORIGIN_H

#include <stdint.h>

typedef uint32_t origin;

/* Any callback's address, whatever its type. */
typedef void (*callback_code)(void);

#endif
