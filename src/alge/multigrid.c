// Setting multigrid up. cycle.c applies it.
#include "alge/multigrid.h"

#include "alge/coarsen.h"
#include "alge/multigrid_kernels.h"

// The spread of new values is their largest ratio to the old over the smallest. It bounds the growth of the condition
// number if the hierarchy is kept.
static const double SPREAD_TO_REFRESH = 1.2, SPREAD_TO_BUILD = 128;

// See level_weigh. The finest level's spectrum reaches its bound, and those of the others stay well below.
static const float FINEST_DAMPING = 1.6F, COARSE_DAMPING = 1.96F;

// Rows get more lanes until a GPU is full.
enum { BUSY_LANES = 1 << 19, LANE_ENTRIES = 6 };

static void clear_operator(cs_operator_t *level)
{
  cs_halo_destroy(level->halo);
  cs_sparse_clear(&level->matrix);
  *level = (cs_operator_t){.matrix = level->matrix};
}

static void clear_values(cs_level_t *level)
{
  cs_pattern_destroy(level->smoother.owned);
  level->smoother = (cs_level_matrix_t){0};
  cs_arena_clear(&level->fresh);
}

void cs_multigrid_clear(cs_multigrid_t *multigrid)
{
  cs_stream_t *stream = multigrid->matrix->pattern->stream;
  for (cs_level_t *level = multigrid->levels; level < multigrid->levels + CS_MAX_LEVELS; level++) {
    clear_values(level);
    cs_pattern_destroy(level->prolongation.owned);
    cs_pattern_destroy(level->restriction.owned);
    cs_sparse_clear(&level->p);
    cs_sparse_clear(&level->r);
    cs_arena_clear(&level->kept);
    *level = (cs_level_t){
        .kept.stream = stream, .fresh.stream = stream, .p.device.stream = stream, .r.device.stream = stream};
  }
  multigrid->n_levels = 0;
}

static cs_status_t pack(const cs_sparse_t *matrix, cs_level_matrix_t *result)
{
  cs_stream_t *stream = matrix->device.stream;
  int lane_bits = 0;
  for (int64_t n = matrix->n_rows; stream->on_gpu && 1 << lane_bits < CS_WARP; n *= 2, lane_bits++)
    if (n >= BUSY_LANES || n * LANE_ENTRIES >= matrix->n_entries)
      break;
  CS_TRY(cs_pattern_of(matrix, lane_bits, &result->owned));
  cs_pattern_t *pattern = result->owned;
  uint32_t *word = (uint32_t *)pattern->slices.column; // only the compact form is read from here on
  CS_TRY(CS_LAUNCH(stream, level_words, (cs_index_t)pattern->n_slices * CS_SLICE, .rows = matrix->rows,
                   .compact = pattern->compact, .offset = pattern->offset, .word = word));
  cs_arena_free(&pattern->device, pattern->offset);
  *result = (cs_level_matrix_t){pattern, pattern, {pattern->compact, word}};
  return CS_OK;
}

static finest_args_t finest_args(const cs_multigrid_t *multigrid)
{
  return (finest_args_t){.matrix = cs_matrix_view(multigrid->matrix), .scale = multigrid->scale};
}

// Puts the range of the diagonal in the middle of single precision's, by a power of two.
static cs_status_t choose_scale(cs_multigrid_t *multigrid)
{
  const cs_pattern_t *pattern = multigrid->matrix->pattern;
  CS_SCRATCH(scratch, pattern->stream);
  finest_args_t args = finest_args(multigrid);
  double found[N_FOUND];
  CS_NEW(&scratch, args.found, N_FOUND);
  CS_TRY(cs_agree(CS_OK));
  CS_TRY(cs_launch(pattern->stream, &finest_survey_kernel, pattern->n_rows, &args, true));
  CS_TRY(cs_fetch(pattern->stream, found, args.found, sizeof found));
  if (found[FOUND_NOT_FINITE] > 0)
    return cs_fail_together(CS_ERROR_DIVERGED, "the matrix has a value that is not finite");
  if (found[FOUND_POSITIVE] > 0 && found[FOUND_NEGATIVE] > 0)
    return cs_fail_together(CS_ERROR_DIVERGED, "the matrix is not definite: its diagonal has both signs; use BiCGStab");
  const double largest = fmax(found[FOUND_POSITIVE], found[FOUND_NEGATIVE]);
  const int exponent = largest > 0 ? (int)floor((logb(largest) + logb(found[FOUND_SMALLEST])) / 2) : 0;
  multigrid->scale = ldexp(found[FOUND_NEGATIVE] > 0 ? -1 : 1, -exponent);
  return CS_OK;
}

