//! The state graph in Graphviz's DOT language.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use fxhash::FxHashSet;

use super::state_graph::StateGraph;
use crate::analysis::sense::Sense;
use crate::problem::Number;

const MARKED: &str = r##", color="#d9480f", penwidth=2.5"##;
const GOAL: &str = ", peripheries=2";
const START: &str = r##", style="rounded,filled", fillcolor="#fff3bf""##;
const DEAD_END: &str = r##", color="#adb5bd", fontcolor="#868e96""##;

impl<S: Clone + Eq + Hash, M: Clone, V: Number> StateGraph<S, M, V> {
    /// The graph for Graphviz, labelled through `Debug`; see [`to_dot_with`](Self::to_dot_with).
    #[must_use]
    pub fn to_dot(&self) -> String
    where
        S: Debug,
        M: Debug,
    {
        self.to_dot_with(|state| format!("{state:?}"), |mv| format!("{mv:?}"))
    }

    /// The graph for Graphviz, with your own labels, which are always shown as plain text.
    ///
    /// One optimal path is thick and orange. Starts are filled, goals have a double border, and
    /// dead ends are grey.
    pub fn to_dot_with<A: Display, B: Display>(
        &self,
        state_label: impl Fn(&S) -> A,
        move_label: impl Fn(&M) -> B,
    ) -> String {
        let space = &self.space;
        let start = self.best_starts().next();
        let path: FxHashSet<_> = start
            .into_iter()
            .flat_map(|start| self.hinted_path(start))
            .collect();
        let on_path: FxHashSet<_> = path
            .iter()
            .map(|&edge| space.target(edge))
            .chain(start)
            .collect();
        let when = |holds, style| if holds { style } else { "" };

        let mut dot = String::from("digraph {\n  node [shape=box, style=rounded];\n");
        for node in space.graph.node_indices() {
            let label = quoted(&state_label(&space.graph[node]).to_string());
            let style = [
                when(node.index() < space.starts, START),
                when(space.is_goal(node), GOAL),
                when(!self.distances.reaches_goal(node), DEAD_END),
                when(on_path.contains(&node), MARKED),
            ];
            dot += &format!("  {} [label={label}{}];\n", node.index(), style.concat());
        }
        for edge in space
            .graph
            .node_indices()
            .flat_map(|node| space.edges(node))
        {
            let (mv, weight) = &space.graph[edge];
            let label = quoted(&match space.sense {
                Sense::Moves => move_label(mv).to_string(),
                _ => format!("{} ({weight})", move_label(mv)),
            });
            let (from, to) = (space.source(edge).index(), space.target(edge).index());
            let style = when(path.contains(&edge), MARKED);
            dot += &format!("  {from} -> {to} [label={label}{style}];\n");
        }
        dot + "}\n"
    }
}

/// Inside quotes, Graphviz still reads escapes such as `\N` and entities such as `&lt;`.
fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '&' => out += "&amp;",
            '\n' => out += "\\n",
            _ if c.is_control() => out.push(' '),
            _ => out.push(c),
        }
    }
    out + "\""
}
