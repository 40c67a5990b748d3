//! Three puzzles, each a parser, a model and a renderer.
