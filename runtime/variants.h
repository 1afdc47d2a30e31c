/* What the files that pick and apply variants share. */
#ifndef PRAGMACC_VARIANTS_H
#define PRAGMACC_VARIANTS_H

#include "crt.h"

/* contests.c */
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
pragmacc_variant pragmacc_settings_of_stage(pragmacc_queue *queue, const pragmacc_site *site, double work);

#endif
