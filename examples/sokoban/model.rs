//! Sokoban, in the fewest pushes.
//!
//! Walking is free, so a move is a push that the player can walk to. A state is the cells of the
//! boxes, in rising order since boxes are alike, and the cell of the player. Four kinds of
//! knowledge prune:
//!
//! - *A canonical form*: it only matters in which part of the floor the boxes shut the player.
//! - *An estimate*: each box needs a goal of its own, and at least the pushes that it would take to
//!   get there alone. The cheapest such assignment is a lower bound.
//! - *Dead ends*: there is no such assignment, or boxes that are not on goals block each other.
//! - *Corrals*: if the boxes that fence off a part of the floor have to move, and can only be pushed
//!   into it, one of them may as well move now.

use std::collections::VecDeque;

use statesearch::{Estimate, FewestMoves, Problem, Successors};

/// More pushes than any assignment needs.
const NEVER: i64 = 1 << 32;

/// A level. Cell (row, column) has the number `row * width + column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    pub width: usize,
    /// Whether the player could reach each cell if there were no boxes. None is on the edge.
    pub floor: Vec<bool>,
    /// As many boxes as goals, both in rising order.
    pub boxes: Vec<u16>,
    pub goals: Vec<u16>,
    pub player: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    boxes: Box<[u16]>,
    player: u16,
}

/// The player steps from one cell into the next, and the box that was there moves on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Push {
    pub from: u16,
    pub to: u16,
}

pub struct Sokoban {
    level: Level,
    /// For each goal, the pushes that take a lone box there from each cell.
    pushes: Vec<Vec<i64>>,
    /// Whether a lone box can get from each cell to any goal.
    is_live: Vec<bool>,
}

impl Problem for Sokoban {
    type State = Position;
    type Move = Push;
    type Objective = FewestMoves;

    fn start(&self) -> Position {
        Position {
            boxes: self.level.boxes.as_slice().into(),
            player: self.level.player,
        }
    }

    fn successors(&self, position: &Position, out: &mut Successors<Self>) {
        let is_free = self.free_cells(position);
        let reached = self.level.flood(position.player, &mut is_free.clone());
        let mut pushes = Vec::new();
        for &from in &reached {
            for to in self.level.beside(from) {
                let has_box = self.level.floor[usize::from(to)] && !is_free[usize::from(to)];
                if has_box && is_free[beyond(from, to)] && self.is_live[beyond(from, to)] {
                    pushes.push(Push { from, to });
                }
            }
        }
        for push @ Push { from, to } in self.most_urgent(position, &reached, pushes) {
            let moved = |&cell: &u16| {
                if cell == to {
                    beyond(from, to) as u16
                } else {
                    cell
                }
            };
            let mut boxes: Box<[u16]> = position.boxes.iter().map(moved).collect();
            boxes.sort_unstable();
            out.push(push, Position { boxes, player: to });
        }
    }

    fn is_goal(&self, position: &Position) -> bool {
        *position.boxes == *self.level.goals
    }

    fn canonical(&self, position: Position) -> Position {
        let reached = self
            .level
            .flood(position.player, &mut self.free_cells(&position));
        Position {
            player: reached.into_iter().fold(position.player, u16::min),
            ..position
        }
    }

    fn estimate(&self, position: &Position) -> Estimate<u32> {
        let is_goal = |cell: &u16| self.level.goals.binary_search(cell).is_ok();
        if !self.frozen_boxes(position).iter().all(is_goal) {
            return Estimate::DeadEnd;
        }
        let pushes = |goal: usize, i: usize| self.pushes[goal][usize::from(position.boxes[i])];
        match cheapest_assignment(position.boxes.len(), pushes) {
            NEVER.. => Estimate::DeadEnd,
            total => Estimate::Bound(total as u32),
        }
    }
}

impl Sokoban {
    pub fn new(level: Level) -> Self {
        let pushes: Vec<_> = (level.goals.iter().map(|&goal| level.pushes_to(goal))).collect();
        let is_live = |cell: usize| pushes.iter().any(|pushes| pushes[cell] < NEVER);
        Self {
            is_live: (0..level.floor.len()).map(is_live).collect(),
            level,
            pushes,
        }
    }

    /// Every step of the player, as `l`, `u`, `r` or `d`, and in capitals if it is a push.
    pub fn steps(&self, positions: &[Position], pushes: &[Push]) -> String {
        let mut steps = String::new();
        for (position, push) in positions.iter().zip(pushes) {
            // The flood lists nearer cells first, so the first neighbour is on a shortest way.
            let nearest_first = self.level.flood(push.from, &mut self.free_cells(position));
            let mut at = position.player;
            while at != push.to {
                let beside = self.level.beside(at);
                let next = match at == push.from {
                    true => Some(&push.to),
                    false => nearest_first.iter().find(|cell| beside.contains(cell)),
                };
                let way = beside.iter().position(|cell| Some(cell) == next);
                let way = way.expect("the player can walk to each push");
                let letters = if at == push.from { b"LURD" } else { b"lurd" };
                steps.push(letters[way].into());
                at = beside[way];
            }
        }
        steps
    }

