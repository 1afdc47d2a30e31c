/* Applies a variant to a launch. What lies in the site, such as its leaves and its row in the profile, comes
 * from a twin of it, so the code that runs loops need not know of variants. */
#include "tuning.h"

#include <stdlib.h>
#include <string.h>

struct pragmacc_twin {
  pragmacc_site site;
  const pragmacc_form *form;
  struct pragmacc_twin *next;
};

static PRAGMACC_THREAD_LOCAL const pragmacc_variant *inherited;

const pragmacc_variant *pragmacc_inherited_variant(void) { return inherited; }

const pragmacc_variant *pragmacc_hand_down(const pragmacc_variant *variant) {
  const pragmacc_variant *earlier = inherited;
  inherited = variant;
  return earlier;
}

void pragmacc_offer_variants(pragmacc_variants *variants, pragmacc_site *site) {
  if (variants->count > 0) variants->chosen = pragmacc_choose_variant(variants);
  if (!site) return;
  site->variants = variants;
  if (variants->count > 0) site->variant = variants->all[pragmacc_max(variants->chosen, 0)].id;
}

void pragmacc_add_settings(pragmacc_variant *settings, const pragmacc_variant *more) {
  if (!more) return;
  if (settings->id < 0) settings->id = more->id;
  if (!settings->target) settings->target = more->target;
  if (!settings->threads) settings->threads = more->threads;
  if (!settings->time_tile) settings->time_tile = more->time_tile;
  if (!settings->tile[0]) memcpy(settings->tile, more->tile, sizeof more->tile);
  if (!settings->block[0]) memcpy(settings->block, more->block, sizeof more->block);
  if (settings->vector_size || settings->unroll) return;
  settings->vector_size = more->vector_size;
  settings->unroll = more->unroll;
}

static const pragmacc_form *form_for(const pragmacc_site *site, const pragmacc_variant *settings) {
  const pragmacc_variants *variants = site->variants;
  int i;
  if (!settings->vector_size && !settings->unroll && settings->target != PRAGMACC_ON_CPU) return NULL;
  for (i = 0; variants && i < variants->form_count; i++)
    if (variants->forms[i].vector_size == settings->vector_size &&
        variants->forms[i].unroll == settings->unroll)
      return &variants->forms[i];
  return NULL;
}

static pragmacc_site *add_twin(pragmacc_site *site, int id, int flags, const pragmacc_form *form) {
  struct pragmacc_twin *twin = malloc(sizeof *twin);
  if (!twin) return site;
  pragmacc_lock();
  twin->site = *site;
  twin->site.variant = id;
  twin->site.flags = flags;
  twin->site.profile_row = NULL;
  twin->site.best_leaf = NULL;
  if (form) memcpy((void *)twin->site.leaves, (const void *)form->leaves, sizeof form->leaves);
  twin->form = form;
  twin->next = site->twins;
  __atomic_store_n(&site->twins, twin, __ATOMIC_RELEASE);
  pragmacc_unlock();
  return &twin->site;
}

pragmacc_site *pragmacc_site_with(pragmacc_site *site, const pragmacc_variant *settings) {
  const pragmacc_form *form = form_for(site, settings);
  struct pragmacc_twin *twin;
  int id = settings->id < 0 ? site->variant : settings->id, flags = site->flags;
  if (settings->target) flags &= ~PRAGMACC_SERIAL;
  if (settings->target == PRAGMACC_ON_SERIAL) flags |= PRAGMACC_SERIAL;
  if (id == site->variant && flags == site->flags && !form) return site;
  for (twin = __atomic_load_n(&site->twins, __ATOMIC_ACQUIRE); twin; twin = twin->next)
    if (twin->site.variant == id && twin->site.flags == flags && twin->form == form) return &twin->site;
  return add_twin(site, id, flags, form);
}

pragmacc_pick pragmacc_pick_variant(pragmacc_site *site, double work, pragmacc_variant *settings) {
  pragmacc_pick pick = pragmacc_pick_from(site->variants, work, 1);
  *settings = (pragmacc_variant){.id = -1};
  pragmacc_add_settings(settings, pick.variant);
  pragmacc_add_settings(settings, inherited);
  pick.site = pragmacc_site_with(site, settings);
  return pick;
}

int pragmacc_vary(pragmacc_launch *launch) {
  pragmacc_pick pick = {0};
  pragmacc_variant settings;
  int outcome;
  if (launch->group && launch->group->tuning) {
    settings = pragmacc_settings_of_stage(launch->group, launch->site, launch->work);
    pick.site = pragmacc_site_with(launch->site, &settings);
  } else {
    pick = pragmacc_pick_variant(launch->site, launch->work, &settings);
  }
  launch->site = pick.site;
  if (settings.threads) launch->threads = settings.threads;
  if (settings.tile[0]) launch->tile = settings.tile[0];
  launch->target = settings.target;
  if (settings.block[0]) memcpy(launch->block, settings.block, sizeof settings.block);
  outcome = pragmacc_next_phase(launch);
  pragmacc_end_pick(&pick, outcome != PRAGMACC_DECLINED);
  return outcome;
}
