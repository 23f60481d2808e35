//! A well-mixed model as the tables that `shaders/lattice/kinetics.wgsl` reads.
//!
//! All work on formulas is a task, and an agenda is a list of tasks. Each reaction and event has an agenda of the rates and
//! triggers that depend on what it changes. `shaders/lattice/kinetics/tasks.wgsl` and `queue.wgsl` name the words.

use std::collections::HashMap;

use crate::error::check_limit;
use crate::lattice::Model;
use crate::lattice::law::code::{Program, compile};
use crate::lattice::law::{Event, Formula, Leaf, Operation, Target, bounds, gather_factors, wgsl};
use crate::lattice::reaction::{ModelReaction, RateTerm};
use crate::lattice::tables::integer_rate;
use crate::{Error, Result};

const MOST_WORDS: u64 = 1 << 24;

/// Once the tables are this long, further reactions and events update every rate.
const MOST_WORDS_FOR_DEPENDENTS: usize = 1 << 23;

/// A task names its program by a number. Below this it is a program that is written out in WGSL, and from here on it is
/// the program's place in the tables.
const FIRST_WORD: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    MassAction,
    Rate,
    RateCeiling,
    Accept,
    Trigger,
    Delay,
    Priority,
    KeepValue,
    Report,
    SetCount,
    SetVariable,
}

/// The start and the end of a list in the tables.
type List = [u32; 2];

pub(super) struct Network {
    pub(super) words: Vec<u32>,
    /// The WGSL for its formulas.
    pub(super) text: String,
    /// Where the records of the reactions and of the events start, and where the three main agendas are given.
    pub(super) reactions: u32,
    pub(super) events: u32,
    pub(super) agendas: u32,
    /// Whether it has events, reports or laws that depend on time.
    pub(super) is_eventful: bool,
    /// The most loop turns of a formula.
    pub(super) longest: usize,
}

#[derive(Default)]
struct Builder {
    words: Vec<u32>,
    /// Each program with the number of rate laws that have it, and the tasks that do.
    programs: Vec<(Program, usize)>,
    tasks_of_program: Vec<Vec<u32>>,
    program_numbers: HashMap<Program, usize>,
    /// The tasks that keep rates and triggers up to date: all, those that depend on time, and those that read each value.
    watching: Vec<u32>,
    timed: Vec<u32>,
    readers: HashMap<Target, Vec<u32>>,
    everything: List,
    known_dependents: HashMap<Vec<Target>, List>,
}

/// The leaves of the tree of sums: each term of each reaction's rate.
pub(super) fn rate_terms(model: &Model) -> impl Iterator<Item = (&ModelReaction, RateTerm)> {
    model.reactions.iter().flat_map(|reaction| reaction.terms().into_iter().map(move |term| (reaction, term)))
}

impl Network {
    pub(super) fn of(model: &Model, short_code: bool) -> Result<Self> {
        let (mut builder, kinetics) = (Builder { words: vec![0; FIRST_WORD], ..Builder::default() }, &model.kinetics);
        let within = |name: &str, error| Error::invalid(format!("in `{name}`, {error}"));
        let mut when_picked = Vec::new();
        for ((reaction, term), number) in rate_terms(model).zip(0..) {
            let agenda = builder.add_rate(model, reaction, term, number);
            when_picked.push(agenda.map_err(|error| within(&reaction.equation.text, error))?);
        }
        let mut agendas_of_events = Vec::new();
        for (event, number) in kinetics.events.iter().zip(0..) {
            agendas_of_events.push(builder.add_event(event, number).map_err(|error| within(&event.name, error))?);
        }
        let mut reports = Vec::new();
        for (species, particles) in &kinetics.reports {
            let task = builder.formula_task(Kind::Report, *species, particles);
            reports.push(task.map_err(|error| within(&model.species()[*species as usize], error))?);
        }
        builder.everything = builder.list(&builder.watching.clone())?;
        let agendas = [builder.everything, builder.list(&builder.timed.clone())?, builder.list(&reports)?].concat();

        let mut reactions = Vec::new();
        for ((reaction, _), when_picked) in rate_terms(model).zip(when_picked) {
            let mut changes = reaction.equation.changes.clone();
            changes.sort_by_key(|&(_, change)| change > 0);
            let pairs = Vec::from_iter(changes.iter().flat_map(|&(species, change)| [species, change as u32]));
            let dependents =
                builder.dependents(changes.iter().map(|&(species, _)| Target::Count(species)).collect())?;
            reactions.extend([builder.list(&pairs)?, dependents, when_picked].concat());
        }
        let mut events = Vec::new();
        for (event, agendas) in kinetics.events.iter().zip(agendas_of_events) {
            let dependents = builder.dependents(event.assignments.iter().map(|&(target, _)| target).collect())?;
            events.extend(agendas.concat().into_iter().chain(dependents));
            events.extend([event.is_persistent, event.priority.is_some()].map(u32::from));
        }
        let is_eventful = !(events.is_empty() && reports.is_empty() && builder.timed.is_empty());
        let [reactions, events, agendas] =
            [builder.list(&reactions)?[0], builder.list(&events)?[0], builder.list(&agendas)?[0]];
        let (text, longest) = builder.link(short_code)?;
        Ok(Self { words: builder.words, text, reactions, events, agendas, is_eventful, longest })
    }
}

impl Builder {
    fn list(&mut self, words: &[u32]) -> Result<List> {
        let start = self.words.len() as u32;
        self.words.extend(words);
        check_limit("words in the tables of a model's reactions and formulas", self.words.len() as u64, MOST_WORDS)?;
        Ok([start, self.words.len() as u32])
    }

