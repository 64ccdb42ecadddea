/* Node hands hashes, compression, addons' work and, from Node 26, whole file calls to
 * uv_queue_work. Its ThreadPoolWork class keeps a label for each in the field behind the request.
 * The label counts only if it and the work function both lie in Node's own image, so another layout
 * costs speed at worst. */
#include "node_work.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

#include "attach/elf_image.h"

/* Empty if the program is not Node. */
static elf_image node;

static bool holds(const elf_image *image, const void *address, size_t size) {
  return elf_bytes(image, (uintptr_t)address - image->base, size);
}

static int keep_if_it_holds(struct dl_phdr_info *object, size_t size, void *address) {
  (void)size;
  elf_image image;
  elf_from_memory(&image, object->dlpi_addr, object->dlpi_phdr, object->dlpi_phnum);
  if (holds(&image, address, 1)) node = image;
  return node.segments != NULL;
}

static void find_node(void) {
  void *mark = dlsym(RTLD_DEFAULT, "node_module_register");
  if (mark) dl_iterate_phdr(keep_if_it_holds, mark);
}

bool program_is_node(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_node);
  return node.segments != NULL;
}

work_effect node_work_effect(const uv_work_t *request) {
  if (!program_is_node() || !holds(&node, (const void *)request->work_cb, 1))
    return WORK_MAY_CHANGE_FILES;
  const char *label = *(const char *const *)(request + 1);
  if (!holds(&node, label, sizeof "fs.readfile")) return WORK_MAY_CHANGE_FILES;
  if (strcmp(label, "crypto") == 0 || strcmp(label, "zlib") == 0) return WORK_COMPUTES;
  return strcmp(label, "fs.readfile") == 0 ? WORK_READS_FILES : WORK_MAY_CHANGE_FILES;
}
