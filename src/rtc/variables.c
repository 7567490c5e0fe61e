#include "rtc/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/object.h"
#include "base/place.h"

static const struct {
  const char *name;
  size_t size;
} types[] = {[CS_CHAR] = {"char", 1},       [CS_FLOAT] = {"float", 4},    [CS_DOUBLE] = {"double", 8},
             [CS_UINT16] = {"uint16_t", 2}, [CS_INT32] = {"int32_t", 4},  [CS_INT64] = {"int64_t", 8},
             [CS_UINT32] = {"uint32_t", 4}, [CS_UINT64] = {"uint64_t", 8}};

static const char *const kinds[] = {"a set", "a field", "a parameter", "a table"};

// Words of C, C++ and CUDA. A name must serve on both sides.
static const char reserved[] =
    " alignas alignof and and_eq asm auto bitand bitor blockDim blockIdx bool break case catch char class compl const"
    " const_cast constexpr continue decltype default delete do double dynamic_cast else enum explicit export extern"
    " false float for friend goto gridDim if INFINITY inline int int32_t int64_t linux long M_PI mutable namespace NAN"
    " new noexcept not not_eq NULL nullptr operator or or_eq private protected public register reinterpret_cast"
    " restrict return short signed sizeof static static_assert static_cast struct switch template this thread_local"
    " threadIdx throw true try typedef typeid typename typeof uint16_t uint32_t uint64_t union unix unsigned using"
    " virtual void volatile wchar_t while xor xor_eq ";

cs_variable_t *cs_variable_find(const cs_rtc_t *rtc, const char *name)
{
  cs_variable_t *variable = rtc && name ? rtc->variables : NULL;
  while (variable && strcmp(variable->declared.name, name) != 0)
    variable = variable->next;
  return variable;
}

static cs_status_t get(const cs_rtc_t *rtc, const char *name, cs_variable_t **variable)
{
  CS_REQUIRE(rtc && name, "%s is NULL", rtc ? "a name" : "rtc");
  *variable = cs_variable_find(rtc, name);
  CS_REQUIRE(*variable, "\"%s\" is not registered", name);
  return CS_OK;
}

static cs_status_t require_kind(const cs_variable_t *variable, cs_variable_kind_t kind)
{
  const cs_declaration_t *declared = &variable->declared;
  CS_REQUIRE(declared->kind == kind, "\"%s\" is %s, not %s", declared->name, kinds[declared->kind], kinds[kind]);
  return CS_OK;
}

static cs_status_t give_name(const cs_rtc_t *rtc, const char *name, cs_declaration_t *declared)
{
  CS_REQUIRE(rtc && name, "%s is NULL", rtc ? "name" : "rtc");
  const size_t length = cs_name_length(name);
  CS_REQUIRE(length > 0 && length < CS_NAME_SIZE && !name[length], "\"%s\" is not a C identifier of at most %d letters",
             name, CS_NAME_SIZE - 1);
  char word[CS_NAME_SIZE + 2];
  snprintf(word, sizeof word, " %s ", name);
  CS_REQUIRE(!strstr(reserved, word) && *name != '_' && strncasecmp(name, "cs_", 3) != 0,
             "\"%s\" is reserved, as are the words of C and C++ and names that start with _ or cs_", name);
  snprintf(declared->name, sizeof declared->name, "%s", name);
  snprintf(declared->symbol, sizeof declared->symbol, "%s%s", declared->kind == CS_SET ? "n_" : "", name);
  for (const cs_variable_t *other = rtc->variables; other; other = other->next) {
    CS_REQUIRE(strcmp(other->declared.name, name) != 0, "\"%s\" is registered already, as %s", name,
               kinds[other->declared.kind]);
    CS_REQUIRE(strcmp(other->declared.symbol, declared->symbol) != 0, "%s would name both a variable and a set's size",
               declared->symbol);
  }
  return CS_OK;
}

static cs_status_t give_type(cs_variable_t *variable, cs_datatype_t type)
{
  CS_REQUIRE(type >= CS_CHAR && type <= CS_UINT64, "type %d is unknown", (int)type);
  variable->scalar_size = types[type].size;
  return CS_OK;
}

// Declares a pointer to rows with these extents, which is a plain pointer if there are none.
static cs_status_t declare_array(cs_variable_t *variable, cs_datatype_t type, cs_access_t access, int n_extents,
                                 const int extents[])
{
  CS_TRY(give_type(variable, type));
  CS_REQUIRE(access == CS_READ || access == CS_READ_WRITE, "access %d is unknown", (int)access);
  cs_declaration_t *declared = &variable->declared;
  CS_TEXT(code);
  cs_text_print(&code, n_extents ? "%s%s (*const %s)" : "%s%s *const %s", access == CS_READ ? "const " : "",
                types[type].name, declared->symbol);
  for (int k = 0; k < n_extents; k++)
    cs_text_print(&code, "[%d]", extents[k]);
  if (variable->set)
    cs_text_print(&code, " /* on %s */", variable->set->declared.name);
  CS_TRY(cs_text_status(&code));
  snprintf(declared->code, sizeof declared->code, "%s", code.data);
  declared->size = declared->alignment = sizeof(void *);
  return CS_OK;
}

