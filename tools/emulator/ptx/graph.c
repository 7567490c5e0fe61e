#include "ptx/graph.h"

#include <stdlib.h>
#include <string.h>

// A basic block. Edge 2 b + k leads from block b to its successor k.
typedef struct {
  int first, last;
  int successor[2];          // or NOWHERE
  bool leads_back[2];        // closes a loop
  int first_in, next_in[2];  // the edges into a block form a list
  bool is_seen, is_on_path;  // in the search for loops
  int loop_depth, last_loop; // how many loops hold it, and the header of the last one found
  int n_awaited, rank;       // forward edges from blocks that have no rank yet; its place in the order
} node_t;

typedef struct {
  instruction_t *code;
  node_t *nodes;
  int n;
} graph_t;

#define FOR_EDGES_INTO(edge, graph, b) \
  for (int edge = (graph)->nodes[b].first_in; edge != NOWHERE; edge = (graph)->nodes[edge / 2].next_in[edge % 2])

static void connect(graph_t *graph, int from, int k, int to)
{
  graph->nodes[from].successor[k] = to;
  graph->nodes[from].next_in[k] = graph->nodes[to].first_in;
  graph->nodes[to].first_in = 2 * from + k;
}

static graph_t make_graph(instruction_t code[], int n_instructions)
{
  for (int pc = 0; pc < n_instructions; pc++) {
    code[pc].ends_block |= code[pc].control == BRANCH || code[pc].control == EXIT;
    if (code[pc].control == BRANCH && code[pc].target > 0)
      code[code[pc].target - 1].ends_block = true;
  }
  graph_t graph = {.code = code};
  int *block_at;
  NEW(graph.nodes, n_instructions);
  NEW(block_at, n_instructions);
  for (int pc = 0, first = 0; pc < n_instructions; pc++) {
    block_at[pc] = graph.n;
    if (!code[pc].ends_block)
      continue;
    graph.nodes[graph.n++] =
        (node_t){first, pc, {NOWHERE, NOWHERE}, .first_in = NOWHERE, .last_loop = NOWHERE, .rank = NOWHERE};
    first = pc + 1;
  }
  for (int b = 0; b < graph.n; b++) {
    const instruction_t *last = &code[graph.nodes[b].last];
    if (last->guard != SINK || (last->control != BRANCH && last->control != EXIT))
      connect(&graph, b, 0, b + 1);
    if (last->control == BRANCH)
      connect(&graph, b, 1, block_at[last->target]);
  }
  free(block_at);
  return graph;
}

// Each block's post-dominators are a set of bits: itself, and those that all its successors have.
static void find_post_dominators(const graph_t *graph, size_t n_words, uint64_t sets[][n_words])
{
  memset(sets, 0xff, (size_t)graph->n * sizeof *sets);
  for (bool changed = true; changed;) {
    changed = false;
    for (int b = graph->n - 1; b >= 0; b--) {
      const node_t *node = &graph->nodes[b];
      for (size_t w = 0; w < n_words; w++) {
        uint64_t common = graph->code[node->last].control == EXIT ? 0 : UINT64_MAX;
        for (int k = 0; k < 2; k++)
          common &= node->successor[k] == NOWHERE ? UINT64_MAX : sets[node->successor[k]][w];
        common |= (uint64_t)((size_t)b / 64 == w) << b % 64;
        changed |= common != sets[b][w];
        sets[b][w] = common;
      }
    }
  }
}