    /// Returns where the task is.
    fn task(&mut self, kind: Kind, subject: u32, table: &[u32]) -> Result<u32> {
        Ok(self.list(&[&[kind as u32, subject, 0, 0], table].concat())?[0])
    }

    fn formula_task(&mut self, kind: Kind, subject: u32, formula: &Formula) -> Result<u32> {
        let (program, table) = compile(formula)?;
        let task = self.task(kind, subject, &table)?;
        let number = *self.program_numbers.entry(program).or_insert_with_key(|program| {
            self.programs.push((program.clone(), 0));
            self.tasks_of_program.push(Vec::new());
            self.programs.len() - 1
        });
        self.programs[number].1 += usize::from(kind == Kind::Rate);
        self.tasks_of_program[number].push(task);
        Ok(task)
    }

    /// Has a task done again whenever one of these leaves changes.
    fn watch(&mut self, task: u32, leaves: impl Iterator<Item = Leaf>) {
        self.watching.push(task);
        for leaf in leaves {
            let tasks = match leaf {
                Leaf::Count(species) => self.readers.entry(Target::Count(species)).or_default(),
                Leaf::Variable(variable) => self.readers.entry(Target::Variable(variable)).or_default(),
                Leaf::Time => &mut self.timed,
                _ => continue,
            };
            if tasks.last() != Some(&task) {
                tasks.push(task);
            }
        }
    }

    /// Returns the agenda that decides whether the reaction fires when it is picked, which is empty if it always does.
    fn add_rate(
        &mut self,
        model: &Model,
        reaction: &ModelReaction,
        RateTerm { weight, reactants }: RateTerm,
        number: u32,
    ) -> Result<List> {
        let Some(law) = &reaction.law else {
            let [mantissa, exponent] = integer_rate(weight * model.frequency(reaction) * model.kinetics.time_unit);
            let task = self.task(Kind::MassAction, number, &[mantissa, exponent, reactants])?;
            self.watch(task, reaction.equation.reactants.iter().map(|&species| Leaf::Count(species)));
            return Ok([0; 2]);
        };
        let law = gather_factors(&(reaction.rate * law));
        let (task, when_picked) = if law.facts().has_time {
            let ceiling = self.formula_task(Kind::RateCeiling, number, &bounds::rate_ceiling(&law))?;
            (ceiling, vec![self.formula_task(Kind::Accept, number, &law)?])
        } else {
            (self.formula_task(Kind::Rate, number, &law)?, Vec::new())
        };
        let used_up = reaction.equation.changes.iter().filter(|&&(_, change)| change < 0);
        self.watch(task, law.leaves().chain(used_up.map(|&(species, _)| Leaf::Count(species))));
        self.list(&when_picked)
    }

    /// Returns its agendas for when it is triggered, when it is due and when it happens.
    fn add_event(&mut self, event: &Event, number: u32) -> Result<[List; 3]> {
        let trigger = self.formula_task(Kind::Trigger, number, &bounds::steady_truth(&event.trigger))?;
        self.watch(trigger, event.trigger.leaves());
        let (mut when_triggered, mut values, mut settings) = (Vec::new(), Vec::new(), Vec::new());
        if let Some(delay) = &event.delay {
            let due = delay.with(Operation::Less, 0.0).select(f64::NAN, Formula::leaf(Leaf::Time) + delay);
            when_triggered.push(self.formula_task(Kind::Delay, number, &due)?);
        }
        for ((target, value), index) in event.assignments.iter().zip(0..) {
            values.push(self.formula_task(Kind::KeepValue, index, value)?);
            settings.push(match *target {
                Target::Count(species) => self.task(Kind::SetCount, species, &[index])?,
                Target::Variable(variable) => self.task(Kind::SetVariable, variable, &[index])?,
            });
        }
        if event.uses_trigger_values {
            when_triggered.append(&mut values);
        }
        let priority = event.priority.clone().unwrap_or(f64::NEG_INFINITY.into());
        let when_due = self.formula_task(Kind::Priority, number, &priority)?;
        Ok([self.list(&when_triggered)?, self.list(&[when_due])?, self.list(&[values, settings].concat())?])
    }

    /// The agenda of the tasks that read any of these values. If that is most tasks, it is the shared list of all of them, so
    /// that a species which nearly every rate uses doesn't give each reaction a long list.
    fn dependents(&mut self, changed: Vec<Target>) -> Result<List> {
        if let Some(&known) = self.known_dependents.get(&changed) {
            return Ok(known);
        }
        let readers = || changed.iter().filter_map(|target| self.readers.get(target));
        let is_most = readers().map(Vec::len).sum::<usize>() > self.watching.len().max(256);
        if is_most || self.words.len() > MOST_WORDS_FOR_DEPENDENTS {
            return Ok(self.everything);
        }
        let mut tasks = Vec::from_iter(readers().flatten().copied());
        tasks.sort();
        tasks.dedup();
        let list = if tasks.len() == self.watching.len() { self.everything } else { self.list(&tasks)? };
        self.known_dependents.insert(changed, list);
        Ok(list)
    }

    /// Gives each task its program. Returns the WGSL, and the most loop turns of a program.
    fn link(&mut self, short_code: bool) -> Result<(String, usize)> {
        let ((text, written_out), mut longest) = (wgsl::generate(&self.programs, short_code), 0);
        let programs = std::mem::take(&mut self.programs).into_iter().zip(std::mem::take(&mut self.tasks_of_program));
        for (((program, _), tasks), number) in programs.zip(written_out) {
            let number = match number {
                Some(number) => number,
                None => self.list(&program.words())?[0],
            };
            for task in tasks {
                self.words[task as usize + 2..][..2].copy_from_slice(&[number, program.loop_turns() as u32]);
            }
            longest = longest.max(program.loop_turns());
        }
        Ok((text, longest))
    }
}
