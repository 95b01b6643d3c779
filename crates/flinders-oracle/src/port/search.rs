//! The check of one function: real calls first, then variations on them, then generated inputs.

use std::collections::BTreeSet;

use super::attempt::{Invalid, Outcome, Runner};
use super::bench::{Bench, Start, Trial};
use super::cache::Used;
use super::inputs::{Home, Inputs, Leaf};
use super::report::{Failure, FunctionReport, Verdict};
use super::tally::{FEWEST_CASES, Tally};
use super::usage::Side;
use super::{Capture, Job, plan};
use crate::check::{Case, Code, Difference, Generator, Space, own_branches, shrink};
use crate::cpu::Coverage;
use crate::{Cause, Error, Machine};

/// How often the inputs may be planned again, as the function is seen to touch more.
const MOST_ROUNDS: u32 = 14;
/// A case first gets this many instructions, so that a loop on a large count wastes little.
const FIRST_LIMIT: u64 = 10_000;
/// How often a case that ran out of them may get the whole limit in vain, in a round and in all.
const RETRIES: u32 = 2;
const ALL_RETRIES: u32 = 6;
/// A real call is known to end, so it gets more.
const REAL_LIMIT_FACTOR: u64 = 16;
/// In instructions for each case that is asked for. 5,000 cases get a few seconds.
const WORK_PER_CASE: u64 = 16_000;
const SHRINKING_WORK: u64 = 100_000_000;
/// A round gives up after so many discards, and so many more for each valid case.
const PATIENCE: u64 = 3000;
const DISCARDS_FOR_EACH: u64 = 30;
/// What running out of instructions counts as, in discards.
const TIMEOUT_WEIGHT: u64 = 10;

struct Search<'a> {
    runner: Runner<'a>,
    tally: Tally,
    /// By side, over all rounds.
    reached: [Coverage; 2],
    rounds: u32,
    retries: u32,
}

/// Cases from one start, with one plan.
struct Round {
    start: Start,
    inputs: Inputs,
    space: Space,
    generator: Generator,
    valid: u64,
    attempts: u64,
    wasted: u64,
    retries: u32,
}

pub(super) fn check(job: &Job, bench: &mut Bench, captures: &[Capture]) -> Result<(FunctionReport, Used), Error> {
    bench.reset()?;
    let mut code = Code::of(&bench.machines[0], job.original);
    let ported = Code::of(&bench.machines[1], job.piece.addresses.start);
    code.constants.extend(ported.constants);
    code.addresses.extend(ported.addresses.into_iter().map(|address| job.unit.to_original.address(address)));
    let runner = Runner::new(job, bench, code, FIRST_LIMIT.min(job.settings.limit));
    let mut search = Search { runner, tally: Tally::default(), reached: Default::default(), rounds: 0, retries: 0 };
    let failure = match search.real_calls(captures)? {
        None if !job.frame.is_variadic => search.generate()?,
        found => found,
    };
    search.report(failure)
}

impl Round {
    fn trial<'a>(&'a self, ranks: &'a [i128]) -> Trial<'a> {
        Trial { start: &self.start, inputs: &self.inputs, ranks, disturbance: None }
    }

    fn is_hopeless(&self) -> bool {
        self.wasted > PATIENCE + DISCARDS_FOR_EACH * self.valid || self.inputs.leaves.is_empty() && self.attempts > 0
    }
}