// Finds the largest and the smallest ratio of the matrix's values to those of the finest level.
static cs_status_t compare_values(const cs_multigrid_t *multigrid, double ratios[2])
{
  const cs_level_t *finest = multigrid->levels;
  CS_SCRATCH(scratch, finest->fresh.stream);
  finest_args_t args = finest_args(multigrid);
  args.word = (uint32_t *)finest->smoother.packed.word;
  args.row = finest->row;
  CS_NEW(&scratch, args.found, 2);
  CS_TRY(cs_agree(CS_OK));
  CS_TRY(cs_launch(scratch.stream, &finest_compare_kernel, finest->n_rows, &args, true));
  return cs_fetch(scratch.stream, ratios, args.found, sizeof(double[2]));
}

static cs_status_t make_jacobi(cs_multigrid_t *multigrid)
{
  cs_level_t *level = multigrid->levels;
  finest_args_t args = finest_args(multigrid);
  level->n_rows = multigrid->matrix->pattern->n_rows;
  CS_NEW(&level->fresh, level->u, level->n_rows);
  CS_NEW(&level->fresh, level->row, level->n_rows);
  args.row = level->row;
  multigrid->n_levels = 1;
  return cs_launch(level->fresh.stream, &finest_jacobi_kernel, level->n_rows, &args, false);
}

// The finest smoother shares the slots of the matrix.
static cs_status_t make_finest(cs_multigrid_t *multigrid, cs_operator_t *fine)
{
  const cs_pattern_t *pattern = multigrid->matrix->pattern;
  const cs_columns_t *columns = &pattern->host_columns;
  cs_level_t *level = multigrid->levels;
  finest_args_t args = finest_args(multigrid);
  CS_NEW(&level->fresh, args.word, pattern->n_slots);
  CS_TRY(cs_launch(pattern->stream, &finest_words_kernel, pattern->n_slots, &args, false));
  level->smoother = (cs_level_matrix_t){pattern, NULL, {pattern->compact, args.word}};
  CS_NEW(&fine->matrix.device, fine->row_sum, pattern->n_rows);
  args.row_sum = fine->row_sum;
  fine->may_repeat = true;
  CS_TRY(cs_sparse_make(&fine->matrix, &finest_rows_kernel, pattern->n_rows, 1, &args));
  return cs_sparse_set_columns(&fine->matrix, columns->first, columns->n_owned, columns->n_ghosts, columns->ghost_ids);
}

static cs_status_t weigh_rows(cs_level_t *level, cs_operator_t *fine, float damping)
{
  cs_stream_t *stream = level->fresh.stream;
  const cs_columns_t *columns = &fine->matrix.host_columns;
  level->n_rows = fine->matrix.n_rows;
  CS_TRY(cs_halo_create(stream, columns->n_owned, columns->n_ghosts, columns->ghost_ids, &fine->halo));
  CS_NEW(&level->fresh, level->row, level->n_rows);
  CS_NEW(&fine->matrix.device, fine->threshold, level->n_rows + columns->n_ghosts);
  CS_TRY(CS_LAUNCH(stream, level_weigh, level->n_rows, .rows = fine->matrix.rows, .row_sum = fine->row_sum,
                   .threshold = fine->threshold, .row = level->row, .damping = damping));
  CS_TRY(cs_agree(CS_OK));
  return cs_halo_exchange(fine->halo, fine->threshold, sizeof *fine->threshold);
}

