#include "io/summary.h"

#include "cellstride/cs_json.h"
#include "cellstride/cs_parall.h"
#include "io/digits.h"
#include "io/folder.h"
#include "io/format.h"

const char *cs_state_name(cs_run_state_t state)
{
  static const char *const states[] = {[CS_RUN_FINISHED] = "finished",
                                       [CS_RUN_STOPPED] = "stopped",
                                       [CS_RUN_NOT_CONVERGED] = "not converged",
                                       [CS_RUN_FAILED] = "failed"};
  return states[state];
}

static void put_progress(cs_json_t *json, const cs_summary_t *summary)
{
  const cs_flow_progress_t *progress = cs_flow_progress(summary->samples->flow);
  cs_json_text(json, "status", cs_state_name(summary->run->state));
  if (summary->error)
    cs_json_text(json, "error", summary->error);
  cs_json_integer(json, "cells", (int64_t)cs_mesh_n_global_cells(summary->samples->c->reader.mesh));
  cs_json_integer(json, "ranks", cs_n_ranks());
  cs_json_text(json, "device", summary->stream->on_gpu ? "gpu" : "cpu");
  cs_json_text(json, "transport", summary->run->transport);
  cs_json_integer(json, "steps", progress->steps);
  cs_json_number(json, "time", summary->time);
  cs_json_bool(json, "converged", summary->run->state == CS_RUN_FINISHED);
  cs_json_number(json, "residual", progress->residual);
  cs_json_number(json, "kinetic_energy", progress->kinetic_energy);
  cs_json_number(json, "driving", progress->driving);
  cs_json_number(json, "setup_seconds", summary->run->setup_seconds);
  cs_json_number(json, "seconds_per_step", summary->run->seconds_per_step);
  cs_json_integer(json, "device_bytes", (int64_t)summary->device_bytes);
}

static void put_costs(cs_json_t *json, const cs_traffic_t *traffic)
{
  cs_json_begin_object(json, "phase_seconds");
  double seconds;
  const char *name;
  for (int k = 0; (name = cs_run_phase(k, &seconds)); k++)
    cs_json_number(json, name, seconds);
  cs_json_end_object(json);

  cs_json_begin_object(json, "traffic_per_step");
  cs_json_number(json, "exchanges", traffic->exchanges);
  cs_json_number(json, "messages", traffic->messages);
  cs_json_number(json, "bytes", traffic->bytes);
  cs_json_number(json, "reductions", traffic->reductions);
  cs_json_end_object(json);
}

static void put_probe(cs_json_t *json, const cs_samples_t *samples, int i)
{
  const cs_point_samples_t *probes = &samples->probes;
  cs_json_begin_object(json, NULL);
  cs_json_numbers(json, "point", 3, probes->points->points[i]);
  cs_json_numbers(json, "velocity", 3, cs_sample(probes, i, 0));
  cs_json_number(json, "pressure", *cs_sample(probes, i, CS_SYMBOL_PRESSURE));
  for (int k = CS_SYMBOL_PRESSURE + 1; k < cs_samples_n_components(samples); k++)
    cs_json_number(json, cs_samples_component_name(samples, k), *cs_sample(probes, i, k));
  cs_json_end_object(json);
}

typedef void boundary_printer_t(cs_json_t *json, const char *name, const cs_samples_t *samples, int boundary);

static void put_force(cs_json_t *json, const char *name, const cs_samples_t *samples, int boundary)
{
  cs_json_numbers(json, name, 3, samples->loads[boundary].force);
}

static void put_y_plus(cs_json_t *json, const char *name, const cs_samples_t *samples, int boundary)
{
  cs_json_number(json, name, samples->loads[boundary].y_plus);
}

static void put_flow_rate(cs_json_t *json, const char *name, const cs_samples_t *samples, int boundary)
{
  cs_json_number(json, name, samples->loads[boundary].flow_rate);
}

static void put_fluxes(cs_json_t *json, const char *name, const cs_samples_t *samples, int boundary)
{
  const cs_flow_setup_t *setup = &samples->c->flow;
  cs_json_begin_object(json, name);
  for (int s = 0; s < setup->n_scalars; s++) {
    const cs_flow_transfer_t *transfer = &samples->transfers[(int64_t)boundary * setup->n_scalars + s];
    cs_json_begin_object(json, setup->scalars[s].name);
    cs_json_number(json, "diffusion", transfer->diffusion);
    cs_json_number(json, "convection", transfer->convection);
    cs_json_end_object(json);
  }
  cs_json_end_object(json);
}

static void put_boundaries(cs_json_t *json, const char *key, const cs_samples_t *samples,
                           const cs_boundary_list_t *list, boundary_printer_t *put)
{
  cs_json_begin_object(json, key);
  for (int i = 0; i < list->n; i++)
    put(json, cs_mesh_boundary(samples->c->reader.mesh, list->boundaries[i])->name, samples, list->boundaries[i]);
  cs_json_end_object(json);
}

static cs_status_t print_summary(FILE *file, const void *context)
{
  static const cs_case_output_t nothing;
  const cs_summary_t *summary = context;
  const cs_samples_t *samples = summary->samples;
  const cs_case_output_t *output = summary->error ? &nothing : &samples->c->output;
  cs_json_t json = {.file = file};
  cs_json_begin_object(&json, NULL);
  put_progress(&json, summary);
  put_costs(&json, &summary->traffic);
  cs_json_begin_list(&json, "probes");
  for (int i = 0; i < output->probes.n; i++)
    put_probe(&json, samples, i);
  cs_json_end_list(&json);
  put_boundaries(&json, "forces", samples, &output->forces, put_force);
  put_boundaries(&json, "y_plus", samples, &output->forces, put_y_plus);
  put_boundaries(&json, "flow_rates", samples, &output->flow_rates, put_flow_rate);
  put_boundaries(&json, "fluxes", samples, &output->fluxes, put_fluxes);
  cs_json_end_object(&json);
  return CS_OK;
}

static cs_status_t print_lines(FILE *file, const void *context)
{
  const cs_samples_t *samples = context;
  const cs_case_output_t *output = &samples->c->output;
  const int n_components = cs_samples_n_components(samples);
  fputs("line,x,y,z", file);
  for (int k = 0; k < n_components; k++)
    fprintf(file, ",%s", cs_samples_component_name(samples, k));
  fputc('\n', file);
  for (int line = 0, i = 0; line < output->n_lines; line++)
    for (const int end = i + output->lines[line].n_points; i < end; i++) {
      cs_put_csv(file, output->lines[line].name);
      for (int k = 0; k < 3; k++)
        fprintf(file, ",%s", cs_digits(output->line_points.points[i][k]).text);
      for (int k = 0; k < n_components; k++)
        fprintf(file, ",%s", cs_digits(*cs_sample(&samples->lines, i, k)).text);
      fputc('\n', file);
    }
  return CS_OK;
}

cs_status_t cs_summary_write(const cs_summary_t *summary)
{
  const char *folder = summary->run->folder;
  if (!summary->error && summary->samples->c->output.n_lines > 0)
    CS_TRY(cs_file_replace(cs_path("%s/" CS_LINES_FILE, folder).text, print_lines, summary->samples));
  return cs_file_replace(cs_path("%s/" CS_SUMMARY_FILE, folder).text, print_summary, summary);
}
