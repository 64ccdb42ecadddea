/* A function of libuv 1.45 with no room for a jump: private code follows it at once. */
__asm__(
    ".text\n"
    ".globl uv_metrics_info\n"
    ".type uv_metrics_info, @function\n"
    "uv_metrics_info: ret\n"
    ".size uv_metrics_info, 1\n"
    "xor %eax, %eax\n"
    "ret\n");
