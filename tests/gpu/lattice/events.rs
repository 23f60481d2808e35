//! Events and rules, as SBML defines them, and timed events on a lattice.

use lanework::cluster::on_threads;
use lanework::lattice::files::Run;
use lanework::lattice::{Counts, Pass};

use super::mathml::math;
use super::runs::assert_same_files;
use super::*;
use crate::support::narrow_gpu;

fn holding(tag: &str, attributes: &str, formula: &str) -> String {
    format!("<{tag} {attributes}><math>{}</math></{tag}>", math(formula))
}

/// `options` are words such as `delay=2`.
fn event(trigger: &str, options: &str, assignments: &[(&str, &str)]) -> String {
    let option = |name: &str| options.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    let [starts, stays, uses] = ["initial", "persistent", "early"].map(|name| option(name).unwrap_or("true"));
    let further = ["delay", "priority"].map(|tag| option(tag).map(|value| holding(tag, "", value)).unwrap_or_default());
    let assignments =
        assignments.iter().map(|(id, value)| holding("eventAssignment", &format!("variable='{id}'"), value));
    format!(
        "<event useValuesFromTriggerTime='{uses}'>{}{}<listOfEventAssignments>{}</listOfEventAssignments></event>",
        holding("trigger", &format!("initialValue='{starts}' persistent='{stays}'"), trigger),
        further.concat(),
        assignments.collect::<String>()
    )
}

/// Its unit of time is a minute. The species are amounts that start at 0.
fn document(species: &[&str], more_species: &str, rest: &str) -> String {
    let amount =
        |id: &&str| format!("<species id='{id}' compartment='cell' initialAmount='0' hasOnlySubstanceUnits='true'/>");
    format!(
        "<sbml level='3' version='1'><model substanceUnits='item' timeUnits='minute'><listOfUnitDefinitions>\
         <unitDefinition id='minute'><listOfUnits><unit kind='second' multiplier='60'/></listOfUnits></unitDefinition>\
         </listOfUnitDefinitions><listOfCompartments><compartment id='cell' size='2'/></listOfCompartments>\
         <listOfSpecies>{}{more_species}</listOfSpecies>{rest}</model></sbml>",
        species.iter().map(amount).collect::<String>()
    )
}

fn column(samples: &[Counts], species: usize) -> Vec<u32> {
    samples.iter().map(|counts| counts.totals(0).unwrap()[species]).collect()
}

#[test]
fn events_follow_the_specification() {
    let species =
        ["Clock", "Start", "Never", "Early", "Late", "Kept", "Order", "P", "Q", "Waves", "Chain", "Coin", "Part"];
    let window = "(and (geq time 0.1) (lt time 0.25))";
    let events = [
        event("(eq time next)", "", &[("Clock", "(plus Clock 1)"), ("next", "(divide (plus Clock 2) 10)")]),
        event("(geq time 0)", "initial=false", &[("Start", "7"), ("P", "1"), ("Q", "2")]),
        event("(geq time 0)", "", &[("Never", "1")]),
        event("(gt time 0.15)", "delay=0.2", &[("Early", "Clock")]),
        event("(gt time 0.15)", "delay=0.2 early=false", &[("Late", "Clock")]),
        event(window, "delay=0.25 persistent=false", &[("Never", "2")]),
        event(window, "delay=0.25", &[("Kept", "1")]),
        // These append their digits, and the first to happen cancels the last.
        event("(geq time 0.3)", "priority=1 early=false", &[("Order", "(plus (times Order 10) 1)")]),
        event("(geq time 0.3)", "priority=Clock early=false", &[("Order", "(plus (times Order 10) 2)")]),
        event("(geq time 0.3)", "priority=7 early=false", &[("Order", "(plus (times Order 10) 3)")]),
        event("(and (geq time 0.3) (eq Order 0))", "priority=0 persistent=false", &[("Never", "3")]),
        event("(geq time 0.8)", "", &[("P", "Q"), ("Q", "P")]),
        // It turns true at 0.005 and every 0.06 after, so several wait at once.
        event(
            "(gt (sin (divide time 0.009549296585513721)) 0.5)",
            "delay=0.2 early=false",
            &[("Waves", "(plus Waves 1)")],
        ),
        event("(eq Kept 1)", "", &[("Chain", "5")]),
        event("(geq time 0.5)", "priority=1", &[("Coin", "0")]),
        event("(geq time 0.5)", "priority=1", &[("Coin", "1"), ("Part", "2.25")]),
    ];
    let rest = format!(
        "<listOfParameters><parameter id='next' value='0.1'/></listOfParameters><listOfEvents>{}</listOfEvents>",
        events.concat()
    );
    let model = from_text(&document(&species, "", &rest));
    let mut simulation = start(&model, 1);
    let samples = [vec![simulation.counts().unwrap()], simulation.sample(6.0, 8).unwrap()].concat();
    let expected = [
        [0, 1, 2, 3, 4, 5, 6, 7, 8],
        [7; 9],
        [0; 9],
        [0, 0, 0, 0, 1, 1, 1, 1, 1],
        [0, 0, 0, 0, 3, 3, 3, 3, 3],
        [0, 0, 0, 0, 1, 1, 1, 1, 1],
        [0, 0, 0, 321, 321, 321, 321, 321, 321],
        [1, 1, 1, 1, 1, 1, 1, 1, 2],
        [2, 2, 2, 2, 2, 2, 2, 2, 1],
        [0, 0, 0, 2, 4, 5, 7, 9, 10],
        [0, 0, 0, 0, 5, 5, 5, 5, 5],
    ];
    expected.iter().enumerate().for_each(|(index, row)| assert_eq!(column(&samples, index), row, "{}", species[index]));

    let mut many = after(&model, 64, 30.0);
    assert_mean(&totals(&mut many, 11), 0.5, 0.25);
    assert_mean(&totals(&mut many, 12), 2.25, 0.1875);
}

