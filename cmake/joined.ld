/* Marks off the library's code, so that the guards can tell it from that of a program which links it
 * in. Hot and cold code stay apart, as a linker would keep them. */
SECTIONS {
  .text : {
    HIDDEN(library_code_start = .);
    *(.text.unlikely .text.exit .text.startup)
    *(.text.hot)
    *(.text)
    HIDDEN(library_code_end = .);
  }
}
