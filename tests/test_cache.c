// ranks: 1 3
#include <dirent.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "harness.h"
#include "rtc/cache.h"
#include "rtc/module.h"

// The ranks share a new XDG_CACHE_HOME, which is also the working folder.
static char home[64];

static void set_up(void)
{
  strcpy(home, "/tmp/cellstride-test-XXXXXX");
  CU_ASSERT(cs_rank() > 0 || mkdtemp(home));
  MPI_Bcast(home, sizeof home, MPI_CHAR, 0, MPI_COMM_WORLD);
  setenv("XDG_CACHE_HOME", home, true);
  CU_ASSERT(chdir(home) == 0);
}

// Calls action, unless it is NULL, on the first rank for each file of the cache, and counts them on all.
static int each_entry(int (*action)(const char *path))
{
  MPI_Barrier(MPI_COMM_WORLD);
  int n = 0;
  DIR *folder = cs_rank() == 0 ? opendir("cellstride") : NULL;
  for (const struct dirent *entry; folder && (entry = readdir(folder));) {
    char path[512];
    snprintf(path, sizeof path, "cellstride/%s", entry->d_name);
    n += *entry->d_name != '.';
    CU_ASSERT(*entry->d_name == '.' || !action || action(path) == 0);
  }
  if (folder)
    closedir(folder);
  MPI_Bcast(&n, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return n;
}

static void tear_down(void)
{
  each_entry(unlink);
  rmdir("cellstride");
  MPI_Barrier(MPI_COMM_WORLD);
  CU_ASSERT(cs_rank() > 0 || rmdir(home) == 0);
}

static int is_not_private(const char *path)
{
  struct stat about;
  return stat(path, &about) || about.st_mode & (S_IRWXG | S_IRWXO);
}

static int cut_short(const char *path)
{
  return truncate(path, 1000);
}

static int flip_a_bit(const char *path)
{
  FILE *file = fopen(path, "r+");
  return !file || fseek(file, -1, SEEK_END) || fputc('v' ^ 1, file) == EOF || fclose(file);
}

static cs_text_t text_of(char letter, size_t size)
{
  cs_text_t text = {0};
  memset(cs_text_extend(&text, size), letter, size);
  return text;
}

static bool holds(const cs_text_t *key, const cs_text_t *expected)
{
  CS_TEXT(value);
  const bool found = cs_cache_find_on_disk(key, &value);
  CU_ASSERT(!found || (value.size == expected->size && !memcmp(value.data, expected->data, value.size)));
  return found;
}

TEST(entries_are_private_whole_or_absent)
{
  set_up();
  cs_text_t key = text_of('k', 100), other = text_of('o', 100), value = text_of('v', 200000);
  for (int k = 0; k < 50; k++) { // the ranks race
    cs_cache_keep_on_disk(&key, &value);
    CU_ASSERT(holds(&key, &value) && !holds(&other, &value));
  }
  CU_ASSERT(each_entry(is_not_private) == 1 && !is_not_private("cellstride"));

  each_entry(flip_a_bit);
  CU_ASSERT(!holds(&key, &value));
  each_entry(cut_short);
  CU_ASSERT(!holds(&key, &value));
  each_entry(NULL);
  cs_cache_keep_on_disk(&key, &value);
  CU_ASSERT(holds(&key, &value));

  each_entry(NULL);
  chmod("cellstride", S_IRWXU | S_IRWXO); // others could plant code
  CU_ASSERT(!holds(&key, &value));
  cs_text_clear(&key);
  cs_text_clear(&other);
  cs_text_clear(&value);
  tear_down();
}

// An empty file of this size, last used so many seconds after 1970.
static void plant(const char *path, off_t size, time_t used_at)
{
  const int file = open(path, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  CU_ASSERT(!ftruncate(file, size) && !futimens(file, (struct timespec[]){{used_at, 0}, {used_at, 0}}) && !close(file));
}

static int make_old(const char *path)
{
  return utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0);
}

TEST(the_entries_that_were_used_longest_ago_make_way)
{
  set_up();
  cs_text_t key = text_of('k', 100), other = text_of('o', 100);
  cs_cache_keep_on_disk(&key, &key);
  each_entry(make_old);
  if (cs_rank() == 0) {
    plant("cellstride/2024-01", CS_CACHE_MAX_BYTES, 1);
    plant("cellstride/a-2.code.5f", CS_CACHE_MAX_BYTES / 2, 2);
    plant("cellstride/a-3.code", CS_CACHE_MAX_BYTES / 2, 3);
    CU_ASSERT(holds(&key, &key));
    cs_cache_keep_on_disk(&other, &other);
    CU_ASSERT(access("cellstride/a-2.code.5f", F_OK) && !access("cellstride/a-3.code", F_OK));
    for (int k = 0; k < CS_CACHE_MAX_ENTRIES; k++) {
      char path[64];
      snprintf(path, sizeof path, "cellstride/b-%x.code", k);
      plant(path, 0, 4);
    }
    cs_cache_keep_on_disk(&other, &other);
    CU_ASSERT(holds(&key, &key) && holds(&other, &other) && !access("cellstride/2024-01", F_OK));
  }
  CU_ASSERT(each_entry(NULL) == CS_CACHE_MAX_ENTRIES + 1);
  cs_text_clear(&key);
  cs_text_clear(&other);
  tear_down();
}

// Compiles a kernel that gives VALUE, from a file unless path is NULL, and checks that it does.
static cs_status_t compile_and_run(const char *path, int value)
{
  CS_SCRATCH(arena, test_stream);
  int *out, result;
  OK(cs_arena_new_zero(&arena, 1, sizeof *out, &out));
  cs_rtc_t *rtc;
  OK(cs_rtc_create(test_stream, &rtc));
  OK(cs_rtc_add_set(rtc, "one", 1));
  OK(cs_rtc_add_field(rtc, "out", "one", CS_INT32, 1, CS_READ_WRITE, out));
  char define[32];
  snprintf(define, sizeof define, "VALUE=%d", value);
  const char *const defines[] = {define, NULL};
  const cs_status_t status = path ? cs_rtc_compile_file(rtc, "p", path, defines)
                                  : cs_rtc_compile(rtc, "p", "CS_KERNEL(k, one, i) { out[i] = VALUE; }", defines);
  if (status == CS_OK) {
    cs_program_t *program;
    cs_program_kernel_t *kernel;
    OK(cs_rtc_get_program(rtc, "p", &program));
    OK(cs_program_get_kernel(program, "k", &kernel));
    OK(cs_program_kernel_launch(kernel));
    OK(cs_fetch(test_stream, &result, out, sizeof result));
    CU_ASSERT(result == value);
  }
  cs_rtc_destroy(rtc);
  return status;
}

// How many compilations that takes, over all ranks.
static int compilations(int value)
{
  int n = -cs_module_n_compilations();
  OK(compile_and_run(NULL, value));
  n += cs_module_n_compilations();
  MPI_Allreduce(MPI_IN_PLACE, &n, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return n;
}

static void forget_in_memory(void)
{
  for (size_t k = 1; k < 1000; k++) {
    cs_text_t filler = text_of('f', k);
    cs_cache_keep_in_memory(&filler, &filler);
    cs_text_clear(&filler);
  }
}

TEST(a_program_is_compiled_once_for_all_ranks_and_runs)
{
  set_up();
  CU_ASSERT(compilations(1) == 1);
  forget_in_memory();
  CU_ASSERT(compilations(1) == 0);
  CU_ASSERT(each_entry(unlink) == 1);
  CU_ASSERT(compilations(1) == 0);

  setenv("XDG_CACHE_HOME", "/dev/null/cache", true);
  CU_ASSERT(compilations(2) == 1);
  CU_ASSERT(compilations(3 + cs_rank() % 2) == (cs_n_ranks() > 1 ? 2 : 1));
  tear_down();
}

static void write_file(const char *path, const char *bytes, size_t size)
{
  MPI_Barrier(MPI_COMM_WORLD);
  FILE *file = cs_rank() == 0 ? fopen(path, "w") : NULL;
  CU_ASSERT(!file || (fwrite(bytes, 1, size, file) == size && fclose(file) == 0));
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST(a_file_is_read_as_editors_save_it_and_anew_each_time)
{
  set_up();
  const char windows[] = "\xef\xbb\xbf// caf\xc3\xa9\r\nCS_KERNEL(k, one, i)\r\n{\r\n  out[i] = VALUE;\r\n} // end";
  write_file("k.c", windows, strlen(windows));
  OK(compile_and_run("k.c", 5));
  write_file("k.c", windows, strlen(windows) - 8);
  FAILS(compile_and_run("k.c", 5), CS_ERROR_INPUT, "error");
  write_file("k.c", "\xff\xfe/\0/\0", 6);
  FAILS(compile_and_run("k.c", 5), CS_ERROR_INPUT, "k.c: this is not plain text");
  FAILS(compile_and_run(".", 5), CS_ERROR_INPUT, "Is a directory");
  unlink("k.c");
  tear_down();
}

TEST(the_host_compiler_is_part_of_the_key_and_may_be_missing)
{
  if (test_stream->on_gpu)
    return;
  set_up();
  setenv("CC", "cc", true);
  CU_ASSERT(compilations(6) == 1);
  forget_in_memory();
  setenv("CC", "cc -O1", true);
  CU_ASSERT(compilations(6) == 1);
  setenv("CC", "./absent", true);
  FAILS(compile_and_run(NULL, 7), CS_ERROR_SYSTEM, "need a C compiler on the host, and \"./absent\" does not run");
  unsetenv("CC");
  tear_down();
}
