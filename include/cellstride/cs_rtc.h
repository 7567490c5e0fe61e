/** The caller's own kernels, compiled at run time for the host or the GPU. docs/kernels.md shows how to write one. */
#ifndef CS_RTC_H
#define CS_RTC_H

#include "cs_stream.h"

CS_BEGIN_DECLS

/** Named variables and named programs on one stream, which must outlive them. One thread at a time may use them. */
typedef struct cs_rtc cs_rtc_t;

/** Programs and kernels belong to their cs_rtc_t, and last as long. */
typedef struct cs_program cs_program_t;
typedef struct cs_program_kernel cs_program_kernel_t;

CS_API cs_status_t cs_rtc_create(cs_stream_t *stream, cs_rtc_t **rtc);
CS_API void cs_rtc_destroy(cs_rtc_t *rtc);

/* Variables. Each name is a C identifier, and is registered once. Arrays stay the caller's and live where the stream's
   work runs; one may be NULL until a program that names it is launched. */

typedef enum { CS_READ, CS_READ_WRITE } cs_access_t;

enum {
  CS_RTC_MAX_DIMENSIONS = 4,
  CS_RTC_MAX_PARAMETER_BYTES = 512, /**< of one parameter; more is a table */
  CS_RTC_MAX_BYTES = 4000           /**< of all variables together, where an array takes 8 */
};

/** What kernels run over and fields live on: cells, a boundary, any list. Kernels see its size as n_name. */
CS_API cs_status_t cs_rtc_add_set(cs_rtc_t *rtc, const char *name, cs_lnum_t size);

/** Kernels see name[i], or name[i][k] if there are several components. */
CS_API cs_status_t cs_rtc_add_field(cs_rtc_t *rtc, const char *name, const char *set, cs_datatype_t type,
                                    int n_components, cs_access_t access, const void *values);

/** Kernels read name, or name[k] if there are several components. value is copied from the host. */
CS_API cs_status_t cs_rtc_add_parameter(cs_rtc_t *rtc, const char *name, cs_datatype_t type, int n_components,
                                        const void *value);

/** Kernels see name[i][j]..., in C's order. Extents but the first are compiled in. */
CS_API cs_status_t cs_rtc_add_table(cs_rtc_t *rtc, const char *name, cs_datatype_t type, int n_dimensions,
                                    const int extents[], cs_access_t access, const void *values);

/** A program that names the variable cannot be launched until it is registered as before, or the program replaced. */
CS_API cs_status_t cs_rtc_remove(cs_rtc_t *rtc, const char *name);

CS_API bool cs_rtc_has_variable(const cs_rtc_t *rtc, const char *name);

/** These take their place in the stream: launches before keep the old value. They neither wait nor compile. */
CS_API cs_status_t cs_rtc_set_size(cs_rtc_t *rtc, const char *set, cs_lnum_t size);
CS_API cs_status_t cs_rtc_set_array(cs_rtc_t *rtc, const char *name, const void *values);
CS_API cs_status_t cs_rtc_set_parameter(cs_rtc_t *rtc, const char *name, const void *value);

/** The header that declares the variables to a program compiled now. It lasts until the next call of this. */
CS_API cs_status_t cs_rtc_header(cs_rtc_t *rtc, const char **header);

/* Programs. */

enum { CS_RTC_MAX_SOURCE_BYTES = 16 << 20 };

typedef struct {
  const char *file; /**< the name in the compiler's messages */
  const char *text; /**< NULL to read the file */
} cs_source_t;

/**
 * Compiles the sources, one after another, as one unit. defines is NULL, or "NAME" and "NAME=value" up to a NULL.
 * A program of the same name is replaced, after the stream's work is done; its handles lead to the new one. Source that
 * does not compile is CS_ERROR_INPUT, with the compiler's message, and replaces nothing. Collective: ranks that give
 * the same variables, sources and defines compile once between them.
 */
CS_API cs_status_t cs_rtc_compile_sources(cs_rtc_t *rtc, const char *name, int n_sources, const cs_source_t sources[],
                                          const char *const defines[]);

/** The same for one string, which messages call by the program's name, and for one file. */
CS_API cs_status_t cs_rtc_compile(cs_rtc_t *rtc, const char *name, const char *text, const char *const defines[]);
CS_API cs_status_t cs_rtc_compile_file(cs_rtc_t *rtc, const char *name, const char *path, const char *const defines[]);

CS_API bool cs_rtc_has_program(const cs_rtc_t *rtc, const char *name);
CS_API cs_status_t cs_rtc_get_program(cs_rtc_t *rtc, const char *name, cs_program_t **program);
CS_API cs_status_t cs_program_get_kernel(cs_program_t *program, const char *name, cs_program_kernel_t **kernel);

/** Threads a block, by default 256, and bytes of extern __shared__ memory, by default none. On a GPU only. */
CS_API cs_status_t cs_program_kernel_set_block(cs_program_kernel_t *kernel, int block_size, size_t shared_bytes);

/** Queues the kernel over its set, with the variables' present values. */
CS_API cs_status_t cs_program_kernel_launch(cs_program_kernel_t *kernel);

CS_END_DECLS

#endif
