// devices: cpu
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static const cs_formula_context_t context = {
    .n_constants = 3,
    .constants = (const cs_constant_t[]){{"R", 0.5}, {"max", 7}, {"p", 1}},
    .n_fields = 2,
    .fields = (const char *const[]){"u", "p"},
    .file = "case.yaml",
    .line = 12,
    .column = 20,
};

static double value_of(const char *text)
{
  cs_formula_t *formula;
  OK(cs_formula_create(text, &context, &formula));
  const double value = cs_formula_value(formula);
  CU_ASSERT(cs_formula_is_constant(formula) == !isnan(value));
  cs_formula_destroy(formula);
  return value;
}

static cs_status_t parse(const char *text)
{
  cs_formula_t *formula;
  const cs_status_t status = cs_formula_create(text, &context, &formula);
  CU_ASSERT((status == CS_OK) == (formula != NULL));
  cs_formula_destroy(formula);
  return status;
}

TEST(constants_fold_as_mathematics_reads_them)
{
  const struct {
    const char *text;
    double value;
  } cases[] = {{"1/2", 0.5},
               {"-2^2", -4},
               {"2^3^2", 512},
               {"2^-1", 0.5},
               {"2**3*2", 16},
               {"-2**-2", -0.25},
               {"8/4/2", 1},
               {"8 - 4 - 2", 2},
               {"2*pi*R", M_PI},
               {"1E-3", 1e-3},
               {".5 + 5.", 5.5},
               {"010", 10},
               {"1 - -+1", 2},
               {"1 + 1 < 3", 1},
               {"1 || 0 && 0", 1},
               {"!0 + !3", 1},
               {"0 ? 1 : 0 ? 2 : 3", 3},
               {"R > 1 ? x*t : 4", 4},
               {"if(1, 2, 1/0)", 2},
               {"mod(-1, 3)", 2},
               {"max(max, 2)", 7},
               {"\t sqrt (4)\r\n", 2},
               {"sign(-3)", -1},
               {"1e-400", 0}};
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
    NEAR(value_of(cases[k].text), cases[k].value, 0);
  CU_ASSERT(isnan(value_of("x")) && isnan(value_of("0*t")) && isnan(value_of("u")));
}

TEST(mistakes_name_their_place_and_cause)
{
  const char *const cases[][2] = {
      {" ", "12:21: the formula is empty"},
      {"1 +", "12:23: the formula ends where a number"},
      {"(1 + x", "12:26: the formula ends where \")\""},
      {"1 + x)", "12:25: this \")\" closes nothing"},
      {"2x", "12:21: expected an operator such as *, not \"x\""},
      {"0x10", "12:21: expected an operator"},
      {"1 + Y", "12:24: unknown name \"Y\"; this formula may use x, y, z, t, pi, R"},
      {"1 +\n  nan", "13:3: unknown name"},
      {"system(1)", "12:20: unknown function \"system\""},
      {"sin x", "12:20: sin is a function"},
      {"1 + sin(0,5)", "12:24: sin takes 1 argument, not 2"},
      {"0,5*x", "12:21: a number takes a decimal point"},
      {"0 < x < 1", "12:26: comparisons do not chain"},
      {"x = 1 ? 2 : 3", "12:22: expected an operator, not \"=\""},
      {"x ? 1", "12:25: the formula ends where the \":\""},
      {"2*\xcf\x80", "12:22: this character is not ASCII"},
      {"x; exit(0)", "12:21: expected an operator, not \";\""},
      {"x /* */", "12:23: expected a number"},
      {"1e999", "12:20: this number is too large"},
      {"1/(2*R - 1)", "12:20: the formula \"1/(2*R - 1)\" gives infinity"},
      {"max(0, sqrt(-1))", "gives NaN"},
      {"2*p", "12:22: \"p\" has two meanings"},
  };
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
    FAILS(parse(cases[k][0]), CS_ERROR_INPUT, cases[k][1]);
    CU_ASSERT(!strncmp(cs_last_error(), "case.yaml:1", strlen("case.yaml:1")));
  }
  OK(cs_formula_check_name("U_max2"));
  FAILS(cs_formula_check_name("pi"), CS_ERROR_INPUT, "already has a meaning");
  FAILS(cs_formula_check_name("u-max"), CS_ERROR_INPUT, "letters, digits");
}

// n times open, x, and n times close.
static cs_status_t parse_repeated(int n, const char *open, const char *close)
{
  static char text[4 * CS_FORMULA_MAX_LENGTH];
  char *end = text;
  for (int k = 0; k <= 2 * n; k++)
    end = stpcpy(end, k < n ? open : k > n ? close : "x");
  return parse(text);
}

TEST(length_and_depth_have_the_stated_limits)
{
  const char *const nestings[][2] = {{"(", ")"}, {"-", ""}, {"sin(", ")"}, {"x^", ""}, {"x?1:", ""}};
  for (int k = 0; k < 5; k++) {
    OK(parse_repeated(CS_FORMULA_MAX_DEPTH, nestings[k][0], nestings[k][1]));
    FAILS(parse_repeated(CS_FORMULA_MAX_DEPTH + 1, nestings[k][0], nestings[k][1]), CS_ERROR_INPUT, "64 levels");
  }
  OK(parse_repeated(CS_FORMULA_MAX_LENGTH / 4 - 1, "x^7+", ""));
  OK(parse_repeated(CS_FORMULA_MAX_LENGTH - 1, " ", ""));
  FAILS(parse_repeated(CS_FORMULA_MAX_LENGTH, " ", ""), CS_ERROR_INPUT, "at most 8192 characters");
}

TEST(numbers_keep_their_bits_and_shared_formulas_live_on)
{
  for (int k = 0; k < 1000; k++) {
    const double value = ldexp(test_uniform(-1, 1), (int)test_uniform(-1070, 1024));
    cs_formula_t *made;
    OK(cs_formula_create_number(value, &made));
    cs_formula_t *kept = cs_formula_share(made);
    cs_formula_destroy(made);
    NEAR(cs_formula_value(kept), value, 0);
    cs_formula_destroy(kept);
  }
  cs_formula_t *formula;
  FAILS(cs_formula_create_number(NAN, &formula), CS_ERROR_ARGUMENT, "nan");
  CU_ASSERT(cs_formula_is_constant(NULL) && cs_formula_value(NULL) == 0 && !cs_formula_depends_on_time(NULL));
}

TEST(random_tokens_parse_or_fail_with_a_place)
{
  const char *const tokens[] = {"x", "t", "u", "R", "1", "0", "7",  ".5", "e", "(", ")", "(",   ")",    "+",  "-",
                                "*", "/", "^", "<", "=", "!", "&&", "?",  ":", ",", " ", "if(", "sin(", "\"", "\xff"};
  int n_parsed = 0;
  for (int trial = 0; trial < 100000; trial++) {
    char text[64] = "", *end = text;
    for (uint64_t n = test_random() % 12; n > 0; n--)
      end = stpcpy(end, tokens[test_random() % (sizeof tokens / sizeof *tokens)]);
    const cs_status_t status = parse(text);
    n_parsed += status == CS_OK;
    if (status != CS_OK) {
      FAILS(status, CS_ERROR_INPUT, "case.yaml:12:");
      CU_ASSERT(strtol(cs_last_error() + strlen("case.yaml:12:"), NULL, 10) <= context.column + (end - text));
    }
  }
  CU_ASSERT(n_parsed > 1000);
}
