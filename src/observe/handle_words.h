/* A handle as a person would know it: "tcp server on 127.0.0.1:8080", "child process 71". */
#ifndef OBSERVE_HANDLE_WORDS_H
#define OBSERVE_HANDLE_WORDS_H

#include <rondo/types.h>

void handle_in_words(const rondo_handle *handle, char *text, size_t size);

#endif
