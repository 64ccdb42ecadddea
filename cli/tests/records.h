/* What the agent (node/runners/) says of a test runner's tests. It appends records to a file, one
 * line of JSON each. A record's "event" is one of these:
 *
 *   runner  "runner" names one that has started.
 *   file    A file begins to run, or to load.
 *   suite   A suite begins, with its hooks.
 *   begin   A test begins, with its hooks.
 *   body    Its own function begins.
 *   end     It has ended. These five have the "scope" of the choices that follow.
 *   pass    The runner's verdict, which may come much later, and more than once.
 *   fail    The same, with a "message" and perhaps the "place" of the assertion.
 *   leak    For --leaks: "what" was left behind, and the "place" that made it; and the "time",
 *           "program" and "pid" that every guard's report has.
 *
 * All but the first have a "file", relative to rondo's directory, and a "name", which is "" for
 * what a file does outside its tests. A suite whose own hook fails counts as a test. */
#ifndef CLI_TESTS_RECORDS_H
#define CLI_TESTS_RECORDS_H

#include <jansson.h>
#include <stdbool.h>

#define KNOWN_RUNNERS "Vitest, Jest, Mocha or node --test"

/* Has the agent follow the tests of the commands that start from now on. Like the next two, it
 * gives 0, or an exit code after saying why. */
int tests_follow(void);

/* Has them run only the tests or files with these ids; or all, for NULL. */
int tests_choose(const json_t *ids);

/* Makes an empty file, and has the next command record in it. */
int records_create(char **path);

/* Gives the list of records, removes the file and frees the path, which may be NULL. */
json_t *records_take(char *path);

/* "FILE > NAME", or "FILE", for the caller to free. */
char *record_id(const json_t *record);

/* Whether they are the same, or `inner` is a part of `outer`. */
bool id_contains(const char *outer, const char *inner);

/* The name of the first runner, or NULL. */
const char *records_runner(const json_t *records);

#endif
