//! Checking the text of a [`CustomKernel`](crate::CustomKernel), and turning it into lines of `gpu/custom`.
//!
//! The text is first validated among stubs of what it may call, in which `T` and `Real` are opaque structs. So an error
//! speaks of the user's names alone, nothing private can be called, and `a + b` is refused where it would add up the
//! words of a software `f64`.

use std::collections::{HashMap, HashSet};

use super::aliases;
use super::assemble::{Line, Origin};
use super::mistakes::{check_is_plain_code, check_runs_alone, explain};
use super::user::{PREFIX, Renamer, declared_names, without_comments};
use super::validate::validate;
use super::{Target, Variant};
use crate::{Error, Result};

/// The functions of every number, after the prefix `t_` or `real_`. `N` is its type.
const OF_NUMBERS: [&str; 16] = [
    "zero() -> N",
    "one() -> N",
    "add(a: N, b: N) -> N",
    "sub(a: N, b: N) -> N",
    "mul(a: N, b: N) -> N",
    "div(a: N, b: N) -> N",
    "fma(a: N, b: N, c: N) -> N",
    "neg(a: N) -> N",
    "conj(a: N) -> N",
    "scale(factor: Real, a: N) -> N",
    "re(a: N) -> Real",
    "im(a: N) -> Real",
    "from_parts(re: Real, im: Real) -> N",
    "select(otherwise: N, chosen: N, condition: bool) -> N",
    "is_zero(a: N) -> bool",
    "is_finite(a: N) -> bool",
];

/// The further functions of `Real`.
const OF_REALS: [&str; 9] = [
    "abs(a: N) -> N",
    "sqrt(a: N) -> N",
    "min(a: N, b: N) -> N",
    "max(a: N, b: N) -> N",
    "less(a: N, b: N) -> bool",
    "equal(a: N, b: N) -> bool",
    "from_f32(value: f32) -> N",
    "from_i32(value: i32) -> N",
    "to_f32(a: N) -> f32",
];

const TYPES: [&str; 5] = ["T", "Real", "u32", "i32", "f32"];

/// The types, and the parameters that every launch has.
const RESERVED: [&str; 7] = ["T", "Real", "groups", "grid_width", "grid_height", "first_group", "steps_gap"];

/// WebGPU promises eight storage bindings, and `gpu/check_loops` may take one.
const MOST_ARRAYS: usize = 7;

/// So many of any type fit in a launch's slot beside the most arrays.
const MOST_PARAMETER_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Parameter,
    Read,
    Write,
}

/// A line such as `#read x: T`.
struct Directive {
    role: Role,
    name: String,
    wgsl_type: String,
    origin: Origin,
}

impl Directive {
    fn parse(text: &str, origin: Origin) -> Result<Self, String> {
        let (keyword, declaration) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let role = match keyword {
            "param" => Role::Parameter,
            "read" => Role::Read,
            "write" => Role::Write,
            _ => return Err(format!("there is no `#{keyword}`; the directives are #param, #read and #write")),
        };
        let (name, wgsl_type) = declaration.split_once(':').ok_or(format!("it is written `#{keyword} name: type`"))?;
        let (name, wgsl_type) = (name.trim(), wgsl_type.trim().trim_end_matches(';').trim_end());
        if !TYPES.contains(&wgsl_type) {
            return Err(format!("`{wgsl_type}` is not one of the types {}", TYPES.join(", ")));
        }
        let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_word || naga::front::wgsl::parse_str(&format!("struct Named {{ {name}: u32 }}")).is_err() {
            return Err(format!("`{name}` cannot be a name"));
        }
        Ok(Self { role, name: name.into(), wgsl_type: wgsl_type.into(), origin })
    }

    /// Its name, and those that it takes among the launch's parameters.
    fn names(&self) -> Vec<String> {
        let endings: &[_] = if self.role == Role::Parameter { &["", "_gap"] } else { &["", "_base", "_len", "_step"] };
        endings.iter().map(|ending| format!("{}{ending}", self.name)).collect()
    }