size_t cs_variable_place(const cs_declaration_t *declared, size_t *size)
{
  const size_t offset = (*size + declared->alignment - 1) / declared->alignment * declared->alignment;
  *size = offset + declared->size;
  return offset;
}

static cs_status_t append(cs_rtc_t *rtc, const cs_variable_t *variable)
{
  size_t size = 0;
  cs_variable_t **link = &rtc->variables;
  for (; *link; link = &(*link)->next)
    cs_variable_place(&(*link)->declared, &size);
  cs_variable_place(&variable->declared, &size);
  CS_REQUIRE(size <= CS_RTC_MAX_BYTES, "with \"%s\" the variables take more than %d bytes; move parameters to a table",
             variable->declared.name, CS_RTC_MAX_BYTES);
  CS_NEW_OBJECT(*link);
  **link = *variable;
  rtc->n_changes++;
  return CS_OK;
}

static cs_status_t assign_size(cs_variable_t *set, cs_lnum_t size)
{
  CS_TRY(require_kind(set, CS_SET));
  CS_TRY(cs_require_at_least(0, CS_COUNT(size)));
  set->value.size = size;
  return CS_OK;
}

static cs_status_t assign_array(const cs_rtc_t *rtc, cs_variable_t *variable, const void *values)
{
  if (variable->declared.kind != CS_TABLE)
    CS_TRY(require_kind(variable, CS_FIELD));
  cs_place_t place = {0};
  cs_stream_t *stream = rtc->stream;
  CS_TRY(cs_place_add_optional(&place, (cs_argument_t){variable->declared.name, values}, variable->scalar_size));
  CS_TRY(cs_place_choose(&place, &stream));
  variable->value.array = values;
  return CS_OK;
}

static cs_status_t assign_parameter(cs_variable_t *parameter, const void *value)
{
  CS_TRY(require_kind(parameter, CS_PARAMETER));
  CS_TRY(cs_place_require_host(&(cs_place_t){0}, CS_ARGUMENT(value)));
  memcpy(parameter->value.bytes, value, parameter->declared.size);
  return CS_OK;
}

static cs_status_t add_set(cs_rtc_t *rtc, const char *name, cs_lnum_t size)
{
  cs_variable_t set = {.declared = {.kind = CS_SET, .size = sizeof size, .alignment = sizeof size}};
  CS_TRY(give_name(rtc, name, &set.declared));
  snprintf(set.declared.code, sizeof set.declared.code, "const cs_lnum_t n_%s", name);
  CS_TRY(assign_size(&set, size));
  return append(rtc, &set);
}

cs_status_t cs_rtc_add_set(cs_rtc_t *rtc, const char *name, cs_lnum_t size)
{
  return CS_PUBLIC(add_set(rtc, name, size));
}

static cs_status_t add_field(cs_rtc_t *rtc, const char *name, const char *set_name, cs_datatype_t type,
                             int n_components, cs_access_t access, const void *values)
{
  cs_variable_t *set;
  CS_TRY(get(rtc, set_name, &set));
  CS_TRY(require_kind(set, CS_SET));
  cs_variable_t field = {.declared.kind = CS_FIELD, .set = set};
  CS_TRY(give_name(rtc, name, &field.declared));
  CS_TRY(cs_require_at_least(1, CS_COUNT(n_components)));
  CS_TRY(declare_array(&field, type, access, n_components > 1, &n_components));
  CS_TRY(assign_array(rtc, &field, values));
  return append(rtc, &field);
}

cs_status_t cs_rtc_add_field(cs_rtc_t *rtc, const char *name, const char *set, cs_datatype_t type, int n_components,
                             cs_access_t access, const void *values)
{
  return CS_PUBLIC(add_field(rtc, name, set, type, n_components, access, values));
}

static cs_status_t add_parameter(cs_rtc_t *rtc, const char *name, cs_datatype_t type, int n_components,
                                 const void *value)
{
  cs_variable_t parameter = {.declared.kind = CS_PARAMETER};
  cs_declaration_t *declared = &parameter.declared;
  CS_TRY(give_name(rtc, name, declared));
  CS_TRY(give_type(&parameter, type));
  CS_TRY(cs_require_at_least(1, CS_COUNT(n_components)));
  declared->alignment = parameter.scalar_size;
  declared->size = parameter.scalar_size * (size_t)n_components;
  CS_REQUIRE(declared->size <= CS_RTC_MAX_PARAMETER_BYTES, "\"%s\" takes more than %d bytes; make it a table", name,
             CS_RTC_MAX_PARAMETER_BYTES);
  snprintf(declared->code, sizeof declared->code, n_components > 1 ? "const %s %s[%d]" : "const %s %s",
           types[type].name, name, n_components);
  CS_TRY(assign_parameter(&parameter, value));
  return append(rtc, &parameter);
}

