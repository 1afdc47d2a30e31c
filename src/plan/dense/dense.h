/* Nests with reuse, such as products, contractions, triangular solves and factorisations. Each element of
 * the result has a row and a column, and is updated in steps along a depth, from operands of which some are
 * the same for a whole row and the others for a whole column. Such a nest runs in tiles of the result that
 * stay in registers, over packed panels of the operands. Every element keeps its order of operations. */
#pragma once

#include "plan/nest/lowering.h"
#include "poly/poly.h"

/* The nest's tiling and its code, or NULL if it has none that is legal. It may tighten the nest's guards. */
const Tiling *find_tiling(Nest *nest, const Environment *environment);
/* The kernel, once its invariants are in the launch's environment. `plain` runs the boxes that are too small
 * for tiles, and is NULL if a box is not a range of the outermost loop. */
Node *lower_tiling(Launch *launch, Node *plain);

/* ---- The rest is private to this folder. ---- */

/* A write that may be the last to a variable which is read after the nest. */
typedef struct {
  Statement *write;
  const Capture *capture;
  bool is_in_cell; /* otherwise its value can be computed at any time */
} LastValue;

/* The statements that the register tile runs, in terms of coordinates, and what they use. */
typedef struct {
  Nodes code;
  Nodes held;      /* elements and scalars of which the tile holds one for each of its points */
  Nodes packed[2]; /* expressions that follow only the row, and only the column */
  /* If this is set, a tile may hold points for which it is false, and drops their results. */
  Cond *mask;
  int64_t widest; /* of all their types */
} Bulk;

enum { ROWS, COLUMNS, DEPTH };

typedef struct {
  const Nest *nest;
  Arena *arena;
  Algebra *algebra;
  Tiling tiling;
  VEC(LastValue) last_values;

  /* The statement that does most of the work, and the one that stores its result, which may be the same. */
  Statement *hot, *store;
  Poly **positions;     /* by a loop's id: its iteration number, plus what its subscripts start from */
  Loops blocks;         /* the source's own tile loops, which the tiling replaces */
  Symbols place, depth; /* stand for the coordinates */
  Bulk bulk;
  Vars cells;     /* scalars of which each point of a tile has its own */
  Arrays scratch; /* arrays of which each row has its own */
  int vector_axis;
} Tiler;

static inline Node *target_of(const Statement *statement) { return KID(statement->code, 0); }
static inline Array *array_of_leaf(const Node *node) { return node->access ? node->access->array : NULL; }

/* What stands for the row or the column; and the statement's own. */
static inline Symbol *symbol_of(const Tiler *tiler, int side) {
  return tiler->place.items[tiler->place.count - 2 + side];
}
static inline Poly *place_of(const Statement *statement, int side) {
  return statement->place.items[statement->place.count - 2 + side];
}

/* statements.c */
/* In the order of the text, with every assignment to a scalar. Empty if the nest stores in another way. */
Statements list_statements(const Nest *nest);
/* A leaf that stands for this element or integer. Two are equal as trees if they are the same. */
Node *leaf_for(Arena *arena, Type *type, const Access *access);
bool is_affine_in_counters(Arena *arena, Poly *poly);
/* The leaves of the code that are elements of arrays, its target first. */
Nodes elements_in(Arena *arena, Node *code);
/* Arrays that a guard allows to be one have the same memory. */
const Array *memory_of(const Nest *nest, const Array *array);

/* selects.c */
/* NULL if the branch has none, or several. */
Node *only_statement(Arena *arena, Node *branch);
/* Whether each way through it makes at most one assignment, all to one target, and does nothing else. */
bool collect_choices(Arena *arena, Node *branch, Nodes *assignments);
/* `target = value`, with no store where the value chooses the target itself; NULL if it is the target. */
Node *as_branches(Arena *arena, Node *target, Node *value);

/* scalars.c */
bool is_affine_condition(Arena *arena, Cond *cond);
/* Puts values in the place of scalars that only pass them on, and keeps the statements that are still
 * needed. Returns false if one of those cannot be expressed. */
