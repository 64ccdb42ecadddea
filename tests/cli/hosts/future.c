/* What a later libuv might add. */
int uv_loop_teleport(void *loop) { return loop != 0; }