/// A cell that grows, makes X at a rate that an inducer sets, and sends each fifth X on after a delay.
fn growing() -> String {
    let concentrations = "<species id='Inducer' compartment='cell' initialConcentration='1' boundaryCondition='true'/>\
        <species id='Filler' compartment='cell'/><species id='Dilute' compartment='cell'/>";
    let rules = [
        ("Twice", "(times 2 total)"),
        ("total", "(plus X Sent)"),
        ("cell", "(times 2 (plus 1 time))"),
        ("Filler", "(root (degree 3) 27000)"),
    ];
    let rules = rules.map(|(id, value)| holding("assignmentRule", &format!("variable='{id}'"), value)).concat();
    let starts = [("Dilute", "(times k cell)"), ("k", "(log (logbase 2) 32)")];
    let starts = starts.map(|(id, value)| holding("initialAssignment", &format!("symbol='{id}'"), value)).concat();
    let law = holding("kineticLaw", "", "(piecewise (piece 0 (lt Inducer 1e-9)) (otherwise (times k Inducer)))");
    let events = [
        event("(geq time 1)", "", &[("Inducer", "3")]),
        event("(geq X 5)", "", &[("X", "0"), ("Sent", "(plus Sent 5)")]),
        event("(geq X 4)", "delay=0.7 early=false", &[("Arrived", "(plus Arrived 1)")]),
    ];
    let rest = format!(
        "<listOfParameters><parameter id='k'/><parameter id='total'/></listOfParameters><listOfRules>{rules}</listOfRules>\
         <listOfInitialAssignments>{starts}</listOfInitialAssignments><listOfReactions><reaction id='r' reversible='false'>\
         <listOfProducts><speciesReference species='X'/></listOfProducts>{law}</reaction></listOfReactions>\
         <listOfEvents>{}</listOfEvents>",
        events.concat()
    );
    document(&["X", "Sent", "Arrived", "Twice"], concentrations, &rest)
}

#[test]
fn rules_and_initial_assignments_hold_while_a_compartment_grows() {
    let mut simulation = start(&from_text(&growing()), 300);
    assert_eq!(simulation.counts().unwrap().totals(0).unwrap(), [0, 0, 0, 0, 2, 60, 20]);
    simulation.advance(120.0).unwrap();
    assert_eq!(simulation.counts().unwrap().totals(0).unwrap()[4..], [12, 180, 20]);
    // The inducer's amount is 2 and then 12, in a volume of 2 (1 + t).
    let made = Vec::from_iter(totals(&mut simulation, 3).iter().map(|twice| twice / 2.0));
    assert_distribution(&made, &poisson(5.0 * 2.0_f64.ln() + 30.0 * 1.5_f64.ln()));
}

#[test]
fn a_run_with_waiting_events_is_the_same_when_resumed_in_cohorts_on_ranks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.xml");
    std::fs::write(&path, growing()).unwrap();
    let run = |results| Run::new(&path, folder.path().join(results)).seed(5).replicates(7).interval(20.0);
    run("whole").duration(160.0).plan().unwrap().execute(gpu()).unwrap();
    run("resumed").duration(80.0).plan().unwrap().execute(gpu()).unwrap();
    on_threads(2, |cluster| run("resumed").duration(160.0).resume(true).plan()?.execute_on(cluster, narrow_gpu()))
        .unwrap();
    assert_same_files(folder.path(), "whole", "resumed");
}

#[test]
fn a_step_that_an_event_cuts_is_finished_before_a_cancellation() {
    let model = from_text(
        r#"
        lattice = { size = [2, 2, 2], spacing = "1 um" }
        run.timestep = "0.125 s"
        parameters.decay = "0 /s"
        species.A.count = 4000
        reaction = [{ equation = "A ->", rate = "decay" }]
        event = [{ at = "0.05 s", set = { decay = "0.5 /s" } }]"#,
    );
    let mut simulation = super::hooks::cancelling_once().start(gpu(), &model).unwrap();
    assert!(simulation.advance(1.0).is_err());
    assert_eq!(simulation.time(), 0.125);
    simulation.advance(0.875).unwrap();
    assert_eq!(simulation.counts().unwrap(), after(&model, 1, 1.0).counts().unwrap());
}

