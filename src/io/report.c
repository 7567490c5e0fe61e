#include "io/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/timeline.h"
#include "io/folder.h"
#include "io/format.h"
#include "io/picture.h"
#include "io/view.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1c2433;background:#f3f5f8;max-width:1140px;margin:auto;"
    "padding:28px 20px;overflow-wrap:anywhere}\n"
    "h1{font-size:26px;margin:0}h2{font-size:18px;margin:28px 0 10px}p{margin:4px 0 16px}\n"
    "p,small,dt,th,ul{color:#5d6879;font-weight:400}small,dt,th,ul{font-size:13px}small{margin-left:6px}\n"
    "h1 span{font-size:14px;vertical-align:4px;margin-left:8px;padding:3px 12px;border-radius:14px;color:#fff;"
    "background:#b26a00}\n"
    "h1 .finished{background:#1d8352}h1 .failed{background:#c22f3a}\n"
    ".error{color:#8c1c25;background:#fdecee;border-radius:8px;padding:12px 16px}\n"
    "dl,figure{background:#fff;border:1px solid #e0e4eb;border-radius:8px;margin:0;padding:12px 16px}\n"
    "dl{display:flex;flex-wrap:wrap;justify-content:space-between;gap:10px 28px}dd{margin:0;font-weight:600}\n"
    "section{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(400px,100%),1fr));gap:14px}\n"
    ".wide{grid-column:1/-1}figcaption{font-weight:600;margin-bottom:6px}\n"
    "svg{display:block;font-size:12px;fill:#5d6879;text-anchor:middle}.axis{font-style:italic;font-size:13px}\n"
    "path{fill:none;stroke-linecap:round;stroke-linejoin:round}.mark{stroke:#dde2ea}.solid{fill:#868e9c}\n"
    ".stream{stroke:#fff;stroke-opacity:.85;stroke-width:8;filter:drop-shadow(0 0 8px #012a)}\n"
    ".trace{stroke:currentColor;stroke-width:16}\n"
    ".c0{color:#1f62b8}.c1{color:#e0702a}.c2{color:#1d9a78}.c3{color:#b5388a}.c4{color:#b39a12}.c5{color:#56607a}\n"
    "ul{display:flex;flex-wrap:wrap;justify-content:center;gap:0 16px;list-style:none;margin:0;padding:0}\n"
    "i{display:inline-block;width:16px;border-top:3px solid;margin:0 6px 3px 0}\n"
    ".rows{max-height:290px;overflow:auto}table{width:100%;border-collapse:collapse;font-size:14px;"
    "font-variant-numeric:tabular-nums}\n"
    "td,th{text-align:right;padding:3px 8px;white-space:nowrap}td{border-top:1px solid #edf0f4}\n"
    "tr>:first-child{text-align:left;padding-left:0;white-space:normal}td div{height:8px;background:#1f62b8}\n"
    "</style>\n<title>";

// The traces of the history. Those of a component of the forces lie together.
enum { RESIDUAL_OR_CFL, ENERGY, VELOCITY_ITERATIONS, PRESSURE_ITERATIONS, FORCES };
enum { N_TRACES = FORCES + 3 * CS_CHART_MAX_TRACES };

typedef struct {
  const char *name;
  const cs_flow_load_t *load;
} force_t;

typedef struct {
  const cs_summary_t *summary;
  const cs_case_t *c;
  const cs_flow_progress_t *progress;
  cs_channels_t fields;
  int n_cuts;
  cs_cut_t cuts[CS_MAX_VIEWS];
  force_t *forces; // the largest first
  int n_charted;   // of them
  cs_trace_t *traces;
} report_t;

static void print_seconds(FILE *file, const char *name, double seconds)
{
  const int unit = (seconds >= 1) + (seconds >= 300) + (seconds >= 3 * 3600);
  fprintf(file, "<div><dt>%s<dd>%.3g %s</div>\n", name, seconds / (double[]){1e-3, 1, 60, 3600}[unit],
          CS_WORDS("ms", "s", "min", "h")[unit]);
}

static int dimension_of(const report_t *r)
{
  return 3 - r->fields.mesh->unused_axis[r->cuts->view.across];
}

