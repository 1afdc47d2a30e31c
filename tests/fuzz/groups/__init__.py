"""Seeded random time loops and pipelines, whose loops pragmacc queues, fuses and tiles together.

The modules, each using only earlier ones:

  grid         the arrays of a program, and how they are stored and handed round
  nests        loop nests over the grid, and the stencils in them
  sweeps       annotated statements
  between      what stands between the sweeps: edges, copies, swaps, output and control flow
  hazards      sweeps that hold a hazard, and calls between sweeps
  program      time loops, pipelines with temporaries, and `generate`

To cover a new idiom, add a rule to STEPS, HAZARDOUS_STEPS or SHAPES.
A rule returns None where it does not apply.
"""
