#include <stdio.h>

int main(void) { return puts("rondo " RONDO_VERSION) < 0; }
