//! How times are taken, so that a ratio holds from one run to the next.
//!
//! The subjects of a row take short turns, so a busy spell on the machine costs each the same, and the
//! best turn counts. Where a process's stack and heap happen to lie moves a short time by a tenth, so
//! each round is a process of its own, and the median round counts. For a load that outgrows the caches
//! the best round counts, as what moves its time is other work on the machine.

use std::collections::BTreeMap;
use std::env;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

const ROUNDS: u32 = 15;
const TURNS: u32 = 10;

/// The clock is read about this often in a turn.
const READINGS: u32 = 8;

/// Nanoseconds, by what was timed.
pub type Times = BTreeMap<String, f64>;

pub fn time_of(times: &Times, id: &str) -> Result<f64> {
    let time = times.get(id).copied();
    time.with_context(|| format!("{id} was not timed"))
}

/// Nanoseconds for one run, from about `length` of them.
fn turn(run: &mut dyn FnMut(), length: Duration) -> f64 {
    // The first run finds the caches and the heap as another subject has left them.
    run();
    let (start, mut count, mut batch) = (Instant::now(), 0, 1);
    loop {
        (0..batch).for_each(|_| run());
        count += batch;
        match start.elapsed() {
            spent if spent >= length => return spent.as_nanos() as f64 / f64::from(count),
            spent if spent < length / READINGS => batch = count,
            _ => {}
        }
    }
}

/// One round's nanoseconds for each of `runs`, of which each gets about `length` in all rounds.
pub fn take_turns(runs: &mut [impl FnMut()], length: Duration) -> Vec<f64> {
    let share = length / ROUNDS;
    let mut taken = vec![(f64::MAX, Duration::ZERO); runs.len()];
    for _ in 0..TURNS {
        for (run, (best, spent)) in runs.iter_mut().zip(&mut taken) {
            // One that is slow gets fewer turns.
            if *spent < 10 * share {
                let start = Instant::now();
                *best = best.min(turn(run, share / TURNS));
                *spent += start.elapsed();
            }
        }
    }
    taken.into_iter().map(|(best, _)| best).collect()
}

/// Each time as the rounds' median, and as their best.
#[derive(Default)]
pub struct Rounds {
    pub median: Times,
    pub best: Times,
}

/// Runs this program with `--one-round` for each round.
pub fn all(shell: &Shell) -> Result<Rounds> {
    let (program, mut rounds) = (env::current_exe()?, BTreeMap::<_, Vec<_>>::new());
    for round in 1..=ROUNDS {
        println!("round {round} of {ROUNDS}");
        let arguments = env::args_os().skip(1);
        let times = cmd!(shell, "{program} --one-round {arguments...}").read()?;
        for (id, time) in serde_json::from_str::<Times>(&times)? {
            rounds.entry(id).or_default().push(time);
        }
    }
    let mut all = Rounds::default();
    for (id, mut times) in rounds {
        times.sort_by(f64::total_cmp);
        all.best.insert(id.clone(), times[0]);
        all.median.insert(id, times[times.len() / 2]);
    }
    Ok(all)
}
