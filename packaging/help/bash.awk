# Completions for bash.

END {
  copy_template()
  for (c = 1; c <= commands; c++) {
    names = names name[c] " "
    options = ""
    for (i = 1; i <= items[c]; i++) {
      if (long[c, i] == "") continue
      options = options "--" long[c, i] " "
      pattern = "'" name[c] " --" long[c, i] "'"
      if (letter[c, i] != "") pattern = pattern " | '" name[c] " -" letter[c, i] "'"
      kind = value_kind(c, i)
      if (kind != "") print "    " pattern ") kind=" kind (kind == "choice" ? " list='" choices(c, i) "'" : "") " ;;"
    }
    print "    '" name[c] " ') list='" options "--help' ;;"
  }
  print "    ' ') list='" names "--help --version' ;;"
  copy_template()
}