    /// The room that it takes among the parameters. A number of a slot's type follows a gap.
    fn parameter_bytes(&self) -> usize {
        match (self.role, self.wgsl_type.as_str()) {
            (Role::Parameter, "T" | "Real") => 32,
            (Role::Parameter, _) => 4,
            _ => 0,
        }
    }

    /// An array's functions as the user sees them, each with a signature and a body that keeps it within the view.
    fn accessors(&self) -> Vec<(String, String)> {
        let Self { name, wgsl_type, .. } = self;
        let len = (format!("{name}_len() -> u32"), format!("return {name}_len();"));
        let at = (
            format!("{name}_at(index: u32) -> {wgsl_type}"),
            format!("var value: {wgsl_type}; if index < {name}_len() {{ value = {name}_at(index); }} return value;"),
        );
        let set = (
            format!("{name}_set(index: u32, value: {wgsl_type})"),
            format!("if index < {name}_len() {{ {name}_set(index, value); }}"),
        );
        match self.role {
            Role::Parameter => Vec::new(),
            Role::Read => vec![len, at],
            Role::Write => vec![len, at, set],
        }
    }

    fn as_line(&self) -> Line {
        let keyword = match self.role {
            Role::Parameter => "param",
            Role::Read => "read",
            Role::Write => "write",
        };
        (format!("#{keyword} {}: {}", self.name, self.wgsl_type), self.origin)
    }
}

/// The lines that take the place of `#generated` in `gpu/custom`.
pub(super) fn lines(text: &str, variant: &Variant, target: &Target) -> Result<Vec<Line>> {
    let (mut directives, mut code) = (Vec::new(), Vec::new());
    for (line, origin) in without_comments(text, Origin::Custom, variant)? {
        match line.trim().strip_prefix('#') {
            Some(rest) => directives.push(Directive::parse(rest, origin).map_err(|why| origin.error(variant, why))?),
            None => code.push((line, origin)),
        }
    }
    check_directives(&directives, variant)?;
    let mut names = declared_names(&code);
    check_is_plain_code(&code, &names, variant)?;
    check_runs_alone(&code, &names, variant)?;
    check_among_stubs(&directives, &code, variant, target)?;

    let mut lines = Vec::from_iter(directives.iter().map(Directive::as_line));
    for directive in &directives {
        for (signature, body) in directive.accessors() {
            lines.push((format!("fn {PREFIX}{signature} {{ {body} }}"), directive.origin));
            names.extend(signature.split('(').next().map(str::to_owned));
        }
    }
    let mut renamer = Renamer::new(names);
    lines.extend(code.iter().map(|(line, origin)| (renamer.rename(line), *origin)));
    Ok(lines)
}

fn check_directives(directives: &[Directive], variant: &Variant) -> Result<()> {
    let (mut taken, mut arrays, mut bytes) = (HashSet::from(RESERVED.map(str::to_owned)), 0, 0);
    for directive in directives {
        let fail = |message: String| Err(directive.origin.error(variant, message));
        let has_our_prefix = ["lanework_", PREFIX].iter().any(|prefix| directive.name.starts_with(prefix));
        if has_our_prefix || !directive.names().into_iter().all(|name| taken.insert(name)) {
            return fail(format!("the name `{}` is taken; choose another", directive.name));
        }
        arrays += usize::from(directive.role != Role::Parameter);
        bytes += directive.parameter_bytes();
        if arrays > MOST_ARRAYS {
            return fail(format!("a kernel has at most {MOST_ARRAYS} arrays"));
        }
        if bytes > MOST_PARAMETER_BYTES {
            return fail(format!(
                "the parameters pass {MOST_PARAMETER_BYTES} bytes, where a T or a Real takes 32; put some in an array"
            ));
        }
    }
    Ok(())
}

