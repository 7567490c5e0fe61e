// cuSPARSE's products.
#include <cusparse.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "system.h"

namespace {

constexpr int SLICE = 32;

void require(int error)
{
  if (error == 0)
    return;
  fprintf(stderr, "cellstride-bench: cuSPARSE failed, with code %d\n", error);
  exit(EXIT_FAILURE);
}

struct product_t {
  cusparseHandle_t handle;
  cusparseSpMatDescr_t matrix;
  cusparseConstDnVecDescr_t x;
  cusparseDnVecDescr_t y;
  void *workspace;
  std::vector<void *> arrays;

  template <class T> T *upload(const T *data, size_t count)
  {
    T *copy = nullptr;
    CS_ALLOC_FROM(nullptr, CS_MEMORY_SCRATCH, copy, int64_t(count), data);
    arrays.push_back(copy);
    return copy;
  }

  template <class Function, class Last> void call(Function function, Last last)
  {
    const double one = 1, zero = 0;
    require(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y, CUDA_R_64F,
                     CUSPARSE_SPMV_ALG_DEFAULT, last));
  }
};

void describe_rows(const system_t &system, product_t &product)
{
  const int n = system.n_rows, n_entries = system.row_start[n];
  const std::vector<int> columns(system.columns, system.columns + n_entries);
  require(cusparseCreateCsr(&product.matrix, n, n, n_entries, product.upload(system.row_start, n + 1),
                            product.upload(columns.data(), n_entries), product.upload(system.values, n_entries),
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
}

void describe_slices(const system_t &system, product_t &product)
{
  const int n = system.n_rows, *row_start = system.row_start;
  std::vector<int> start{0};
  for (int first = 0; first < n; first += SLICE) {
    int width = 0;
    for (int i = first; i < std::min(first + SLICE, n); i++)
      width = std::max(width, row_start[i + 1] - row_start[i]);
    start.push_back(start.back() + width * SLICE);
  }
  std::vector<int> columns(start.back(), -1);
  std::vector<double> values(start.back());
  for (int i = 0; i < n; i++)
    for (int e = row_start[i], slot = start[i / SLICE] + i % SLICE; e < row_start[i + 1]; e++, slot += SLICE)
      columns[slot] = int(system.columns[e]), values[slot] = system.values[e];
  require(cusparseCreateSlicedEll(
      &product.matrix, n, n, row_start[n], start.back(), SLICE, product.upload(start.data(), start.size()),
      product.upload(columns.data(), columns.size()), product.upload(values.data(), values.size()), CUSPARSE_INDEX_32I,
      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
}

} // namespace

double cusparse_time_product(const system_t *system, bool sliced, const cs_real_t x[], cs_real_t y[])
{
  product_t product;
  require(cusparseCreate(&product.handle));
  require(cusparseSetStream(product.handle, static_cast<cudaStream_t>(cs_stream_cuda(bench_stream))));
  require(cusparseCreateConstDnVec(&product.x, system->n_rows, x, CUDA_R_64F));
  require(cusparseCreateDnVec(&product.y, system->n_rows, y, CUDA_R_64F));
  (sliced ? describe_slices : describe_rows)(*system, product);
  size_t bytes;
  product.call(cusparseSpMV_bufferSize, &bytes);
  product.workspace = product.upload<char>(nullptr, bytes);
  if (!sliced)
    product.call(cusparseSpMV_preprocess, product.workspace);

  bench_call_t *const multiply = [](void *context) {
    product_t *self = static_cast<product_t *>(context);
    self->call(cusparseSpMV, self->workspace);
  };
  double seconds;
  bench_time(1, &multiply, &product, &seconds);

  cusparseDestroySpMat(product.matrix);
  cusparseDestroyDnVec(product.x);
  cusparseDestroyDnVec(product.y);
  cusparseDestroy(product.handle);
  for (void *array : product.arrays)
    cs_free(nullptr, array);
  return seconds;
}

size_t gpu_bytes_in_use(void)
{
  size_t unused, total;
  require(cudaMemGetInfo(&unused, &total));
  return total - unused;
}
