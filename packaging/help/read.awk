# Reads the --help of every subcommand, for the formats beside this file. Each is:
#
#   usage: rondo NAME USAGE, whose further lines are indented
#
#   A summary.
#
#     -s, --long VALUE  A text, which may go on
#                       in further lines.
#
#   Paragraphs.
#
# Subcommand c, from 1 to `commands`, has name[c], usage[c], summary[c] and items[c] items. Item i is
# a paragraph with text[c, i], or an option that also has long[c, i], letter[c, i] and value[c, i].
# A VALUE is a choice such as a|b, a word that starts with FILE or DIR, or any other placeholder.

function trimmed(line) {
  gsub(/^ +| +$/, "", line)
  return line
}

function joined(start, line) {
  return start (start == "" ? "" : " ") trimmed(line)
}

function read_option(line,    i, words) {
  i = ++items[commands]
  if (line ~ /^-[^-], /) {
    letter[commands, i] = substr(line, 2, 1)
    line = substr(line, 5)
  }
  match(line, /^[^ ]+( [^ ]+)?/)
  text[commands, i] = trimmed(substr(line, RLENGTH + 1))
  split(substr(line, 3, RLENGTH - 2), words, " ")
  long[commands, i] = words[1]
  value[commands, i] = words[2]
}

# "choice", "file", "other", or "" for an option without a value.
function value_kind(c, i) {
  if (value[c, i] ~ /^(FILE|DIR)/) return "file"
  if (value[c, i] ~ /^[a-z_]+(\|[a-z_]+)+$/) return "choice"
  return value[c, i] == "" ? "" : "other"
}

function choices(c, i,    words) {
  words = value[c, i]
  gsub(/\|/, " ", words)
  return words
}

function first_sentence(words) {
  sub(/\.( .*)?$/, "", words)
  return words
}

# Puts a backslash before each of `characters`.
function escaped(words, characters,    result, at, character) {
  for (at = 1; at <= length(words); at++) {
    character = substr(words, at, 1)
    result = result (index(characters, character) ? "\\" : "") character
  }
  return result
}

# Prints the format's template up to its next line that is only "@", or to its end.
function copy_template(    line) {
  while ((getline line <ENVIRON["TEMPLATE"]) > 0 && line != "@") print line
}

/^usage: rondo / {
  name[++commands] = $3
  usage[commands] = trimmed(substr($0, length("usage: rondo " $3) + 1))
  part = "usage"
  next
}
/^$/ { part = part == "usage" ? "summary" : "between"; next }
part == "usage" { usage[commands] = joined(usage[commands], $0); next }
part == "summary" { summary[commands] = joined(summary[commands], $0); next }
/^  -/ { read_option(trimmed($0)); part = "option"; next }
part == "between" || (part == "option" && /^[^ ]/) { items[commands]++; part = "paragraph" }
{ text[commands, items[commands]] = joined(text[commands, items[commands]], $0) }