bool remove_scalars(Tiler *tiler, Statements all);
/* The last statement before `user` that surely sets the variable afresh, or NULL. */
Statement *definition_for(Statements all, const Statement *user, const Var *var);
/* Whether it may write what the leaf reads, in the same iteration of the loops around the leaf. */
bool may_change(const Nest *nest, const Statement *writer, const Node *leaf);
/* It stores the variable to an element. */
bool is_copy_of(const Statement *statement, const Var *var);
/* Whether each value of a scalar stays at the point of the tile where it is set. */
bool scalars_stay_in_cells(const Tiler *tiler);

/* coordinates.c */
Poly *position_of_loop(Tiler *tiler, const Statement *statement, const Loop *loop);
/* Whether it only cuts the range of a loop inside it into blocks, as in a nest that is tiled by hand. */
bool is_block_loop(Tiler *tiler, const Loop *loop);
/* Whether the range of the inner loop jumps from one iteration of the outer to the next. */
bool jumps_with(Tiler *tiler, const Loop *inner, const Loop *outer);
/* Gives every statement its place and its depth, by the tiling's loops. Returns false if one has none. */
bool place_statements(Tiler *tiler, bool ends_early, bool splits_rows);
/* With coordinates in the place of the statement's iteration numbers; NULL if those do not follow from them.
 */
Poly *in_coordinates(const Tiler *tiler, const Statement *statement, Poly *poly);
Node *code_in_coordinates(const Tiler *tiler, const Statement *statement);
bool follows_symbol(Algebra *algebra, const Node *leaf, const Symbol *symbol);

/* bulk.c. Returns false if the hot statement's operands do not divide into rows and columns. */
bool find_bulk(Tiler *tiler);
/* The subscripts of an element or a scalar of a statement at this place, and their memory. */
ElementUse touch_of(const Tiler *tiler, const Node *leaf, Polys place);

/* tile_code.c, micro_kernel.c, addresses.c */

typedef struct {
  Poly *first, *last;
} Interval;

typedef struct {
  Tiler *tiler;
  Arena *arena;
  Algebra *algebra;
  Interval tile[3], block, box; /* the second of rows, and the third of the shared loop */
  Cond *context, *of_box;       /* what is known of the first, and of the third */
  Node *width;
  int most_lanes;
  Nodes scratch_starts; /* in a row's own memory */
  Node *scratch_bytes;
  bool has_failed;
} TileWriter;

/* Sets the tiling's code. Returns false if isl cannot give it. */
bool write_tiles(Tiler *tiler);
/* Runs the steps of the depth from `start` up to `end` on a whole tile. */
Node *write_micro_kernel(TileWriter *writer, Poly *start, Poly *end);
/* What one step of a panel takes for each row or column. */
Node *panel_bytes(const TileWriter *writer, int side);
/* Where the register tile can run. `start` stands for the answer's start. */
Run find_bulk_steps(TileWriter *writer, Poly *start, Node *ceiling);
/* When the statement runs in the current batch; and also in the current tile, or block of rows. */
Cond *in_batch(const TileWriter *writer, const Statement *statement);
Cond *in_tile(const TileWriter *writer, const Statement *statement);
Cond *in_box(const TileWriter *writer, const Statement *statement);

/* The depth loops inside the first have the same range in every step. */
Interval inner_range(const TileWriter *writer, int level);
/* The symbols of the place, as values. */
Polys own_place(const TileWriter *writer);
/* A polynomial in plain arithmetic, which the guards keep from overflowing. */
Node *index_node(Arena *arena, Poly *poly);
/* A copy of the code with real accesses for its leaves and cells, for a statement at this place. */
Node *with_addresses(const TileWriter *writer, Node *code, Polys place);
/* The offset of a cell in a tile's memory; of the end if `var` is NULL. */
int64_t cell_offset(const TileWriter *writer, const Var *var);
/* Lays out each row's scratch. */
void measure_scratch(TileWriter *writer);