static void print_heading(FILE *file, const report_t *r)
{
  const char *state = cs_state_name(r->summary->run->state);
  char date[32];
  strftime(date, sizeof date, "%F %R %Z", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
  fputs(head, file);
  cs_put_xml(file, r->c->path);
  fputs("</title></head><body>\n<h1>", file);
  cs_put_xml(file, r->c->path + strlen(r->c->folder));
  fprintf(file, " <span class=\"%s\">%s</span></h1>\n<p>%s, %s flow in %d-D. Cellstride, %s, on ", state, state,
          r->c->flow.steady ? "Steady" : "Transient", CS_WORDS("laminar", "k-omega SST", "WALE")[r->c->flow.model],
          dimension_of(r), date);
  cs_put_xml(file, cs_stream_device_name(r->summary->stream));
  fputs(".</p>\n", file);
  if (r->summary->error) {
    fputs("<p class=\"error\">", file);
    cs_put_xml(file, r->summary->error);
    fputs("</p>\n", file);
  }
}

static void print_facts(FILE *file, const report_t *r)
{
  const cs_summary_t *summary = r->summary;
  const bool steady = r->c->flow.steady;
  fprintf(file, "<dl><div><dt>Cells<dd>%" PRIu64 "</div>\n", r->fields.mesh->n_global_cells);
  fprintf(file, "<div><dt>Viscosity<dd>%.4g</div>\n", r->c->flow.viscosity);
  fprintf(file, "<div><dt>%s<dd>%" PRId64 "</div>\n", steady ? "Iterations" : "Steps", r->progress->steps);
  fprintf(file, "<div><dt>%s<dd>%.*g</div>\n", steady ? "Residual" : "Time", steady ? 2 : 6,
          steady ? r->progress->residual : summary->time);
  fprintf(file, "<div><dt>%s ranks<dd>%d</div>\n", summary->stream->on_gpu ? "GPU" : "CPU", cs_n_ranks());
  if (summary->stream->on_gpu)
    fprintf(file, "<div><dt>Memory a GPU<dd>%.3g GB</div>\n", (double)summary->device_bytes / 1e9);
  print_seconds(file, "Set-up", summary->run->setup_seconds);
  print_seconds(file, steady ? "An iteration" : "A step", summary->run->seconds_per_step);
  print_seconds(file, "In all", cs_timeline_now());
  fputs("</dl>\n", file);
}

static double end_of(const report_t *r)
{
  return r->c->flow.steady ? (double)r->progress->steps : r->summary->time;
}

static void print_chart(FILE *file, const report_t *r, const char *title, int first, int n)
{
  const bool steady = r->c->flow.steady, logarithmic = steady && first == RESIDUAL_OR_CFL;
  cs_chart_print(file,
                 &(cs_chart_t){title, steady ? "iteration" : "time", end_of(r), logarithmic, n, r->traces + first});
}

static void print_force_table(FILE *file, const report_t *r)
{
  fprintf(file, "<figure%s><figcaption>At the end</figcaption><div class=\"rows\"><table>\n<tr><th>boundary",
          dimension_of(r) == 2 ? " class=\"wide\"" : "");
  for (int k = 0; k < 3; k++)
    if (!r->fields.mesh->unused_axis[k])
      fprintf(file, "<th>%c", "xyz"[k]);
  fputs("<th>y+\n", file);
  for (const force_t *force = r->forces; force < r->forces + r->c->output.forces.n; force++) {
    fputs("<tr><td>", file);
    cs_put_xml(file, force->name);
    for (int k = 0; k < 3; k++)
      if (!r->fields.mesh->unused_axis[k])
        fprintf(file, "<td>%.5g", force->load->force[k]);
    fprintf(file, "<td>%.3g\n", force->load->y_plus);
  }
  fputs("</table></div></figure>\n", file);
}

static void print_forces(FILE *file, const report_t *r)
{
  fputs("<h2>Forces", file);
  if (r->n_charted < r->c->output.forces.n)
    fprintf(file, " <small>the charts have the %d largest of %d</small>", r->n_charted, r->c->output.forces.n);
  fputs("</h2><section>\n", file);
  for (int k = 0; k < 3; k++)
    if (!r->fields.mesh->unused_axis[k])
      print_chart(file, r, CS_WORDS("Force in x", "Force in y", "Force in z")[k], FORCES + k * r->n_charted,
                  r->n_charted);
  if (!r->summary->error)
    print_force_table(file, r);
  fputs("</section>\n", file);
}

static void print_phases(FILE *file)
{
  fputs("<figure><figcaption>Where the time went</figcaption><table>\n<tr><th>phase<th>seconds<th width=\"55%\">\n",
        file);
  double seconds;
  const char *name;
  for (int k = 0; (name = cs_run_phase(k, &seconds)); k++)
    if (seconds > 0)
      fprintf(file, "<tr><td>%s<td>%.3f<td><div style=\"width:%.1f%%\"></div>\n", name, seconds,
              100 * seconds / cs_timeline_now());
  fputs("</table></figure>\n", file);
}

static cs_status_t print_report(FILE *file, const void *context)
{
  const report_t *r = context;
  print_heading(file, r);
  print_facts(file, r);
  fputs("<h2>The flow at the end</h2><section>\n", file);
  for (int i = 0; i < r->n_cuts; i++)
    CS_TRY(cs_pictures_print(file, &r->fields, &r->cuts[i]));
  fputs("</section>\n", file);
  if (r->n_charted > 0)
    print_forces(file, r);
  fputs("<h2>Convergence and cost</h2><section>\n", file);
  print_chart(file, r, r->c->flow.steady ? "Residual" : "CFL number", RESIDUAL_OR_CFL, 1);
  print_chart(file, r, "Kinetic energy", ENERGY, 1);
  print_chart(file, r, "Iterations of the linear solves", VELOCITY_ITERATIONS, 2);
  print_phases(file);
  fputs("</section></body></html>\n", file);
  return CS_OK;
}

static int largest_first(const void *a, const void *b)
{
  const double first = vec_norm(vec_load(((const force_t *)a)->load->force, 0));
  const double second = vec_norm(vec_load(((const force_t *)b)->load->force, 0));
  return (first < second) - (first > second);
}

static cs_status_t trace_history(cs_arena_t *arena, const cs_history_t *history, report_t *r)
{
  const cs_boundary_list_t *list = &r->c->output.forces;
  CS_NEW(arena, r->forces, list->n);
  for (int i = 0; i < list->n; i++)
    r->forces[i] = (force_t){r->fields.mesh->boundaries[list->boundaries[i]].name,
                             &r->summary->samples->loads[list->boundaries[i]]};
  qsort(r->forces, (size_t)list->n, sizeof *r->forces, largest_first);
  r->n_charted = list->n < CS_CHART_MAX_TRACES ? list->n : CS_CHART_MAX_TRACES;

  const cs_flow_progress_t *progress = &history->progress;
  const double *values[N_TRACES] = {r->c->flow.steady ? &progress->residual : &progress->cfl, &progress->kinetic_energy,
                                    &history->velocity_iterations, &history->pressure_iterations};
  const int n = FORCES + 3 * r->n_charted;
  CS_NEW_ZERO(arena, r->traces, n);
  r->traces[VELOCITY_ITERATIONS].name = "velocity";
  r->traces[PRESSURE_ITERATIONS].name = "pressure";
  for (int i = 0; i < 3 * r->n_charted; i++) {
    r->traces[FORCES + i].name = r->forces[i % r->n_charted].name;
    values[FORCES + i] = &r->forces[i % r->n_charted].load->force[i / r->n_charted];
  }
  return cs_history_trace(history, r->c->flow.steady, end_of(r), n, values, r->traces);
}

static cs_status_t write_report(const cs_summary_t *summary, const cs_history_t *history)
{
  CS_SCRATCH(scratch, NULL);
  cs_flow_t *flow = summary->samples->flow;
  report_t r = {summary, summary->samples->c, .progress = cs_flow_progress(flow)};
  cs_view_t views[CS_MAX_VIEWS];
  CS_TRY(cs_channels_fetch(&scratch, r.c->reader.mesh, flow, summary->stream, &r.fields));
  CS_TRY(cs_views_choose(&r.fields, &r.c->output.forces, views, &r.n_cuts));
  for (int i = 0, width, height; i < r.n_cuts; i++) {
    cs_picture_size(&views[i], &width, &height);
    CS_TRY(cs_cut_create(&scratch, &r.fields, &views[i], width, height, &r.cuts[i]));
  }
  if (cs_rank() > 0)
    return CS_OK;
  CS_TRY(trace_history(&scratch, history, &r));
  return cs_file_replace(cs_path("%s/" CS_REPORT_FILE, summary->run->folder).text, print_report, &r);
}

cs_status_t cs_report_write(const cs_summary_t *summary, const cs_history_t *history)
{
  return cs_agree(write_report(summary, history));
}