    /// The pushes into the corral that allows the fewest, or all of `pushes` if there is none.
    ///
    /// Take a connected part of the cells that the player has not `reached`, boxes included. Nothing
    /// in it changes until one of its boxes is pushed, by one of `pushes`. If all of those lead
    /// inward, that push is in the way of nothing before it, and so can be made first.
    fn most_urgent(&self, position: &Position, reached: &[u16], pushes: Vec<Push>) -> Vec<Push> {
        let mut is_unseen = self.level.floor.clone();
        for &cell in reached {
            is_unseen[usize::from(cell)] = false;
        }
        let is_inward = |push: &Push| !reached.contains(&(beyond(push.from, push.to) as u16));
        let is_wrong =
            |cell: &u16| position.boxes.contains(cell) != self.level.goals.contains(cell);
        let mut fewest = pushes.clone();
        for &cell in &position.boxes {
            if is_unseen[usize::from(cell)] {
                let part = self.level.flood(cell, &mut is_unseen);
                let own = pushes.iter().filter(|push| part.contains(&push.to));
                if own.clone().all(is_inward)
                    && own.clone().count() < fewest.len()
                    && part.iter().any(is_wrong)
                {
                    fewest = own.copied().collect();
                }
            }
        }
        fewest
    }

    /// Whether each cell has neither a wall nor a box.
    fn free_cells(&self, position: &Position) -> Vec<bool> {
        let mut is_free = self.level.floor.clone();
        for &cell in &position.boxes {
            is_free[usize::from(cell)] = false;
        }
        is_free
    }

    /// The boxes that remain after taking away, for as long as there is one, a box with room to move.
    fn frozen_boxes(&self, position: &Position) -> Vec<u16> {
        let (mut frozen, mut is_free) = (position.boxes.to_vec(), self.free_cells(position));
        loop {
            let has_room = |&cell: &u16| {
                // Some levels are decorated with boxes beyond the walls.
                self.level.floor[usize::from(cell)] && {
                    let [left, up, right, down] = self.level.beside(cell).map(usize::from);
                    let is_open = |a: usize, b: usize| {
                        is_free[a] && is_free[b] && (self.is_live[a] || self.is_live[b])
                    };
                    is_open(left, right) || is_open(up, down)
                }
            };
            match frozen.iter().position(has_room) {
                Some(i) => is_free[usize::from(frozen.swap_remove(i))] = true,
                None => return frozen,
            }
        }
    }
}

impl Level {
    /// The cells to the left, above, to the right and below. `cell` is not on the edge.
    fn beside(&self, cell: u16) -> [u16; 4] {
        let width = self.width as u16;
        [cell - 1, cell - width, cell + 1, cell + width]
    }

    /// The cells that can be reached from `start` through open ones, nearest first. It closes them.
    fn flood(&self, start: u16, is_open: &mut [bool]) -> Vec<u16> {
        let mut reached = Vec::with_capacity(is_open.len());
        reached.push(start);
        is_open[usize::from(start)] = false;
        let mut done = 0;
        while let Some(&cell) = reached.get(done) {
            for next in self.beside(cell) {
                if std::mem::take(&mut is_open[usize::from(next)]) {
                    reached.push(next);
                }
            }
            done += 1;
        }
        reached
    }

    /// The pushes that take a lone box from each cell to `goal`, found by pulling it away.
    fn pushes_to(&self, goal: u16) -> Vec<i64> {
        let mut pushes = vec![NEVER; self.floor.len()];
        pushes[usize::from(goal)] = 0;
        let mut queue = VecDeque::from_iter(self.floor[usize::from(goal)].then_some(goal));
        while let Some(cell) = queue.pop_front() {
            for next in self.beside(cell) {
                let before = usize::from(next);
                if self.floor[before] && self.floor[beyond(cell, next)] && pushes[before] == NEVER {
                    pushes[before] = pushes[usize::from(cell)] + 1;
                    queue.push_back(next);
                }
            }
        }
        pushes
    }
}

/// The next cell in the line from `from` through `to`.
fn beyond(from: u16, to: u16) -> usize {
    2 * usize::from(to) - usize::from(from)
}

/// The least sum of one cost from each row and each column of a square, by the Hungarian method.
fn cheapest_assignment(size: usize, cost: impl Fn(usize, usize) -> i64) -> i64 {
    #[derive(Clone, Default)]
    struct Column {
        /// The row that is assigned to it, with that row's price.
        row: Option<(usize, i64)>,
        price: i64,
        /// The least that it costs beyond the prices from a row in the tree, and that row's column.
        slack: (i64, usize),
        is_in_tree: bool,
    }
    // Each row begins in a spare column, and a tree grows from there until it finds a free one.
    let (mut columns, spare) = (vec![Column::default(); size + 1], size);
    let mut total = 0;
    for new_row in 0..size {
        for column in &mut columns {
            (column.slack, column.is_in_tree) = ((i64::MAX, spare), false);
        }
        columns[spare].row = Some((new_row, 0));
        let mut at = spare;
        while let Some((row, row_price)) = columns[at].row {
            columns[at].is_in_tree = true;
            let mut nearest = (i64::MAX, spare);
            for (i, column) in columns.iter_mut().enumerate() {
                if !column.is_in_tree {
                    column.slack =
                        (column.slack).min((cost(row, i) - row_price - column.price, at));
                    nearest = nearest.min((column.slack.0, i));
                }
            }
            let rise;
            (rise, at) = nearest;
            total += rise;
            for column in &mut columns {
                match &mut column.row {
                    Some((_, row_price)) if column.is_in_tree => {
                        *row_price += rise;
                        column.price -= rise;
                    }
                    _ => column.slack.0 -= rise,
                }
            }
        }
        while at != spare {
            let before = columns[at].slack.1;
            columns[at].row = columns[before].row;
            at = before;
        }
    }
    total
}
