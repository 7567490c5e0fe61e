#include "rtc/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

// An entry is this, the key and the value.
typedef struct {
  uint64_t key_size, checksum;
} header_t;

enum { N_REMEMBERED = 64, NAME_SIZE = 64 };

static cs_text_t remembered[N_REMEMBERED]; // the oldest makes way
static int oldest;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static uint64_t checksum(const void *bytes, size_t size)
{
  return crc32_z(0, bytes, size);
}

static bool pack(const cs_text_t *key, const cs_text_t *value, cs_text_t *entry)
{
  cs_text_append(entry, &(header_t){key->size, checksum(value->data, value->size)}, sizeof(header_t));
  cs_text_append(entry, key->data, key->size);
  cs_text_append(entry, value->data, value->size);
  return !entry->failed;
}

static bool unpack(const cs_text_t *entry, const cs_text_t *key, cs_text_t *value)
{
  header_t header;
  const size_t start = sizeof header + key->size;
  if (entry->failed || entry->size < start)
    return false;
  memcpy(&header, entry->data, sizeof header);
  if (header.key_size != key->size || memcmp(entry->data + sizeof header, key->data, key->size) != 0 ||
      header.checksum != checksum(entry->data + start, entry->size - start))
    return false;
  cs_text_append(value, entry->data + start, entry->size - start);
  return true;
}

bool cs_cache_find_in_memory(const cs_text_t *key, cs_text_t *value)
{
  bool found = false;
  pthread_mutex_lock(&mutex);
  for (int k = 0; k < N_REMEMBERED && !found; k++)
    found = unpack(&remembered[k], key, value);
  pthread_mutex_unlock(&mutex);
  return found;
}

void cs_cache_keep_in_memory(const cs_text_t *key, const cs_text_t *value)
{
  pthread_mutex_lock(&mutex);
  cs_text_clear(&remembered[oldest]);
  pack(key, value, &remembered[oldest]);
  oldest = (oldest + 1) % N_REMEMBERED;
  pthread_mutex_unlock(&mutex);
}

// What is found there will be run, so the folder must be the user's alone. Returns -1 if not.
static int open_folder(void)
{
  const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  CS_TEXT(path);
  if (chosen && *chosen == '/')
    cs_text_print(&path, "%s/cellstride/", chosen);
  else if (home && *home == '/')
    cs_text_print(&path, "%s/.cache/cellstride/", home);
  if (!path.data)
    return -1;
  for (char *slash = strchr(path.data + 1, '/'); slash && access(path.data, F_OK); slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path.data, S_IRWXU);
    *slash = '/';
  }
  const int folder = open(path.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat about;
  if (folder >= 0 && !fstat(folder, &about) && about.st_uid == geteuid() && !(about.st_mode & (S_IWGRP | S_IWOTH)))
    return folder;
  cs_file_close(&folder);
  return -1;
}

static void name_entry(const cs_text_t *key, char name[NAME_SIZE])
{
  snprintf(name, NAME_SIZE, "%08llx-%zx.code", (unsigned long long)checksum(key->data, key->size), key->size);
}

bool cs_cache_find_on_disk(const cs_text_t *key, cs_text_t *value)
{
  char name[NAME_SIZE];
  name_entry(key, name);
  CS_FILE(folder, open_folder());
  CS_FILE(file, folder < 0 ? -1 : openat(folder, name, O_RDONLY | O_CLOEXEC));
  CS_TEXT(entry);
  if (file < 0 || !cs_text_read(&entry, file) || !unpack(&entry, key, value))
    return false;
  futimens(file, NULL);
  return true;
}

typedef struct {
  char name[NAME_SIZE];
  double used_at;
  off_t size;
} listed_t;

static int newest_first(const void *a, const void *b)
{
  const double first = ((const listed_t *)a)->used_at, second = ((const listed_t *)b)->used_at;
  return (first < second) - (first > second);
}

// Whether it is named as an entry or as the draft of one. The user may keep other files in the folder.
static bool is_ours(const char *name)
{
  return strlen(name) < NAME_SIZE && !fnmatch("+([0-9a-f])-+([0-9a-f]).code?(.+([0-9a-f]))", name, FNM_EXTMATCH);
}

// Removes the entries that were used longest ago, and the drafts that killed jobs have left.
static void trim(int folder)
{
  CS_TEXT(list);
  struct dirent **found = NULL;
  for (int k = scandirat(folder, ".", &found, NULL, NULL) - 1; k >= 0; free(found[k--])) {
    listed_t file;
    struct stat about;
    const char *name = found[k]->d_name;
    if (!is_ours(name) || fstatat(folder, name, &about, 0))
      continue;
    memcpy(file.name, name, strlen(name) + 1);
    file.used_at = (double)about.st_mtim.tv_sec + 1e-9 * (double)about.st_mtim.tv_nsec;
    file.size = about.st_size;
    cs_text_append(&list, &file, sizeof file);
  }
  free(found);
  listed_t *files = (void *)list.data;
  const size_t n = list.size / sizeof *files;
  if (n > 0)
    qsort(files, n, sizeof *files, newest_first);
  off_t total = 0;
  for (size_t k = 0; k < n; k++)
    if ((total += files[k].size) > CS_CACHE_MAX_BYTES || k >= CS_CACHE_MAX_ENTRIES)
      unlinkat(folder, files[k].name, 0);
}

// An entry is written under a name of its own and then renamed, so that jobs that share the folder need no lock.
void cs_cache_keep_on_disk(const cs_text_t *key, const cs_text_t *value)
{
  CS_FILE(folder, open_folder());
  CS_TEXT(entry);
  unsigned long long unique;
  if (folder < 0 || !pack(key, value, &entry) || getentropy(&unique, sizeof unique))
    return;
  char name[NAME_SIZE], draft[2 * NAME_SIZE];
  name_entry(key, name);
  snprintf(draft, sizeof draft, "%s.%llx", name, unique);
  const int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0)
    return;
  const bool written = cs_text_write(&entry, file);
  if (close(file) || !written || renameat(folder, draft, folder, name))
    unlinkat(folder, draft, 0);
  trim(folder);
}
