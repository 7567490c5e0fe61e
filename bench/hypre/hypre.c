// hypre's conjugate gradients with BoomerAMG, in the settings that suit 3-D diffusion.
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <stdlib.h>

#include "../system.h"

enum { PMIS = 8, HMIS = 10, EXTENDED_I = 6, FORWARD = 13, BACKWARD = 14, SYMMETRIC = 8, DOWN = 1, UP = 2 };

typedef struct {
  const char *name;
  int coarsening, n_aggressive, down, up;
} setting_t;

static const setting_t settings[] = {
    {"HMIS, Gauss-Seidel", HMIS, 0, FORWARD, BACKWARD},
    {"PMIS, Gauss-Seidel", PMIS, 0, FORWARD, BACKWARD},
    {"HMIS, one aggressive level, Gauss-Seidel", HMIS, 1, FORWARD, BACKWARD},
    {"HMIS, one aggressive level, symmetric Gauss-Seidel", HMIS, 1, SYMMETRIC, SYMMETRIC}};

typedef struct {
  const setting_t *setting;
  HYPRE_ParCSRMatrix matrix;
  HYPRE_ParVector b, x;
  HYPRE_Solver cg, multigrid;
} trial_t;

static void tear_down(void *context)
{
  trial_t *trial = context;
  if (trial->cg) {
    HYPRE_ParCSRPCGDestroy(trial->cg);
    HYPRE_BoomerAMGDestroy(trial->multigrid);
  }
}

static void set_up(void *context)
{
  trial_t *trial = context;
  HYPRE_BoomerAMGCreate(&trial->multigrid);
  HYPRE_BoomerAMGSetMaxIter(trial->multigrid, 1);
  HYPRE_BoomerAMGSetTol(trial->multigrid, 0);
  HYPRE_BoomerAMGSetCoarsenType(trial->multigrid, trial->setting->coarsening);
  HYPRE_BoomerAMGSetAggNumLevels(trial->multigrid, trial->setting->n_aggressive);
  HYPRE_BoomerAMGSetInterpType(trial->multigrid, EXTENDED_I);
  HYPRE_BoomerAMGSetPMaxElmts(trial->multigrid, 4);
  HYPRE_BoomerAMGSetCycleRelaxType(trial->multigrid, trial->setting->down, DOWN);
  HYPRE_BoomerAMGSetCycleRelaxType(trial->multigrid, trial->setting->up, UP);
  HYPRE_BoomerAMGSetKeepTranspose(trial->multigrid, 1);
  HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &trial->cg);
  HYPRE_ParCSRPCGSetTol(trial->cg, SYSTEM_TOLERANCE);
  HYPRE_ParCSRPCGSetTwoNorm(trial->cg, 1);
  HYPRE_ParCSRPCGSetPrecond(trial->cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, trial->multigrid);
  HYPRE_ParCSRPCGSetup(trial->cg, trial->matrix, trial->b, trial->x);
}

static void solve(void *context)
{
  trial_t *trial = context;
  HYPRE_ParVectorSetConstantValues(trial->x, 0);
  HYPRE_ParCSRPCGSolve(trial->cg, trial->matrix, trial->b, trial->x);
}

static HYPRE_IJMatrix make_matrix(const system_t *system, HYPRE_BigInt first, HYPRE_BigInt last)
{
  HYPRE_IJMatrix matrix;
  HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &matrix);
  HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(matrix);
  for (HYPRE_BigInt row = first; row <= last; row++)
    for (cs_lnum_t e = system->row_start[row - first]; e < system->row_start[row - first + 1]; e++)
      HYPRE_IJMatrixAddToValues(matrix, 1, &(HYPRE_Int){1}, &row, &(HYPRE_BigInt){(HYPRE_BigInt)system->columns[e]},
                                &system->values[e]);
  HYPRE_IJMatrixAssemble(matrix);
  return matrix;
}

static HYPRE_IJVector make_vector(const system_t *system, HYPRE_BigInt first, HYPRE_BigInt last,
                                  HYPRE_ParVector *object)
{
  HYPRE_IJVector vector;
  HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, last, &vector);
  HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
  HYPRE_IJVectorInitialize(vector);
  HYPRE_IJVectorSetValues(vector, system->n_rows, NULL, system->b);
  HYPRE_IJVectorAssemble(vector);
  HYPRE_IJVectorGetObject(vector, (void **)object);
  return vector;
}

hypre_solve_t hypre_solve_setting;

hypre_result_t hypre_solve_setting(const system_t *system, int setting, cs_real_t x[],
                                   double (*time)(bench_call_t *, bench_call_t *, void *))
{
  if (setting >= (int)(sizeof settings / sizeof *settings))
    return (hypre_result_t){0};
  HYPRE_Init();
  const HYPRE_BigInt first = (HYPRE_BigInt)system->first_row, last = first + system->n_rows - 1;
  trial_t trial = {.setting = &settings[setting]};
  HYPRE_IJMatrix matrix = make_matrix(system, first, last);
  HYPRE_IJMatrixGetObject(matrix, (void **)&trial.matrix);
  HYPRE_IJVector b = make_vector(system, first, last, &trial.b), solution = make_vector(system, first, last, &trial.x);

  hypre_result_t result = {.name = trial.setting->name, .setup_seconds = time(tear_down, set_up, &trial)};
  result.solve_seconds = time(NULL, solve, &trial);
  HYPRE_ParCSRPCGGetNumIterations(trial.cg, &result.iterations);
  HYPRE_IJVectorGetValues(solution, system->n_rows, NULL, x);

  tear_down(&trial);
  HYPRE_IJVectorDestroy(solution);
  HYPRE_IJVectorDestroy(b);
  HYPRE_IJMatrixDestroy(matrix);
  HYPRE_Finalize();
  return result;
}
