/* Reads the script from its start as tokens, and keeps the last call that has ended in each
 * function that it is within. It knows just enough of JavaScript to pair brackets. */
#include "last_call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 512 };

#define QUICK                                                                                    \
  " now push pop get set has add delete floor ceil round max min abs random bigint "             \
  "getTime toFixed isArray then catch finally resolve Date Error String Number Boolean Promise " \
  "Map Set "
#define CALLS_BACK " forEach map flatMap filter reduce some every find findIndex from sort replace "
#define OFTEN_SLOW " update digest final toString "
#define CONTROLS " if for while switch catch with "
#define BEFORE_OPERANDS " return throw await yield typeof void case else do in of async function "

typedef struct token {
  size_t start, length; /* of no length if there is none */
} token;

typedef struct bracket {
  char16_t sign; /* '$' in a template */
  token word;    /* before it */
  token call_before;
  bool is_function, leaves; /* a block that ends in return or throw cannot have run */
  bool awaits, skips; /* the present statement within it awaits, or is such a return after an if */
  bool loops;         /* that statement is a loop */
  token call_before_skip;
} bracket;

typedef struct scanner {
  source_text source;
  size_t at;
  token previous, last_call;
  token closed_word; /* of the parenthesis that `previous` has closed */
  token call_before_closed;
  bracket open[DEEPEST];
  size_t depth; /* open[0] is the script */
} scanner;

static char16_t unit(source_text source, size_t at) {
  return at < source.length ? source.units[at] : 0;
}

static bool is_of_word(char16_t it) { return it > 127 || isalnum(it) || it == '_' || it == '$'; }

static token word_at(source_text source, size_t start) {
  size_t end = start;
  while (is_of_word(unit(source, end))) end++;
  return (token){start, end - start};
}

static void spell(source_text source, token word, char *text, size_t size) {
  size_t length = word.length < size ? word.length : size - 1;
  for (size_t i = 0; i < length; i++)
    text[i] = (char)(source.units[word.start + i] < 128 ? source.units[word.start + i] : '?');
  text[length] = '\0';
}

/* `words` has a space before and after each. */
static bool is_among(source_text source, token word, const char *words) {
  char text[24] = " ";
  spell(source, word, text + 1, sizeof text - 2);
  memcpy(strchr(text, '\0'), " ", 2);
  return word.length && strstr(words, text);
}

static size_t past_spaces(source_text source, size_t at) {
  while (unit(source, at) < 128 && isspace(unit(source, at))) at++;
  return at;
}

static size_t offset_of(source_text source, int line, int column) {
  size_t at = 0;
  for (; line > 1 && at < source.length; at++) line -= source.units[at] == '\n';
  return at + (size_t)column - 1;
}

stop_point stop_point_at(source_text source, int line, int column) {
  token word = word_at(source, offset_of(source, line, column));
  if (is_among(source, word, " for while do ")) return AT_LOOP;
  if (is_among(source, word, QUICK)) return AT_QUICK_CALL;
  bool begins = word.length ? is_among(source, word, " async ") ||
                                  unit(source, past_spaces(source, word.start + word.length)) == '='
                            : unit(source, word.start) == '(';
  return begins ? AT_FUNCTION : AT_CALL;
}

static char16_t previous_sign(const scanner *it) {
  return it->previous.length ? unit(it->source, it->previous.start + it->previous.length - 1) : ';';
}

static void open_bracket(scanner *it, char16_t sign) {
  bool after_parameters =
      previous_sign(it) == ')' && !is_among(it->source, it->closed_word, CONTROLS " await ");
  bracket made = {.sign = sign, .call_before = it->last_call};
  if (is_of_word(previous_sign(it))) made.word = it->previous;
  made.is_function = sign == '{' && (after_parameters || previous_sign(it) == '>');
  /* What looked like a call was a function's name and parameters. */
  if (made.is_function && after_parameters) made.call_before = it->call_before_closed;
  if (made.is_function) it->last_call = (token){0};
  if (it->depth + 1 < DEEPEST) it->open[++it->depth] = made;
}

static void close_bracket(scanner *it) {
  if (!it->depth) return;
  const bracket *closed = &it->open[it->depth--];
  if (closed->is_function || closed->leaves) it->last_call = closed->call_before;
  if (closed->sign != '(') return;
  it->closed_word = closed->word;
  it->call_before_closed = closed->call_before;
  if (!closed->word.length || is_among(it->source, closed->word, CONTROLS BEFORE_OPERANDS)) return;
  if (it->open[it->depth].awaits)
    it->last_call = (token){0}; /* The function has been away since. */
  else if (!is_among(it->source, closed->word, QUICK))
    it->last_call = closed->word;
}

