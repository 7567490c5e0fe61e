// How users write kernels. The generated header defines cs_variables_t, CS_PARAMETERS_ and CS_VALUES_: each variable
// is a parameter of the kernel's body, which is inlined.

// CS_KERNEL(name, set, i) { ... } runs for each element i of the set, in any order and at once.
#define CS_KERNEL(name, set, i)                                                                      \
  CS_INLINE void cs_body_##name(const cs_index_t i CS_PARAMETERS_);                                  \
  CS_INLINE void cs_range_##name(const cs_variables_t *cs_v, cs_index_t cs_begin, cs_index_t cs_end) \
  {                                                                                                  \
    (void)cs_set_##set;                                                                              \
    CS_INDEPENDENT                                                                                   \
    for (cs_index_t cs_i = cs_begin; cs_i < cs_end; cs_i++)                                          \
      cs_body_##name(cs_i CS_VALUES_);                                                               \
  }                                                                                                  \
  CS_ENTRY(name##__on__##set, cs_variables_t, cs_range_##name)                                       \
  CS_INLINE void cs_body_##name(const cs_index_t i CS_PARAMETERS_)

// CS_GPU_KERNEL(name, set, i) { ... } runs in every thread of whole blocks, so i may lie past the end of the set.
#if CS_ON_GPU
#define CS_GPU_KERNEL(name, set, i)                                                                        \
  CS_INLINE void cs_body_##name(const cs_index_t i CS_PARAMETERS_);                                        \
  extern "C" __global__ void name##__on__##set(const __grid_constant__ cs_variables_t cs_args, cs_index_t) \
  {                                                                                                        \
    (void)cs_set_##set;                                                                                    \
    const cs_variables_t *cs_v = &cs_args;                                                                 \
    cs_body_##name(cs_thread_index() CS_VALUES_);                                                          \
  }                                                                                                        \
  CS_INLINE void cs_body_##name(const cs_index_t i CS_PARAMETERS_)
#else
#define CS_GPU_KERNEL(name, set, i)                                                         \
  _Static_assert(CS_ON_GPU, "a CS_GPU_KERNEL needs a GPU stream; put it in #if CS_ON_GPU"); \
  void cs_body_##name(const cs_index_t i CS_PARAMETERS_)
#endif
