// Stopping the program, and the emulator's own memory.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// Prints the message and ends the process with status 1.
__attribute__((noreturn, format(printf, 1, 2))) void stop(const char *format, ...);

// These stop the program where memory runs out. New memory is zero.
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *formatted(const char *format, ...);
__attribute__((returns_nonnull)) void *with_room(void *items, int count, int *room, size_t size);

#define NEW(pointer, count) ((pointer) = allocate((size_t)(count), sizeof *(pointer)))

#define LIST(type) \
  struct {         \
    type *at;      \
    int n, room;   \
  }

// Adds an item and gives its index. The other items may move.
#define APPEND(list, ...)                                                        \
  ({                                                                             \
    const __typeof__(*(list).at) item_ = __VA_ARGS__;                            \
    (list).at = with_room((list).at, (list).n, &(list).room, sizeof *(list).at); \
    (list).at[(list).n] = item_;                                                 \
    (list).n++;                                                                  \
  })

static inline size_t round_up(size_t size, size_t alignment)
{
  return (size + alignment - 1) / alignment * alignment;
}
