/* What the files that lower `extend` share. Steps that return bool return false once a region is refused. */
#pragma once

#include "analysis/queries.h"
#include "ir/construct.h"

/* LEVEL_DEPTH: of the vertical loops in the probe, which wraps all regions of a scope in one more loop. */
enum { AXES = 2, LEVEL_DEPTH = 2, MOST_DOMAINS = 64 };

typedef struct Plane Plane;
typedef struct RegionStatement RegionStatement;
typedef VEC(RegionStatement *) RegionStatements;
typedef VEC(Plane *) Nests;

/* base + offset; `base` is NULL for a constant. */
typedef struct {
  Node *base;
  int64_t offset;
} Bound;

/* Both ends are included. */
typedef struct {
  Bound low, high;
} Interval;

typedef struct {
  Node *loop;
  Var *counter;
  Interval interval;
  int direction;
  bool is_declared_outside;
} Range;

typedef struct {
  Construct *construct;
  Nests nests;
  const Loop *levels; /* in the probe */
} ExtendRegion;

/* A variable of which each grid point has its own. */
typedef struct {
  Var *var;
  RegionStatements users, writers;
  bool is_declared; /* by its first user */
  Node *element;    /* what stands for it, if it is kept in a plane */
} Local;

typedef VEC(Local *) Locals;

/* A horizontal nest: one or two loops over the points of a level. */
struct Plane {
  ExtendRegion *region;
  Node *node;
  int depth;
  Range ranges[AXES];
  bool is_transposed; /* its outer loop is the second axis */
  bool is_conditional;
  const Plane *domain; /* the first nest with the same bounds */
  uint64_t empty_flag; /* a bit for the domain, or 0 if it is never empty */
  RegionStatements statements;
  Locals locals;
  const Loop *loops[AXES]; /* in the probe */
};

/* An access, with its subscripts in terms of the scope's coordinates. */
typedef struct {
  const Access *access;
  RegionStatement *statement;
  Offsets offsets;
  bool is_exact;             /* and not one of several alternatives */
  Polys above, below, holes; /* it happens on levels from each of the first to each of the second */
} GridTouch;

typedef VEC(GridTouch *) GridTouches;

/* A domain with offsets added to its ends. It counts unless one of the domains in `unless_empty` is empty. */
typedef struct {
  const Plane *domain;
  uint64_t unless_empty;
  int64_t low[AXES], high[AXES];
} Cover;

struct RegionStatement {
  Plane *nest;
  Node *node, *probed; /* the second has its calls inlined */
  int order;           /* in the scope */
  GridTouches touches;
  VEC(Cover) covers;      /* it runs over their bounding box; the first is its own domain's */
  const GridTouch *cause; /* a read that widens it, or NULL */
  bool is_opaque, is_versioned, is_recomputed;
  int sweep;
};

/* The reader at a point uses what the writer made at that point plus `offset`. */
typedef struct {
  RegionStatement *writer, *reader;
  int64_t offset[AXES];
  const GridTouch *write, *read; /* NULL for a variable */
  const char *shared;            /* what carries the value, if all points have only one of it; else NULL */
} Flow;

/* The regions that widen each other. */
typedef struct {
  Arena *arena;
  Node *statement; /* a pipeline, or the only region */
  VEC(ExtendRegion *) regions;
  Nests nests;
  RegionStatements statements;
  VEC(Flow) flows;
  Algebra *algebra;
  Symbol *level, *axes[AXES];
} Scope;

typedef enum { LEVELS_FIXED, LEVELS_ALL, LEVELS_UNKNOWN } LevelRelation;

/* Where the first access is made, seen from the point at which the second reaches the same element. */
typedef struct {
  bool meets;
  bool is_regular; /* `offset` is known */
  LevelRelation relation;
  int64_t level, offset[AXES];
} Distance;

#define REFUSE(nest, ...) verdict_refuse((nest)->region->construct->verdict, __VA_ARGS__)

/* nests.c */
bool find_nests(Scope *scope, ExtendRegion *region);
bool find_domains(Scope *scope);
bool interval_may_be_empty(Interval interval);
bool bounds_mention(const Plane *nest, const Var *var);
/* Whether nothing between the two nests sets what the bounds of the first use. */
bool bounds_hold_at(const Scope *scope, const Plane *nest, const Plane *other);
Bound bound_of(Node *value);

/* locals.c */
bool find_locals(Scope *scope, Plane *nest, Nodes body);
typedef bool TargetTest(const Node *target, const void *argument);
/* Whether every path through the statement assigns to a target that passes the test. */
bool surely_assigns(const Node *statement, TargetTest *test, const void *argument);
bool may_read_first(const Node *statement, const Var *var);

/* touches.c */
bool find_touches(Scope *scope);
/* Whether a reduce clause of the nest's region names the lvalue, or its array. */
bool is_reduced(const Plane *nest, const Node *lvalue);

/* distances.c */
Distance distance_between(const Scope *scope, const GridTouch *first, const GridTouch *second);
/* From the point itself to the element. */
Distance distance_from_point(const Scope *scope, const GridTouch *touch);
bool distance_is_horizontal(Distance distance);
bool may_meet_on_a_level(Distance distance);
int axes_followed(const Scope *scope, const GridTouch *touch);

/* flows.c, widening.c */
bool find_flows(Scope *scope);
bool widen(Scope *scope);
bool is_widened(const RegionStatement *statement);
bool have_same_extent(const RegionStatement *a, const RegionStatement *b);
/* Whether the covers' bounding box is known without a test at run time. If not, `box` is a part of it. */
bool fixed_extent(const RegionStatement *statement, Interval box[AXES]);

/* sweeps.c */
bool form_sweeps(Scope *scope, Plane *nest);
/* The sweep's statements, and the recomputed ones that they need, in order. */
RegionStatements sweep_members(Arena *arena, const Plane *nest, int sweep);
bool needs_plane(const Local *local);

/* subscripts.c, description.c, expansion.c */
bool check_array_limits(const RegionStatement *statement);
void describe_region(const Scope *scope, const ExtendRegion *region);
bool expand_nest(const Scope *scope, Plane *nest);
Node *bound_node(Arena *arena, Bound bound, Type *type);
