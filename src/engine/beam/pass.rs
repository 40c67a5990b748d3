//! Beam search: breadth-first search that keeps only the best `width` states of each layer.
//!
//! Invariant: any solution better than the incumbent passes through the current layer, or through a
//! dropped state, whose best `f` is on record.
//!
//! Unlike the textbook, it does not hold all the children of a layer. Parents are expanded best first,
//! in blocks of growing size. After each block, the best priority that does not fit becomes the
//! cutoff for the next. Nothing that one parent finds affects another of its block, so threads and
//! steps can split a block anywhere.
//!
//! Earlier layers are forgotten until states are seen to recur. The test is that two layers agree on
//! their least hash, which is likely once they overlap much, and certain in the end in a finite space.

use super::layer::{Child, Layer};
use super::pruning::{Cutoff, Findings, Goal, Pruning, best, signed};
use super::tree::Tree;
use crate::engine::cycles::gainful_cycle;
use crate::engine::expander::Expander;
use crate::engine::nodes::{NO_PARENT, Node, Nodes};
use crate::engine::round::Round;
use crate::engine::task::Task;
use crate::index::{HASHED, Table};
use crate::problem::{Arithmetic, Dominance, Problem, Rules};
use crate::runtime::{Account, Context, Halt, Sum, SumOf, extend, threshold};

/// The fewest successors that are worth a thread's share, and the most that a round lists for each of
/// the first few threads.
const SHARE: usize = threshold(256, 1);
const ROUND: u64 = 1 << 12;

pub(super) struct Pass<'a, P: Problem> {
    pub(super) width: usize,
    /// A pass that has dropped a state also drops this layer, lest an endless branch trap it.
    pub(super) depth_cap: usize,
    /// The `g` and `f` of the current layer, best first. Its states are the last of the tree.
    parents: Vec<(SumOf<P>, SumOf<P>)>,
    /// The next parent to expand, and the end of its block.
    next: usize,
    block_end: usize,
    layer: Layer<P>,
    pub(super) tree: Tree<P::State>,
    pub(super) pruning: Pruning<'a, P>,
    pub(super) found: Findings<P>,
    /// The least hash of each layer.
    samples: Table<u64>,
    /// The incumbent, until its path is handed over.
    solution: Option<Goal<P>>,
    /// The expansions so far when a solution last ended a step.
    shown: u64,
    has_ended: bool,
    /// The best `f` of the current layer and of the dropped states, if that might beat the incumbent.
    pub(super) frontier: Option<SumOf<P>>,
    /// The tightest dual bound of any pass so far.
    pub(super) bound: Option<SumOf<P>>,
    round: Round<Scratch<'a, P>>,
    account: Account,
}

/// What a thread finds in its share of a block.
struct Scratch<'a, P: Problem> {
    expander: Expander<'a, P>,
    found: Findings<P>,
    children: Vec<Child<P>>,
    account: Account,
}

impl<'a, P: Problem> Pass<'a, P> {
    fn search(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        let rule = &self.pruning.problem.dominance();
        while !self.has_ended {
            if self.parents.is_empty() {
                self.seed(rule, task, cx)?;
            }
            while self.next < self.parents.len() {
                if self.next == self.block_end {
                    // This comes first, or where a step ends would decide when the beam learns of
                    // another loop's solution.
                    cx.may_expand()?;
                    self.found.bounds.best = task.bounds.best;
                    self.begin_block()?;
                }
                self.expand(rule, cx)?;
            }
            if let Some(goal) = self.found.goal.take()
                && task.bounds.improves(goal.0)
            {
                self.found.bounds.best = task.bounds.best;
                self.solution = Some(goal);
            }
            self.descend(rule, cx)?;
            // To show a solution takes a walk along it, so as much work must come in between.
            let is_due = cx.expanded + 1 >= self.shown + self.pruning.depth as u64;
            if cx.eager && self.solution.is_some() && self.frontier.is_some() && is_due {
                self.shown = cx.expanded;
                return Err(Halt::Pause);
            }
        }
        Ok(())
    }

    /// Works until the pass has ended, and hands over any better solution.
    pub(super) fn run(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        let result = self.search(task, cx);
        if let Some((_, last, left)) = self.solution.take() {
            task.path = self.tree.path(&last);
            if let Some(stretch) = &self.pruning.stretch {
                stretch.splice(&mut task.path, left);
            }
        }
        result
    }

