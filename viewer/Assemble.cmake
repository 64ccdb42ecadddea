# Writes page.html to PAGE, with every style sheet and module of this directory inside it.

set(here ${CMAKE_CURRENT_LIST_DIR})

file(GLOB sheets ${here}/*.css)
foreach(sheet IN LISTS sheets)
  file(READ ${sheet} text)
  string(APPEND STYLES "${text}")
endforeach()

file(GLOB modules RELATIVE ${here} ${here}/*.js)
foreach(module IN LISTS modules)
  file(READ ${here}/${module} text)
  string(APPEND MODULES "'./${module}'(require, module) {\n${text}},\n")
endforeach()

configure_file(${here}/page.html ${PAGE} @ONLY)
file(TOUCH ${PAGE})