// The immediate post-dominator is the one that has all the others too.
static void set_rejoins(const graph_t *graph)
{
  const size_t n_words = ((size_t)graph->n + 63) / 64;
  uint64_t(*sets)[n_words] = allocate((size_t)graph->n, sizeof *sets);
  int *sizes;
  NEW(sizes, graph->n);
  find_post_dominators(graph, n_words, sets);
  for (int b = 0; b < graph->n; b++)
    for (size_t w = 0; w < n_words; w++)
      sizes[b] += __builtin_popcountll(sets[b][w]);
  for (int b = 0; b < graph->n; b++) {
    int *rejoin = &graph->code[graph->nodes[b].last].rejoin;
    *rejoin = NOWHERE;
    for (int other = 0; other < graph->n; other++)
      if (sizes[other] == sizes[b] - 1 && sets[b][other / 64] >> other % 64 & 1)
        *rejoin = graph->nodes[other].first;
  }
  free(sizes);
  free(sets);
}

static void find_back_edges(graph_t *graph, int b)
{
  node_t *node = &graph->nodes[b];
  node->is_seen = node->is_on_path = true;
  for (int k = 0; k < 2; k++) {
    if (node->successor[k] == NOWHERE)
      continue;
    node_t *next = &graph->nodes[node->successor[k]];
    node->leads_back[k] = next->is_on_path;
    next->n_awaited += !next->is_on_path;
    if (!next->is_seen)
      find_back_edges(graph, node->successor[k]);
  }
  node->is_on_path = false;
}

// A loop holds the blocks that lead to its back edges without passing its header.
static void add_to_loop(graph_t *graph, int header, int b)
{
  if (graph->nodes[b].last_loop == header)
    return;
  graph->nodes[b].last_loop = header;
  graph->nodes[b].loop_depth++;
  if (b != header)
    FOR_EDGES_INTO(edge, graph, b)
      add_to_loop(graph, header, edge / 2);
}

// The next in a topological order that finishes a loop before what follows it, and else keeps to the text.
static int next_in_order(const graph_t *graph)
{
  int best = NOWHERE;
  for (int b = 0; b < graph->n; b++) {
    const node_t *node = &graph->nodes[b];
    if (node->is_seen && node->rank == NOWHERE && node->n_awaited == 0 &&
        (best == NOWHERE || node->loop_depth > graph->nodes[best].loop_depth))
      best = b;
  }
  return best;
}

// Returns how many blocks can be reached.
static int set_priorities(graph_t *graph, int order[])
{
  find_back_edges(graph, 0);
  for (int header = 0; header < graph->n; header++)
    FOR_EDGES_INTO(edge, graph, header)
      if (graph->nodes[edge / 2].leads_back[edge % 2])
        add_to_loop(graph, header, edge / 2);

  int n_ranked = 0;
  for (int b, priority = 0; (b = next_in_order(graph)) != NOWHERE;) {
    node_t *node = &graph->nodes[b];
    node->rank = n_ranked;
    order[n_ranked++] = b;
    for (int pc = node->first; pc <= node->last; pc++)
      graph->code[pc].priority = priority++;
    for (int k = 0; k < 2; k++)
      if (node->successor[k] != NOWHERE && !node->leads_back[k])
        graph->nodes[node->successor[k]].n_awaited--;
  }
  return n_ranked;
}

// While a block runs, threads may wait at the later blocks that earlier ones lead to.
static void set_frontiers(const graph_t *graph, const int order[], int n_ranked)
{
  bool *is_led_to;
  NEW(is_led_to, graph->n);
  for (int rank = 0; rank < n_ranked; rank++) {
    const node_t *node = &graph->nodes[order[rank]];
    int later = rank + 1;
    while (later < n_ranked && !is_led_to[order[later]])
      later++;
    graph->code[node->last].frontier = later < n_ranked ? graph->nodes[order[later]].first : NOWHERE;
    for (int k = 0; k < 2; k++)
      if (node->successor[k] != NOWHERE)
        is_led_to[node->successor[k]] = true;
  }
  free(is_led_to);
}

void analyse_graph(kernel_t *kernel)
{
  graph_t graph = make_graph(kernel->code.at, kernel->code.n);
  int *order;
  NEW(order, graph.n);
  set_rejoins(&graph);
  set_frontiers(&graph, order, set_priorities(&graph, order));
  free(order);
  free(graph.nodes);
}
