/* Learns that the process is about to die of a fault or of abort. It still dies of that signal. */
#ifndef OBSERVE_FATAL_SIGNAL_H
#define OBSERVE_FATAL_SIGNAL_H

/* `dying` is called in the handler, on the thread that has the signal. */
void fatal_signals_catch(void (*dying)(void));

/* Gets in front of the handlers that were installed since, which must not call ours. */
void fatal_signals_catch_again(void);

/* Static texts; NULL if there has been no such signal. */
typedef struct fatal_words {
  const char *signal; /* "SIGABRT" */
  const char *cause;  /* the same, or what is known beyond it */
} fatal_words;

fatal_words fatal_signal_in_words(void);

#endif
