#include "driver/driver.h"
#include "rewrite/changes.h"
#include "rewrite/rewrite.h"

static bool restore_file(Changes *changes, const char *name) {
  Change *change = change_of_source(changes, name);
  Unmarked unmarked;
  if (!change || !change_unmark(changes, change, &unmarked)) return false;
  change->after = unmarked.original;
  return true;
}

int restore_run(Arena *arena, Strings words) {
  Changes changes = {arena};
  bool is_possible = true, are_files = false;
  FOR_EACH(word, words) {
    if (same(word, "--") && !are_files)
      are_files = true;
    else if (word[0] == '-' && !are_files)
      is_possible &= own_option_parse(arena, word, &(Options){0});
    else
      is_possible &= restore_file(&changes, word);
  }
  if (is_possible && changes.all.count == 0) CLI_ERROR("no file given; usage: pragmacc restore FILE...");
  return !(is_possible && changes.all.count > 0 && changes_commit(&changes));
}
