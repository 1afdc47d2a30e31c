/* Names and declarations. */
#include "ir/print.h"

#include <limits.h>

static const char *users_name(const Printer *printer, const char *name) {
  return printer->on_device && name[0] ? format(printer->arena, "%s_", name) : name;
}

void print_reserve(Printer *printer, const char *name) {
  table_put_name(printer->arena, &printer->taken, name, name);
}

const char *print_field(Printer *printer, const Field *field) { return users_name(printer, field->name); }

static const char *unique_name(Printer *printer, const void *entity, const char *wanted) {
  const char *name = table_find_pointer(&printer->names, entity);
  if (name) return name;
  name = wanted = users_name(printer, wanted);
  for (int n = 2; table_find_name(&printer->taken, name); n++)
    name = format(printer->arena, "%s_%d", wanted, n);
  table_put_pointer(printer->arena, &printer->names, entity, name);
  print_reserve(printer, name);
  return name;
}

/* Static functions of two files may have one name. */
const char *print_function(Printer *printer, const Function *function) {
  return printer->on_device && function->address
             ? unique_name(printer, function, format(printer->arena, "other_%s", function->name))
             : users_name(printer, function->name);
}

const char *print_name(Printer *printer, const Var *var) {
  if (printer->for_people) return var->name;
  bool looks_generated = !var->symbol && starts_with(var->name, GENERATED_PREFIX);
  return unique_name(printer, var,
                     looks_generated ? format(printer->arena, "user_%s", var->name) : var->name);
}

const char *print_label(Printer *printer, const Label *label) {
  return unique_name(printer, label, label->name);
}

static const char *record_name(Printer *printer, const Type *record) {
  if (record->name && !printer->on_device) return record->name;
  int index = 0;
  while (index < printer->mirrored.count && !type_equal(printer->mirrored.items[index], record)) index++;
  if (index == printer->mirrored.count) PUSH(printer->arena, printer->mirrored, record);
  return format(printer->arena, "%s %s_record_%d", record->is_union ? "union" : "struct",
                printer->prefix ? printer->prefix : "local", index + 1);
}

/* nvcc has the platform's char, whatever flags the C compiler has. */
static const char *scalar_name(const Printer *printer, const Type *type) {
  bool is_users_char = printer->on_device && type != &type_char && same(type->name, "char");
  if (!is_users_char || type->is_unsigned == (CHAR_MIN == 0)) return type->name;
  return type->is_unsigned ? "unsigned char" : "signed char";
}

static const char *parameter_list(Printer *printer, const Type *function) {
  Strings parts = {0};
  FOR_EACH(parameter, function->parameters)
    PUSH(printer->arena, parts, print_declaration(printer, parameter, ""));
  if (function->has_prototype && function->is_variadic) PUSH(printer->arena, parts, "...");
  return parts.count || !function->has_prototype ? join(printer->arena, parts, ", ") : "void";
}

const char *print_declaration(Printer *printer, const Type *type, const char *declarator) {
  Arena *arena = printer->arena;
  if (declarator[0] == '*' && (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION))
    declarator = format(arena, "(%s)", declarator);
  switch (type->kind) {
  case TYPE_POINTER: return print_declaration(printer, type_pointee(type), format(arena, "*%s", declarator));
  case TYPE_VLA: return print_declaration(printer, type->base, declarator);
  case TYPE_ARRAY:
    return print_declaration(printer, type->base,
                             type->length < 0
                                 ? format(arena, "%s[]", declarator)
                                 : format(arena, "%s[%lld]", declarator, (long long)type->length));
  case TYPE_FUNCTION:
    return print_declaration(printer, type->base,
                             format(arena, "%s(%s)", declarator, parameter_list(printer, type)));
  default:
    return format(arena, "%s%s%s",
                  type->kind == TYPE_RECORD ? record_name(printer, type) : scalar_name(printer, type),
                  declarator[0] ? " " : "", declarator);
  }
}

static void print_fields(Printer *printer, const Type *record, Text *out) {
  FOR_EACH(field, record->fields) {
    if (field->bit_width >= 0) {
      text_line(out, "%s : %d;", print_declaration(printer, field->type, print_field(printer, field)),
                field->bit_width);
    } else if (field->name[0]) {
      text_line(out, "%s;", print_declaration(printer, field->type, print_field(printer, field)));
    } else {
      text_line(out, "%s {", field->type->is_union ? "union" : "struct");
      print_fields(printer, field->type, out);
      text_line(out, "};");
    }
  }
}

/* A record that another holds by value is defined first. */
static void print_mirror(Printer *printer, const Type *type, Table *done, Text *out) {
  while (type_is_array(type)) type = type->base;
  if (type->kind != TYPE_RECORD || (printer->on_device ? !type_is_portable(type) : type->name != NULL))
    return;
  const char *name = record_name(printer, type);
  if (table_find_name(done, name)) return;
  table_put_name(printer->arena, done, name, name);
  FOR_EACH(field, type->fields) print_mirror(printer, field->type, done, out);
  text_line(out, "%s {", name);
  print_fields(printer, type, out);
  text_line(out, printer->on_device ? "};" : "} __attribute__((__may_alias__));");
  text_line(out, "typedef char %s_layout_%d[sizeof(%s) == %lld ? 1 : -1];", printer->prefix, (int)done->count,
            name, (long long)type->size);
}

void print_mirrors(Printer *printer, Text *out) {
  Table done = {0};
  FOR_EACH(record, printer->mirrored) print_mirror(printer, record, &done, out);
}
