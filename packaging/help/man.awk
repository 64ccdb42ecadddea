# The man page.

function roff(words) {
  gsub(/\\/, "\\\\e", words)
  return (words ~ /^[.']/ ? "\\&" : "") escaped(words, "-")
}

function print_item(c, i) {
  if (long[c, i] == "") {
    print ".PP"
  } else {
    print ".TP"
    printf "\\fB%s\\fR", roff((letter[c, i] == "" ? "" : "-" letter[c, i] ", ") "--" long[c, i])
    print value[c, i] == "" ? "" : " \\fI" roff(value[c, i]) "\\fR"
  }
  print roff(text[c, i])
}

END {
  print ".TH RONDO 1 \"\" \"" ENVIRON["VERSION"] "\""
  copy_template()
  for (c = 1; c <= commands; c++) print ".SY \"rondo " name[c] "\"\n" roff(usage[c]) "\n.YS"
  copy_template()
  print roff(ENVIRON["INTRODUCTION"])
  for (c = 1; c <= commands; c++) {
    print ".SS rondo " name[c] "\n" roff(summary[c])
    for (i = 1; i <= items[c]; i++) print_item(c, i)
  }
  copy_template()
}
