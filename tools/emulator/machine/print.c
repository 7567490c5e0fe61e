// The functions that kernels get from the driver: printf and assert. Their inputs are the addresses of the call's
// arguments, and then of its result.
#include <stdio.h>
#include <stdlib.h>

#include "machine/operation.h"

typedef struct {
  const warp_t *warp;
  const instruction_t *instruction;
  mask_t lane;
} caller_t;

static uint64_t value_at(const caller_t *caller, uint64_t address, size_t size)
{
  uint64_t value = 0;
  memcpy(&value, bytes_for(caller->warp, caller->instruction, caller->lane, address, size), size);
  return value;
}

static uint64_t slot(const caller_t *caller, int k)
{
  return input(caller->warp, caller->instruction, k)[caller->lane] | WINDOWED;
}

static const char *string_at(const caller_t *caller, uint64_t address)
{
  for (uint64_t end = address; value_at(caller, end, 1); end++)
    continue;
  return bytes_for(caller->warp, caller->instruction, caller->lane, address, 1);
}

static uint64_t next_value(const caller_t *caller, uint64_t *values, size_t size)
{
  *values = round_up(*values, size) + size;
  return value_at(caller, *values - size, size);
}

// Prints one conversion, such as %-8.3f, and returns its length.
static int print_value(const caller_t *caller, const char *format, uint64_t *values)
{
  const int length = 2 + (int)strspn(format + 1, "-+ #0123456789.hlzjt");
  const char letter = format[length - 1];
  char *conversion = formatted("%.*s", length, format);
  if (!letter || !strchr("%diouxXcpsaAeEfFgG", letter))
    fault(caller->warp, caller->instruction, caller->lane, "the emulator lacks printf's %s", conversion);
  if (letter == '%')
    putchar('%');
  else if (letter == 's')
    printf(conversion, string_at(caller, next_value(caller, values, 8)));
  else if (strchr("aAeEfFgG", letter))
    printf(conversion, as_double(next_value(caller, values, 8)));
  else if (strpbrk(conversion, "lzjtp"))
    printf(conversion, next_value(caller, values, 8));
  else
    printf(conversion, (int)next_value(caller, values, 4));
  free(conversion);
  return length;
}

static void print(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  FOR_LANES(lane, lanes) {
    const caller_t caller = {warp, instruction, lane};
    uint64_t values = value_at(&caller, slot(&caller, 1), 8);
    int n_values = 0;
    for (const char *format = string_at(&caller, value_at(&caller, slot(&caller, 0), 8)); *format;)
      if (*format == '%') {
        n_values += format[1] != '%';
        format += print_value(&caller, format, &values);
      } else {
        putchar(*format++);
      }
    memcpy(bytes_for(warp, instruction, lane, slot(&caller, 2), sizeof n_values), &n_values, sizeof n_values);
  }
}

static void fail_assertion(warp_t *warp, const instruction_t *instruction, mask_t lanes)
{
  const caller_t caller = {warp, instruction, first_lane(lanes)};
  instruction_t located = *instruction;
  located.file = string_at(&caller, value_at(&caller, slot(&caller, 1), 8));
  located.line = (int)value_at(&caller, slot(&caller, 2), 4);
  fault(warp, &located, caller.lane, "the assertion %s fails",
        string_at(&caller, value_at(&caller, slot(&caller, 0), 8)));
}

const operation_t device_functions[] = {{"vprintf", "", print}, {"__assertfail", "", fail_assertion}, {0}};