#[test]
fn a_pulse_on_a_lattice_changes_rates_and_held_concentrations_on_time() {
    let model = from_text(
        r#"
        lattice = { size = [8, 8, 8], spacing = "1 um" }
        run.timestep = "0.1 s"
        parameters = { inducer = "0 /um^3", decay = "0 /s", twice = "2 * decay" }
        species = { I = {}, A.count = 4000 }
        hold = [{ species = "I", regions = "outside", concentration = "inducer" }]
        reaction = [{ equation = "A ->", rate = "twice" }]
        event = [
            { at = ["0.3 s", "2 s"], set = { inducer = "inducer + 2 /um^3", decay = "0.5 /s" } },
            { at = "0.8 s", set = { inducer = 0, decay = 0 } },
        ]"#,
    );
    let (folder, mut simulation) = (tempfile::tempdir().unwrap(), start(&model, 1));
    let path = folder.path().join("state");
    let mut samples = simulation.sample(0.1, 5).unwrap();
    simulation.save(&path).unwrap();
    samples.extend(simulation.sample(0.1, 5).unwrap());
    for (count, step) in column(&samples, 0).into_iter().zip(1..) {
        let expected = if (4..=8).contains(&step) { 1024.0 } else { 0.0 };
        assert_mean(&[count.into()], expected, expected);
    }
    let (left, chance) = (column(&samples, 1), (-0.5_f64).exp());
    assert!(left[2] == 4000 && left[3] < 4000 && left[7] < left[6] && left[9] == left[7], "{left:?}");
    assert_mean(&[left[9].into()], 4000.0 * chance, 4000.0 * chance * (1.0 - chance));

    // A checkpoint goes back into the pulse, and neither one call nor single passes change the trajectory.
    simulation.restore(&path).unwrap();
    assert_eq!(simulation.sample(0.1, 5).unwrap(), samples[5..]);
    assert_eq!(after(&model, 1, 1.0).counts().unwrap(), samples[9]);
    let (mut by_passes, mut rec) = (start(&model, 1), gpu().record());
    (0..6).for_each(|_| by_passes.record(&mut rec, Pass::Reactions).unwrap());
    rec.submit().unwrap();
    assert_eq!(by_passes.counts().unwrap(), samples[5]);
}

/// Model 003-04 of the stochastic test suite. Its 31 states allow the whole distribution, where the suite has two moments.
#[test]
fn dimers_that_an_event_resets_follow_their_master_equation() {
    let model = from_text(
        "species = { P.count = 100, P2 = {} }\n\
         reaction = [{ equation = '2 P <-> P2', rate = '0.0005 /s', reverse_rate = '0.01 /s' }]\n\
         event = [{ when = 'P2 > 30', set = { P = 100, P2 = 0 } }]",
    );
    let (mut chances, step) = ([0.0; 31], 1e-3);
    chances[0] = 1.0;
    for _ in 0..15_000 {
        for (dimers, chance) in chances.into_iter().enumerate() {
            let monomers = 100.0 - 2.0 * dimers as f64;
            let [joins, splits] =
                [0.0005 * monomers * (monomers - 1.0), 0.01 * dimers as f64].map(|rate| rate * step * chance);
            chances[dimers] -= joins + splits;
            chances[(dimers + 1) % 31] += joins;
            chances[dimers.saturating_sub(1)] += splits;
        }
    }
    assert_distribution(&totals(&mut after(&model, 2000, 15.0), 1), &chances);
}

/// The step is 1 s, and each pulse leaves a particle with a chance of 1/e.
#[test]
fn a_pulse_within_one_step_or_across_two_has_its_true_dose() {
    for (from, to, rate) in [(2.2, 2.7, 2.0), (2.0, 2.000_01, 1e5), (1.9, 3.15, 0.8)] {
        let model = from_text(&format!(
            "lattice = {{ size = [8, 8, 8], spacing = '1 um' }}\nrun.timestep = '1 s'\nparameters.k = '0 /s'\n\
             species.A.count = 8000\nreaction = [{{ equation = 'A ->', rate = 'k' }}]\n\
             event = [{{ at = '{from} s', set.k = '{rate} /s' }}, {{ at = '{to} s', set.k = 0 }}]"
        ));
        let (mut simulation, chance) = (after(&model, 1, 5.0), (-1_f64).exp());
        assert_mean(&totals(&mut simulation, 0), 8000.0 * chance, 8000.0 * chance * (1.0 - chance));
        assert!((simulation.time() - 5.0).abs() < 1e-12);
        assert_eq!(start(&model, 1).sample(1.0, 5).unwrap()[4], simulation.counts().unwrap());
    }
}
