// NCCL, which is loaded when first needed. The CUDA toolkit lacks its header, so the calls of NCCL 2 are declared here.
#include <dlfcn.h>

#include <string>

#include "base/nccl.h"
#include "cuda/check.cuh"

struct cs_nccl {
  int gpu;
  void *comm;
  cudaStream_t side;
  cudaEvent_t forked, joined;
};

namespace {

enum Type { BYTE = 0, DOUBLE = 8 };
enum Operation { SUM = 0, MAXIMUM = 2 };

struct Nccl {
  void *const library = dlopen("libnccl.so.2", RTLD_LAZY | RTLD_LOCAL);
  const std::string failure = library ? "" : dlerror();

#define FUNCTION(result, name, ...) \
  result (*const name)(__VA_ARGS__) = library ? (result(*)(__VA_ARGS__))dlsym(library, "nccl" #name) : nullptr
  FUNCTION(const char *, GetErrorString, int);
  FUNCTION(int, GetUniqueId, cs_nccl_ticket_t *);
  FUNCTION(int, CommInitRank, void **, int, cs_nccl_ticket_t, int);
  FUNCTION(int, CommDestroy, void *);
  FUNCTION(int, GroupStart, void);
  FUNCTION(int, GroupEnd, void);
  FUNCTION(int, Send, const void *, size_t, Type, int, void *, cudaStream_t);
  FUNCTION(int, Recv, void *, size_t, Type, int, void *, cudaStream_t);
  FUNCTION(int, AllReduce, const void *, void *, size_t, Type, Operation, void *, cudaStream_t);
};

const Nccl &api()
{
  static const Nccl loaded;
  return loaded;
}

cs_status_t check(int result)
{
  return result == 0 ? CS_OK : cs_fail(CS_ERROR_DEVICE, "NCCL: %s", api().GetErrorString(result));
}

// Makes one launch of the calls that work makes.
template <class Work> cs_status_t as_group(Work work)
{
  CS_TRY(check(api().GroupStart()));
  const cs_status_t status = work();
  const int result = api().GroupEnd();
  return status != CS_OK ? status : check(result);
}

cs_status_t follow(cudaStream_t follower, cudaStream_t leader, cudaEvent_t event)
{
  CS_CUDA(cudaEventRecord(event, leader));
  return cs_cuda_status(cudaStreamWaitEvent(follower, event));
}

} // namespace

cs_status_t cs_nccl_load(void)
{
  if (!api().library)
    return cs_fail(CS_ERROR_SYSTEM, "%s; install NCCL, or add its folder to LD_LIBRARY_PATH", api().failure.c_str());
  return api().Send ? CS_OK : cs_fail(CS_ERROR_SYSTEM, "NCCL is older than 2.7");
}

cs_status_t cs_nccl_make_ticket(cs_nccl_ticket_t *ticket)
{
  return check(api().GetUniqueId(ticket));
}

cs_status_t cs_nccl_open(int gpu, cs_nccl_ticket_t ticket, int rank, int n_ranks, cs_nccl_t **result)
{
  constexpr int URGENT = -1; // messages must not wait for the kernel that they overlap to run out of blocks
  const cs_on_gpu guard(gpu);
  cs_nccl_t *nccl = *result = new cs_nccl_t{};
  nccl->gpu = gpu;
  CS_TRY(check(api().CommInitRank(&nccl->comm, n_ranks, ticket, rank)));
  CS_CUDA(cudaStreamCreateWithPriority(&nccl->side, cudaStreamNonBlocking, URGENT));
  CS_CUDA(cudaEventCreateWithFlags(&nccl->forked, cudaEventDisableTiming));
  return cs_cuda_status(cudaEventCreateWithFlags(&nccl->joined, cudaEventDisableTiming));
}

cs_status_t cs_nccl_close(cs_nccl_t *nccl)
{
  const cs_on_gpu guard(nccl->gpu);
  if (nccl->comm)
    api().CommDestroy(nccl->comm);
  if (nccl->side)
    cudaStreamDestroy(nccl->side);
  for (cudaEvent_t event : {nccl->forked, nccl->joined})
    if (event)
      cudaEventDestroy(event);
  delete nccl;
  return CS_OK;
}

cs_status_t cs_nccl_fork(cs_nccl_t *nccl, cs_stream_t *stream, cs_work_t *post, void *context)
{
  const cs_on_gpu guard(nccl->gpu);
  CS_TRY(follow(nccl->side, cs_queue(stream), nccl->forked));
  return as_group([&] { return post(context); });
}

cs_status_t cs_nccl_send(cs_nccl_t *nccl, const void *data, size_t bytes, int rank)
{
  return check(api().Send(data, bytes, BYTE, rank, nccl->comm, nccl->side));
}

cs_status_t cs_nccl_receive(cs_nccl_t *nccl, void *data, size_t bytes, int rank)
{
  return check(api().Recv(data, bytes, BYTE, rank, nccl->comm, nccl->side));
}

cs_status_t cs_nccl_join(cs_nccl_t *nccl, cs_stream_t *stream)
{
  const cs_on_gpu guard(nccl->gpu);
  return follow(cs_queue(stream), nccl->side, nccl->joined);
}

cs_status_t cs_nccl_reduce(cs_nccl_t *nccl, cs_stream_t *stream, int n_sums, int n_maxima, double totals[])
{
  const cs_on_gpu guard(nccl->gpu);
  const auto reduce = [&](double *values, int n, Operation operation) {
    return n > 0 ? check(api().AllReduce(values, values, n, DOUBLE, operation, nccl->comm, cs_queue(stream))) : CS_OK;
  };
  return as_group([&] {
    CS_TRY(reduce(totals, n_sums, SUM));
    return reduce(totals + n_sums, n_maxima, MAXIMUM);
  });
}
