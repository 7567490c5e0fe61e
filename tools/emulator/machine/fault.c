// The message of a kernel's fault.
#include <stdarg.h>
#include <stdio.h>

#include "machine/warp.h"

static char *coordinates(const warp_t *warp, operand_t x, mask_t lane)
{
  const row_t *id = &warp->registers[x];
  return formatted("(%u, %u, %u)", (unsigned)id[0].lane[lane], (unsigned)id[1].lane[lane], (unsigned)id[2].lane[lane]);
}

void fault(const warp_t *warp, const instruction_t *instruction, mask_t lane, const char *format, ...)
{
  char cause[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  const char *place = instruction->file ? formatted("%s:%d: ", instruction->file, instruction->line) : "";
  stop("%s%s\n  in kernel %s\n  by thread %s of block %s, at %s%s", place, cause, warp->block->kernel->name,
       coordinates(warp, THREAD_ID, lane), coordinates(warp, BLOCK_ID, lane), instruction->text,
       instruction->file ? "" : "\n  (compile with -lineinfo for the source line)");
}
