#include "io/fields.h"

#include <string.h>

#include "base/comm.h"
#include "flow/state.h"
#include "io/folder.h"
#include "io/format.h"
#include "io/series.h"

enum { N_WALL_FIELDS = 2 };

cs_status_t cs_fields_prepare(cs_fields_t *fields, const cs_case_t *c, cs_flow_t *flow, cs_stream_t *stream,
                              const char *folder)
{
  fields->c = c;
  fields->flow = flow;
  fields->stream = stream;
  fields->folder = folder;
  fields->is_rank_0 = cs_rank() == 0;
  fields->copies = (cs_arena_t){.stream = stream, .pinned = true};
  fields->step = -1;
  return c->output.fields.wanted ? cs_derived_prepare(&fields->derived, c, flow, stream) : CS_OK;
}

cs_status_t cs_fields_rewind(cs_fields_t *fields, int64_t step)
{
  fields->step = step;
  if (fields->is_rank_0) {
    CS_TRY(cs_series_rewind(cs_path("%s/" CS_FIELDS_FILE, fields->folder).text, &fields->step));
    CS_TRY(cs_series_rewind(cs_path("%s/" CS_BOUNDARIES_FILE, fields->folder).text, &(int64_t){fields->step}));
  }
  return cs_broadcast(&fields->step, sizeof fields->step, 0);
}

static cs_status_t new_copy(cs_fields_t *fields, const char *name, int stride, cs_lnum_t n, cs_vtu_field_t *copy)
{
  *copy = (cs_vtu_field_t){.name = name, .stride = stride};
  CS_NEW(&fields->copies, copy->values, (int64_t)n * stride);
  return CS_OK;
}

static cs_status_t make_copies(cs_fields_t *fields)
{
  const cs_mesh_t *mesh = fields->c->reader.mesh;
  const cs_case_output_t *output = &fields->c->output;
  const int n_own = cs_flow_n_fields(fields->flow);
  CS_NEW(&fields->arena, fields->on_cells, n_own + output->n_derived);
  CS_NEW(&fields->arena, fields->on_boundaries, n_own + N_WALL_FIELDS);
  for (int i = 0; i < n_own; i++) {
    const cs_flow_field_t field = cs_flow_field(fields->flow, i);
    CS_TRY(new_copy(fields, field.name, field.stride, mesh->n_cells, &fields->on_cells[i]));
    CS_TRY(new_copy(fields, field.name, field.stride, mesh->n_boundary_faces, &fields->on_boundaries[i]));
  }
  CS_TRY(new_copy(fields, "wall_shear_stress", 3, mesh->n_boundary_faces, &fields->on_boundaries[n_own]));
  CS_TRY(new_copy(fields, "y_plus", 1, mesh->n_boundary_faces, &fields->on_boundaries[n_own + 1]));
  for (int i = 0; i < output->n_derived; i++)
    CS_TRY(new_copy(fields, output->derived[i].name, output->derived[i].stride, mesh->n_cells,
                    &fields->on_cells[n_own + i]));
  return CS_OK;
}

static cs_status_t make_grids(cs_fields_t *fields)
{
  const cs_mesh_t *mesh = fields->c->reader.mesh;
  if (fields->is_rank_0)
    CS_TRY(cs_folder_make(cs_path("%s/" CS_STEPS_FOLDER, fields->folder).text));
  CS_TRY(make_copies(fields));
  CS_TRY(cs_vtu_grid_of_cells(&fields->arena, mesh, &fields->cells));
  CS_NEW(&fields->arena, fields->boundaries, mesh->n_boundaries);
  for (int b = 0; b < mesh->n_boundaries; b++)
    CS_TRY(cs_vtu_grid_of_boundary(&fields->arena, mesh, b, &fields->boundaries[b]));
  return cs_agree(CS_OK);
}

static cs_status_t copy_fields(cs_fields_t *fields)
{
  const cs_mesh_t *mesh = fields->c->reader.mesh;
  const int n_own = cs_flow_n_fields(fields->flow);
  for (int i = 0; i < n_own; i++)
    CS_TRY(cs_flow_boundary_values(fields->flow, i, fields->on_boundaries[i].values));
  CS_TRY(
      cs_flow_wall_values(fields->flow, fields->on_boundaries[n_own].values, fields->on_boundaries[n_own + 1].values));
  CS_TRY(cs_derived_evaluate(&fields->derived, mesh->n_cells));
  const cs_real_t *derived = fields->derived.values;
  for (int i = 0; i < n_own + fields->c->output.n_derived; i++) {
    const size_t n = (size_t)mesh->n_cells * (size_t)fields->on_cells[i].stride;
    const cs_real_t *values = i < n_own ? cs_flow_field(fields->flow, i).values : derived;
    CS_TRY(cs_copy_bytes(fields->stream, fields->on_cells[i].values, values, n * sizeof *values));
    if (i >= n_own)
      derived += n;
  }
  return cs_stream_wait(fields->stream);
}