/* Past the rest of a string or a regular expression, or of a template up to its next "${". */
static void skip_literal(scanner *it, char16_t quote) {
  bool in_class = false;
  for (char16_t next = 0; it->at < it->source.length;) {
    next = it->source.units[it->at++];
    if (next == '\\') it->at++;
    if (quote == '/' && (next == '[' || next == ']')) in_class = next == '[';
    if ((next == quote && !in_class) || (next == '\n' && quote != '`')) return;
    if (quote == '`' && next == '$' && unit(it->source, it->at) == '{') {
      it->at++;
      open_bracket(it, '$');
      return;
    }
  }
}

static bool skip_comment(scanner *it) {
  source_text source = it->source;
  char16_t second = unit(source, it->at + 1);
  if (unit(source, it->at) != '/' || (second != '/' && second != '*')) return false;
  for (it->at += 2; it->at < source.length; it->at++) {
    if (second == '/' && source.units[it->at] == '\n') break;
    if (second == '*' && source.units[it->at] == '/' && source.units[it->at - 1] == '*') break;
  }
  it->at++;
  return true;
}

static bool expects_operand(const scanner *it) {
  char16_t sign = previous_sign(it);
  if (is_of_word(sign)) return is_among(it->source, it->previous, BEFORE_OPERANDS);
  return sign != ')' && sign != ']';
}

static void read_word(scanner *it, token word) {
  bracket *within = &it->open[it->depth];
  it->at = word.start + word.length;
  if (previous_sign(it) == '.') return;
  if (is_among(it->source, word, " await yield ")) within->awaits = true;
  if (is_among(it->source, word, " for while do ")) within->loops = true;
  if (is_among(it->source, word, " const let var ")) within->awaits = false;
  if (!is_among(it->source, word, " return throw ")) return;
  if (previous_sign(it) == ')')
    within->skips = true, within->call_before_skip = it->last_call;
  else
    within->leaves = true;
}

static void end_statement(scanner *it) {
  bracket *within = &it->open[it->depth];
  if (within->skips) it->last_call = within->call_before_skip;
  within->awaits = within->skips = within->loops = false;
}

static void read_sign(scanner *it, char16_t sign) {
  bool resumes_template = sign == '}' && it->open[it->depth].sign == '$';
  it->at++;
  if (sign == '(' || sign == '[' || sign == '{') open_bracket(it, sign);
  if (sign == ')' || sign == ']' || sign == '}') close_bracket(it);
  if (sign == ';' || sign == '}') end_statement(it);
  if (sign == '"' || sign == '\'' || sign == '`' || (sign == '/' && expects_operand(it)))
    skip_literal(it, sign);
  if (resumes_template) skip_literal(it, '`');
}

static void skip_blanks(scanner *it) {
  do it->at = past_spaces(it->source, it->at);
  while (skip_comment(it));
}

static void next_token(scanner *it) {
  token word = word_at(it->source, it->at);
  if (word.length)
    read_word(it, word);
  else
    read_sign(it, unit(it->source, it->at));
  it->previous = (token){word.start, word.length ? word.length : 1};
  skip_blanks(it);
}

static bool goes_on(const scanner *it) { return it->at < it->source.length; }

/* A call's arguments have run before its function begins. */
static void read_arguments(scanner *it) {
  size_t depth = it->depth;
  if (unit(it->source, it->at) != '(') return;
  token before = it->last_call;
  for (next_token(it); it->depth > depth && goes_on(it); next_token(it)) before = it->last_call;
  it->last_call = before;
}

static void read_loop(scanner *it) {
  size_t depth = it->depth;
  it->last_call = (token){0};
  do next_token(it);
  while (goes_on(it) && it->depth >= depth &&
         (it->depth > depth || (previous_sign(it) != ';' && previous_sign(it) != '}')));
}

static bool is_in_loop(const scanner *it) {
  size_t depth = it->depth;
  while (depth && !it->open[depth].loops && !it->open[depth].is_function) depth--;
  return it->open[depth].loops;
}

bool last_call_before(source_text source, int line, int column, call_site *found) {
  size_t offset = offset_of(source, line, column);
  if (is_among(source, word_at(source, offset), CALLS_BACK)) return false;
  scanner *it = calloc(1, sizeof *it);
  if (!it) return false;
  it->source = source;
  skip_blanks(it);
  while (it->at < offset && goes_on(it)) next_token(it);
  if (unit(source, offset) != '(') next_token(it);
  if (is_among(source, it->previous, " new ")) next_token(it);
  /* V8 does not stop in every round of a loop, so the call may be this one, in the round before. */
  token call = it->previous;
  if (!is_in_loop(it) || !is_among(source, call, OFTEN_SLOW)) {
    (stop_point_at(source, line, column) == AT_LOOP ? read_loop : read_arguments)(it);
    call = it->last_call;
  }
  free(it);
  *found = (call_site){.line = 1, .column = 1};
  spell(source, call, found->name, sizeof found->name);
  for (size_t at = 0; at < call.start; at++, found->column++)
    if (source.units[at] == '\n') found->line++, found->column = 0;
  return call.length != 0;
}
