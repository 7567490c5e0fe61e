/** Formulas of x, y, z and t, such as "1.2*y*(H - y)/H^2". docs/formulas.md gives the language. */
#ifndef CS_FORMULA_H
#define CS_FORMULA_H

#include "cs_error.h"

CS_BEGIN_DECLS

enum {
  CS_FORMULA_MAX_LENGTH = 8192, /**< bytes of text */
  CS_FORMULA_MAX_DEPTH = 64     /**< levels of brackets, signs, powers and conditionals */
};

/** A formula never changes, so threads may share one. Where a call takes a formula, NULL stands for 0. */
typedef struct cs_formula cs_formula_t;

typedef struct {
  const char *name;
  double value;
} cs_constant_t;

/** The names that a formula may use beside x, y, z, t and pi, and where its text starts. Zeros give neither. */
typedef struct {
  int n_constants;
  const cs_constant_t *constants;
  int n_fields;
  const char *const *fields;
  const char *file;
  int line, column; /**< from 1 */
} cs_formula_context_t;

/**
 * Nothing of text or context, which may be NULL, is needed afterwards. A mistake in the text is CS_ERROR_INPUT, as
 * "case.yaml:12:31: cause"; so is a constant formula that is NaN or infinite. The locale plays no part.
 */
CS_API cs_status_t cs_formula_create(const char *text, const cs_formula_context_t *context, cs_formula_t **formula);

/** value must be finite. */
CS_API cs_status_t cs_formula_create_number(double value, cs_formula_t **formula);

/** Returns formula, which now lives until one more cs_formula_destroy. */
CS_API cs_formula_t *cs_formula_share(const cs_formula_t *formula);
CS_API void cs_formula_destroy(cs_formula_t *formula);

/** CS_ERROR_INPUT, with a cause but no place, unless name can be given to a constant or a field. */
CS_API cs_status_t cs_formula_check_name(const char *name);

/** A constant formula, such as "1/2" or "2*pi*R", never needs a compiler. The value of any other is NaN. */
CS_API bool cs_formula_is_constant(const cs_formula_t *formula);
CS_API double cs_formula_value(const cs_formula_t *formula);

CS_API bool cs_formula_depends_on_time(const cs_formula_t *formula);

/** As it was given. It lives as long as the formula. */
CS_API const char *cs_formula_text(const cs_formula_t *formula);

CS_END_DECLS

#endif
