//! Expanding a kernel's directives into one WGSL module.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::kernel::SLOTS;
use super::user::has_loop;
use super::{Kernel, Target, Variant};
use crate::scalar::Source;
use crate::{Error, Result, WgslType};

/// Every file under `shaders/`, by its path without the extension, in order.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

pub(super) type Line = (String, Origin);

/// Where a line of the assembled text came from.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Prelude,
    File(&'static str, usize),
    Declaration(&'static str, usize),
    /// A line of the user's functions.
    Functions(usize),
    /// A line of the text that the host generated.
    Generated(usize),
    /// A line of the user's own kernel.
    Custom(usize),
}

impl Origin {
    pub(super) fn is_users(self) -> bool {
        matches!(self, Self::Declaration(..) | Self::Functions(_) | Self::Custom(_))
    }

    /// Whether the line's `T`, `Real` and other aliases are lanework's. A user's functions have types of their own.
    pub(super) fn uses_our_aliases(self) -> bool {
        !matches!(self, Self::Declaration(..) | Self::Functions(_))
    }

    pub(super) fn error(self, variant: &Variant, message: impl std::fmt::Display) -> Error {
        Error::shader(match self {
            Self::Prelude => format!("the prelude of {variant}: {message}"),
            Self::File(path, line) => format!("{path}.wgsl, line {line}: {message} (in {variant})"),
            Self::Declaration(name, line) => format!("the declaration of {name}, line {line}: {message}"),
            Self::Generated(line) => format!("the generated text of {variant}, line {line}: {message}"),
            Self::Functions(line) => format!("your WGSL, line {line}: {message}"),
            Self::Custom(line) => format!("your kernel, line {line}: {message}"),
        })
    }
}

/// A `#param` or an array, as its directive gave it.
pub(super) struct Declared {
    pub(super) name: String,
    /// As the shader spells it.
    pub(super) wgsl_type: String,
    /// The type in the slot that `wgsl_type` names, if it names one.
    pub(super) slot: Option<WgslType>,
    /// Whether the binding is an array of 16-byte packs.
    pub(super) packed: bool,
    /// The bindings that an array takes.
    pub(super) segments: usize,
}

#[derive(Default)]
pub(super) struct Assembly {
    pub(super) lines: Vec<Line>,
    pub(super) parameters: Vec<Declared>,
    pub(super) arrays: Vec<Declared>,
    pub(super) files: BTreeSet<&'static str>,
}

/// `$names` and their values. Later entries win.
type Scope = Vec<(String, String)>;

struct Assembler<'a> {
    variant: &'a Variant,
    /// What takes the place of `#generated`.
    generated: &'a [Line],
    target: &'a Target,
    globals: Scope,
    slots: Vec<(&'static str, WgslType)>,
    constants: Vec<(String, u32)>,
    enables: BTreeSet<String>,
    expanded: HashSet<String>,
    /// The user's functions that the kernel calls.
    signatures: Vec<String>,
    output: Assembly,
}

pub(super) fn assemble(variant: &Variant, generated: &[Line], target: &Target) -> Result<Assembly> {
    let kernel = variant.kernel;
    let mut slots: Vec<_> = SLOTS.into_iter().zip(variant.types.into_iter().flatten()).collect();
    if let Some(first) = variant.types[0].filter(|element| element.source == Source::Fragment) {
        slots.push(("Real", first.real_part()));
    }
    let workgroup = kernel.workgroup.map_or(Kernel::WORKGROUP as u32, |size| target.value(size, variant.types[0]));
    let mut constants = vec![("WORKGROUP".to_owned(), workgroup)];
    constants
        .extend(kernel.tuning.iter().map(|tunable| (tunable.name.to_owned(), target.value(tunable, variant.types[0]))));
    for (name, element) in &slots {
        constants.push((format!("{}_BYTES", name.to_uppercase()), element.bytes as u32));
        constants.push((format!("{}_PACK", name.to_uppercase()), element.pack() as u32));
    }
    let globals = target.substitutions(workgroup).into_iter().chain(variant.chosen());
    let mut assembler = Assembler {
        variant,
        generated,
        target,
        globals: globals.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        slots,
        constants,
        enables: BTreeSet::new(),
        expanded: HashSet::new(),
        signatures: Vec::new(),
        output: Assembly::default(),
    };
    for (name, element) in assembler.slots.clone() {
        assembler.declare_slot(name, element)?;
    }
    match kernel.text {
        Some(text) => assembler.expand_file(kernel.path, text, Scope::new())?,
        None => assembler.include(kernel.path, Origin::Prelude)?,
    }
    let uses_subgroups = assembler.expanded.contains("lib/subgroup");
    if uses_subgroups && !target.has_subgroups_in(workgroup) {
        let cause =
            "subgroups need a device that has them and a multiple of 128 invocations; pick a fragment by `$lanes`";
        return Err(Origin::Prelude.error(variant, cause));
    }
    let user_lines = super::user::lines(variant, target, &assembler.slots, &assembler.signatures)?;
    let mut users_text = user_lines.iter().chain(generated).filter(|(_, origin)| origin.is_users());
    let checks_loops = target.may_cut_loops && users_text.any(|(line, _)| has_loop(line));
    if checks_loops {
        assembler.include("gpu/check_loops", Origin::Prelude)?;
    }
    let entry = if uses_subgroups { "gpu/entry_subgroup" } else { "gpu/entry" };
    let afterwards = if checks_loops { "check_users_loops();" } else { "" };
    assembler.include(&format!("{entry} afterwards={afterwards}"), Origin::Prelude)?;
    assembler.span_segments()?;
    if target.coherent {
        assembler.make_shared_writes_coherent();
    }
    // An alias comes before its uses in other aliases.
    assembler.output.lines.splice(..0, user_lines);
    Ok(assembler.finish())
}

impl Assembler<'_> {
    fn declare_slot(&mut self, slot: &str, element: WgslType) -> Result<()> {
        let WgslType { name, source, .. } = element;
        let prefix = slot.to_lowercase();
        match source {
            Source::Fragment => self.include(&format!("scalar/{name} T={slot} t={prefix}"), Origin::Prelude),
            Source::Declaration(_) => self.include(&format!("scalar/declared T={slot} t={prefix}"), Origin::Prelude),
        }
    }

    /// Expands `PATH name=value ...`, unless that has been done before.
    fn include(&mut self, request: &str, origin: Origin) -> Result<()> {
        let words: Vec<_> = request.split_whitespace().collect();
        if !self.expanded.insert(words.join(" ")) {
            return Ok(());
        }
        let wanted = words.first().copied().unwrap_or_default();
        let built_in = || FILES.get(FILES.binary_search_by_key(&wanted, |&(path, _)| path).ok()?);
        let found = self.target.drafts.iter().find(|(path, _)| *path == wanted).or_else(built_in);
        let &(path, text) =
            found.ok_or_else(|| origin.error(self.variant, format_args!("there is no shader `{wanted}`")))?;
        let mut arguments = Scope::new();
        for word in &words[1..] {
            let (name, value) = word
                .split_once('=')
                .ok_or_else(|| origin.error(self.variant, format_args!("`{word}` is not name=value")))?;
            arguments.push((name.to_owned(), value.to_owned()));
        }
        self.output.files.insert(path);
        self.expand_file(path, text, arguments)
    }

    fn expand_file(&mut self, path: &'static str, text: &'static str, arguments: Scope) -> Result<()> {
        let lines: Vec<_> = text.lines().zip(1..).map(|(line, number)| (line, Origin::File(path, number))).collect();
        self.expand(&lines, &[self.globals.clone(), arguments].concat())
    }

    fn expand(&mut self, mut lines: &[(&str, Origin)], scope: &Scope) -> Result<()> {
        let variant = self.variant;
        while let [(line, origin), rest @ ..] = lines {
            lines = rest;
            let fail = |message: String| origin.error(variant, message);
            let code = line.split("//").next().unwrap_or_default().trim_end();
            let code = substitute(code, scope).map_err(fail)?;
            let Some(directive) = code.trim_start().strip_prefix('#') else {
                self.output.lines.extend((!code.trim_start().is_empty()).then_some((code, *origin)));
                continue;
            };
            match directive.split_once(' ').unwrap_or((directive, "")) {
                ("use", request) => self.include(request, *origin)?,
                ("generated", "") => {
                    let generated =
                        Vec::from_iter(self.generated.iter().map(|(line, origin)| (line.as_str(), *origin)));
                    self.expand(&generated, scope)?;
                }
                ("user", signature) => self.signatures.push(signature.to_owned()),
                ("enable", extension) => drop(self.enables.insert(extension.to_owned())),
                ("param", declaration) => {
                    let parameter = self.declared(declaration).map_err(fail)?;
                    self.output.parameters.push(parameter);
                }
                (access @ ("read" | "write" | "read_packed" | "write_packed" | "atomic"), declaration) => {
                    let array = self.declared(declaration).map_err(fail)?;
                    self.declare_array(access, array, *origin)?;
                }
                (repeat @ ("for" | "loop"), header) => {
                    let (counter, range) = self.unrolled_range(header).map_err(fail)?;
                    let end = matching_end(lines).ok_or_else(|| fail(format!("this #{repeat} has no #end")))?;
                    let with_counter = |value| [scope.clone(), vec![(counter.to_owned(), value)]].concat();
                    if repeat == "loop" && range.len() > 1 && self.keeps_loops() {
                        let (name, Range { start, end: limit }) = (format!("loop_{counter}"), range);
                        let header = format!("for (var {name} = {start}u; {name} < {limit}u; {name}++) {{");
                        self.output.lines.push((header, *origin));
                        self.expand(&lines[..end], &with_counter(name))?;
                        self.output.lines.push(("}".into(), *origin));
                    } else {
                        for index in range {
                            self.expand(&lines[..end], &with_counter(format!("{index}u")))?;
                        }
                    }
                    lines = &lines[end + 1..];
                }
                (other, _) => return Err(fail(format!("#{other} is not expected here"))),
            }
        }
        Ok(())
    }

    /// Whether a `#loop` is left as a loop. Each of these fragments adds up to 200 instructions wherever it is called.
    fn keeps_loops(&self) -> bool {
        const LONG: [&str; 3] = ["scalar/f64_software", "scalar/int64_software", "lib/threefry"];
        self.target.short_code && LONG.iter().any(|path| self.output.files.contains(path))
    }

    fn declared(&self, declaration: &str) -> Result<Declared, String> {
        let (name, wgsl_type) = declaration.split_once(':').ok_or("a declaration is written `name: type`")?;
        let slot = self.slots.iter().find(|(slot, _)| *slot == wgsl_type.trim()).map(|&(_, element)| element);
        Ok(Declared {
            name: name.trim().to_owned(),
            wgsl_type: wgsl_type.trim().to_owned(),
            slot,
            packed: false,
            segments: 1,
        })
    }

    /// Declares the binding, with the accessors in `shaders/gpu/binding/` that suit its type and alignment.
    fn declare_array(&mut self, access: &str, mut array: Declared, origin: Origin) -> Result<()> {
        let (direction, wants_packs) =
            access.strip_suffix("_packed").map_or((access, false), |direction| (direction, true));
        if wants_packs && array.slot.is_none() {
            return Err(origin.error(self.variant, "only an array of a type slot can be packed"));
        }
        array.packed =
            wants_packs && self.variant.aligned && array.slot.is_some_and(|element| element.source == Source::Fragment);
        let Declared { name, wgsl_type, packed, .. } = &array;
        let arguments = format!(
            "x={name} T={wgsl_type} t={} PACK={}_PACK BYTES={}_BYTES binding={}",
            wgsl_type.to_lowercase(),
            wgsl_type.to_uppercase(),
            wgsl_type.to_uppercase(),
            self.output.arrays.len()
        );
        let mode = if direction == "read" { "read" } else { "read_write" };
        let narrow = array.slot.is_some_and(|element| element.is_narrow());
        let layout = if *packed {
            "packs"
        } else if narrow {
            "narrow"
        } else {
            "elements"
        };
        let mut accessors = vec![if direction == "atomic" { "atomic".to_owned() } else { format!("read_{layout}") }];
        accessors.extend((direction == "write").then(|| format!("write_{layout}")));
        if wants_packs && !packed {
            accessors.push("read_packs_by_element".into());
            accessors.extend((direction == "write").then(|| "write_packs_by_element".into()));
        }
        self.output.arrays.push(array);
        accessors
            .iter()
            .try_for_each(|file| self.include(&format!("gpu/binding/{file} {arguments} mode={mode}"), origin))
    }

    /// Gives each view that spans segments its further bindings, which follow those of all the arrays.
    fn span_segments(&mut self) -> Result<()> {
        let (mut next, mut needs) = (self.output.arrays.len(), Vec::new());
        for (index, (array, segments)) in self.output.arrays.iter_mut().zip(self.variant.segments).enumerate() {
            array.segments = segments.into();
            if array.segments > 1 {
                let bindings: Vec<_> = [index].into_iter().chain(next..next + array.segments - 1).collect();
                next += array.segments - 1;
                needs.extend(super::spanning::rewrite(&mut self.output.lines, &array.name, &bindings));
            }
        }
        needs.iter().try_for_each(|request| self.include(request, Origin::Prelude))
    }

    /// WGSL promises that a `storageBarrier` shows a workgroup its own writes. SPIR-V, HLSL and GLSL promise that only of
    /// a coherent buffer, and naga makes one only on request.
    fn make_shared_writes_coherent(&mut self) {
        const WRITTEN: &str = "var<storage, read_write>";
        let lines = &mut self.output.lines;
        if lines.iter().any(|(line, _)| line.contains("storageBarrier(")) {
            lines.iter_mut().for_each(|(line, _)| *line = line.replace(WRITTEN, &format!("@coherent {WRITTEN}")));
        }
    }

    /// Parses `k in 0..N`, where each bound is a number or a constant of the prelude.
    fn unrolled_range<'h>(&self, header: &'h str) -> Result<(&'h str, Range<u32>), String> {
        let parts = header.split_once(" in ").and_then(|(counter, range)| Some((counter, range.split_once("..")?)));
        let (counter, (start, end)) = parts.ok_or("a loop is written `#for k in 0..N`")?;
        let bound = |text: &str| {
            let constant = self.constants.iter().find(|(name, _)| name == text).map(|&(_, value)| value);
            constant
                .or(text.trim_end_matches('u').parse().ok())
                .ok_or(format!("`{text}` is not a number or a constant of the prelude"))
        };
        Ok((counter.trim(), bound(start.trim())?..bound(end.trim())?))
    }

    /// Puts the prelude in front: extensions, constants and the launch's parameters.
    fn finish(mut self) -> Assembly {
        let mut prelude: Vec<_> = self.enables.iter().map(|extension| format!("enable {extension};")).collect();
        prelude.extend(self.constants.iter().map(|(name, value)| format!("const {name} = {value}u;")));
        prelude.extend(
            [
                "struct Params {",
                "    groups: u32,",
                "    grid_width: u32,",
                "    grid_height: u32,",
                "    first_group: u32,",
            ]
            .map(String::from),
        );
        for Declared { name, .. } in &self.output.arrays {
            prelude.push(format!("    {name}_base: u32, {name}_len: u32,"));
        }
        // A slot's type may be a struct, which a uniform must keep 16 bytes from its neighbours.
        // A vector before it does that. `@align` would not, since naga's GLSL writer drops it.
        let is_word = |parameter: &&Declared| matches!(parameter.wgsl_type.as_str(), "u32" | "i32" | "f32");
        for Declared { name, wgsl_type, .. } in self.output.parameters.iter().filter(is_word) {
            prelude.push(format!("    {name}: {wgsl_type},"));
        }
        for Declared { name, wgsl_type, .. } in self.output.parameters.iter().filter(|parameter| !is_word(parameter)) {
            prelude.push(format!("    {name}_gap: vec4u, {name}: {wgsl_type},"));
        }
        // These come last, so that the others lie where they do in the kernel that this is a twin of.
        let mut spanning = self.output.arrays.iter().filter(|array| array.segments > 1).peekable();
        prelude.extend(spanning.peek().map(|_| "    steps_gap: vec4u,".into()));
        prelude.extend(spanning.map(|Declared { name, .. }| format!("    {name}_step: u32,")));
        prelude.extend(["}", "@group(0) @binding(0) var<uniform> params: Params;"].map(String::from));
        self.output.lines.splice(..0, prelude.into_iter().map(|line| (line, Origin::Prelude)));
        self.output.lines.sort_by_key(|(line, _)| !super::user::is_enable(line));
        super::aliases::resolve(&mut self.output.lines);
        self.output
    }
}

/// The index of the `#end` that closes a `#for` or `#loop` just before these lines.
fn matching_end(lines: &[(&str, Origin)]) -> Option<usize> {
    let mut depth = 1;
    lines.iter().position(|(line, _)| {
        let is = |directive| i32::from(line.trim_start().starts_with(directive));
        depth += is("#for") + is("#loop") - is("#end");
        depth == 0
    })
}

/// Replaces each `$name`. A name is letters and digits, so `$t_add` is `$t` and then `_add`.
fn substitute(line: &str, scope: &Scope) -> Result<String, String> {
    let mut pieces = line.split('$');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(piece.len()));
        let (_, value) =
            scope.iter().rfind(|(known, _)| known == name).ok_or_else(|| format!("`${name}` has no value"))?;
        result.extend([value, rest]);
    }
    Ok(result)
}
