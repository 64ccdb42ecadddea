# Completions for zsh.

function quoted(words) {
  gsub(/'/, "'\"'\"'", words)
  return "'" words "'"
}

function specification(c, i,    kind, action) {
  kind = value_kind(c, i)
  action = kind == "file" ? "_files" : kind == "choice" ? "(" choices(c, i) ")" : " "
  return "[" escaped(first_sentence(text[c, i]), "[]:\\") "]" \
         (kind == "" ? "" : ":" escaped(value[c, i], ":") ":" action)
}

END {
  copy_template()
  for (c = 1; c <= commands; c++) print "  " quoted(name[c] ":" first_sentence(summary[c]))
  copy_template()
  for (c = 1; c <= commands; c++) {
    print "  " name[c] ") flags=("
    for (i = 1; i <= items[c]; i++) {
      if (long[c, i] == "") continue
      print "    " quoted("*--" long[c, i] (value[c, i] == "" ? "" : "=") specification(c, i))
      if (letter[c, i] != "") print "    " quoted("*-" letter[c, i] specification(c, i))
    }
    print "  ) ;;"
  }
  copy_template()
}
