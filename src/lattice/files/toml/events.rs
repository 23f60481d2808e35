//! An `[[event]]`. A well-mixed model runs it on the device. On a lattice it becomes a change of the model at a set time.

use std::collections::BTreeMap;

use super::super::units::{CONCENTRATION, TIME};
use super::field::Field;
use crate::Result;
use crate::error::check_limit;
use crate::lattice::law::{Event, Formula, Kind, Leaf, MOST_EVENTS, Operation, Target};
use crate::lattice::schedule::{Change, HeldChange};
use crate::lattice::{Model, check_not_negative};

/// The parts of formulas that a lattice's events may work out, over all their times.
const MOST_EVALUATED: u64 = 1 << 24;

/// The rates and held concentrations of a lattice that follow parameters which events set.
#[derive(Default)]
pub(super) struct Changing<'a> {
    rates: Vec<(usize, Formula, Field<'a>)>,
    held: BTreeMap<(u8, u32), (Formula, Field<'a>)>,
}

impl<'a> Changing<'a> {
    /// Gives the model a variable for each parameter that events set.
    pub(super) fn new(model: &mut Model, root: Field<'a>) -> Result<Self> {
        for name in &root.scope().variables {
            let field = root.need("parameters")?.need(name)?;
            let value = field.locate(root.scope().parameter(name, 0))?.formula.number();
            let changes = || field.fault(format_args!("an event sets `{name}`, so it must start as a constant"));
            model.kinetics.add_variable(value.ok_or_else(changes)?);
        }
        Ok(Self::default())
    }

    /// Notes the rate of the reaction that is added next, and returns it at the start.
    pub(super) fn rate(&mut self, model: &mut Model, rate: &Formula, field: Field<'a>) -> Result<f64> {
        if rate.number().is_none() {
            self.rates.push((model.reactions.len(), rate.clone(), field));
        }
        at_start(model, rate, field)
    }

    /// Notes the concentration at which a species is held in a region, and returns it at the start.
    pub(super) fn hold(&mut self, model: &mut Model, key: (u8, u32), molar: &Formula, field: Field<'a>) -> Result<f64> {
        self.held.remove(&key);
        if molar.number().is_none() {
            self.held.insert(key, (molar.clone(), field));
        }
        at_start(model, molar, field)
    }
}

fn at_start(model: &mut Model, formula: &Formula, field: Field<'_>) -> Result<f64> {
    if let Some(number) = formula.number() {
        return Ok(number);
    }
    field.locate(model.kinetics.admit(formula))?;
    value_of(formula, &model.kinetics.variables, field)
}

/// A formula on a lattice, given the variables.
fn value_of(formula: &Formula, variables: &[f64], field: Field<'_>) -> Result<f64> {
    let known =
        |leaf| if let Leaf::Variable(variable) = leaf { Some(variables[variable as usize].into()) } else { None };
    let uses_state = formula.leaves().any(|leaf| matches!(leaf, Leaf::Count(_) | Leaf::Time));
    formula.substitute(known).number().filter(|_| !uses_state).ok_or_else(|| {
        field.fault("on a lattice, a formula of species or of the time is not supported; an event can set a parameter")
    })
}

pub(super) fn add<'a>(model: &mut Model, changing: Changing<'a>, tables: &[Field<'a>]) -> Result<()> {
    for table in tables {
        table.with_keys(&["name", "at", "when", "delay", "priority", "set"])?.need("set")?;
        if table.get("at").is_some() == table.get("when").is_some() {
            return Err(table.fault("an event has either `at`, with its times, or `when`, with a condition"));
        }
    }
    match model.lattice {
        Some(_) => schedule(model, changing, tables),
        None => tables.iter().zip(1..).try_for_each(|(&table, number)| add_well_mixed(model, table, number)),
    }
}

fn times(table: Field<'_>) -> Result<Vec<f64>> {
    table.items_of("at").iter().map(|time| time.quantity(TIME)).collect()
}

/// What one key of `set` assigns.
fn assignment(setting: Field<'_>) -> Result<(Target, Formula)> {
    let (scope, name, value) = (setting.scope(), setting.name, setting.formula()?);
    let own = setting.locate(scope.value_of(name, 0))?;
    let target = match *own.formula.kind() {
        Kind::Leaf(Leaf::Count(species)) => Target::Count(species),
        Kind::Leaf(Leaf::Variable(variable)) => Target::Variable(variable),
        _ => return Err(setting.fault(format_args!("`{name}` is not a parameter or a species"))),
    };
    match target {
        _ if value.has(own.dimension.unwrap_or_default()) => Ok((target, value.formula)),
        Target::Count(_) if value.has(CONCENTRATION.unit().1) => {
            Ok((target, value.formula * setting.locate(scope.volume())?))
        }
        _ => Err(setting.fault(format_args!(
            "`{name}` has {}, but its new value has {}",
            own.describe(),
            value.describe()
        ))),
    }
}

fn add_well_mixed(model: &mut Model, table: Field<'_>, number: usize) -> Result<()> {
    let reached = |seconds| Formula::from(seconds).with(Operation::AtMost, Formula::leaf(Leaf::Time));
    let condition = table.optional("when", |when| {
        let condition = Some(when.formula()?.formula).filter(|condition| condition.facts().is_truth);
        condition.ok_or_else(|| when.fault("`when` must be a condition, such as \"A > 100\""))
    })?;
    let priority = table.optional("priority", |priority| {
        let value = priority.formula()?;
        if value.is_pure() { Ok(value.formula) } else { Err(priority.fault("a `priority` has no unit")) }
    })?;
    let event = Event {
        name: table.optional("name", |name| name.text())?.map_or_else(|| format!("event {number}"), str::to_owned),
        trigger: 0.0.into(),
        starts_true: false,
        is_persistent: true,
        uses_trigger_values: false,
        delay: table.optional("delay", |delay| delay.changing(TIME))?,
        priority,
        assignments: table.entries_of("set")?.into_iter().map(assignment).collect::<Result<_>>()?,
    };
    let mut triggers = times(table)?.into_iter().map(reached).chain(condition);
    triggers.try_for_each(|trigger| table.locate(model.kinetics.add_event(Event { trigger, ..event.clone() })))
}

fn schedule<'a>(model: &mut Model, changing: Changing<'a>, tables: &[Field<'a>]) -> Result<()> {
    let (mut timed, mut settings) = (Vec::new(), Vec::new());
    for table in tables {
        if let Some(key) = ["when", "delay", "priority"].into_iter().find_map(|key| table.get(key)) {
            return Err(key.fault(format_args!(
                "`{}` is not supported on a lattice, where events happen `at` set times",
                key.name
            )));
        }
        let mut own = Vec::new();
        for setting in table.entries_of("set")? {
            if model.species.find(setting.name).is_ok() {
                return Err(setting.fault(
                    "on a lattice, setting a species is not supported; set a parameter that a `hold` or a `rate` uses",
                ));
            }
            if let (Target::Variable(variable), value) = assignment(setting)? {
                setting.locate(model.kinetics.admit(&value))?;
                own.push((variable as usize, value, setting));
            }
        }
        timed.extend(times(*table)?.into_iter().map(|seconds| (seconds, settings.len())));
        settings.push(own);
        table.locate(check_limit("events in a model", timed.len() as u64, MOST_EVENTS))?;
        let what = "events times the parts of the formulas that they affect";
        table.locate(check_limit(what, timed.len() as u64 * model.kinetics.parts as u64, MOST_EVALUATED))?;
    }
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut variables, mut means) = (std::mem::take(&mut model.kinetics.variables), model.held.clone());
    for simultaneous in timed.chunk_by(|a, b| a.0 == b.0) {
        for &(_, event) in simultaneous {
            // All of an event's values are worked out before any is set.
            let mut values = Vec::new();
            for (variable, value, field) in &settings[event] {
                values.push((*variable, value_of(value, &variables, *field)?));
            }
            for (variable, value) in values {
                variables[variable] = value;
            }
        }
        let mut change = Change { seconds: simultaneous[0].0, rates: Vec::new(), held: Vec::new() };
        for (reaction, formula, field) in &changing.rates {
            let what = format_args!("the rate at {:?} s", change.seconds);
            let rate = field.locate(check_not_negative(what, value_of(formula, &variables, *field)?))?;
            change.rates.push((*reaction, rate));
        }
        for (&key, (formula, field)) in &changing.held {
            let after = field.locate(model.held_mean(key, value_of(formula, &variables, *field)?))?;
            change.held.push(HeldChange { key, before: means.insert(key, after).unwrap_or(0.0), after });
        }
        model.schedule.changes.push(change);
    }
    Ok(())
}
