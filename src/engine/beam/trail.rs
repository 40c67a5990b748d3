//! The paths to a beam's states, as a tree of moves without the states.
//!
//! Most branches die out within a few layers, so a mark-and-compact collector keeps the tree near the
//! size of its live paths.

use crate::engine::OldTask;
use crate::problem::{Problem, Successors};
use crate::runtime::{Budget, Halt, Limit, Watch, generate, no_move, threshold};

/// The last move of a path: its place among the successors of the path numbered `parent`.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub(super) parent: u32,
    pub(super) position: u32,
}

/// The empty path, whose successors are the starts.
pub(super) const ROOT: u32 = 0;

#[derive(Default)]
pub(super) struct Trail {
    /// Parents come before their children.
    links: Vec<Link>,
    /// How many links the last collection kept.
    live: usize,
    numbers: Vec<u32>,
}

impl Trail {
    /// Makes room for `more` paths, and for a collection.
    #[inline]
    pub(super) fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let len = self.links.len().max(1) + more;
        u32::try_from(len).map_err(|_| Limit::States)?;
        budget.reserve(&mut self.links, more + 1)?;
        if self.links.is_empty() {
            self.links.push(Link::default());
        }
        let marks = if self.is_due(len, more) { len } else { 0 };
        budget.reserve(&mut self.numbers, marks)
    }

    #[inline]
    fn is_due(&self, len: usize, layer: usize) -> bool {
        len > 2 * self.live + 4 * layer + threshold(4096, 0)
    }

    /// Adds the paths of a layer, and returns the number of the first. Of the older paths, only those
    /// in `kept` stay valid.
    #[inline]
    pub(super) fn push(
        &mut self,
        layer: impl ExactSizeIterator<Item = Link>,
        kept: [Option<&mut Link>; 2],
    ) -> u32 {
        let len = layer.len();
        self.links.extend(layer);
        if self.is_due(self.links.len(), len) {
            self.collect(len, kept);
        }
        (self.links.len() - len) as u32
    }

    fn collect(&mut self, layer: usize, kept: [Option<&mut Link>; 2]) {
        // A number is first 1 for a live link, and then the link's new place.
        let (links, numbers) = (&mut self.links, &mut self.numbers);
        numbers.resize(links.len() - layer, 0);
        numbers.resize(links.len(), 1);
        numbers[ROOT as usize] = 1;
        for link in kept.iter().flatten() {
            numbers[link.parent as usize] = 1;
        }
        for (at, link) in links.iter().enumerate().rev() {
            numbers[link.parent as usize] |= numbers[at];
        }
        let mut live = 0;
        for at in 0..links.len() {
            let is_live = std::mem::replace(&mut numbers[at], live as u32);
            let parent = numbers[links[at].parent as usize];
            links[live] = Link {
                parent,
                ..links[at]
            };
            live += is_live as usize;
        }
        for link in kept.into_iter().flatten() {
            link.parent = numbers[link.parent as usize];
        }
        links.truncate(live);
        numbers.clear();
        self.live = live;
    }

    /// The canonical states of the path that ends with `last`.
    pub(super) fn states<P: Problem>(
        &self,
        task: &OldTask<P>,
        last: Link,
        watch: &Watch,
    ) -> Result<Vec<P::State>, Halt> {
        let back = |link: &Link| (link.parent != ROOT).then(|| self.links[link.parent as usize]);
        let positions: Vec<u32> = std::iter::successors(Some(last), back)
            .map(|link| link.position)
            .collect();
        let (mut path, mut list) = (Vec::with_capacity(positions.len()), Successors::<P>::new());
        for &position in positions.iter().rev() {
            watch.poll()?;
            let Some(state) = path.last() else {
                path.push(task.starts[position as usize].clone());
                continue;
            };
            generate(task.problem, state, &mut list)?;
            let (_, next, _) = list.drain().nth(position as usize).ok_or_else(no_move)?;
            path.push(task.problem.canonical(next));
        }
        Ok(path)
    }
}
