/* Says, while a kernel is built, whether its C prototype fits it. */
#include "binding.h"

#include <stdio.h>

int main(void) {
  const char *misfit = check_kernel();
  if (misfit) fprintf(stderr, "%s\n", misfit);
  return misfit != NULL;
}
