//! The threads of one search, started only when there is work for them.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};
use web_time::Instant;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// As much as a main thread has, since the problem's code may have been written for that.
const STACK: usize = 8 << 20;
const LINGER: Duration = Duration::from_micros(500);

#[derive(Debug)]
pub(crate) struct Workers {
    pub(crate) limit: usize,
    /// The threads beside the caller's, or `None` if the system refused them.
    pool: OnceLock<Option<ThreadPool>>,
    /// The number of the latest round, for helpers that linger.
    round: LazyLock<Arc<AtomicUsize>>,
}

impl Workers {
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            limit,
            pool: OnceLock::new(),
            round: LazyLock::new(Arc::default),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.limit.min(super::threshold(*CORES, 8))
    }

    /// Calls `work` on every item, taken in order by whichever thread is free. A panic in `work`
    /// resumes on the calling thread.
    pub(crate) fn each<I>(&self, items: I, work: impl Fn(I::Item) + Sync)
    where
        I: ExactSizeIterator + Send,
    {
        let (jobs, items) = (items.len(), Mutex::new(items));
        let next = || lock(&items).next();
        self.share(jobs, &|| {
            while let Some(item) = next() {
                work(item);
            }
        });
    }

    // Not generic, so that the threads are compiled once and not for each problem.
    fn share(&self, jobs: usize, job: &(dyn Fn() + Sync)) {
        let helpers = jobs.min(self.count()).saturating_sub(1);
        if helpers == 0 {
            return job();
        }
        // A rayon thread that waits for a pool runs its own pool's other jobs meanwhile.
        if rayon::current_thread_index().is_some() {
            return on_fresh_threads(helpers, job);
        }
        let start = || {
            let builder = ThreadPoolBuilder::new().stack_size(STACK);
            builder.num_threads(self.count() - 1).build().ok()
        };
        match self.pool.get_or_init(start) {
            Some(pool) => {
                let (done, round) = (AtomicUsize::new(0), self.round.fetch_add(1, Relaxed) + 1);
                let help = || {
                    job();
                    let latest = Arc::clone(&self.round);
                    rayon::spawn(move || linger(|| latest.load(Relaxed) != round));
                    done.fetch_add(1, Relaxed);
                };
                pool.in_place_scope(|scope| {
                    (0..helpers).for_each(|_| scope.spawn(|_| help()));
                    job();
                    linger(|| done.load(Relaxed) == helpers);
                });
            }
            None => job(),
        }
    }
}

/// Stays awake for a moment, or until `is_over`. Waking a thread takes as long as a short job.
fn linger(is_over: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_over() && began.elapsed() < LINGER {
        thread::yield_now();
    }
}

fn on_fresh_threads(helpers: usize, job: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(STACK)
                .spawn_scoped(scope, job)
                .ok()
        };
        let threads: Vec<_> = (0..helpers).filter_map(spawn).collect();
        job();
        for thread in threads {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
}

/// Locks `mutex` even after a panic, which is on its way to the caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
