#include "io/history.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/folder.h"
#include "io/format.h"
#include "io/traces.h"

enum { READ_BLOCK = 1 << 16 };

typedef struct {
  const char *heading; // as it stands in the file
  const double *value; // NULL for a column that only an earlier part of the run had
} column_t;

static column_t *columns_of(const cs_text_t *columns, size_t *n)
{
  *n = columns->size / sizeof(column_t);
  return (column_t *)columns->data;
}

// A heading starts with a word of ours, so that no spreadsheet takes a user's name for a formula.
static cs_status_t add_column(cs_history_t *history, const double *value, const char *word, const char *name)
{
  CS_TEXT(heading);
  column_t column = {.value = value};
  CS_TRY(cs_print(&history->arena, &column.heading, "%s%s", word, name));
  FILE *quoted = open_memstream(&heading.data, &heading.size);
  if (quoted)
    cs_put_csv(quoted, column.heading);
  heading.failed = !quoted || fclose(quoted);
  CS_TRY(cs_text_status(&heading));
  CS_TRY(cs_print(&history->arena, &column.heading, "%s", heading.data));
  cs_text_append(&history->columns, &column, sizeof column);
  return cs_text_status(&history->columns);
}

static cs_status_t add_progress_columns(cs_history_t *history, const cs_flow_setup_t *setup)
{
  const cs_flow_progress_t *progress = &history->progress;
  const column_t columns[] = {{"time", &history->time},
                              {"dt", &progress->dt},
                              {"cfl", &progress->cfl},
                              {"kinetic_energy", &progress->kinetic_energy},
                              {"residual", &progress->residual},
                              {"velocity_iterations", &history->velocity_iterations},
                              {"pressure_iterations", &history->pressure_iterations}};
  cs_text_append(&history->columns, columns, sizeof columns);
  const bool driven = setup->bulk_velocity[0] != 0 || setup->bulk_velocity[1] != 0 || setup->bulk_velocity[2] != 0;
  return driven ? add_column(history, &progress->driving, "driving", "") : cs_text_status(&history->columns);
}

static cs_status_t add_boundary_columns(cs_history_t *history, const cs_samples_t *samples)
{
  const cs_case_t *c = samples->c;
  const cs_mesh_t *mesh = c->reader.mesh;
  for (int i = 0; i < c->output.forces.n; i++)
    for (int b = c->output.forces.boundaries[i], k = 0; k < 3; k++)
      CS_TRY(add_column(history, &samples->loads[b].force[k], CS_WORDS("force_x:", "force_y:", "force_z:")[k],
                        cs_mesh_boundary(mesh, b)->name));
  for (int i = 0; i < c->output.flow_rates.n; i++) {
    const int b = c->output.flow_rates.boundaries[i];
    CS_TRY(add_column(history, &samples->loads[b].flow_rate, "flow_rate:", cs_mesh_boundary(mesh, b)->name));
  }
  for (int i = 0; i < c->output.fluxes.n; i++)
    for (int b = c->output.fluxes.boundaries[i], s = 0; s < c->flow.n_scalars; s++) {
      const cs_flow_transfer_t *transfer = &samples->transfers[(int64_t)b * c->flow.n_scalars + s];
      const char *name;
      CS_TRY(cs_print(&history->arena, &name, "%s:%s", c->flow.scalars[s].name, cs_mesh_boundary(mesh, b)->name));
      CS_TRY(add_column(history, &transfer->diffusion, "diffusion_", name));
      CS_TRY(add_column(history, &transfer->convection, "convection_", name));
    }
  return CS_OK;
}

static cs_status_t add_probe_columns(cs_history_t *history, const cs_samples_t *samples)
{
  for (int i = 0; samples->c->output.probe_history && i < samples->probes.points->n; i++) {
    char word[32];
    snprintf(word, sizeof word, "probe%d:", i + 1);
    for (int k = 0; k < cs_samples_n_components(samples); k++)
      CS_TRY(add_column(history, cs_sample(&samples->probes, i, k), word, cs_samples_component_name(samples, k)));
  }
  return CS_OK;
}

// Ends the cell that starts here, and returns the next, or NULL.
static char *split_cell(char *cell)
{
  bool quoted = false;
  for (; *cell && *cell != '\r' && *cell != '\n' && (quoted || *cell != ','); cell++)
    quoted ^= *cell == '"';
  const bool more = *cell == ',';
  *cell = '\0';
  return more ? cell + 1 : NULL;
}

// Puts the columns of an earlier header first, in their order, and counts those that it lacks.
static cs_status_t adopt_columns(cs_history_t *history, char *header, size_t *n_added)
{
  CS_TEXT(wanted);
  wanted = history->columns;
  history->columns = (cs_text_t){0};
  size_t n, at = 0;
  column_t *columns = columns_of(&wanted, &n);
  *n_added = n;
  for (char *cell = split_cell(header), *next; cell; cell = next) {
    column_t column = {0};
    next = split_cell(cell);
    CS_TRY(cs_print(&history->arena, &column.heading, "%s", cell));
    for (size_t tried = 0; tried < n && !column.value; tried++, at = (at + 1) % n)
      if (columns[at].value && !strcmp(columns[at].heading, cell)) {
        column.value = columns[at].value;
        columns[at].value = NULL;
        --*n_added;
      }
    cs_text_append(&history->columns, &column, sizeof column);
  }
  for (size_t i = 0; i < n; i++)
    if (columns[i].value)
      cs_text_append(&history->columns, &columns[i], sizeof *columns);
  return cs_text_status(&history->columns);
}

