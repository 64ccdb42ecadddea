#include "report.h"

int main(int argc, char **argv) {
  (void)argv;
  return argc > 1 ? report_allocator() : report_run();
}
