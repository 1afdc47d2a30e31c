"""Constructs whose meaning a translation easily loses. Both generators put them into their loops.

  site       what a rule may ask of the loop and the program around it
  callees    statics in callees, `const` and `pure` functions in another file, and errno
  scratch    scalars and work arrays that iterations share, with and without promises
  totals     reduced sections, and floating minima and maxima
  dialects   what only some flags make defined or possible

To cover a new one, add a rule to HAZARDS. A rule returns None where it does not apply.
"""

from tests.fuzz.hazards import callees, dialects, scratch, totals
from tests.fuzz.hazards.site import HAZARDS, Site

__all__ = ["HAZARDS", "Site", "callees", "dialects", "scratch", "totals"]
