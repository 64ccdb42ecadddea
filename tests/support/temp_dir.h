/* A directory of the test program's own, made at first use and removed at exit. */
#ifndef SUPPORT_TEMP_DIR_H
#define SUPPORT_TEMP_DIR_H

const char *temp_dir(void);

/* The path of `name` in it. The string lasts until exit. */
const char *temp_path(const char *name);

/* Writes a file there, and gives its path. */
const char *temp_file(const char *name, const char *contents);

#endif
