//! Works on many inputs at once and hands their results on in the inputs' order.
//!
//! Whichever thread holds the oldest unfinished input calls the consumer itself. A consumer thread
//! would cost two context switches a file, which is a tenth of the time that a small file takes.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::Result;
use rayon::{ThreadPool, Yield};

use crate::exhibit::limits::MIB;

/// Results that may wait behind a slow input before the threads that made them pause.
const HELD_BYTES: usize = 64 * MIB as usize;
/// How often a paused thread looks for parts of the slow input to help with.
const HELP_INTERVAL: Duration = Duration::from_millis(5);

pub struct Ordered<'a, T> {
    state: Mutex<State<'a, T>>,
    advanced: Condvar,
}

struct State<'a, T> {
    /// The oldest unfinished input.
    head: usize,
    held: BTreeMap<usize, Held<T>>,
    held_bytes: usize,
    paused_threads: usize,
    consume: &'a mut (dyn FnMut(T) -> Result<()> + Send),
    outcome: Result<()>,
}

struct Held<T> {
    items: Vec<T>,
    bytes: usize,
    finished: bool,
}

/// Where the results of one input go.
pub struct Lane<'a, 'b, T> {
    ordered: &'a Ordered<'b, T>,
    index: usize,
}

impl<'a, T: Send> Ordered<'a, T> {
    pub fn run<I: Sync>(
        threads: &ThreadPool,
        inputs: &[I],
        mut consume: impl FnMut(T) -> Result<()> + Send,
        work: impl Fn(&I, &Lane<T>) + Sync,
    ) -> Result<()> {
        let state = State {
            head: 0,
            held: BTreeMap::new(),
            held_bytes: 0,
            paused_threads: 0,
            consume: &mut consume,
            outcome: Ok(()),
        };
        let ordered = Ordered { state: Mutex::new(state), advanced: Condvar::new() };
        let next = AtomicUsize::new(0);
        // One loop for each thread, not a task for each input: a thread that waits inside a nested
        // parallel step could steal such a task and then pause beneath the head, for ever.
        threads.broadcast(|_| {
            while ordered.lock().outcome.is_ok() {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(input) = inputs.get(index) else { break };
                work(input, &Lane { ordered: &ordered, index });
            }
        });
        std::mem::replace(&mut ordered.lock().outcome, Ok(()))
    }
}

impl<'a, T> Ordered<'a, T> {
    /// A panic is passed on by the thread pool once all threads end, so poison adds nothing.
    fn lock(&self) -> MutexGuard<'_, State<'a, T>> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl<T> State<'_, T> {
    fn pass_on(&mut self, item: T) {
        if self.outcome.is_ok() {
            self.outcome = (self.consume)(item);
        }
    }

    fn held_for(&mut self, index: usize) -> &mut Held<T> {
        self.held.entry(index).or_insert_with(|| Held { items: Vec::new(), bytes: 0, finished: false })
    }

    fn finish(&mut self, index: usize) {
        self.held_for(index).finished = true;
        while let Some(held) = self.held.remove(&self.head) {
            self.held_bytes -= held.bytes;
            held.items.into_iter().for_each(|item| self.pass_on(item));
            if !held.finished {
                break;
            }
            self.head += 1;
        }
    }
}

impl<T> Lane<'_, '_, T> {
    /// Hands on one result, which takes about `bytes` of memory.
    pub fn emit(&self, item: T, bytes: usize) {
        let mut state = self.ordered.lock();
        while state.head != self.index && state.held_bytes > HELD_BYTES {
            drop(state);
            let helped = rayon::yield_now() == Some(Yield::Executed);
            state = self.ordered.lock();
            if !helped {
                state.paused_threads += 1;
                let woken = self.ordered.advanced.wait_timeout(state, HELP_INTERVAL);
                state = woken.unwrap_or_else(|poisoned| poisoned.into_inner()).0;
                state.paused_threads -= 1;
            }
        }
        if state.head == self.index {
            state.pass_on(item);
        } else {
            state.held_bytes += bytes;
            let held = state.held_for(self.index);
            held.bytes += bytes;
            held.items.push(item);
        }
    }
}

impl<T> Drop for Lane<'_, '_, T> {
    fn drop(&mut self) {
        let mut state = self.ordered.lock();
        if std::thread::panicking() {
            state.outcome = Err(anyhow::anyhow!("the scan was stopped by an internal error"));
        }
        state.finish(self.index);
        if state.paused_threads > 0 {
            self.ordered.advanced.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn threads() -> ThreadPool {
        rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap()
    }

    #[test]
    fn results_keep_their_order_when_threads_must_pause() {
        let inputs: Vec<usize> = (0..200).collect();
        let mut seen = Vec::new();
        let consume = |item| {
            seen.push(item);
            Ok(())
        };
        Ordered::run(&threads(), &inputs, consume, |&input, lane| {
            std::thread::sleep(Duration::from_micros(input as u64 * 37 % 300));
            (0..input % 4).for_each(|part| lane.emit((input, part), HELD_BYTES / 2));
        })
        .unwrap();
        let expected: Vec<_> =
            inputs.iter().flat_map(|&input| (0..input % 4).map(move |part| (input, part))).collect();
        assert_eq!(seen, expected);
    }

    #[test]
    fn an_error_from_the_consumer_stops_the_work() {
        let started = AtomicUsize::new(0);
        let outcome = Ordered::run(
            &threads(),
            &[(); 1000],
            |()| anyhow::bail!("disk full"),
            |(), lane| {
                started.fetch_add(1, Ordering::Relaxed);
                lane.emit((), HELD_BYTES);
            },
        );
        assert_eq!(outcome.unwrap_err().to_string(), "disk full");
        assert!(started.into_inner() < 10);
    }
}
