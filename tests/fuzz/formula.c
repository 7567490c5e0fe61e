// Any bytes either parse, and then give code made of harmless characters, or are refused with a place.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rtc/generator.h"
#include "rtc/interpreter.h"

static void require(bool holds)
{
  if (!holds)
    abort();
}

static void generate(const cs_formula_t *formula)
{
  const cs_job_field_t fields[] = {{"u", NULL, 3, 0}, {"nu_t", NULL, 1, 0}};
  const cs_job_t job = {.stride = 2, .formulas = {formula}, .n_fields = 2, .fields = fields};
  cs_generator_t generator = {.max_seconds = INFINITY};
  int shape;
  require(cs_generator_add(&generator, &job, &shape) == CS_OK);
  require(shape == 0 && !strpbrk(generator.shapes.data, "\"'#\\/"));
  require(!cs_formula_is_constant(formula) || isfinite(cs_formula_value(formula)));
  CS_TEXT(steps);
  require(cs_interpreter_add(&steps, &job) == CS_OK);
  cs_generator_clear(&generator);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  const cs_formula_context_t context = {
      2, (const cs_constant_t[]){{"R", 0.5}, {"n", 7}}, 2, (const char *const[]){"u", "nu_t"}, "case.yaml", 1, 1};
  cs_set_error_handler(cs_error_return);
  char *text = strndup((const char *)data, size);
  cs_formula_t *formula;
  const cs_status_t status = cs_formula_create(text, &context, &formula);
  free(text);
  if (status == CS_OK)
    generate(formula);
  else
    require(status == CS_ERROR_INPUT && !strncmp(cs_last_error(), "case.yaml:", strlen("case.yaml:")));
  cs_formula_destroy(formula);
  return 0;
}