/// A function with this signature that does nothing.
fn stub(signature: &str) -> String {
    let result = signature.split_once(" -> ").map(|(_, result)| format!("return {result}();"));
    format!("fn {signature} {{ {} }}", result.unwrap_or_default())
}

/// Declarations of the types, the functions and the parameters that the text may use.
fn stubs(directives: &[Directive], is_real: bool) -> Vec<Line> {
    let mut fixed = vec!["struct T { lanework_bits: array<vec4u, 1> }".to_owned()];
    fixed.extend((!is_real).then(|| "struct Real { lanework_bits: array<vec4u, 1> }".into()));
    for (prefix, number, has_order) in [("t", "T", is_real), ("real", "Real", true)] {
        let ordered = OF_REALS.iter().filter(|it| has_order && (prefix == "real" || !it.contains("32")));
        let signatures = OF_NUMBERS.iter().chain(ordered);
        fixed.extend(signatures.map(|signature| stub(&format!("{prefix}_{}", signature.replace('N', number)))));
    }
    let parameters = directives.iter().filter(|directive| directive.role == Role::Parameter);
    let members = String::from_iter(parameters.map(|it| format!("{}: {}, ", it.name, it.wgsl_type)));
    fixed.push(format!("struct LaneworkParams {{ {members}lanework_invocations: u32 }}"));
    fixed.push("@group(0) @binding(0) var<storage> params: LaneworkParams;".into());

    let mut lines = Vec::from_iter(fixed.into_iter().map(|line| (line, Origin::Prelude)));
    for directive in directives {
        lines.extend(directive.accessors().iter().map(|(signature, _)| (stub(signature), directive.origin)));
    }
    lines
}

fn check_among_stubs(directives: &[Directive], code: &[Line], variant: &Variant, target: &Target) -> Result<()> {
    let is_real = variant.element().is_some_and(|element| element.part.is_none());
    let mut lines = [&stubs(directives, is_real), code].concat();
    if is_real {
        let same = HashMap::from([("Real".to_owned(), "T".to_owned())]);
        lines.iter_mut().for_each(|(line, _)| *line = aliases::rewrite(line, &same));
    }
    // The text must not depend on what only some adapters have.
    let plain = Target { f64: false, int64: false, subgroups: false, ..target.clone() };
    let place_among_vectors = || validate(&with_vectors_for_numbers(&lines), variant, &plain).err();
    let module = validate(&lines, variant, &plain).map_err(|error| explain(error, place_among_vectors))?.module;
    let index = naga::TypeInner::Scalar(naga::Scalar::U32);
    let is_run = |(_, function): (_, &naga::Function)| {
        function.name.as_deref() == Some("run")
            && function.result.is_none()
            && matches!(&function.arguments[..], [only] if module.types[only.ty].inner == index)
    };
    match module.functions.iter().any(is_run) {
        true => Ok(()),
        false => Err(Error::shader("your kernel must define `fn run(index: u32)`")),
    }
}

/// naga gives no place for a product or a comparison of structs. It does for one of Boolean vectors.
fn with_vectors_for_numbers(lines: &[Line]) -> Vec<Line> {
    let replace = |line: &str| match line.strip_suffix(" { lanework_bits: array<vec4u, 1> }") {
        Some(declaration) => format!("{} = vec2<bool>;", declaration.replace("struct", "alias")),
        None => line.replace("@group(0) @binding(0) var<storage>", "var<private>"),
    };
    lines.iter().map(|(line, origin)| (replace(line), *origin)).collect()
}

/// What the portability checks put in place of a user's text.
pub(in crate::gpu) fn stand_in(_: bool) -> String {
    let run = "y_set(index, t_scale(real_from_f32(real_to_f32(real_from_i32(i32(index)))), y_at(index)));";
    format!("#write y: T\nfn user_run(index: u32) {{ {run} }}")
}
