#include "runtime/registry.h"

#include <elf.h>
#include <string.h>

#include "base/memory.h"
#include "ptx/decode.h"

// A kernel's key is its handle too.
typedef struct {
  const void *key;
  module_t *module;
  const char *name;
  kernel_t *kernel;
} entry_t;

static LIST(entry_t) kernels, variables;

kernel_t *find_kernel(const void *key)
{
  for (int k = kernels.n - 1; k >= 0; k--) {
    entry_t *entry = &kernels.at[k];
    if (entry->key == key)
      return entry->kernel ? entry->kernel : (entry->kernel = decode_kernel(entry->module, entry->name));
  }
  return NULL;
}

cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol)
{
  LOCK;
  for (int k = variables.n - 1; k >= 0; k--) {
    const entry_t *entry = &variables.at[k];
    variable_t *variable = entry->key == symbol ? module_variable(entry->module, first_token(entry->name)) : NULL;
    if (variable) {
      *devPtr = as_pointer(variable_address(entry->module, variable));
      return cudaSuccess;
    }
  }
  return fail(cudaErrorInvalidSymbol);
}

// Machine code is refused, so that a caller who has both goes on to the PTX.
cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code, enum cudaJitOption *jitOptions,
                                void **jitOptionsValues, unsigned numJitOptions, enum cudaLibraryOption *libraryOptions,
                                void **libraryOptionValues, unsigned numLibraryOptions)
{
  REQUIRE(code, cudaErrorInvalidValue);
  REQUIRE(strncmp(code, ELFMAG, SELFMAG) != 0, cudaErrorNoKernelImageForDevice);
  module_t *module = module_create(code);
  if (module->text)
    module->text = formatted("%s", module->text);
  *library = (cudaLibrary_t)module;
  return cudaSuccess;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *pKernel, cudaLibrary_t library, const char *name)
{
  LOCK;
  kernel_t *kernel = decode_kernel((module_t *)library, name);
  REQUIRE(kernel, cudaErrorSymbolNotFound);
  APPEND(kernels, {.key = kernel, .module = (module_t *)library, .kernel = kernel});
  *pKernel = (cudaKernel_t)kernel;
  return cudaSuccess;
}

// The kernels can no longer be launched, but stay for the report.
static void forget(const module_t *module)
{
  LOCK;
  int n_kept = 0;
  for (int k = 0; k < kernels.n; k++)
    if (kernels.at[k].module != module)
      kernels.at[n_kept++] = kernels.at[k];
  kernels.n = n_kept;
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library)
{
  forget((module_t *)library);
  return cudaSuccess;
}

// The calls that nvcc writes into a program. NOLINTBEGIN(bugprone-reserved-identifier)

typedef struct {
  int magic, version;
  const void *fat_binary;
} wrapper_t;

EXPORTED module_t *__cudaRegisterFatBinary(const wrapper_t *wrapper)
{
  return module_create(wrapper->fat_binary);
}

EXPORTED void __cudaRegisterFatBinaryEnd(module_t *module)
{
}

EXPORTED void __cudaUnregisterFatBinary(module_t *module)
{
  forget(module);
}

EXPORTED void __cudaRegisterFunction(module_t *module, const void *function, const char *symbol, const char *name)
{
  LOCK;
  APPEND(kernels, {.key = function, .module = module, .name = name});
}

EXPORTED void __cudaRegisterVar(module_t *module, const void *variable, const char *symbol, const char *name)
{
  LOCK;
  APPEND(variables, {.key = variable, .module = module, .name = name});
}

EXPORTED cudaError_t __cudaGetKernel(const void **handle, const void *function)
{
  *handle = function;
  return cudaSuccess;
}

// NOLINTEND(bugprone-reserved-identifier)
