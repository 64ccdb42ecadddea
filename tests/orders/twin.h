/* Each NAME_program.c does through <rondo.h> what fixed-NAME.js does in Node. */
#ifndef ORDERS_TWIN_H
#define ORDERS_TWIN_H

#include <rondo.h>
#include <stdio.h>

#include "support/test.h"

#define SOME_FILE RONDO_SOURCE_DIR "/tests/orders/observed.json"

extern rondo_loop *loop;

/* The twin's main code. The loop runs after it. */
void script(void);

/* A callback and a reaction that print their context. */
void say(void *text);
void say_reaction(void *text, void *value, rondo_promise *result);

/* Promise.resolve() and Promise.reject(reason). The loop frees what these give. */
rondo_promise *resolved(void);
rondo_promise *rejected(char *reason);

/* promise.then(() => console.log(text)) */
rondo_promise *then_say(rondo_promise *promise, char *text);

/* Listens on a free port of 127.0.0.1, and gives that address. */
rondo_address listen_on_loopback(rondo_handle **listener, rondo_connection_fn fn);

#endif