static bool has_boundary_faces(const cs_mesh_t *mesh)
{
  for (int b = 0; b < mesh->n_boundaries; b++)
    if (mesh->boundaries[b].n_global_faces > 0)
      return true;
  return false;
}

static cs_path_t boundary_file(const cs_fields_t *fields, int boundary)
{
  return cs_step_file(fields->step, cs_path("_%d.vtu", boundary).text);
}

// The .vtm file, which gives the boundaries' files their names.
static cs_status_t write_boundary_list(const cs_fields_t *fields)
{
  const cs_mesh_t *mesh = fields->c->reader.mesh;
  const cs_path_t path = cs_path("%s/%s", fields->folder, cs_step_file(fields->step, ".vtm").text);
  FILE *file = fopen(path.text, "we");
  if (!file)
    return cs_cannot_write(path.text);
  fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"vtkMultiBlockDataSet\" version=\"1.0\">\n<vtkMultiBlockDataSet>\n",
        file);
  for (int b = 0, index = 0; b < mesh->n_boundaries; b++)
    if (mesh->boundaries[b].n_global_faces > 0) {
      fprintf(file, "<DataSet index=\"%d\" name=\"", index++);
      cs_put_xml(file, mesh->boundaries[b].name);
      fprintf(file, "\" file=\"%s\"/>\n", basename(boundary_file(fields, b).text));
    }
  fputs("</vtkMultiBlockDataSet>\n</VTKFile>\n", file);
  const bool failed = ferror(file);
  return fclose(file) || failed ? cs_cannot_write(path.text) : CS_OK;
}

static cs_status_t write_files(const cs_fields_t *fields)
{
  const cs_mesh_t *mesh = fields->c->reader.mesh;
  const int n_own = cs_flow_n_fields(fields->flow);
  CS_TRY(cs_vtu_write(cs_path("%s/%s", fields->folder, cs_step_file(fields->step, ".vtu").text).text, fields->is_rank_0,
                      &fields->cells, n_own + fields->c->output.n_derived, fields->on_cells));
  for (int b = 0; b < mesh->n_boundaries; b++)
    if (mesh->boundaries[b].n_global_faces > 0)
      CS_TRY(cs_vtu_write(cs_path("%s/%s", fields->folder, boundary_file(fields, b).text).text, fields->is_rank_0,
                          &fields->boundaries[b], n_own + N_WALL_FIELDS, fields->on_boundaries));
  return fields->is_rank_0 && has_boundary_faces(mesh) ? write_boundary_list(fields) : CS_OK;
}

// The thread. It calls neither MPI nor the device.
static void *write_in_background(void *context)
{
  cs_fields_t *fields = context;
  fields->status = write_files(fields);
  if (fields->status != CS_OK)
    cs_text_print(&fields->message, "%s", cs_last_error());
  fields->busy = false;
  return NULL;
}

cs_status_t cs_fields_begin(cs_fields_t *fields, double time)
{
  const int64_t step = cs_flow_progress(fields->flow)->steps;
  if (step == fields->step)
    return CS_OK;
  CS_TRY(cs_fields_finish(fields));
  if (!fields->boundaries)
    CS_TRY(make_grids(fields));
  CS_TRY(cs_agree(copy_fields(fields)));
  fields->step = step;
  fields->time = time;
  fields->pending = true;
  fields->busy = true;
  fields->joinable = !pthread_create(&fields->thread, NULL, write_in_background, fields);
  if (!fields->joinable)
    write_in_background(fields);
  return CS_OK;
}

static void join(cs_fields_t *fields)
{
  if (fields->joinable)
    pthread_join(fields->thread, NULL);
  fields->joinable = fields->pending = false;
}

// fields.pvd comes last, as a restart trusts it.
static cs_status_t add_to_series(const cs_fields_t *fields)
{
  if (has_boundary_faces(fields->c->reader.mesh))
    CS_TRY(cs_series_add(cs_path("%s/" CS_BOUNDARIES_FILE, fields->folder).text, fields->time, fields->step, ".vtm"));
  return cs_series_add(cs_path("%s/" CS_FIELDS_FILE, fields->folder).text, fields->time, fields->step, ".vtu");
}

cs_status_t cs_fields_finish(cs_fields_t *fields)
{
  if (!fields->pending)
    return CS_OK;
  join(fields);
  const cs_status_t status =
      cs_agree(fields->status == CS_OK ? CS_OK : cs_fail(fields->status, "%s", fields->message.data));
  if (status != CS_OK && fields->is_rank_0) // on a full disk, this makes room to say what happened
    cs_folder_remove_steps(fields->folder, fields->step);
  CS_TRY(status);
  return cs_agree(fields->is_rank_0 ? add_to_series(fields) : CS_OK);
}

void cs_fields_clear(cs_fields_t *fields)
{
  join(fields);
  cs_text_clear(&fields->message);
  cs_derived_clear(&fields->derived);
  cs_arena_clear(&fields->copies);
  cs_arena_clear(&fields->arena);
}
