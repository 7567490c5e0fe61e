// Runs a batch. The generated code follows, and defines evaluate_shape.

// A shape writes a job's values at points begin to end - 1, and tells whether all are finite. With many of them,
// NVRTC is quicker over one function, and the host's compiler over many.
#if CS_ON_GPU
#define SHAPE(name) CS_INLINE bool name(const cs_batch_job_t *job, cs_index_t begin, cs_index_t end, double t)
#define CALLED_ON_GPU static __noinline__
#define READ(address) __ldg(address) // plain loads take NVRTC a time that grows as their number squared
#else
#define CALLED_ON_GPU CS_INLINE
#define READ(address) (*(address))
#define SHAPE(name) \
  static __attribute__((noinline)) bool name(const cs_batch_job_t *job, cs_index_t begin, cs_index_t end, double t)
#endif

SHAPE(evaluate_shape);

// Evaluates what indices begin to end - 1 hold of the job that the first belongs to.
CS_INLINE void evaluate_job(const cs_batch_t *batch, cs_index_t begin, cs_index_t end)
{
  const int id = batch->job_of_slice[begin / CS_BATCH_SLICE];
  const cs_batch_job_t job = batch->jobs[id];
  const double t = batch->time ? *batch->time : 0;
  begin -= job.first;
  end -= job.first;
  if (begin < job.n && !evaluate_shape(&job, begin, CS_ON_GPU || end < job.n ? end : job.n, t))
    note_fault(batch, id, begin, t);
}

CS_INLINE void evaluate_range(const cs_batch_t *batch, cs_index_t begin, cs_index_t end)
{
  do {
    evaluate_job(batch, begin, end);
    const cs_batch_job_t *job = &batch->jobs[batch->job_of_slice[begin / CS_BATCH_SLICE]];
    begin = job->first + (job->n + CS_BATCH_SLICE - 1) / CS_BATCH_SLICE * CS_BATCH_SLICE;
  } while (!CS_ON_GPU && begin < end);
}

CS_ENTRY(cs_formulas, cs_batch_t, evaluate_range)
