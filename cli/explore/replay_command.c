#include "replay_command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../message.h"

static void print_word(FILE *to, const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (*word && !word[strspn(word, plain)]) {
    fprintf(to, " %s", word);
    return;
  }
  fputs(" '", to);
  for (; *word; word++)
    if (*word == '\'')
      fputs("'\\''", to);
    else
      fputc(*word, to);
  fputc('\'', to);
}

char *replay_command(const launch *command, const char *token, const char *test) {
  char *text = NULL;
  FILE *to = open_memstream(&text, &(size_t){0});
  if (!to) exit(complain(EXIT_OWN_FAILURE, "out of memory"));
  fprintf(to, "rondo run --schedule %s%s", token, test ? " --test" : "");
  if (test) print_word(to, test);
  fputs(" --", to);
  for (char **word = command->argv; *word; word++) print_word(to, *word);
  fclose(to);
  return text;
}
