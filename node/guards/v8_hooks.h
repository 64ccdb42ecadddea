/* What the guards need of V8 beyond shared/v8_stack.h, found in the same way. Each function is for
 * the isolate's thread, and does nothing if this Node lacks what it needs. */
#ifndef NODE_V8_HOOKS_H
#define NODE_V8_HOOKS_H

#include "shared/v8_stack.h"

enum { V8_FULL_COLLECTION = 1 << 2 };   /* a type */
enum { V8_COLLECTION_FORCED = 1 << 2 }; /* a flag: by a call such as gc() */

typedef void (*v8_collection_fn)(v8_isolate *isolate, int type, int flags, void *unused);

/* For the life of the isolate. The steps of incremental marking are not told. */
void v8_watch_collections(v8_isolate *isolate, v8_collection_fn begins, v8_collection_fn ends);

/* The value that V8 carries from each `await` or `then` to its reaction. NULL if there is none. */
napi_value v8_continuation_data(v8_isolate *isolate);
void v8_set_continuation_data(v8_isolate *isolate, napi_value value);

/* An array of each key and its value in turn. NULL for what is no Map. */
napi_value v8_map_entries(napi_value map);

/* As async_hooks.triggerAsyncId. */
double v8_trigger_id(v8_isolate *isolate);

#endif
