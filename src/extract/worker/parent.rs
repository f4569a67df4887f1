//! The parent's side: keep workers, and turn the death of one into a gap.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use super::protocol::{EXIT_OUT_OF_MEMORY, EXIT_OUT_OF_TIME, EXIT_PAST_DEADLINE, Request, receive, send};
use crate::exhibit::limits::{MIB, PARSER_DEADLINE, WORKER_MEMORY_BYTES};
use crate::exhibit::{Gap, GapReason};
use crate::extract::Event;

const PIPE_BUFFER_BYTES: usize = 64 * 1024;

/// A command whose process calls [`serve`](super::serve).
#[derive(Clone, Debug)]
pub struct WorkerCommand {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

/// Workers that are started when first needed, so a folder of plain text starts none.
pub struct Workers {
    command: WorkerCommand,
    idle: Mutex<Vec<Worker>>,
}

impl Workers {
    pub fn new(command: WorkerCommand) -> Self {
        Self { command, idle: Mutex::default() }
    }

    /// Has a worker read one file. The gap says why the worker died before it was done.
    pub fn read(&self, request: &Request, emit: &mut dyn FnMut(Event)) -> Result<(), Gap> {
        let idle = || self.idle.lock().expect("no code panics under this lock");
        let waiting = idle().pop();
        let mut worker = match waiting.and_then(Worker::if_alive) {
            Some(worker) => worker,
            None => Worker::start(&self.command).map_err(|error| {
                Gap::unreadable(format!("cannot start a worker process: {error}; scan it again"))
            })?,
        };
        worker.read(request, emit).map_err(|_| cause_of_death(worker.stop()))?;
        idle().push(worker);
        Ok(())
    }
}

/// The one death that is the whole file's doing, so that a new worker would do no better.
pub fn out_of_time() -> Gap {
    Gap::new(
        GapReason::Timeout,
        "it takes far longer to read than its size explains; split it or save a fresh copy",
    )
}

fn cause_of_death(exit_code: Option<i32>) -> Gap {
    match exit_code {
        Some(EXIT_OUT_OF_MEMORY) => Gap::limit(format!(
            "reading it takes more than {} MiB of memory; split it or save a fresh copy",
            WORKER_MEMORY_BYTES / MIB
        )),
        Some(EXIT_PAST_DEADLINE) => Gap::new(
            GapReason::Timeout,
            format!("the parser made no progress in {} s; save a fresh copy", PARSER_DEADLINE.as_secs()),
        ),
        Some(EXIT_OUT_OF_TIME) => out_of_time(),
        _ => Gap::corrupt("the parser crashed or was killed; scan it again, or save a fresh copy"),
    }
}

struct Worker {
    process: Child,
    requests: ChildStdin,
    events: BufReader<ChildStdout>,
}

impl Worker {
    fn start(command: &WorkerCommand) -> io::Result<Self> {
        let mut process = Command::new(&command.program)
            .args(&command.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // A parser's panic message can quote the exhibit.
            .stderr(Stdio::null())
            .spawn()?;
        let (requests, events) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { process, requests, events: BufReader::with_capacity(PIPE_BUFFER_BYTES, events) })
    }

    fn if_alive(mut self) -> Option<Self> {
        matches!(self.process.try_wait(), Ok(None)).then_some(self)
    }

    fn read(&mut self, request: &Request, emit: &mut dyn FnMut(Event)) -> io::Result<()> {
        send(&mut self.requests, request)?;
        loop {
            let event = receive(&mut self.events)?;
            let is_last = matches!(event, Event::Done { depth: 0, .. });
            emit(event);
            if is_last {
                return Ok(());
            }
        }
    }

    /// Ends the process, and gives its exit code if it had ended by itself.
    fn stop(&mut self) -> Option<i32> {
        let _ = self.process.kill();
        self.process.wait().ok()?.code()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::extract::OcrScope;
    use crate::extract::worker::Content;

    #[test]
    fn a_dead_worker_gives_a_gap_that_names_the_cause() {
        let deaths = [
            (format!("exit {EXIT_OUT_OF_MEMORY}"), GapReason::Limit),
            (format!("exit {EXIT_PAST_DEADLINE}"), GapReason::Timeout),
            (format!("exit {EXIT_OUT_OF_TIME}"), GapReason::Timeout),
            ("kill -9 $$".into(), GapReason::Corrupt),
            ("echo not a message; read line".into(), GapReason::Corrupt),
        ];
        for (script, reason) in deaths {
            let workers = Workers::new(WorkerCommand {
                program: "sh".into(),
                arguments: vec!["-c".into(), script.into()],
            });
            let request = Request {
                name: String::new(),
                content: Content::Bytes(vec![]),
                ocr: OcrScope::Off,
                skipped: vec![],
                picture: None,
            };
            assert_eq!(workers.read(&request, &mut drop).unwrap_err().reason, reason);
        }
    }
}
