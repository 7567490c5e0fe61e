// A batch of formula jobs, as both the library and the code that it generates see it. Each job takes whole slices of
// one range of indices, so that a single launch runs them all.

enum { CS_BATCH_SLICE = 256 };

typedef struct {
  const double *values;
  cs_index_t stride;
} cs_batch_field_t;

typedef struct {
  int shape; // which piece of generated code evaluates it; jobs that differ only in their numbers have the same
  int stride;
  cs_index_t first, n; // indices
  const double *points;
  const double *numbers;
  const cs_batch_field_t *fields;
  double *out;
} cs_batch_job_t;

// The first value that was not finite.
typedef struct {
  int found, job, component;
  double value, point[3], time;
} cs_batch_fault_t;

typedef struct {
  const cs_batch_job_t *jobs;
  const int *job_of_slice;
  const double *time;
  int *fault_claims;
  cs_batch_fault_t *fault; // on the host
} cs_batch_t;
