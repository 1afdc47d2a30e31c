/* libclang does not say which association of a _Generic was chosen, nor what their types are. The result's
 * type may tell; otherwise the types are read from the text. The first operand is the controlling one. */
#include "front/context.h"

typedef VEC(Strings) TypeNames;

static int only_one_of_result_type(CXCursor cursor, Cursors operands) {
  int matches = 0, chosen = 0;
  for (int i = 1; i < operands.count; i++)
    if (clang_equalTypes(canonical_type(cursor), canonical_type(operands.items[i]))) {
      matches++;
      chosen = i;
    }
  return matches == 1 ? chosen : 0;
}

/* The words before the colon of each association, as they are written. */
static TypeNames association_types(Front *front, CXCursor cursor) {
  TypeNames names = {0};
  Lexer lexer = spelling_lexer(front, cursor);
  if (!lexer.file || !token_is(lexer_next(&lexer), "_Generic") || !token_is(lexer_next(&lexer), "("))
    return names;
  bool in_type = false;
  for (int depth = 1; depth > 0;) {
    Token token = lexer_next(&lexer);
    if (token.kind == TOKEN_END || token_starts_directive(token)) return (TypeNames){0};
    depth += word_in(token.text, "( [ {") - word_in(token.text, ") ] }");
    in_type &= !token_is(token, ":");
    if (in_type) PUSH(front->arena, LAST(names), token.text);
    if (depth > 1 || !token_is(token, ",")) continue;
    PUSH(front->arena, names, (Strings){0});
    in_type = true;
  }
  return names;
}

/* As clang spells an arithmetic type; NULL if a word is no specifier, as a typedef's or a macro's name is. */
static const char *canonical_spelling(Front *front, Strings words) {
  static const char *const specifiers[] = {"_Complex", "unsigned", "signed", "short", "long",    "char",
                                           "int",      "float",    "double", "_Bool", "__int128"};
  Strings sorted = {0};
  int known = 0;
  for (int i = 0; i < COUNT_OF(specifiers); i++)
    FOR_EACH(word, words) {
      if (!same(word, specifiers[i]) || table_find_name(&front->seen->macros, word)) continue;
      known++;
      if (!same(word, "int") && (!same(word, "signed") || strings_contain(words, "char")))
        PUSH(front->arena, sorted, word);
    }
  if (known < words.count || (sorted.count > 0 && same(LAST(sorted), "_Complex"))) return NULL;
  bool has_size = strings_contain(words, "short") || strings_contain(words, "long");
  if (!has_size && (sorted.count == 0 || same(LAST(sorted), "unsigned"))) PUSH(front->arena, sorted, "int");
  return join(front->arena, sorted, " ");
}

static bool is_surely_not_arithmetic(Strings words) {
  return strings_contain(words, "struct") || strings_contain(words, "union") ||
         (words.count > 0 && same(LAST(words), "*"));
}

/* gcc and clang disagree about bit-fields, an enum is compatible with an integer type, and _Bool has two
 * spellings. */
static const char *arithmetic_spelling(Front *front, CXCursor controlling) {
  CXType type = clang_getUnqualifiedType(canonical_type(controlling));
  const Node *value = convert_expression(front, controlling);
  bool is_arithmetic =
      (type.kind > CXType_Bool && type.kind <= CXType_LongDouble) || type.kind == CXType_Complex;
  return is_arithmetic && !(value->field && value->field->bit_width >= 0) ? type_spelling(front, type) : NULL;
}

static int chosen_by_text(Front *front, CXCursor cursor, Cursors operands) {
  TypeNames names = association_types(front, cursor);
  const char *controlling = arithmetic_spelling(front, operands.items[0]);
  if (!controlling || names.count != operands.count - 1) return 0;
  int otherwise = 0;
  bool are_all_known = true;
  FOR_EACH(words, names) {
    const char *spelling = words.count > 0 ? canonical_spelling(front, words) : NULL;
    if (spelling && same(spelling, controlling)) return words_index + 1;
    if (words.count == 1 && same(words.items[0], "default"))
      otherwise = words_index + 1;
    else
      are_all_known &= spelling || is_surely_not_arithmetic(words);
  }
  return are_all_known ? otherwise : 0;
}

Node *convert_generic(Front *front, CXCursor cursor, Cursors operands) {
  int chosen = only_one_of_result_type(cursor, operands);
  if (!chosen) chosen = chosen_by_text(front, cursor, operands);
  return chosen ? convert_expression(front, operands.items[chosen])
                : unsupported(front, cursor, "this _Generic");
}