    pub(super) fn new(task: &Task<'a, P>, cx: &Context, width: usize, depth_cap: usize) -> Self {
        Self {
            width,
            depth_cap,
            parents: Vec::new(),
            next: 0,
            block_end: 0,
            layer: Layer::new(&cx.account),
            tree: Tree::new(&cx.account),
            pruning: Pruning {
                problem: task.problem,
                depth: 0,
                cutoff: None,
                closed: None,
                stretch: None,
            },
            found: Findings::new(&task.bounds),
            samples: Table::new(&cx.account),
            solution: None,
            shown: 0,
            has_ended: false,
            frontier: None,
            bound: None,
            round: Round::new(1, 8),
            account: cx.account.open(),
        }
    }

    /// Begins again at the starts. Once it `closes` the earlier layers, it always will.
    pub(super) fn restart(&mut self, closes: bool) {
        if closes || self.pruning.closed.is_some() {
            self.pruning.closed = Some(Nodes::new(false, false, &self.account));
        }
        self.samples = Table::new(&self.account);
        // Only the pass that ends the search says why paths were given up.
        (self.found.bounds.cut, self.found.bounds.overflowed) = (false, false);
        (self.found.dropped, self.has_ended) = (None, false);
        self.parents.clear();
    }

    /// Makes the starts the candidates for the first layer.
    fn seed(
        &mut self,
        rule: &Option<impl Dominance<P::State>>,
        task: &Task<P>,
        cx: &Context,
    ) -> Result<(), Halt> {
        let (starts, g, depth) = match &self.pruning.stretch {
            Some(stretch) => stretch.origin(),
            None => (&task.starts[..], Sum::ZERO, 0),
        };
        self.pruning.depth = depth;
        for start in starts {
            cx.watch.poll()?;
            let path = (start.clone(), Node::open(g, NO_PARENT), g);
            if let Some(child) = self.pruning.test(rule, path, &mut self.found, &cx.watch)? {
                self.layer.add(rule, &mut vec![child], &cx.watch)?;
            }
        }
        Ok(())
    }

    fn begin_block(&mut self) -> Result<(), Halt> {
        if self.layer.nodes.len() > self.width.saturating_add(self.width / 2)
            && let Some((f, priority)) = self.layer.select(self.width)?
        {
            // Under a guide, `f` says nothing about a priority.
            let is_guided = priority.0 != signed::<P>(f.value.to_f64());
            let f = if is_guided { f64::INFINITY } else { priority.0 };
            let adds = !P::Objective::BOTTLENECK && !P::Objective::MAXIMISE;
            let cost = if adds {
                f - self.layer.low_estimate()
            } else {
                f
            };
            self.pruning.cutoff = Some(Cutoff { priority, f, cost });
        }
        self.round.pace.share_by_successors(SHARE);
        // While the layer is far from full, a cutoff is far off, and threads do better with large blocks.
        let growth = (self.width / (self.layer.nodes.len() + 1)).clamp(2, 16);
        let end = self.next.saturating_mul(1 << growth.ilog2());
        self.block_end = end.clamp(1 + self.parents.len() / 128, self.parents.len());
        Ok(())
    }

    /// Expands some parents of the block, and adds their children to the layer.
    fn expand(
        &mut self,
        rule: &Option<impl Dominance<P::State>>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (pruning, bounds) = (&self.pruning, &self.found.bounds);
        let (links, parents) = (&self.tree.links, &self.parents);
        let scratch = |account| Scratch {
            expander: Expander::new(pruning.problem),
            found: Findings::new(bounds),
            children: Vec::new(),
            account,
        };
        let block = self.next..self.block_end;
        let quota = ROUND * cx.workers.count().min(4) as u64;
        let shares = self
            .round
            .list(block, quota, cx, scratch, |own, items, cx| {
                own.found = Findings::new(bounds);
                own.children.clear();
                while let Some(number) = items.next(cx) {
                    let ((g, f), at) = (parents[number], links.len() - parents.len() + number);
                    let is_late = |cutoff: Cutoff| signed::<P>(f.value.to_f64()) > cutoff.f;
                    if pruning.cutoff.is_some_and(is_late) {
                        own.found.drop(f);
                    } else if own.found.bounds.admits(f) {
                        let listed = own.expander.list(&links[at].0, cx)?;
                        own.account.reserve(&mut own.children, listed)?;
                        own.expander.each_real(cx, |mv, next, weight, cx| {
                            if let Some(stretch) = &pruning.stretch
                                && !stretch.allows(pruning.depth - 1, &mv)
                            {
                                return Ok(());
                            }
                            let Some(g) = extend::<P::Objective>(g, weight) else {
                                return own.found.bounds.overflow();
                            };
                            let path =
                                (pruning.problem.canonical(next), Node::open(g, at as u32), f);
                            own.children.extend(pruning.test(
                                rule,
                                path,
                                &mut own.found,
                                &cx.watch,
                            )?);
                            Ok(())
                        })?;
                    }
                }
                Ok(())
            })?;
        for share in shares {
            self.found.merge(&mut share.scratch().found);
            self.layer
                .add(rule, &mut share.scratch().children, &cx.watch)?;
        }
        self.round.pace.settle(Ok(()), &mut self.next, cx)
    }