static cs_status_t make_smoother(cs_level_t *level, const cs_operator_t *fine)
{
  CS_SPARSE(thinned, level->fresh.stream);
  CS_TRY(CS_SPARSE_MAKE(&thinned, level_thin, level->n_rows, .rows = fine->matrix.rows, .threshold = fine->threshold));
  CS_TRY(cs_sparse_copy_columns(&thinned, &fine->matrix));
  CS_TRY(cs_sparse_prune(&thinned));
  return pack(&thinned, &level->smoother);
}

static cs_status_t make_transfers(cs_level_t *level, const cs_operator_t *fine, bool last, cs_gnum_t *n_coarse)
{
  CS_TRY(cs_coarsen(fine, last, &level->p, n_coarse));
  CS_TRY(cs_sparse_transpose(&level->p, &level->r));
  CS_TRY(pack(&level->p, &level->prolongation));
  return pack(&level->r, &level->restriction);
}

// The coarse matrix times ones is R A P 1, taken from the right so that zero sums stay zero.
static cs_status_t restrict_row_sums(const cs_level_t *level, const cs_operator_t *fine, cs_operator_t *coarse)
{
  cs_stream_t *stream = level->fresh.stream;
  CS_SCRATCH(scratch, stream);
  float *ones, *image;
  CS_NEW(&scratch, ones, level->n_rows + fine->matrix.columns.n_ghosts);
  CS_NEW(&scratch, image, level->n_rows + level->r.columns.n_ghosts);
  CS_NEW(&coarse->matrix.device, coarse->row_sum, level->r.n_rows);
  CS_TRY(CS_LAUNCH(stream, level_transfer, level->n_rows, .rows = level->p.rows, .y = ones));
  CS_TRY(cs_agree(CS_OK));
  CS_TRY(cs_halo_exchange(fine->halo, ones, sizeof *ones));
  CS_TRY(CS_LAUNCH(stream, level_apply, level->n_rows, .rows = fine->matrix.rows, .row_sum = fine->row_sum, .x = ones,
                   .y = image));
  CS_TRY(cs_halo_exchange(level->restriction.pattern->halo, image, sizeof *image));
  return CS_LAUNCH(stream, level_transfer, level->r.n_rows, .rows = level->r.rows, .x = image, .y = coarse->row_sum);
}

static cs_status_t multiply(cs_level_t *level, int step, const cs_sparse_t *left, const cs_sparse_t *right,
                            cs_sparse_t *product)
{
  product->rows.start = level->product_start[step];
  CS_TRY(cs_sparse_multiply(left, right, step == 1, product));
  if (!level->product_start[step])
    CS_NEW_COPY(&level->kept, level->product_start[step], left->n_rows + 1, product->rows.start);
  return CS_OK;
}

// Replaces a level's operator by the next, R A P.
static cs_status_t descend(cs_level_t *level, cs_operator_t *fine, cs_operator_t *coarse)
{
  CS_SPARSE(half, level->fresh.stream);
  CS_TRY(restrict_row_sums(level, fine, coarse));
  CS_TRY(multiply(level, 0, &fine->matrix, &level->p, &half));
  clear_operator(fine);
  return multiply(level, 1, &level->r, &half, &coarse->matrix);
}

static cs_status_t invert(cs_level_t *level, const cs_operator_t *coarsest)
{
  cs_stream_t *stream = level->fresh.stream;
  const int n = level->n_rows;
  double *copies[2];
  dense_args_t args = {.rows = coarsest->matrix.rows, .row_sum = coarsest->row_sum, .row = level->row, .n = n};
  CS_NEW_ZERO(&level->fresh, copies[0], n * (n + 1));
  CS_NEW(&level->fresh, copies[1], n * (n + 1));
  CS_NEW(&level->fresh, args.pivot, 1);
  args.to = copies[0];
  CS_TRY(cs_launch(stream, &dense_fill_kernel, n, &args, false));
  for (args.k = -1; args.k < n; args.k++) {
    args.from = args.to;
    args.to = copies[args.from == copies[0]];
    CS_TRY(cs_launch_range(stream, &dense_sweep_kernel, (cs_range_t){.n = n, .team = CS_WARP}, &args));
  }
  level->inverse = args.to;
  return CS_OK;
}

