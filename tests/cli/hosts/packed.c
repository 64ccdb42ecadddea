/* A function of libuv 1.45 with no room for a jump: other code follows it at once. On arm64 a
 * branch fits any function, so there it is folded into another, as a linker may do. */
#ifdef __x86_64__
#define NEIGHBOUR "uv_metrics_info: ret\n.size uv_metrics_info, 1\nxor %eax, %eax\nret\n"
#else
#define NEIGHBOUR                                                                \
  ".globl uv_cpumask_size\n.type uv_cpumask_size, %function\nuv_cpumask_size:\n" \
  "uv_metrics_info: ret\n.size uv_metrics_info, 4\n"
#endif

__asm__(".text\n.globl uv_metrics_info\n.type uv_metrics_info, %function\n" NEIGHBOUR);
