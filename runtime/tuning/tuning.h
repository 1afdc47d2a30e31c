/* Variants of sites, and the choice among them by crt.ini or by timing. */
#ifndef PRAGMACC_TUNING_H
#define PRAGMACC_TUNING_H

#include "../tiling/tiling.h"

/* A key that is not set is 0. */
typedef struct {
  int id, target, vector_size, unroll;
  pragmacc_int threads, time_tile, tile[PRAGMACC_AXES], block[PRAGMACC_AXES];
} pragmacc_variant;

/* The leaves for one vector size and unrolling. */
typedef struct {
  int vector_size, unroll;
  pragmacc_leaf *leaves[3];
} pragmacc_form;

enum { PRAGMACC_SIZE_CLASSES = 10 };

/* The variants of one site. The members after the counts start zeroed. */
typedef struct pragmacc_variants {
  const char *name;
  const pragmacc_variant *all; /* by rising id */
  int count;
  const pragmacc_form *forms;
  int form_count, chosen;
  struct pragmacc_trials *trials_by_size[PRAGMACC_SIZE_CLASSES];
} pragmacc_variants;

/* The variant for one call. */
typedef struct {
  pragmacc_site *site;             /* stands in for the site, also in the profile */
  const pragmacc_variant *variant; /* NULL if the site has none */
  int index;
  struct pragmacc_trials *trials; /* set while the call is timed */
  double start, work;
} pragmacc_pick;

/* From a constructor, so that a bad crt.ini stops the program before it does anything. */
void pragmacc_offer_variants(pragmacc_variants *variants, pragmacc_site *site);
/* `work` lets calls of different sizes be compared; 0 if it is unknown. `settings` gets the variant's keys,
 * and those that were handed down. */
pragmacc_pick pragmacc_pick_variant(pragmacc_site *site, double work, pragmacc_variant *settings);
/* The phase that picks a variant, and changes the launch to suit. */
int pragmacc_vary(pragmacc_launch *launch);
/* After the call. Returns `has_run`. */
int pragmacc_end_pick(pragmacc_pick *pick, int has_run);
/* Loops that this thread starts take these settings from now on. Returns the earlier ones, or NULL. */
const pragmacc_variant *pragmacc_hand_down(const pragmacc_variant *variant);

/* A name that has variants in a group. The list ends with NULL. */
typedef struct {
  pragmacc_variants *variants;
  const pragmacc_variant *variant;
} pragmacc_member;

typedef struct pragmacc_tuning {
  pragmacc_site *site;
  pragmacc_member *members;
  pragmacc_variant clauses, all, shared; /* the pragmas' keys, every member's, and those for every loop */
  pragmacc_pick trial;
  const pragmacc_site *first; /* the loop that started this stretch of steps */
  pragmacc_int steps_left;
} pragmacc_tuning;

void pragmacc_start_tuning(pragmacc_group *group, pragmacc_tuning *tuning, pragmacc_member *members);

/* ---- Generated code needs nothing below this line. ---- */

/* trials.c */
/* A pick with no site. Without `may_time` it is the best so far, and no trial. */
pragmacc_pick pragmacc_pick_from(pragmacc_variants *variants, double work, int may_time);

/* variants.c */
/* Fills in the keys that `settings` leaves open. `more` may be NULL. */
void pragmacc_add_settings(pragmacc_variant *settings, const pragmacc_variant *more);
/* That of the task which this thread is running, or NULL. */
const pragmacc_variant *pragmacc_inherited_variant(void);
/* The site with the id, target and leaves of these settings. */
pragmacc_site *pragmacc_site_with(pragmacc_site *site, const pragmacc_variant *settings);

/* tuned_groups.c */
/* Counts a launch of a stage, and gives its settings. */
pragmacc_variant pragmacc_settings_of_stage(pragmacc_group *group, const pragmacc_site *site, double work);

enum { PRAGMACC_AUTO = -1 };

/* One line `variant_id = ...`. */
typedef struct {
  const char *name; /* empty for all */
  int id, line, is_used;
} pragmacc_rule;

typedef struct {
  pragmacc_ini ini;
  pragmacc_rule *rules;
  int count;
} pragmacc_crt;

/* crt_syntax.c. The text is followed by a zero byte, and is cut up into the names. Returns 0 if it is
 * malformed. The rules are the caller's to free. */
int pragmacc_parse_crt(char *text, pragmacc_int length, pragmacc_crt *crt);

/* crt.c. A bad file, or an id that is not there, ends the program. */
/* The index of the variant to run, or PRAGMACC_AUTO. */
int pragmacc_choose_variant(const pragmacc_variants *variants);
/* An id for all names need belong to only one of them, so this must wait until all have been offered. */
void pragmacc_check_common_id(void);

#endif
