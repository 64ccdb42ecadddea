#include "v8_hooks.h"

#include <dlfcn.h>

#define COLLECTION_CALLBACK "CallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_"

static struct {
  void (*add_prologue)(v8_isolate *, v8_collection_fn, void *, int types);
  void (*add_epilogue)(v8_isolate *, v8_collection_fn, void *, int types);
  void *(*context)(v8_isolate *); /* NULL from Node 22 on, where the isolate has the data */
  napi_value (*data)(void *holder);
  void (*set_data)(void *holder, napi_value value);
  bool (*is_map)(napi_value value);
  napi_value (*entries)(napi_value map);
  double (*trigger_id)(v8_isolate *);
} v8;

static void *find(const char *name) { return dlsym(RTLD_DEFAULT, name); }

__attribute__((constructor)) static void find_all(void) {
  v8.add_prologue = find("_ZN2v87Isolate21AddGCPrologue" COLLECTION_CALLBACK);
  v8.add_epilogue = find("_ZN2v87Isolate21AddGCEpilogue" COLLECTION_CALLBACK);
  v8.is_map = find("_ZNK2v85Value5IsMapEv");
  v8.entries = find("_ZNK2v83Map7AsArrayEv");
  v8.trigger_id = find("_ZN4node27AsyncHooksGetTriggerAsyncIdEPN2v87IsolateE");
  v8.data = find("_ZN2v87Isolate36GetContinuationPreservedEmbedderDataEv");
  v8.set_data = find("_ZN2v87Isolate36SetContinuationPreservedEmbedderDataENS_5LocalINS_5ValueEEE");
  if (v8.data) return;
  v8.context = find("_ZN2v87Isolate17GetCurrentContextEv");
  v8.data = find("_ZNK2v87Context36GetContinuationPreservedEmbedderDataEv");
  v8.set_data = find("_ZN2v87Context36SetContinuationPreservedEmbedderDataENS_5LocalINS_5ValueEEE");
}

void v8_watch_collections(v8_isolate *isolate, v8_collection_fn begins, v8_collection_fn ends) {
  enum { YOUNG_AND_FULL = 1 << 0 | 1 << 1 | V8_FULL_COLLECTION };
  if (!v8.add_prologue || !v8.add_epilogue) return;
  v8.add_prologue(isolate, begins, NULL, YOUNG_AND_FULL);
  v8.add_epilogue(isolate, ends, NULL, YOUNG_AND_FULL);
}

static void *data_holder(v8_isolate *isolate) {
  if (!v8.data || !v8.set_data) return NULL;
  return v8.context ? v8.context(isolate) : isolate;
}

napi_value v8_continuation_data(v8_isolate *isolate) {
  void *holder = data_holder(isolate);
  return holder ? v8.data(holder) : NULL;
}

void v8_set_continuation_data(v8_isolate *isolate, napi_value value) {
  void *holder = data_holder(isolate);
  if (holder) v8.set_data(holder, value);
}

napi_value v8_map_entries(napi_value map) {
  return map && v8.is_map && v8.entries && v8.is_map(map) ? v8.entries(map) : NULL;
}

double v8_trigger_id(v8_isolate *isolate) { return v8.trigger_id ? v8.trigger_id(isolate) : 0; }