static cs_lnum_t most_ghosts(const cs_pattern_t *one, const cs_pattern_t *other)
{
  const cs_lnum_t n = one ? one->n_ghosts : 0;
  return other && other->n_ghosts > n ? other->n_ghosts : n;
}

static cs_status_t make_vectors(cs_level_t *level, const cs_pattern_t *prolongation_from_it)
{
  CS_NEW(&level->fresh, level->u, level->n_rows + most_ghosts(level->smoother.pattern, prolongation_from_it));
  CS_NEW(&level->fresh, level->t, level->n_rows + most_ghosts(level->smoother.pattern, level->restriction.pattern));
  return CS_OK;
}

// A hierarchy that has its levels keeps their transfers.
static cs_status_t make_levels(cs_multigrid_t *multigrid, cs_operator_t operators[2])
{
  const bool has_transfers = multigrid->n_levels > 0;
  CS_TRY(make_finest(multigrid, &operators[0]));
  for (int depth = 0;; depth++) {
    cs_level_t *level = &multigrid->levels[depth];
    cs_operator_t *fine = &operators[depth % 2];
    const cs_pattern_t *prolongation = depth > 0 ? level[-1].prolongation.pattern : NULL;
    CS_TRY(weigh_rows(level, fine, depth == 0 ? FINEST_DAMPING : COARSE_DAMPING));
    if (depth + 1 == multigrid->n_levels) {
      CS_TRY(make_vectors(level, prolongation));
      return invert(level, fine);
    }
    if (depth > 0)
      CS_TRY(make_smoother(level, fine));
    if (!has_transfers) {
      cs_gnum_t n_coarse;
      CS_TRY(make_transfers(level, fine, depth + 2 == CS_MAX_LEVELS, &n_coarse));
      if (n_coarse <= CS_COARSEST_ROWS)
        multigrid->n_levels = depth + 2;
    }
    CS_TRY(make_vectors(level, prolongation));
    CS_TRY(descend(level, fine, &operators[(depth + 1) % 2]));
  }
}

static cs_status_t update(cs_multigrid_t *multigrid, cs_operator_t operators[2], cs_multigrid_change_t *change)
{
  double ratios[2] = {INFINITY, 1};
  if (multigrid->n_levels > 0 && !multigrid->jacobi)
    CS_TRY(compare_values(multigrid, ratios));
  const double spread = ratios[0] / ratios[1];
  *change = spread <= SPREAD_TO_REFRESH                     ? CS_MULTIGRID_KEPT
            : spread * multigrid->spread <= SPREAD_TO_BUILD ? CS_MULTIGRID_REFRESHED
                                                            : CS_MULTIGRID_BUILT;
  if (*change == CS_MULTIGRID_KEPT) {
    multigrid->scale /= ratios[0];
    return CS_OK;
  }
  multigrid->spread = *change == CS_MULTIGRID_BUILT ? 1 : spread * multigrid->spread;
  if (*change == CS_MULTIGRID_BUILT)
    cs_multigrid_clear(multigrid);
  for (int depth = 0; depth < multigrid->n_levels; depth++)
    clear_values(&multigrid->levels[depth]);
  CS_TRY(choose_scale(multigrid));
  return multigrid->jacobi ? make_jacobi(multigrid) : make_levels(multigrid, operators);
}

cs_status_t cs_multigrid_update(cs_multigrid_t *multigrid, cs_multigrid_change_t *change)
{
  cs_stream_t *stream = multigrid->matrix->pattern->stream;
  cs_operator_t operators[2] = {{.matrix.device.stream = stream}, {.matrix.device.stream = stream}};
  const cs_status_t status = cs_agree(update(multigrid, operators, change));
  clear_operator(&operators[0]);
  clear_operator(&operators[1]);
  if (status != CS_OK)
    cs_multigrid_clear(multigrid);
  return status;
}
