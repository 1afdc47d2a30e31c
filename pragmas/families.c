/* The pragmas of each family: where they stand and which clauses they take. */
#include "pragmas/grammar.h"

/* vertical_region(NAME) */
static bool parse_vertical_counter(Parser *parser) {
  parser->directive->vertical_counter = parser_name(parser, "the vertical counter");
  return parser->directive->vertical_counter;
}

const Family amt_family = {"amt",
                           (const DirectiveSyntax[]){
                               {"map", DIRECTIVE_MAP, ABOVE_FOR, "reduce private"},
                               {"reduce", DIRECTIVE_REDUCE, ABOVE_FOR, "reduce private", parse_reduce},
                               {"stencil", DIRECTIVE_STENCIL, ABOVE_FOR, "reduce private"},
                               {"pipeline", DIRECTIVE_PIPELINE, ABOVE_BLOCK_OR_LOOP, "temporary resident"},
                               {"dp", DIRECTIVE_DP, ABOVE_FOR, "private"},
                               {"recursion", DIRECTIVE_RECURSION, ABOVE_FUNCTION, ""},
                               {"move", DIRECTIVE_MOVE, ANYWHERE, "host device"},
                               {0},
                           }};

const Family sir_family = {"sir", (const DirectiveSyntax[]){
                                      {"vertical_region", DIRECTIVE_VERTICAL_REGION, ABOVE_FOR,
                                       "reduce private temporary extend", parse_vertical_counter},
                                      {0},
                                  }};

const Family dace_family = {
    "dace", (const DirectiveSyntax[]){{"fit", DIRECTIVE_FIT, ABOVE_STATEMENT, "max", parse_fit}, {0}}};

const Family casper_family = {
    "casper", (const DirectiveSyntax[]){
                  {"graph", DIRECTIVE_GRAPH, ABOVE_BLOCK, ""},
                  {"task", DIRECTIVE_TASK, ABOVE_STATEMENT, "in out inout after"},
                  {"kernel", DIRECTIVE_KERNEL, ABOVE_PROTOTYPE, "halide python ufl in out inout"},
                  {0},
              }};
