// ranks: 1 3
// Cases from a program of one's own, which gets errors back and goes on.
#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/comm.h"
#include "harness.h"
#include "io/folder.h"
#include "rtc/text.h"

#define COUETTE                                                      \
  "mesh: {box: {max: [1, 1], cells: [3, 8], periodic: [x]}}\n"       \
  "fluid: {viscosity: 1}\n"                                          \
  "boundaries: {ymin: wall, ymax: {type: wall, velocity: [2, 0]}}\n" \
  "time: {step: 0.1, steps: 40}\n"

static char folder[64];

static cs_path_t write_case(const char *text)
{
  strcpy(folder, "/tmp/cellstride-XXXXXX");
  if (cs_rank() == 0) {
    CU_ASSERT_FATAL(mkdtemp(folder) != NULL);
    FILE *file = fopen(cs_path("%s/case.yaml", folder).text, "w");
    CU_ASSERT(file && fputs(text, file) >= 0 && !fclose(file));
  }
  OK(cs_broadcast(folder, sizeof folder, 0));
  return cs_path("%s/case.yaml", folder);
}

static void remove_case(void)
{
  if (cs_rank() > 0)
    return;
  const cs_path_t results = cs_path("%s/results", folder);
  OK(cs_folder_rewind(results.text, -1));
  rmdir(results.text);
  CU_ASSERT(!unlink(cs_path("%s/case.yaml", folder).text) && !rmdir(folder));
}

TEST(a_mistake_comes_back)
{
  cs_case_t *flow_case;
  FAILS(cs_case_read(write_case(COUETTE "output: {forces: [lid]}\n").text, &flow_case), CS_ERROR_INPUT,
        "case.yaml:5: the mesh has no boundary \"lid\"");
  CU_ASSERT_PTR_NULL(flow_case);
  FAILS(cs_case_read(NULL, &flow_case), CS_ERROR_ARGUMENT, "path is NULL");
  remove_case();
}

TEST(a_case_makes_a_flow_of_ones_own)
{
  cs_case_t *flow_case;
  cs_flow_t *flow;
  cs_flow_load_t loads[4];
  OK(cs_case_read(write_case(COUETTE).text, &flow_case));
  OK(cs_flow_create(cs_case_mesh(flow_case), test_stream, cs_case_flow_setup(flow_case), &flow));
  for (int step = 0; step < 40; step++)
    OK(cs_flow_step(flow, 0.1));
  OK(cs_flow_measure(flow, NULL, loads, NULL));
  NEAR(loads[cs_mesh_find_boundary(cs_case_mesh(flow_case), "ymin")].force[0], 2, 1e-4);
  NEAR(loads[cs_mesh_find_boundary(cs_case_mesh(flow_case), "ymax")].force[0], -2, 1e-4);
  cs_flow_destroy(flow);
  cs_case_destroy(flow_case);
  remove_case();
}

TEST(one_rank_stops_all_and_the_run_goes_on)
{
  cs_case_t *flow_case;
  cs_run_t *run;
  cs_run_options_t options = {.device = cs_stream_device_type(test_stream)};
  OK(cs_case_read(write_case(COUETTE).text, &flow_case));
  OK(cs_run_create(flow_case, &options, &run));
  OK(cs_run_step(run));
  if (cs_rank() == cs_n_ranks() - 1)
    cs_run_stop(run);
  OK(cs_run_step(run));
  CU_ASSERT_EQUAL(cs_run_progress(run)->state, CS_RUN_STOPPED);
  FAILS(cs_run_step(run), CS_ERROR_ARGUMENT, "not running");
  OK(cs_run_finish(run));
  FAILS(cs_run_finish(run), CS_ERROR_ARGUMENT, "has ended");
  cs_run_destroy(run);

  FAILS(cs_run_create(flow_case, NULL, &run), CS_ERROR_INPUT, "holds an earlier run");
  options.start = CS_RUN_RESTART;
  OK(cs_run_create(flow_case, &options, &run));
  int n_steps = 0;
  for (; cs_run_progress(run)->state == CS_RUN_RUNNING; n_steps++)
    OK(cs_run_step(run));
  OK(cs_run_finish(run));
  CU_ASSERT_EQUAL(n_steps, 38);
  NEAR(cs_flow_progress(cs_run_flow(run))->kinetic_energy, 2.0 / 3, 0.01);
  cs_run_destroy(run);
  cs_case_destroy(flow_case);
  remove_case();
}

