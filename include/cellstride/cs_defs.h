/** The types that all of Cellstride shares. */
#ifndef CS_DEFS_H
#define CS_DEFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CS_BEGIN_DECLS extern "C" {
#define CS_END_DECLS }
#else
#define CS_BEGIN_DECLS
#define CS_END_DECLS
#endif

#define CS_API __attribute__((visibility("default")))

typedef int cs_lnum_t;      /**< a count or an id on one rank */
typedef uint64_t cs_gnum_t; /**< a count or an id over all ranks */
typedef double cs_real_t;
typedef unsigned short cs_flag_t;
typedef cs_real_t cs_real_3_t[3];
typedef cs_real_t cs_real_6_t[6]; /**< a symmetric tensor: xx, yy, zz, xy, yz, xz */
typedef cs_real_t cs_real_33_t[3][3];

typedef enum { CS_CHAR = 1, CS_FLOAT, CS_DOUBLE, CS_UINT16, CS_INT32, CS_INT64, CS_UINT32, CS_UINT64 } cs_datatype_t;

#define CS_REAL_TYPE CS_DOUBLE
#define CS_LNUM_TYPE CS_INT32
#define CS_GNUM_TYPE CS_UINT64

#endif
