# Completions for fish.

function description(words) {
  return " -d '" escaped(first_sentence(words), "'\\") "'"
}

END {
  copy_template()
  for (c = 1; c <= commands; c++) {
    print "\ncomplete -c rondo -n __fish_use_subcommand -a " name[c] description(summary[c])
    for (i = 1; i <= items[c]; i++) {
      if (long[c, i] == "") continue
      kind = value_kind(c, i)
      if (kind != "") {
        print "set -ga __rondo_valued --" long[c, i] (letter[c, i] == "" ? "" : " -" letter[c, i])
      }
      print "complete -c rondo -n '__rondo_in_options " name[c] "' -l " long[c, i] \
            (letter[c, i] == "" ? "" : " -s " letter[c, i]) \
            (kind == "" ? "" : kind == "file" ? " -rF" : " -x") \
            (kind == "choice" ? " -a '" choices(c, i) "'" : "") description(text[c, i])
    }
  }
}
