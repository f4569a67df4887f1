//! The worker's side: read files on request, and end the process at a limit.

use std::io::{self, BufWriter};
use std::process::exit;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::protocol::{EXIT_OUT_OF_MEMORY, EXIT_OUT_OF_TIME, EXIT_PAST_DEADLINE, Request, receive, send};
use crate::exhibit::limits::{FILE_DEADLINE, MIB, PARSER_DEADLINE, WORKER_MEMORY_BYTES};
use crate::extract::Event;

/// Room for deeply nested but honest documents. Pages that are not touched cost nothing.
const PARSER_STACK_BYTES: usize = 64 * MIB as usize;
/// A runaway parser touches about 100 MB in this time.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// Since when the parser has worked without a result; `None` while it waits for its parent.
#[derive(Default)]
struct Stopwatch(Mutex<Option<Instant>>);

impl Stopwatch {
    fn set(&self, since: Option<Instant>) {
        *self.0.lock().expect("no code panics under this lock") = since;
    }

    fn elapsed(&self) -> Option<Duration> {
        self.0.lock().expect("no code panics under this lock").map(|since| since.elapsed())
    }
}

/// Serves requests from standard input until it closes, as it does when the parent ends in any way.
pub fn serve() -> io::Result<()> {
    let stopwatch = Arc::new(Stopwatch::default());
    let watched = Arc::clone(&stopwatch);
    thread::spawn(move || {
        loop {
            thread::sleep(WATCH_INTERVAL);
            if let Some(code) = watched.elapsed().and_then(|working| broken_limit(working, resident_bytes()))
            {
                exit(code);
            }
        }
    });

    let (requests, queue) = mpsc::channel::<Request>();
    thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn(move || {
        // A panic that the readers did not catch must not leave the parent waiting.
        let _ = std::panic::catch_unwind(|| queue.iter().for_each(|request| answer(request, &stopwatch)));
        exit(1);
    })?;
    while let Ok(request) = receive(&mut io::stdin().lock()) {
        requests.send(request).map_err(io::Error::other)?;
    }
    exit(0)
}

fn answer(request: Request, stopwatch: &Stopwatch) {
    let mut parent = BufWriter::new(io::stdout().lock());
    let mut time_left = time_allowed(request.content.size());
    stopwatch.set(Some(Instant::now()));
    request.run(&mut |event| {
        // Drawing a page for OCR takes as long however tightly the page was packed.
        if !matches!(event, Event::Scan(_)) {
            time_left = time_left.saturating_sub(stopwatch.elapsed().unwrap_or_default());
        }
        stopwatch.set(None);
        if time_left.is_zero() && !matches!(event, Event::Done { .. }) {
            exit(EXIT_OUT_OF_TIME);
        }
        if !matches!(event, Event::Progress) && send(&mut parent, &event).is_err() {
            exit(1);
        }
        stopwatch.set(Some(Instant::now()));
    });
    stopwatch.set(None);
}

fn time_allowed(file_bytes: u64) -> Duration {
    FILE_DEADLINE.mul_f64(1.0 + file_bytes as f64 / MIB as f64)
}

fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64)
}

fn broken_limit(working: Duration, resident_bytes: u64) -> Option<i32> {
    if resident_bytes > WORKER_MEMORY_BYTES {
        Some(EXIT_OUT_OF_MEMORY)
    } else {
        (working > PARSER_DEADLINE).then_some(EXIT_PAST_DEADLINE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_file_gets_more_time() {
        assert_eq!([0, 9 * MIB].map(time_allowed), [FILE_DEADLINE, FILE_DEADLINE * 10]);
    }

    #[test]
    fn each_limit_has_its_own_exit_code() {
        let resident = resident_bytes();
        assert!(resident > 0, "the memory cap needs a reading on this platform");
        assert_eq!(broken_limit(PARSER_DEADLINE, WORKER_MEMORY_BYTES), None);
        assert_eq!(broken_limit(PARSER_DEADLINE * 2, 0), Some(EXIT_PAST_DEADLINE));
        assert_eq!(broken_limit(Duration::ZERO, WORKER_MEMORY_BYTES + 1), Some(EXIT_OUT_OF_MEMORY));
    }
}