    /// Makes the best candidates the parents, or ends the pass. After a limit it is done again.
    fn descend(
        &mut self,
        rule: &Option<impl Dominance<P::State>>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (layer, found, pruning) = (&mut self.layer, &mut self.found, &mut self.pruning);
        layer.select(self.width)?;
        let kept = layer.order.len().min(self.width);
        layer.order[..kept].sort_unstable();
        let ranked = layer.order.iter().map(|&key| {
            let at = key as u32 as usize;
            (&layer.nodes[at], layer.prospects[at].0)
        });
        ranked.clone().skip(kept).for_each(|(_, f)| found.drop(f));
        let chosen = ranked.take(kept);

        if let Some(closed) = &mut pruning.closed {
            for ((state, node), _) in chosen.clone() {
                cx.watch.poll()?;
                closed.offer(rule, None, (state.clone(), *node), &cx.watch)?;
            }
        }
        let closed = pruning.closed.as_ref().map(|closed| closed.len());
        cx.hold((closed.unwrap_or(self.tree.links.len()) + layer.nodes.len()) as u64);
        self.samples.reserve(HASHED, 1)?;
        let more = kept.saturating_sub(self.parents.len());
        self.account.reserve(&mut self.parents, more)?;
        let links = chosen
            .clone()
            .map(|((state, node), _)| (state, node.parent()));
        let solution = self.solution.as_mut().map(|(_, link, _)| &mut link.1);
        let nearest = found.nearest.0.as_mut().map(|(_, link)| &mut link.1);
        self.tree.push(links, [solution, nearest])?;

        self.parents.clear();
        self.parents
            .extend(chosen.map(|(entry, f)| (entry.1.g(), f)));
        let frontier = self.parents.iter().map(|parent| parent.1);
        let frontier = frontier.fold(found.dropped, best::<P>);
        self.frontier = frontier.filter(|&f| found.bounds.admits(f));
        let is_tighter =
            |old: &SumOf<P>| frontier.is_none_or(|f| P::Objective::better(f.value, old.value));
        self.bound = self.bound.filter(is_tighter).or(frontier);
        let is_capped = found.dropped.is_some() && pruning.depth >= self.depth_cap;
        self.has_ended = self.frontier.is_none() || kept == 0 || is_capped;
        let sample = layer.least_hash;
        layer.clear();
        (self.next, self.block_end, pruning.cutoff) = (0, 0, None);
        pruning.depth += 1;
        if self.has_ended {
            return Ok(());
        }
        if closed.is_none() && !self.samples.add(HASHED, sample, ())?.1 {
            cx.reopened += 1;
            self.restart(true);
        } else if P::Objective::MAXIMISE && closed.is_some() && self.has_lapped()? {
            return Err(Halt::Unsuited);
        }
        Ok(())
    }

    /// Whether a path has come back to one of its states, which it can only do with a gain. Such paths
    /// go on for ever, so looking at one of them ever more seldom will do.
    fn has_lapped(&self) -> Result<bool, Halt> {
        if !self.pruning.depth.is_power_of_two() {
            return Ok(false);
        }
        let links = &self.tree.links;
        let path = self
            .tree
            .ancestors(&links[links.len() - self.parents.len()]);
        let gains = (0i64..).map(|moves| Sum::exact(-moves));
        Ok(gainful_cycle(path.zip(gains), &self.account)?.is_some())
    }
}
