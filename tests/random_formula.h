// Random formulas, drawn together with their values, in which the library's parser has no part.
#pragma once

enum { N_SAMPLES = 7, N_LEAVES = 6 }; // the leaves are x, y, z, t, u and w

typedef struct {
  char text[2048]; // with only the brackets that precedence needs
  int binding;     // of its outermost operation
  double values[N_SAMPLES];
} random_formula_t;

// A tree of at most this depth, up to 4, that is finite and well conditioned at the samples.
void random_formula(double leaves[N_SAMPLES][N_LEAVES], int depth, random_formula_t *formula);
