#include "words.h"

#include <rondo/private/tools.h>
#include <stdlib.h>
#include <string.h>

#include "place.h"

enum { MAX_LINES = 8 };

static const char *file_noun(rondo_file_action action) {
  static const char *const nouns[] = {
      [RONDO_FILE_READ_ALL] = "read",     [RONDO_FILE_OPEN] = "open",
      [RONDO_FILE_CLOSE] = "close",       [RONDO_FILE_READ] = "read",
      [RONDO_FILE_WRITE] = "write",       [RONDO_FILE_TRUNCATE] = "truncate",
      [RONDO_FILE_SYNC] = "sync",         [RONDO_FILE_COPY] = "copy",
      [RONDO_FILE_STAT] = "stat",         [RONDO_FILE_ACCESS] = "access check",
      [RONDO_FILE_CHMOD] = "chmod",       [RONDO_FILE_CHOWN] = "chown",
      [RONDO_FILE_UTIMES] = "utimes",     [RONDO_FILE_UNLINK] = "unlink",
      [RONDO_FILE_RENAME] = "rename",     [RONDO_FILE_LINK] = "link",
      [RONDO_FILE_SYMLINK] = "symlink",   [RONDO_FILE_READLINK] = "readlink",
      [RONDO_FILE_REALPATH] = "realpath", [RONDO_FILE_MKDTEMP] = "mkdtemp",
      [RONDO_FILE_MKDIR] = "mkdir",       [RONDO_FILE_RMDIR] = "rmdir",
      [RONDO_FILE_SCANDIR] = "readdir",   [RONDO_FILE_OPENDIR] = "opendir",
      [RONDO_FILE_READDIR] = "readdir",
  };
  bool known = action < sizeof nouns / sizeof nouns[0] && nouns[action];
  return known ? nouns[action] : "file operation";
}

static const char *noun_of(const rondo_choice *choice) {
  bool writes = choice->action == RONDO_WRITABLE;
  if (choice->type == RONDO_CHOICE_ENTRY && !choice->place) return "start of a worker or child";
  if (rondo_choice_kind_of(choice)->noun) return rondo_choice_kind_of(choice)->noun;
  switch (choice->kind) {
    case RONDO_KIND_FILE:
      return file_noun(choice->action);
    case RONDO_KIND_WORK:
    case RONDO_KIND_RANDOM:
      return "pool job";
    case RONDO_KIND_TCP:
      return writes ? "connect or write" : "data on the connection";
    case RONDO_KIND_PIPE:
      return writes ? "write to the pipe" : "data on the pipe";
    case RONDO_KIND_ACCEPT:
      return "connection to the server";
    case RONDO_KIND_UDP:
      return "datagram for the socket";
    case RONDO_KIND_PROCESS:
      return "exit of the child";
    case RONDO_KIND_WAKEUP:
      return "message from another thread";
    case RONDO_KIND_WATCH:
      return "descriptor";
    default:
      return rondo_kind_name(choice->kind);
  }
}

static bool read_alike(const rondo_choice *one, const rondo_choice *other) {
  return one->place == other->place && strcmp(noun_of(one), noun_of(other)) == 0;
}

/* Its place among the operations that read alike, in the order of their beginning. */
static unsigned ordinal_of(const rondo_world *world, const rondo_choice *choice) {
  rondo_world_report run = {.size = sizeof run};
  rondo_world_get_report(world, &run);
  unsigned ordinal = 1;
  for (uint32_t counted = 0;; ordinal++) {
    uint32_t next = choice->age;
    for (const rondo_choice *each = run.choices; each < run.choices + run.choice_count; each++)
      if (each->age > counted && each->age < next && each->actor == choice->actor &&
          read_alike(each, choice))
        next = each->age;
    if (next == choice->age) return ordinal;
    counted = next;
  }
}

static void print_noun(FILE *to, const rondo_world *world, const rondo_choice *choice,
                       bool numbered) {
  static const char *const endings[] = {"th", "st", "nd", "rd"};
  unsigned number = numbered ? ordinal_of(world, choice) : 0;
  /* It is the pipe that is the second, not the data on it. */
  const char *noun = noun_of(choice), *owner = strstr(noun, " the ");
  int before = owner ? (int)(owner - noun + strlen(" the ")) : 0;
  fprintf(to, "the %.*s", before, noun);
  if (number)
    fprintf(to, "%u%s ", number,
            endings[number % 10 < 4 && number % 100 / 10 != 1 ? number % 10 : 0]);
  fputs(noun + before, to);
  char *place = place_resolve(rondo_world_text(world, choice->place));
  if (place) fprintf(to, " at %s", place);
  free(place);
}

void print_subject(FILE *to, const rondo_world *world, const rondo_choice *choice) {
  print_noun(to, world, choice, false);
}

void print_uncontrolled(FILE *to, unsigned marks) {
  if (marks & RONDO_WORLD_REAL_TIME)
    fputs("this run waited in real time for something outside; also ", to);
  if (marks & RONDO_WORLD_PARALLEL) fputs("threads ran side by side in this run; also ", to);
  fputs(
      "random numbers that the token does not pin, the date, files that earlier runs left, outside "
      "servers, and threads that share memory",
      to);
}

