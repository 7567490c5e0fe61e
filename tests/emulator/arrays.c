// Prints the bits of the library's sums, and a hash of its array results, on the GPU.
#include <cellstride.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST = 100003, SIZE = 3 * MOST };

static cs_stream_t *stream;
static double values[SIZE];

// Of both signs, and over twelve orders of magnitude.
static double *random_array(void)
{
  static uint64_t state = 1;
  for (int i = 0; i < SIZE; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    values[i] = ldexp((double)(int64_t)state, (int)(state >> 20 & 0xff) % 40 - 83);
  }
  double *array;
  CS_ALLOC_FROM(stream, CS_MEMORY_DEVICE, array, SIZE, values);
  return array;
}

static void print_hash(const char *name, cs_lnum_t n, const double found[], int size)
{
  uint64_t hash = 0, bits;
  for (int i = 0; i < size; i++) {
    memcpy(&bits, &found[i], sizeof bits);
    hash = (hash ^ hash >> 31 ^ bits) * 0x9e3779b97f4a7c15;
  }
  printf("%016" PRIx64 " %s of %d\n", hash, name, n);
}

static void print_array(const char *name, cs_lnum_t n, const double *array)
{
  CS_DOWNLOAD(stream, values, array, SIZE);
  print_hash(name, n, values, SIZE);
}

static void print_sums(cs_lnum_t n, const cs_lnum_t ids[], const double x[], const double y[], const double z[])
{
  printf("%a sum of %d\n%a dot of %d\n", cs_sum(n, x), n, cs_dot(n, x, y), n);
  double found[7][4];
  cs_dot_xx_yy_xy_xz_yz(n, x, y, z, values, values + 1, values + 2, values + 3, values + 4);
  print_hash("five dots", n, values, 5);
  cs_array_reduce_simple_norms_l(n, 3, ids, NULL, x, y, found[0], found[1], found[2], found[3], found[4], found[5],
                                 found[6]);
  memcpy(values, found, sizeof found);
  print_hash("norms", n, values, 7 * 4);
}

static void print_arrays(cs_lnum_t n, const cs_lnum_t ids[], const double x[], double y[])
{
  const double vector[3] = {0.1, -2.7, 3e5};
  cs_axpy(3 * n, 0.3, x, y);
  print_array("axpy", n, y);
  cs_array_real_scale(n, 3, ids, 1.1, y);
  print_array("scale", n, y);
  cs_array_real_set_wvector(n, vector, x, y);
  print_array("weighted fill", n, y);
  cs_array_real_set_vector_on_subset(n / 2, ids, vector, y);
  print_array("fill", n, y);
  cs_array_real_copy(n, x, y + 1);
  print_array("copy", n, y);
}

int main(void)
{
  cs_stream_create(CS_DEVICE_GPU, &stream);
  cs_set_stream(stream);
  static cs_lnum_t shuffled[MOST];
  for (int i = 0; i < MOST; i++)
    shuffled[i] = (cs_lnum_t)((int64_t)i * 7919 % MOST);
  cs_lnum_t *ids;
  CS_ALLOC_FROM(stream, CS_MEMORY_DEVICE, ids, MOST, shuffled);
  double *x = random_array(), *y = random_array(), *z = random_array();
  for (const cs_lnum_t *n = (const cs_lnum_t[]){33, 4099, MOST, 0}; *n; n++) {
    print_sums(*n, ids, x, y, z);
    print_arrays(*n, ids, x, z);
  }
  return 0;
}
