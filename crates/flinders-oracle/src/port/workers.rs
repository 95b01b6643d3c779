//! Checking functions on every core. Machines stay on the thread that built them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use super::bench::Bench;
use super::cache::Used;
use super::{Capture, FunctionReport, Job, Port, Progress, search};
use crate::Error;

type Checked = (FunctionReport, Used);

enum Message {
    Started(usize),
    Finished(usize, Box<Result<Checked, Error>>),
}

/// Gives a result for each job, in their order.
pub(super) fn run(
    port: &Port,
    jobs: &[Job],
    captures: &[Vec<Capture>],
    progress: &mut dyn FnMut(Progress) -> Result<(), Error>,
) -> Result<Vec<Checked>, Error> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let (threads, next) = (if port.threads == 0 { cores() } else { port.threads }, &AtomicUsize::new(0));
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; threads.min(jobs.len())] {
            scope.spawn(move || work(port, jobs, captures, next, &sender));
        }
        let mut results = Vec::new();
        for message in receiver {
            match message {
                Message::Started(index) => {
                    progress(Progress::Checking {
                        name: &jobs[index].piece.name,
                        done: results.len() as u64,
                        total: jobs.len() as u64,
                    })?;
                }
                Message::Finished(index, result) => results.push((index, (*result)?)),
            }
        }
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    })
}

/// It ends when there are no more jobs, or nobody is listening.
fn work(port: &Port, jobs: &[Job], captures: &[Vec<Capture>], next: &AtomicUsize, sender: &mpsc::Sender<Message>) {
    let mut built = None::<(&Option<String>, Bench)>;
    loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(job) = jobs.get(index).filter(|_| sender.send(Message::Started(index)).is_ok()) else { return };
        let kept = built.take().filter(|(overlay, _)| **overlay == job.unit.overlay).map(|(_, bench)| bench);
        let result = kept
            .map_or_else(|| Bench::new(port, job.unit, job.types), Ok)
            .and_then(|bench| search::check(job, &mut built.insert((&job.unit.overlay, bench)).1, &captures[index]));
        if sender.send(Message::Finished(index, Box::new(result))).is_err() {
            return;
        }
    }
}
