//! Questions beyond the best solution: the state graph, the model check and the comparison.