static bool has_form(const rondo_choice *entry, rondo_choice_form form) {
  return rondo_choice_kind_of(entry)->form == form;
}

static bool is_event(const rondo_choice *entry) {
  return entry->type == RONDO_CHOICE_NOTE ||
         (has_form(entry, RONDO_FORM_WAIT) && !(entry->flags & RONDO_CHOICE_WAITS));
}

typedef struct story {
  const rondo_world *world;
  const rondo_choice *end;
} story;

static const rondo_choice *next_note(const story *story, const rondo_choice *from,
                                     rondo_kind kind) {
  for (const rondo_choice *each = from + 1; each < story->end; each++)
    if (each->type == RONDO_CHOICE_NOTE && each->kind == kind && each->actor == from->actor)
      return each;
  return NULL;
}

/* An event on another line says more than Node's own, or than the next step of the same call. */
static int interest_of(const rondo_choice *event, const rondo_choice *waiting) {
  if (event->type == RONDO_CHOICE_EXIT) return 4;
  if (!event->place) return 1;
  if (event->place == waiting->place) return 2;
  return event->type == RONDO_CHOICE_NOTE && event->kind == RONDO_KIND_TIMER ? 4 : 3;
}

/* Of the steps of one call, the last is the one that the program sees. */
static bool says_more(const rondo_choice *event, const rondo_choice *earlier,
                      const rondo_choice *waiting) {
  int lead = interest_of(event, waiting) - interest_of(earlier, waiting);
  bool goes_on =
      event->parent && event->parent == earlier->source && event->place == earlier->place;
  return lead > 0 || (!lead && (goes_on || (event->source && event->source == earlier->source)));
}

static void tell_wait(FILE *to, const story *story, const rondo_choice *waiting) {
  const rondo_choice *rival = NULL, *each = waiting + 1;
  for (; each < story->end && each->key != waiting->key; each++)
    if (is_event(each) && (!rival || says_more(each, rival, waiting))) rival = each;
  bool numbered =
      rival && rival->age && rival->actor == waiting->actor && read_alike(rival, waiting);
  print_noun(to, story->world, waiting, numbered);
  const char *verb = rondo_choice_kind_of(waiting)->words;
  if (rival) {
    fprintf(to, " %s after ", verb);
    print_noun(to, story->world, rival, numbered);
  } else if (each == story->end) {
    fputs(" was still to come when the program ended", to);
  } else if (each->amount >= 1000) {
    fprintf(to, " %s %.3g ms late", verb, each->amount / 1000.0);
  } else {
    fputs(waiting->type == RONDO_CHOICE_START
              ? " began only after the code that called it had run on"
              : " came a turn late",
          to);
  }
}

/* Moves `*words` past `name` if it begins with that. */
static bool take(const char **words, const char *name) {
  bool found = strncmp(*words, name, strlen(name)) == 0;
  if (found) *words += strlen(name);
  return found;
}

static void print_pieces(FILE *to, const rondo_choice *split) {
  if (split->value == 1)
    fprintf(to, "several pieces (%u bytes in all)", split->amount);
  else
    fprintf(to, "two pieces, of %u and %u bytes", split->value - 1,
            split->amount - split->value + 1);
}

static void tell_value(FILE *to, const story *story, const rondo_choice *choice) {
  static const rondo_choice some_timer = {.type = RONDO_CHOICE_NOTE, .kind = RONDO_KIND_TIMER};
  const rondo_choice_kind *kind = rondo_choice_kind_of(choice);
  const rondo_choice *timer = next_note(story, choice, RONDO_KIND_TIMER);
  for (const char *words = kind->words; *words;) {
    if (take(&words, "{it}"))
      print_subject(to, story->world, choice);
    else if (take(&words, "{timer}"))
      print_subject(to, story->world, timer ? timer : &some_timer);
    else if (take(&words, "{time}"))
      fprintf(to, "%.3g ms", choice->amount / 1000.0);
    else if (take(&words, "{pieces}"))
      print_pieces(to, choice);
    else
      fputc(*words++, to);
  }
  const rondo_choice *immediate = next_note(story, choice, RONDO_KIND_IMMEDIATE);
  if (!kind->before_immediate || !immediate) return;
  fputs(kind->before_immediate, to);
  print_subject(to, story->world, immediate);
}

static bool departs(const rondo_choice *choice) {
  return choice->flags & RONDO_CHOICE_WAITS ||
         (choice->value && !has_form(choice, RONDO_FORM_WAIT) &&
          rondo_choice_kind_of(choice)->words);
}

void print_explanation(FILE *to, const rondo_world *world, const char *indent) {
  rondo_world_report run = {.size = sizeof run};
  rondo_world_get_report(world, &run);
  story story = {world, run.choices + run.choice_count};
  size_t lines = 0;
  for (const rondo_choice *each = run.choices; each < story.end; each++) {
    if (!departs(each) || ++lines > MAX_LINES) continue;
    fputs(indent, to);
    (has_form(each, RONDO_FORM_WAIT) ? tell_wait : tell_value)(to, &story, each);
    fputc('\n', to);
  }
  if (lines > MAX_LINES) fprintf(to, "%sand %zu more such things\n", indent, lines - MAX_LINES);
}
