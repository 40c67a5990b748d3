//! The threads of one search, started only when there is work for them.

use std::num::NonZero;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

#[derive(Debug)]
pub(crate) struct Workers {
    limit: usize,
    /// The threads beside the caller's, or `None` if the system refused them.
    pool: OnceLock<Option<ThreadPool>>,
}

impl Workers {
    #[inline]
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            limit,
            pool: OnceLock::new(),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.limit.min(*CORES)
    }

    /// Calls `work` on every item, taken in order by whichever thread is free. A panic in `work`
    /// resumes on the calling thread.
    pub(crate) fn each<I>(&self, items: I, work: impl Fn(I::Item) + Sync)
    where
        I: ExactSizeIterator + Send,
    {
        let jobs = items.len();
        let items = Mutex::new(items);
        let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.share(jobs, &|| {
            while let Some(item) = next() {
                work(item);
            }
        });
    }

    // Not generic, so that rayon is compiled once and not for each problem.
    fn share(&self, jobs: usize, job: &(dyn Fn() + Sync)) {
        let helpers = jobs.min(self.count()).saturating_sub(1);
        let start = || {
            ThreadPoolBuilder::new()
                .num_threads(self.count() - 1)
                .build()
                .ok()
        };
        match (helpers > 0).then(|| self.pool.get_or_init(start)) {
            Some(Some(pool)) => pool.in_place_scope(|scope| {
                (0..helpers).for_each(|_| scope.spawn(|_| job()));
                job();
            }),
            _ => job(),
        }
    }
}
