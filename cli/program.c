#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "attach/survey.h"
#include "mapped_file.h"
#include "message.h"

/* The kernel's limits. */
enum { MAX_INTERPRETERS = 5, MAX_FIRST_LINE = 256 };

/* 0, or the errno that exec would give. */
static int check_executable(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return errno;
  if (S_ISDIR(status.st_mode)) return EISDIR;
  return S_ISREG(status.st_mode) && faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) == 0 ? 0 : EACCES;
}

static int take_path(const char *name, char path[PATH_MAX]) {
  return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX ? check_executable(path) : ENAMETOOLONG;
}

static int search_path(const char *name, char path[PATH_MAX]) {
  if (strchr(name, '/')) return take_path(name, path);
  const char *directory = getenv("PATH");
  if (!directory) directory = "/usr/local/bin:/usr/bin:/bin";
  for (int error = ENOENT;; directory++) {
    int length = (int)strcspn(directory, ":");
    if (snprintf(path, PATH_MAX, "%.*s%s/%s", length, directory, length ? "" : ".", name) <
        PATH_MAX) {
      int result = check_executable(path);
      if (result == 0) return 0;
      if (result == EACCES && access(path, F_OK) == 0) error = result;
    }
    directory += length;
    if (!*directory) return error;
  }
}

/* The dynamic linker ignores LD_PRELOAD, and removes it, when exec raises a process's rights. */
static bool gains_rights(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return false;
  bool asks = ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
              ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
              (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
  struct statvfs mount;
  return asks && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 &&
         !(statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID));
}

/* Whether a read-only segment holds `start` followed by `end`. The two are apart so that this
 * program does not itself hold what it looks for. */
static bool holds_text(const elf_image *image, const char *start, const char *end) {
  size_t start_size = strlen(start), end_size = strlen(end) + 1;
  for (size_t i = 0; i < image->segment_count; i++) {
    const Elf64_Phdr *segment = &image->segments[i];
    if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W) || !segment->p_filesz) continue;
    /* Text shares a segment with code only in the older layout, which has the headers there too. */
    if ((segment->p_flags & PF_X) && segment->p_offset != 0) continue;
    const unsigned char *at = image->file + segment->p_offset, *limit = at + segment->p_filesz;
    while ((at = memmem(at, (size_t)(limit - at), start, start_size))) {
      at += start_size;
      if ((size_t)(limit - at) >= end_size && memcmp(at, end, end_size) == 0) return true;
    }
  }
  return false;
}

/* A stripped program has no names left, but every loop brings these two strings with it. */
static bool holds_libuv(const elf_image *image) {
  return holds_text(image, "UV_THREADPOOL", "_SIZE") &&
         holds_text(image, "Unknown system error", " %d");
}

static program_kind kind_of_elf(const elf_image *image) {
  const char *linker = elf_interpreter(image);
  if (!linker) return holds_libuv(image) ? PROGRAM_STATIC_LIBUV : PROGRAM_STATIC;
  if (is_other_linker(linker)) return PROGRAM_OTHER_LIBC;
  if (exports_libuv(image)) return PROGRAM_EXPORTS_LIBUV;
  return holds_libuv(image) ? PROGRAM_HIDES_LIBUV : PROGRAM_DYNAMIC;
}

static int missing_interpreter(const program *found, const char *name, int error) {
  if (strchr(name, '\r'))
    return complain(EXIT_NOT_FOUND,
                    "the #! line of %s ends with a carriage return; save it with Unix line ends",
                    found->path);
  return complain(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN,
                  "%s needs the interpreter %s: %s", found->path, name,
                  error == ENOENT ? "not found" : strerror(error));
}

/* Puts a script's interpreter into `binary`, looking through a plain `env NAME` or `env -S NAME`.
 */
static int follow_script(program *found, const mapped_file *script) {
  char line[MAX_FIRST_LINE] = "";
  memcpy(line, script->bytes, script->size < sizeof line ? script->size : sizeof line - 1);
  line[strcspn(line, "\n")] = '\0';
  if (strncmp(line, "\xef\xbb\xbf#!", 5) == 0)
    complain(0, "%s starts with a byte-order mark, which hides its #! line; save it without one",
             found->binary);
  char *rest = NULL;
  const char *name = strncmp(line, "#!", 2) == 0 ? strtok_r(line + 2, " \t", &rest) : NULL;
  if (!name) name = "/bin/sh"; /* as execvp does for a file that the kernel does not know */
  int error = take_path(name, found->binary);
  if (!error && strcmp(basename(name), "env") == 0) {
    const char *word = strtok_r(NULL, " \t", &rest);
    if (word && strcmp(word, "-S") == 0) word = strtok_r(NULL, " \t\r", &rest);
    if (word && word[0] != '-' && !strpbrk(word, "=$'\"\\")) {
      name = word;
      error = search_path(name, found->binary);
    }
  }
  return error ? missing_interpreter(found, name, error) : 0;
}

static int inspect(program *found) {
  for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
    mapped_file file;
    elf_image image;
    if (!file_map(&file, found->binary)) {
      found->kind = PROGRAM_UNREADABLE;
    } else {
      elf_status format = elf_from_file(&image, file.bytes, file.size);
      int status = format == ELF_NOT_ELF ? follow_script(found, &file) : 0;
      found->kind = format == ELF_OK        ? kind_of_elf(&image)
                    : format == ELF_FOREIGN ? PROGRAM_OTHER_MACHINE
                                            : PROGRAM_DAMAGED;
      file_unmap(&file);
      if (status) return status;
      found->is_script |= format == ELF_NOT_ELF;
      if (format == ELF_NOT_ELF) continue;
    }
    if (gains_rights(found->binary)) found->kind = PROGRAM_PRIVILEGED;
    return 0;
  }
  return complain(EXIT_CANNOT_RUN, "cannot run %s: its #! lines lead from script to script",
                  found->path);
}

int program_find(program *found, const char *name) {
  int error = search_path(name, found->path);
  if (error == ENOENT && !strchr(name, '/'))
    return complain(EXIT_NOT_FOUND, "%s: command not found%s", name,
                    strchr(name, ' ') ? "; give the command and its arguments as separate words"
                    : access(name, F_OK) == 0 ? " in PATH; put ./ or its interpreter before it"
                                              : "");
  if (error == ENOENT || error == ENOTDIR) return complain(EXIT_NOT_FOUND, "%s: not found", name);
  if (error)
    return complain(
        EXIT_CANNOT_RUN, "cannot run %s: %s%s", name, strerror(error),
        error == EACCES ? "; make it executable, or put its interpreter before it" : "");
  memcpy(found->binary, found->path, strlen(found->path) + 1);
  found->is_script = false;
  return inspect(found);
}

const char *program_obstacle(program_kind kind) {
  switch (kind) {
    case PROGRAM_STATIC_LIBUV:
      return "it is statically linked, so it loads no library; use a dynamically linked build";
    case PROGRAM_HIDES_LIBUV:
      return "it has a static libuv and does not export it; link it with -rdynamic, or to libuv.so";
    case PROGRAM_PRIVILEGED:
      return "it is setuid or setgid or has file capabilities, so LD_PRELOAD is dropped; gain the "
             "rights first, as in sudo rondo run";
    case PROGRAM_OTHER_MACHINE:
      return "it is for another architecture than " MACHINE_NAME "; use rondo's build for that one";
    case PROGRAM_OTHER_LIBC:
      return OTHER_LIBC_OBSTACLE;
    case PROGRAM_DAMAGED:
      return "it is a damaged or incomplete ELF file; install it again";
    default:
      return NULL;
  }
}
