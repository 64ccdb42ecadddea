#include "words.h"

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
  if (choice->type == RONDO_CHOICE_ENTRY)
    return choice->place ? "start of the child" : "start of a worker or child";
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
    case RONDO_KIND_NONE:
      return choice->type == RONDO_CHOICE_PAUSE ? "write" : "clock";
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
      "Math.random, the date, files that earlier runs left, outside servers, and threads that "
      "share memory",
      to);
}

static bool is_event(const rondo_choice *entry) {
  return entry->type == RONDO_CHOICE_NOTE ||
         (entry->type < RONDO_CHOICE_ENTRY && !(entry->flags & RONDO_CHOICE_WAITS));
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

static void print_after(FILE *to, const story *story, const char *words,
                        const rondo_choice *other) {
  if (!other) return;
  fputs(words, to);
  print_subject(to, story->world, other);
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
  bool is_result = waiting->type == RONDO_CHOICE_RESULT;
  const char *verb = waiting->type == RONDO_CHOICE_START ? " began"
                     : is_result                         ? " finished"
                                                         : " came";
  if (rival) {
    fprintf(to, "%s after ", verb);
    print_noun(to, story->world, rival, numbered);
  } else if (each == story->end) {
    fputs(" was still to come when the program ended", to);
  } else if (each->amount >= 1000) {
    fprintf(to, "%s %.3g ms late", verb, each->amount / 1000.0);
  } else {
    fputs(waiting->type == RONDO_CHOICE_START
              ? " began only after the code that called it had run on"
              : " came a turn late",
          to);
  }
}

static void tell_timer(FILE *to, const story *story, const rondo_choice *choice) {
  const rondo_choice *timer = next_note(story, choice, RONDO_KIND_TIMER);
  print_subject(to, story->world, timer ? timer : &(rondo_choice){.kind = RONDO_KIND_TIMER});
  if (choice->type == RONDO_CHOICE_LATE) {
    fprintf(to, " fired %.3g ms late", choice->amount / 1000.0);
    return;
  }
  fprintf(to, " came due in a turn that took %.3g ms", choice->amount / 1000.0);
  print_after(to, story, ", and ran before ", next_note(story, choice, RONDO_KIND_IMMEDIATE));
}

static void tell(FILE *to, const story *story, const rondo_choice *choice) {
  if (choice->type < RONDO_CHOICE_ENTRY) {
    tell_wait(to, story, choice);
    return;
  }
  if (choice->type == RONDO_CHOICE_STALL || choice->type == RONDO_CHOICE_LATE) {
    tell_timer(to, story, choice);
    return;
  }
  print_subject(to, story->world, choice);
  if (choice->type == RONDO_CHOICE_ENTRY) fprintf(to, " was %.3g ms late", choice->amount / 1000.0);
  if (choice->type == RONDO_CHOICE_TICK)
    fputs(" reached the next millisecond between two reads", to);
  if (choice->type == RONDO_CHOICE_PAUSE) fputs(" was read before its writer went on", to);
  if (choice->type == RONDO_CHOICE_EARLY) {
    fputs(" finished at once", to);
    print_after(to, story, ", before ", next_note(story, choice, RONDO_KIND_IMMEDIATE));
  }
  if (choice->type == RONDO_CHOICE_SPLIT && choice->value == 1)
    fprintf(to, " came in several pieces (%u bytes in all)", choice->amount);
  else if (choice->type == RONDO_CHOICE_SPLIT)
    fprintf(to, " came in two pieces, of %u and %u bytes", choice->value - 1,
            choice->amount - choice->value + 1);
}

static bool departs(const rondo_choice *choice) {
  if (choice->type < RONDO_CHOICE_ENTRY) return choice->flags & RONDO_CHOICE_WAITS;
  return choice->value && choice->type < RONDO_CHOICE_NOTE;
}

void print_explanation(FILE *to, const rondo_world *world, const char *indent) {
  rondo_world_report run = {.size = sizeof run};
  rondo_world_get_report(world, &run);
  story story = {world, run.choices + run.choice_count};
  size_t lines = 0;
  for (const rondo_choice *each = run.choices; each < story.end; each++) {
    if (!departs(each) || ++lines > MAX_LINES) continue;
    fputs(indent, to);
    tell(to, &story, each);
    fputc('\n', to);
  }
  if (lines > MAX_LINES) fprintf(to, "%sand %zu more such things\n", indent, lines - MAX_LINES);
}