impl Search<'_> {
    fn round(&mut self, start: Start, inputs: Inputs, captured: Option<Vec<i128>>) -> Round {
        self.merge_coverage();
        self.rounds += 1;
        self.tally.has_inputs |= !inputs.leaves.is_empty();
        let seed = self.runner.job.settings.seed.wrapping_mul(1000).wrapping_add(self.rounds.into());
        let (space, generator) = (inputs.space(captured), Generator::new(seed, self.runner.code.constants.clone()));
        Round { start, inputs, space, generator, valid: 0, attempts: 0, wasted: 0, retries: 0 }
    }

    /// Each round finds its own way through the code, to have cases of its own to vary.
    fn merge_coverage(&mut self) {
        for (reached, coverage) in self.reached.iter_mut().zip(&mut self.runner.coverage) {
            std::mem::take(coverage)
                .runs
                .into_iter()
                .for_each(|(run, ways)| *reached.runs.entry(run).or_default() |= ways);
        }
    }

    fn original_at(&mut self, start: &Start) -> Result<&Machine, Error> {
        let original = &mut self.runner.bench.machines[Side::Original as usize];
        original.restore(&start.states[0]).map(|()| &*original)
    }

    /// A function that is slow but sound is given longer, to reach a count that means something.
    fn is_out_of_time(&self, share: u64) -> bool {
        let budget = self.runner.job.settings.cases.max(1000).saturating_mul(WORK_PER_CASE) / share;
        self.runner.work > if self.tally.valid < FEWEST_CASES { budget.saturating_mul(3) } else { budget }
    }

    fn real_calls(&mut self, captures: &[Capture]) -> Result<Option<Failure>, Error> {
        let (job, mut rounds, mut longest) = (self.runner.job, Vec::new(), 0);
        for capture in captures {
            let start = self.runner.bench.start(job.unit, &capture.state, Some(capture.frame))?;
            let (inputs, ranks) = plan::captured(job, self.original_at(&start)?, &BTreeSet::new())?;
            self.runner.limit = job.settings.limit.saturating_mul(REAL_LIMIT_FACTOR);
            let outcome = self
                .runner
                .attempt(Trial { start: &start, inputs: &inputs, ranks: &ranks, disturbance: None }, true)?;
            if let Outcome::Invalid(invalid) = outcome {
                self.tally.lost_call.get_or_insert_with(|| invalid.clone());
                self.tally.discard(invalid);
                continue;
            }
            let (touched, instructions) =
                (self.touched(), self.runner.last[0].as_ref().map_or(0, |run| run.instructions));
            (self.tally.valid, self.tally.captured, longest) =
                (self.tally.valid + 1, self.tally.captured + 1, longest.max(instructions));
            self.runner.limit = FIRST_LIMIT.max(4 * longest);
            let (inputs, ranks) = plan::captured(job, self.original_at(&start)?, &touched)?;
            let round = self.round(start, inputs, Some(ranks.clone()));
            if let Outcome::Differ(difference) = outcome {
                return self.explain(&round, ranks, difference, true).map(Some);
            }
            rounds.push(round);
        }
        let count = rounds.len() as u64;
        for mut round in rounds {
            // The generator begins with the call as it was.
            round.generator.next(&[&round.space]);
            self.runner.work = 0;
            while round.valid < job.settings.cases.div_ceil(2 * count) && !round.inputs.leaves.is_empty() {
                if let Some((ranks, difference)) = self.step(&mut round)? {
                    return self.explain(&round, ranks, difference, false).map(Some);
                }
                if round.wasted > (PATIENCE / count).max(100) + DISCARDS_FOR_EACH * round.valid
                    || self.is_out_of_time(2 * count)
                {
                    break;
                }
            }
        }
        (self.runner.limit, self.runner.work) = (FIRST_LIMIT.min(job.settings.limit), 0);
        Ok(None)
    }

    fn plan(&mut self) -> Result<Inputs, Error> {
        self.runner.bench.reset()?;
        self.runner.usage.has_news = false;
        Ok(plan::generated(self.runner.job, &self.runner.bench.machines[0], &self.runner.usage, &self.runner.code))
    }

    fn generate(&mut self) -> Result<Option<Failure>, Error> {
        let (job, mut inputs, mut valid) = (self.runner.job, self.plan()?, 0);
        for number in 0.. {
            self.runner.usage.start_over();
            let mut round = self.round(self.runner.bench.fresh.clone(), inputs, None);
            let mut next_look = 8 << (number / 2).min(8);
            inputs = loop {
                if let Some((ranks, difference)) = self.step(&mut round)? {
                    // Those bytes may be the original's copy of what the port keeps to itself.
                    if round.inputs.has_untyped && self.runner.usage.has_private_state {
                        break self.plan()?;
                    }
                    return self.explain(&round, ranks, difference, false).map(Some);
                }
                let is_enough = valid + round.valid >= job.settings.cases && round.valid >= job.settings.cases / 2;
                let is_over = is_enough || round.is_hopeless() || self.is_out_of_time(1);
                if (is_over || round.attempts >= next_look)
                    && self.runner.usage.has_news
                    && number < MOST_ROUNDS
                    && !self.is_out_of_time(1)
                {
                    self.runner.usage.grow(&round.inputs, job.types, round.valid > 0);
                    next_look = 4 * round.attempts;
                    let next = self.plan()?;
                    let homes = |inputs: &Inputs| inputs.leaves.iter().map(|leaf| leaf.home).collect::<Vec<_>>();
                    let blocks = |inputs: &Inputs| {
                        inputs.objects.iter().map(|block| block.addresses.clone()).collect::<Vec<_>>()
                    };
                    if homes(&next) != homes(&round.inputs) || blocks(&next) != blocks(&round.inputs) {
                        // What stopped the cases so far may have been only the lack of these inputs.
                        self.tally.forgive();
                        break next;
                    }
                }
                if is_over {
                    return Ok(None);
                }
            };
            valid += round.valid;
        }
        Ok(None)
    }

    /// Tries one more case, and gives it if the two sides differ.
    fn step(&mut self, round: &mut Round) -> Result<Option<(Vec<i128>, Difference)>, Error> {
        let discoveries = |runner: &Runner| runner.coverage.iter().map(|coverage| coverage.discoveries).sum::<u64>();
        let (case, known) = (round.generator.next(&[&round.space]), discoveries(&self.runner));
        let is_timeout =
            |outcome: &Outcome| matches!(outcome, Outcome::Invalid(Invalid::Stopped(Cause::InstructionLimit, _)));
        let (mut outcome, most) =
            (self.runner.attempt(round.trial(&case.ranks), false)?, self.runner.job.settings.limit);
        if is_timeout(&outcome) && round.retries < RETRIES && self.retries < ALL_RETRIES && self.runner.limit < most {
            let limit = std::mem::replace(&mut self.runner.limit, most);
            outcome = self.runner.attempt(round.trial(&case.ranks), false)?;
            let was_worth_it = discoveries(&self.runner) > known || matches!(outcome, Outcome::Differ(_));
            let needed = self.runner.last[0].as_ref().filter(|_| was_worth_it).map(|run| 2 * run.instructions);
            self.retries += u32::from(!was_worth_it);
            (self.runner.limit, round.retries) =
                (needed.unwrap_or(limit).min(most), round.retries + u32::from(!was_worth_it));
        }
        round.attempts += 1;
        if is_timeout(&outcome) {
            round.generator.note_timeout();
            round.wasted += TIMEOUT_WEIGHT;
        }
        match outcome {
            Outcome::Differ(difference) => return Ok(Some((case.ranks, difference))),
            Outcome::Agree => (round.valid, self.tally.valid) = (round.valid + 1, self.tally.valid + 1),
            Outcome::Invalid(invalid) => {
                round.wasted += 1;
                round.generator.note_discard();
                self.tally.discard(invalid);
                return Ok(None);
            }
        }
        if discoveries(&self.runner) > known || round.generator.is_starved() {
            round.generator.keep(&case);
        }
        Ok(None)
    }

    /// The original's addresses of what either side touched in the last case.
    fn touched(&self) -> BTreeSet<u32> {
        let [theirs, ours] = self
            .runner
            .last
            .each_ref()
            .map(|run| run.iter().flat_map(|run| &run.effects.touches).map(|touch| touch.address));
        theirs.chain(ours.map(|address| self.runner.job.unit.to_original.address(address))).collect()
    }

    /// Shrinks a failing case, and says it in the source's names.
    fn explain(
        &mut self,
        round: &Round,
        ranks: Vec<i128>,
        mut difference: Difference,
        is_real: bool,
    ) -> Result<Failure, Error> {
        self.tally.valid += u64::from(!is_real);
        self.merge_coverage();
        let (deadline, first) = (self.runner.work + SHRINKING_WORK, ranks.clone());
        let Case { ranks, .. } = shrink(Case { start: 0, ranks }, &round.space.limits, &mut |case| {
            if self.runner.work > deadline {
                return Ok(None);
            }
            let Outcome::Differ(found) = self.runner.attempt(round.trial(&case.ranks), false)? else {
                return Ok(Some(false));
            };
            difference = found;
            Ok(Some(true))
        })?;
        self.runner.attempt(round.trial(&ranks), is_real && ranks == first)?;
        let touched = self.touched();
        let matters = |(leaf, rank): &(&Leaf, &i128)| match (leaf.home, leaf.choices.get(**rank as usize)) {
            (_, Some(choice)) if choice.text.is_none() => false,
            (Home::Memory(_), _) => leaf.addresses().is_some_and(|addresses| touched.range(addresses).next().is_some()),
            (Home::Register { .. }, _) => **rank != 0,
            (Home::Argument { .. }, _) => true,
        };
        let describe = |(leaf, &rank): (&Leaf, &i128)| {
            let pointer = leaf.choices.get(rank as usize).and_then(|choice| choice.text.clone());
            (
                leaf.name.clone(),
                pointer
                    .map_or_else(|| serde_json::from_str(&leaf.value(rank).to_json()).unwrap_or_default(), Into::into),
            )
        };
        let inputs = round.inputs.leaves.iter().zip(&ranks).filter(matters).map(describe).collect();
        Ok(Failure { inputs, difference, frame: round.start.frame, is_real })
    }

    fn report(mut self, failure: Option<Failure>) -> Result<(FunctionReport, Used), Error> {
        self.merge_coverage();
        self.runner.bench.reset()?;
        let (job, [theirs, ours]) = (self.runner.job, &self.reached);
        let branches = own_branches(&self.runner.bench.machines[0], job.original, theirs);
        let has_strayed =
            self.runner.strayed.iter().any(|(run, way)| theirs.runs.get(run).is_none_or(|ways| ways & way == 0));
        let verdict = match failure {
            Some(failure) => Verdict::Differs { counterexample: Box::new(failure) },
            None => self.tally.verdict(job, &branches, has_strayed, self.runner.unpaired.as_deref()),
        };
        let ran = ours.runs.iter().filter(|(_, ways)| **ways != 0).map(|(&(address, _), _)| address);
        let used = Used {
            functions: ran
                .chain([job.piece.addresses.start])
                .filter_map(|address| job.unit.image.index_at(address))
                .collect(),
            data: std::mem::take(&mut self.runner.usage.pieces),
            variables: self.runner.usage.variables.keys().copied().collect(),
        };
        let report = FunctionReport {
            notes: if matches!(verdict, Verdict::Agrees) { self.tally.notes() } else { Vec::new() },
            cases: self.tally.valid,
            captured: self.tally.captured,
            discarded: self.tally.discarded,
            branches: branches.ways,
            branches_reached: branches.reached,
            unreached: branches.unreached.iter().map(ToString::to_string).collect(),
            ..FunctionReport::new(&job.piece.name, job.unit.overlay.clone(), verdict)
        };
        Ok((report, used))
    }
}
