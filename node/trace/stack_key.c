/* A stack trace has V8 undo its optimisations on paper, which takes microseconds. The call that it
 * exports for profilers gives only an address for each frame, in machine code or in bytecode. Such
 * an address keeps its meaning until a full collection moves or frees code, so the number of those
 * is part of the key. */
#include "stack_key.h"

#include <dlfcn.h>
#include <pthread.h>

#include "shared/v8_stack.h"

/* v8::RegisterState and v8::SampleInfo, with room to grow. */
typedef struct registers {
  void *pc, *sp, *fp, *rest[5];
} registers;

typedef struct sample {
  size_t frame_count, rest[15];
} sample;

enum { GC_MARK_SWEEP_COMPACT = 1 << 2 };

static void (*take_sample)(v8_isolate *, const registers *, void **frames, size_t limit, sample *);
static void (*after_collections)(v8_isolate *, void (*)(v8_isolate *, int, int), int types);

static _Thread_local struct {
  v8_isolate *isolate;
  uint64_t collections;
} thread;

static void find_functions(void) {
  take_sample = dlsym(RTLD_DEFAULT,
                      "_ZN2v87Isolate14GetStackSampleERKNS_13RegisterStateEPPvmPNS_10SampleInfoE");
  after_collections =
      dlsym(RTLD_DEFAULT,
            "_ZN2v87Isolate21AddGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_");
}

static void count_collection(v8_isolate *isolate, int type, int flags) {
  (void)isolate, (void)type, (void)flags;
  thread.collections++;
}

static bool start(void) {
  static pthread_once_t found = PTHREAD_ONCE_INIT;
  pthread_once(&found, find_functions);
  thread.isolate = take_sample && after_collections ? v8_current_isolate() : NULL;
  if (thread.isolate) after_collections(thread.isolate, count_collection, GC_MARK_SWEEP_COMPACT);
  return thread.isolate != NULL;
}

static uint64_t mixed(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

uint64_t stack_key(size_t depth) {
  if (depth > STACK_KEY_MAX_DEPTH || (!thread.isolate && !start())) return 0;
  /* V8 starts from where JavaScript called out, and needs only a bound for the stack. */
  registers here = {.sp = __builtin_frame_address(0)};
  void *frames[STACK_KEY_MAX_DEPTH];
  sample taken = {0};
  take_sample(thread.isolate, &here, frames, depth, &taken);
  uint64_t key = mixed(1, thread.collections);
  for (size_t i = 0; i < taken.frame_count; i++) key = mixed(key, (uintptr_t)frames[i]);
  return taken.frame_count ? key : 0;
}
