/* The HTTP request that the running code serves, as requests.js has marked it. */
#ifndef NODE_REQUEST_H
#define NODE_REQUEST_H

#include "shared/v8_stack.h"

/* Gives "GET /path", or "". `marks` is the AsyncLocalStorage or the array of callbacks. It runs no
 * JavaScript, and needs a handle scope. */
void request_in_words(napi_env env, v8_isolate *isolate, napi_value marks, char *text, size_t size);

#endif