static bool result_has(const char *name, const char *words)
{
  CS_TEXT(text);
  CS_FILE(file, open(cs_path("%s/results/%s", folder, name).text, O_RDONLY));
  return cs_text_read(&text, file) && strstr(text.data, words);
}

// localedef warns of the categories that this one lacks.
static bool use_decimal_comma(void)
{
  static const char source[] = "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n";
  const cs_path_t made = cs_path("%s/comma%d", folder, cs_rank());
  const bool exists = system(cs_path("echo '%s' | localedef -c %s 2>/dev/null", source, made.text).text) != -1;
  setenv("LOCPATH", folder, true);
  const bool in_use = exists && setlocale(LC_NUMERIC, basename(made.text));
  unsetenv("LOCPATH");
  return !system(cs_path("rm -rf %s", made.text).text) && in_use;
}

TEST(a_program_with_decimal_commas_gets_files_with_points)
{
  const cs_path_t path = write_case(COUETTE "output: {forces: [ymin], lines: {a: {from: [0.25, 0], to: [1, 1]}}}\n");
  if (!use_decimal_comma())
    test_skip("localedef cannot make a locale");
  cs_case_t *flow_case;
  cs_run_t *run;
  OK(cs_case_read(path.text, &flow_case));
  OK(cs_run_create(flow_case, &(cs_run_options_t){.device = cs_stream_device_type(test_stream)}, &run));
  OK(cs_run_step(run));
  OK(cs_run_finish(run));
  cs_run_destroy(run);
  cs_case_destroy(flow_case);
  setlocale(LC_NUMERIC, "C");
  if (cs_rank() == 0) {
    CU_ASSERT(result_has(CS_HISTORY_FILE, "\n1,0.1,0.1,") && result_has(CS_LINES_FILE, "\na,0.25,0,0,"));
    CU_ASSERT(result_has(CS_SUMMARY_FILE, "\"time\": 0.1,") && result_has(CS_FIELDS_FILE, "timestep=\"0.1\""));
    CU_ASSERT(result_has(CS_REPORT_FILE, "Time<dd>0.1<") && result_has(CS_REPORT_FILE, "Force in x <small>ends at 0."));
  }
  remove_case();
}

// The heap, the most that the GPU has held, and the lowest free file descriptor.
static void take_stock(double stock[3])
{
  const struct mallinfo2 heap = mallinfo2();
  const int file = dup(0);
  close(file);
  stock[0] = (double)(heap.uordblks + heap.hblkhd);
  stock[1] = (double)cs_arena_peak_gpu_bytes();
  stock[2] = file;
}

// Stock is taken after checkpoints, when no fields are being written.
static void soak(const char *time, int n_steps)
{
  char text[1024];
  snprintf(text, sizeof text,
           "mesh: {box: {max: [2, 1], cells: [4, 3], simplices: true}}\n"
           "fluid: {viscosity: 1.0e-3}\nturbulence: {model: k-omega-sst}\nscalars: {T: {diffusivity: 0.01}}\n"
           "boundaries: {xmin: {type: inlet, velocity: [1 + sin(t)/2, 0], T: y}, xmax: outlet, '*': wall}\n"
           "output: {probes: [[1, 0.4]], probe_history: true, forces: [ymin], fluxes: [xmax],\n"
           "         fields: {steps: 100}, checkpoint: {steps: 500}}\n%s\n",
           time);
  cs_case_t *flow_case;
  cs_run_t *run;
  double early[3] = {0}, late[3];
  OK(cs_case_read(write_case(text).text, &flow_case));
  OK(cs_run_create(flow_case, &(cs_run_options_t){.device = cs_stream_device_type(test_stream)}, &run));
  for (int step = 1; step <= n_steps; step++) {
    OK(cs_run_step(run));
    if (step == 500)
      take_stock(early);
  }
  take_stock(late);
  NEAR(late[0], early[0], 8192);
  NEAR(late[1], early[1], 0);
  NEAR(late[2], early[2], 0);
  cs_run_destroy(run);
  cs_case_destroy(flow_case);
  remove_case();
}

TEST(a_long_run_takes_no_more_memory_than_a_short_one)
{
  if (cs_n_ranks() > 1) // MPI's own pools grow for a while
    return;
  soak("time: {cfl: 1, steps: 20000}", 10000);
  soak("time: steady\nsolver: {tolerance_factor: 1.0e-12}", 1500);
}
