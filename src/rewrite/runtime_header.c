#include "base/files.h"
#include "base/lexer.h"
#include "driver/driver.h"
#include "driver/words.h"
#include "rewrite/rewriter.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/file.h>

#define ITEM_MARK "/*@ "
#define VERSION_MACRO "PRAGMACC_VERSION_"
#define REQUEST_MACRO "PRAGMACC_RUNTIME_"

struct RuntimeItem {
  Strings names;           /* none if it is always needed */
  Strings opaque, implied; /* names in its text that it does not need, and others that it does */
  const char *text;
};

typedef VEC(RuntimeItem *) Items;

static void add_item(Runtime *runtime, const char *names, const char *end) {
  Arena *arena = runtime->arena;
  const char *text = strstr(names, "*/") + 2;
  RuntimeItem *item = NEW(arena, RuntimeItem, .text = arena_strndup(arena, text, (size_t)(end - text)));
  Strings words = words_split_at(arena, arena_strndup(arena, names, (size_t)(text - 2 - names)), ' ');
  PUSH(arena, runtime->items, item);
  FOR_EACH(name, words) {
    if (name[0] == '-') PUSH(arena, item->opaque, name + 1);
    if (name[0] == '+') PUSH(arena, item->implied, name + 1);
    if (strchr("+-", name[0])) continue;
    Items *items = table_find_name(&runtime->by_name, name);
    if (!items) table_put_name(arena, &runtime->by_name, name, items = NEW(arena, Items, 0));
    PUSH(arena, *items, item);
    PUSH(arena, item->names, name);
  }
}

bool runtime_read(Arena *arena, Runtime *runtime) {
  Text all = {.arena = arena};
  if (!support_file_read("runtime/standalone.h", &all)) return false;
  const char *version = strstr(text_string(&all), VERSION_MACRO);
  if (!version) internal_error("the runtime's header is damaged");
  *runtime = (Runtime){arena, arena_strndup(arena, version, strcspn(version, "\n"))};
  for (const char *mark = all.data, *next; mark; mark = next) {
    next = strstr(mark + 1, ITEM_MARK);
    add_item(runtime, mark + strlen(ITEM_MARK), next ? next : all.data + all.length);
  }
  return true;
}

/* `mark` is a token: a name that stands before it is left out. */
static Strings names_not_before(Arena *arena, const char *code, const char *mark) {
  Strings names = {0};
  Lexer lexer = {arena, source_new(arena, "", code, (int)strlen(code)), 0};
  for (Token token = lexer_next(&lexer), next; token.kind != TOKEN_END; token = next) {
    next = lexer_next(&lexer);
    if (token.kind == TOKEN_NAME && !(mark && next.text && same(next.text, mark)))
      PUSH(arena, names, token.text);
  }
  return names;
}

static Strings names_in(Arena *arena, const char *code) { return names_not_before(arena, code, NULL); }

static int by_text(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static Strings sorted_set(Strings words) {
  int count = 0;
  if (words.count > 1) qsort((void *)words.items, (size_t)words.count, sizeof *words.items, by_text);
  FOR_EACH(word, words)
    if (count == 0 || !same(word, words.items[count - 1])) words.items[count++] = word;
  words.count = count;
  return words;
}

static RuntimeRequest *request_for(Runtime *runtime, Change *header) {
  FOR_EACH(request, runtime->requests)
    if (request.change == header) return &runtime->requests.items[request_index];
  PUSH(runtime->arena, runtime->requests, (RuntimeRequest){header});
  return &LAST(runtime->requests);
}

/* The macro changes only with what the code needs, and not with the user's names. */
const char *runtime_request(Runtime *runtime, Change *header, const char *code) {
  Arena *arena = runtime->arena;
  Strings all = names_in(arena, code), names = {0};
  FOR_EACH(name, all)
    if (strncasecmp(name, "pragmacc_", strlen("pragmacc_")) == 0 && table_find_name(&runtime->by_name, name))
      PUSH(arena, names, name);
  names = sorted_set(names);
  const char *key = format(arena, "%s %s", runtime->version, join(arena, names, " "));
  const char *macro = format(arena, REQUEST_MACRO "%s", text_checksum(arena, key, strlen(key)));
  RuntimeRequest *request = request_for(runtime, header);
  words_add(arena, &request->names, names);
  PUSH(arena, request->macros, macro);
  return macro;
}

static void need_item(const Runtime *runtime, Table *needed, const RuntimeItem *item);

/* A macro pastes the rest onto a name of ours that ends in `_`. */
static void need_name(const Runtime *runtime, Table *needed, const char *name) {
  const Items *items = table_find_name(&runtime->by_name, name);
  if (items)
    FOR_EACH(item, *items) need_item(runtime, needed, item);
  if (!starts_with(name, "PRAGMACC_") || !ends_with(name, "_")) return;
  FOR_EACH(item, runtime->items)
    if (item->names.count > 0 && starts_with(item->names.items[0], name)) need_item(runtime, needed, item);
}

static void need_item(const Runtime *runtime, Table *needed, const RuntimeItem *item) {
  if (table_find_pointer(needed, item)) return;
  table_put_pointer(runtime->arena, needed, item, item);
  FOR_EACH(name, item->implied) need_name(runtime, needed, name);
  FOR_EACH_OF(name, names_in(runtime->arena, item->text))
    if (!strings_contain(item->opaque, name)) need_name(runtime, needed, name);
}

static Text header_text(const Runtime *runtime, RuntimeRequest request) {
  Text text = {.arena = runtime->arena}, macros = text_from(runtime->arena, runtime->version);
  Table needed = {0};
  FOR_EACH(name, request.names) need_name(runtime, &needed, name);
  FOR_EACH(item, runtime->items)
    if (item->names.count == 0) need_item(runtime, &needed, item);
  FOR_EACH(item, runtime->items)
    if (table_find_pointer(&needed, item)) text_add(&text, "%s", item->text);
  FOR_EACH_OF(macro, sorted_set(request.macros)) text_add(&macros, "\n#define %s", macro);
  return replace_all(text, runtime->version, macros.data);
}

/* Another run may have written the header since it was first read. A file system may have no locks. */
static void keep_earlier_requests(const Runtime *runtime, RuntimeRequest *request) {
  Arena *arena = runtime->arena;
  Change *change = request->change;
  flock(open(path_folder(arena, change->path), O_RDONLY | O_CLOEXEC), LOCK_EX);
  change->before = (Text){.arena = arena};
  change->existed = read_file(change->path, &change->before);
  /* The header may point to a struct that it does not define. */
  Strings names = names_not_before(arena, text_string(&change->before), "*");
  if (!strings_contain(names, runtime->version)) return;
  FOR_EACH(name, names)
    PUSH(arena, *(starts_with(name, REQUEST_MACRO) ? &request->macros : &request->names), name);
}

/* All runs lock folders in one order. */
static int by_path(const void *a, const void *b) {
  return strcmp(((const RuntimeRequest *)a)->change->path, ((const RuntimeRequest *)b)->change->path);
}

void runtime_write_headers(Runtime *runtime) {
  if (runtime->requests.count > 1)
    qsort(runtime->requests.items, (size_t)runtime->requests.count, sizeof(RuntimeRequest), by_path);
  FOR_EACH(request, runtime->requests) {
    keep_earlier_requests(runtime, &request);
    request.change->after = header_text(runtime, request);
  }
}
