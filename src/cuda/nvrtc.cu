// NVRTC, which is loaded when first needed.
#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "rtc/compiler.h"

namespace {

struct Nvrtc {
  const std::string file = "libnvrtc.so." + std::to_string(__CUDACC_VER_MAJOR__);
  void *const library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const std::string failure = library ? "" : dlerror();

  // NVRTC opens this by name, and would not look in the toolkit's folder, as this library does.
  const std::string builtins =
      "libnvrtc-builtins.so." + std::to_string(__CUDACC_VER_MAJOR__) + "." + std::to_string(__CUDACC_VER_MINOR__);
  void *const builtins_library = dlopen(builtins.c_str(), RTLD_LAZY | RTLD_LOCAL);

#define FUNCTION(name) \
  decltype(&nvrtc##name) const name = library ? decltype(&nvrtc##name)(dlsym(library, "nvrtc" #name)) : nullptr
  FUNCTION(Version);
  FUNCTION(GetErrorString);
  FUNCTION(GetNumSupportedArchs);
  FUNCTION(GetSupportedArchs);
  FUNCTION(CreateProgram);
  FUNCTION(DestroyProgram);
  FUNCTION(CompileProgram);
  FUNCTION(GetProgramLogSize);
  FUNCTION(GetProgramLog);
  FUNCTION(GetPTXSize);
  FUNCTION(GetPTX);
  FUNCTION(GetCUBINSize);
  FUNCTION(GetCUBIN);
};

const Nvrtc &nvrtc()
{
  static const Nvrtc loaded;
  return loaded;
}

cs_status_t check(nvrtcResult result)
{
  return result == NVRTC_SUCCESS ? CS_OK : cs_fail(CS_ERROR_SYSTEM, "NVRTC: %s", nvrtc().GetErrorString(result));
}

// A GPU that NVRTC does not know gets PTX for the nearest before it, which its driver translates.
cs_status_t architecture_option(int architecture, std::string *option)
{
  int n_known = 0;
  CS_TRY(check(nvrtc().GetNumSupportedArchs(&n_known)));
  std::vector<int> known(n_known);
  CS_TRY(check(nvrtc().GetSupportedArchs(known.data())));
  const auto later = std::upper_bound(known.begin(), known.end(), architecture);
  if (later == known.begin())
    return cs_fail(CS_ERROR_DEVICE, "this GPU, sm_%d, is too old for %s", architecture, nvrtc().file.c_str());
  *option = (later[-1] == architecture ? "-arch=sm_" : "-arch=compute_") + std::to_string(later[-1]);
  return CS_OK;
}

template <class Size, class Get> cs_status_t take(nvrtcProgram program, Size get_size, Get get, cs_text_t *text)
{
  size_t size = 0;
  CS_TRY(check(get_size(program, &size)));
  char *bytes = cs_text_extend(text, size);
  CS_TRY(cs_text_status(text));
  return size ? check(get(program, bytes)) : CS_OK;
}

// Turns each "file(12): error" into "file:12: error", as the host's compiler and the library write a place.
std::string with_plain_places(std::string log)
{
  for (size_t close = 0; (close = log.find("): error", close + 1)) != std::string::npos;) {
    const size_t open = log.find_last_not_of("0123456789", close - 1);
    if (open != std::string::npos && log[open] == '(')
      log.erase(close, 1)[open] = ':';
  }
  return log.substr(0, log.find_last_not_of('\n') + 1);
}

cs_status_t compile(nvrtcProgram program, int architecture, cs_binary_t *binary)
{
  std::istringstream fixed(CS_NVRTC_OPTIONS);
  std::vector<std::string> words{std::istream_iterator<std::string>(fixed), {}};
  CS_TRY(architecture_option(architecture, &words.emplace_back()));
  std::vector<const char *> options;
  for (const std::string &word : words)
    options.push_back(word.c_str());

  const nvrtcResult result = nvrtc().CompileProgram(program, int(options.size()), options.data());
  if (result != NVRTC_SUCCESS) {
    CS_TEXT(log);
    CS_TRY(take(program, nvrtc().GetProgramLogSize, nvrtc().GetProgramLog, &log));
    if (result == NVRTC_ERROR_COMPILATION)
      return cs_fail(CS_ERROR_INPUT, "%s", with_plain_places(log.data).c_str());
    return cs_fail(CS_ERROR_SYSTEM, "NVRTC: %s: %s", nvrtc().GetErrorString(result), log.data);
  }
  CS_TRY(take(program, nvrtc().GetPTXSize, nvrtc().GetPTX, &binary->ptx));
  return take(program, nvrtc().GetCUBINSize, nvrtc().GetCUBIN, &binary->machine_code);
}

} // namespace

cs_status_t cs_gpu_compiler_identify(cs_text_t *identity)
{
  if (!nvrtc().library)
    return cs_fail(CS_ERROR_SYSTEM,
                   "formulas and run-time kernels need NVRTC on a GPU (%s); add the CUDA toolkit's lib64 to "
                   "LD_LIBRARY_PATH, or run on the CPU",
                   nvrtc().failure.c_str());
  int major = 0, minor = 0;
  CS_TRY(check(nvrtc().Version(&major, &minor)));
  cs_text_print(identity, "NVRTC %d.%d\n", major, minor);
  return CS_OK;
}

cs_status_t cs_gpu_compile(const cs_text_t *source, int architecture, cs_binary_t *binary)
{
  nvrtcProgram program;
  CS_TRY(check(nvrtc().CreateProgram(&program, source->data, "the program", 0, nullptr, nullptr)));
  const cs_status_t status = compile(program, architecture, binary);
  nvrtc().DestroyProgram(&program);
  return status;
}
