// What the commands of the cellstride program share. Each is one file, and one entry in main.c's table.
#pragma once

#include <cellstride.h>

enum { EXIT_BAD_INPUT = 2 };

typedef struct {
  const char *name;  // such as "--output"
  const char *brief; // such as "-o", or NULL
  const char *value; // such as "DIR", or NULL if it takes none
  const char *help;
} option_t;

enum { MAX_OPTIONS = 8 };

typedef struct {
  const char *name;
  const char *operand; // such as "MESH", or NULL if it takes none
  const char *help;
  option_t options[MAX_OPTIONS];

  // Called on every rank; returns the exit status. values[i] is NULL unless options[i] was given. A failed call of the
  // library ends the job through the default handler.
  int (*run)(const char *operand, const char *const values[]);
} command_t;

// Rank 0 prints the cause and where to find help. Returns EXIT_BAD_INPUT.
__attribute__((format(printf, 1, 2))) int refuse_usage(const char *format, ...);

// Whether mpirun or the like started this process. A lone one does without MPI, which takes longer to start than a
// small case takes to run.
bool has_launcher(void);

extern const command_t run_command;
extern const command_t mesh_command;
extern const command_t devices_command;