typedef struct {
  const cs_history_t *history;
  FILE *earlier; // after its header, or NULL
  int64_t last_step;
  size_t n_added;
} beginning_t;

// The length of the earlier file's next row, or 0 if that is cut short or comes too late.
static ssize_t read_kept_row(const beginning_t *b, cs_text_t *row)
{
  const ssize_t length = b->earlier ? getline(&row->data, &row->capacity, b->earlier) : 0;
  return length > 0 && strchr(row->data, '\n') && strtoll(row->data, NULL, 10) <= b->last_step ? length : 0;
}

static cs_status_t print_beginning(FILE *file, const void *context)
{
  const beginning_t *b = context;
  size_t n;
  const column_t *columns = columns_of(&b->history->columns, &n);
  fputs("step", file);
  for (size_t i = 0; i < n; i++)
    fprintf(file, ",%s", columns[i].heading);
  fputc('\n', file);

  CS_TEXT(row);
  while (read_kept_row(b, &row)) {
    fwrite(row.data, 1, strcspn(row.data, "\r\n"), file);
    for (size_t i = 0; i < b->n_added; i++)
      putc_unlocked(',', file);
    fputc('\n', file);
  }
  return b->earlier && ferror(b->earlier) ? cs_cannot_write(b->history->path.text) : CS_OK;
}

// The file is copied only if it gains columns.
static cs_status_t begin_file(cs_history_t *history, FILE *earlier, int64_t step)
{
  CS_TEXT(line);
  beginning_t beginning = {.history = history, .earlier = earlier, .last_step = step};
  off_t size = earlier ? getline(&line.data, &line.capacity, earlier) : 0;
  const bool has_header = size > 0 && line.data[size - 1] == '\n';
  if (has_header)
    CS_TRY(adopt_columns(history, line.data, &beginning.n_added));
  if (!has_header || beginning.n_added > 0)
    return cs_file_replace(history->path.text, print_beginning, &beginning);
  for (ssize_t length; (length = read_kept_row(&beginning, &line));)
    size += length;
  return ferror(earlier) || truncate(history->path.text, size) ? cs_cannot_write(history->path.text) : CS_OK;
}

static cs_status_t open_table(cs_history_t *history)
{
  size_t n;
  const column_t *columns = columns_of(&history->columns, &n);
  const double **sources;
  CS_NEW(&history->arena, sources, n + 1);
  sources[0] = &history->step;
  for (size_t i = 0; i < n; i++)
    sources[i + 1] = columns[i].value;
  return cs_table_create(history->path.text, (int64_t)n + 1, sources, &history->table);
}

cs_status_t cs_history_open(cs_history_t *history, const char *folder, const cs_samples_t *samples, int64_t step)
{
  history->path = cs_path("%s/" CS_HISTORY_FILE, folder);
  CS_TRY(add_progress_columns(history, &samples->c->flow));
  CS_TRY(add_boundary_columns(history, samples));
  CS_TRY(add_probe_columns(history, samples));

  char buffer[READ_BLOCK];
  FILE *earlier = fopen(history->path.text, "re");
  if (!earlier && errno != ENOENT)
    return cs_cannot_write(history->path.text);
  if (earlier)
    setvbuf(earlier, buffer, _IOFBF, READ_BLOCK);
  const cs_status_t status = begin_file(history, earlier, step);
  if (earlier)
    fclose(earlier);
  CS_TRY(status);
  return open_table(history);
}

void cs_history_close(cs_history_t *history)
{
  cs_table_destroy(history->table);
  cs_text_clear(&history->columns);
  cs_arena_clear(&history->arena);
}

cs_status_t cs_history_add(cs_history_t *history, const cs_flow_progress_t *progress, double time)
{
  history->progress = *progress;
  history->step = (double)progress->steps;
  history->time = time;
  history->velocity_iterations = progress->velocity_iterations;
  history->pressure_iterations = progress->pressure_iterations;
  return cs_table_add_row(history->table);
}

cs_status_t cs_history_flush(cs_history_t *history, bool durable)
{
  return history->table ? cs_table_flush(history->table, durable) : CS_OK;
}

// Column 0 is the step's.
static int64_t column_of(const column_t columns[], size_t n, const double *value)
{
  for (size_t i = 0; i < n; i++)
    if (columns[i].value == value)
      return (int64_t)i + 1;
  return 0;
}

cs_status_t cs_history_trace(const cs_history_t *history, bool by_step, double end, int n, const double *const values[],
                             cs_trace_t traces[])
{
  CS_SCRATCH(scratch, NULL);
  size_t n_columns;
  const column_t *columns = columns_of(&history->columns, &n_columns);
  int64_t *y_columns;
  CS_NEW(&scratch, y_columns, n);
  for (int i = 0; i < n; i++)
    y_columns[i] = column_of(columns, n_columns, values[i]);
  const int64_t x_column = column_of(columns, n_columns, by_step ? &history->step : &history->time);
  return cs_traces_read(&(cs_trace_source_t){history->path.text, (int64_t)n_columns + 1, x_column, end, n, y_columns},
                        traces);
}