cs_status_t cs_rtc_add_parameter(cs_rtc_t *rtc, const char *name, cs_datatype_t type, int n_components,
                                 const void *value)
{
  return CS_PUBLIC(add_parameter(rtc, name, type, n_components, value));
}

static cs_status_t add_table(cs_rtc_t *rtc, const char *name, cs_datatype_t type, int n_dimensions, const int extents[],
                             cs_access_t access, const void *values)
{
  cs_variable_t table = {.declared.kind = CS_TABLE};
  CS_TRY(give_name(rtc, name, &table.declared));
  CS_REQUIRE(n_dimensions >= 1 && n_dimensions <= CS_RTC_MAX_DIMENSIONS, "n_dimensions is %d, and must be 1 to %d",
             n_dimensions, CS_RTC_MAX_DIMENSIONS);
  CS_REQUIRE(extents, "extents is NULL");
  for (int k = 0; k < n_dimensions; k++)
    CS_TRY(cs_require_at_least(k > 0, (cs_count_t){"an extent", extents[k]}));
  CS_TRY(declare_array(&table, type, access, n_dimensions - 1, extents + 1));
  CS_TRY(assign_array(rtc, &table, values));
  return append(rtc, &table);
}

cs_status_t cs_rtc_add_table(cs_rtc_t *rtc, const char *name, cs_datatype_t type, int n_dimensions, const int extents[],
                             cs_access_t access, const void *values)
{
  return CS_PUBLIC(add_table(rtc, name, type, n_dimensions, extents, access, values));
}

static void unlink_variable(cs_rtc_t *rtc, cs_variable_t *variable)
{
  cs_variable_t **link = &rtc->variables;
  while (*link != variable)
    link = &(*link)->next;
  *link = variable->next;
  free(variable);
  rtc->n_changes++;
}

static cs_status_t remove_variable(cs_rtc_t *rtc, const char *name)
{
  cs_variable_t *variable;
  CS_TRY(get(rtc, name, &variable));
  for (const cs_variable_t *field = variable; field; field = field->next)
    CS_REQUIRE(field->set != variable, "the field \"%s\" lives on \"%s\"; remove it first", field->declared.name, name);
  unlink_variable(rtc, variable);
  return CS_OK;
}

cs_status_t cs_rtc_remove(cs_rtc_t *rtc, const char *name)
{
  return CS_PUBLIC(remove_variable(rtc, name));
}

void cs_variables_clear(cs_rtc_t *rtc)
{
  while (rtc->variables)
    unlink_variable(rtc, rtc->variables);
  cs_text_clear(&rtc->header);
}

bool cs_rtc_has_variable(const cs_rtc_t *rtc, const char *name)
{
  return cs_variable_find(rtc, name);
}

cs_status_t cs_rtc_set_size(cs_rtc_t *rtc, const char *set, cs_lnum_t size)
{
  cs_variable_t *variable;
  return CS_PUBLIC(get(rtc, set, &variable) ? CS_ERROR_ARGUMENT : assign_size(variable, size));
}

cs_status_t cs_rtc_set_array(cs_rtc_t *rtc, const char *name, const void *values)
{
  cs_variable_t *variable;
  return CS_PUBLIC(get(rtc, name, &variable) ? CS_ERROR_ARGUMENT : assign_array(rtc, variable, values));
}

cs_status_t cs_rtc_set_parameter(cs_rtc_t *rtc, const char *name, const void *value)
{
  cs_variable_t *variable;
  return CS_PUBLIC(get(rtc, name, &variable) ? CS_ERROR_ARGUMENT : assign_parameter(variable, value));
}

void cs_variables_write_header(const cs_rtc_t *rtc, cs_text_t *header)
{
  cs_text_print(header, "typedef struct {\n");
  for (const cs_variable_t *v = rtc->variables; v; v = v->next)
    cs_text_print(header, "  %s;\n", v->declared.code);
  cs_text_print(header, "} cs_variables_t;\n\n");
  for (const cs_variable_t *v = rtc->variables; v; v = v->next)
    if (v->declared.kind == CS_SET)
      cs_text_print(header, "enum { cs_set_%s };\n", v->declared.name);
  cs_text_print(header, "\n#define CS_PARAMETERS_");
  for (const cs_variable_t *v = rtc->variables; v; v = v->next)
    cs_text_print(header, " , %s", v->declared.code);
  cs_text_print(header, "\n#define CS_VALUES_");
  for (const cs_variable_t *v = rtc->variables; v; v = v->next)
    cs_text_print(header, " , cs_v->%s", v->declared.symbol);
  cs_text_print(header, "\n");
}

static cs_status_t show_header(cs_rtc_t *rtc, const char **header)
{
  CS_REQUIRE(rtc && header, "%s is NULL", rtc ? "header" : "rtc");
  cs_text_clear(&rtc->header);
  cs_variables_write_header(rtc, &rtc->header);
  *header = rtc->header.data;
  return cs_text_status(&rtc->header);
}

cs_status_t cs_rtc_header(cs_rtc_t *rtc, const char **header)
{
  return CS_PUBLIC(show_header(rtc, header));
}
