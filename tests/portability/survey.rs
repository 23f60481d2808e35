//! One pass that assembles and translates shaders, and keeps little of each in memory.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lanework::Element;
use lanework::internals::{Interface, Kernel, Target, Variant, kernels};
use rayon::prelude::*;

use crate::backends::{Language, validate};
use crate::variants::{Distinct, describe, distinct_programs};

/// A variant as some device gets it.
pub struct Shader {
    pub name: String,
    /// The place of its kernel in the survey.
    pub kernel: usize,
    pub variant: String,
    /// The least target that gives this text.
    pub target: Target,
    pub interface: Interface,
    pub sources: BTreeSet<&'static str>,
    /// For each language whose back end gets it, the file written or the reason why there is none.
    translations: Vec<(Language, Result<PathBuf, String>)>,
}

pub struct Survey {
    pub shaders: Vec<Shader>,
    /// Why variants didn't assemble.
    pub invalid: Vec<String>,
}

/// Covers the types of a fragment that is on offer to kernels, but that they use only on `u32`.
static SPARE_FRAGMENTS: Kernel =
    Kernel::with_text("spare", "#use scalar/convert_integer T=T t=t\nfn run(group: u32, lane: u32) {}").types(&[&[
        u32::WGSL,
        i32::WGSL,
        u64::WGSL,
        i64::WGSL,
    ]]);

/// Every variant of every kernel in the registry.
pub static REGISTRY: LazyLock<Survey> =
    LazyLock::new(|| Survey::new("registry", kernels().chain([&SPARE_FRAGMENTS]).map(Kernel::variants)));

/// The first variant of every kernel, with each of its views in two segments.
pub static SPANNING: LazyLock<Survey> =
    LazyLock::new(|| Survey::new("spanning", kernels().map(|kernel| vec![kernel.variants()[0].spanning(&[2; 8])])));

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("portability").join(name)
}

impl Survey {
    /// Leaves the translations in `target/tmp/portability/NAME`, where a failure's file can be read.
    fn new(name: &str, kernels: impl Iterator<Item = Vec<Variant>>) -> Self {
        let folder = folder(name);
        let variants: Vec<_> = kernels
            .enumerate()
            .flat_map(|(kernel, own)| own.into_iter().map(move |variant| (kernel, variant)))
            .collect();
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        fs::create_dir_all(&folder).unwrap();
        let (shaders, invalid): (Vec<Vec<_>>, _) = variants.into_par_iter().partition_map(|(kernel, variant)| {
            let translate = |distinct| Shader::new(kernel, distinct, &folder);
            match distinct_programs(variant) {
                Ok(programs) => rayon::iter::Either::Left(programs.into_iter().map(translate).collect()),
                Err(error) => rayon::iter::Either::Right(error),
            }
        });
        Self { shaders: shaders.into_iter().flatten().collect(), invalid }
    }

    /// A kernel with a planted fault, which must get past naga.
    pub fn planted(name: &'static str, text: &'static str) -> Self {
        let kernel = Box::leak(Box::new(Kernel::with_text(name, text)));
        let survey = Self::new(name, [kernel.variants()].into_iter());
        assert_eq!(survey.invalid, [""; 0]);
        survey
    }

    /// The shaders in `language`, each with its file or the reason why there is none.
    pub fn translations(&self, language: Language) -> impl Iterator<Item = (&Shader, &Result<PathBuf, String>)> {
        self.shaders.iter().filter_map(move |shader| {
            shader.translations.iter().find(|(written, _)| *written == language).map(|(_, file)| (shader, file))
        })
    }

    /// The files in `language` of the shaders that are `wanted`.
    pub fn files(&self, language: Language, wanted: impl Fn(&Shader) -> bool) -> Vec<&Path> {
        let chosen = self.translations(language).filter(|(shader, _)| wanted(shader));
        chosen.filter_map(|(_, file)| file.as_deref().ok()).collect()
    }
}

impl Shader {
    fn new(kernel: usize, Distinct { program, target, languages }: Distinct, folder: &Path) -> Self {
        let name = format!("{} for {}", program.name, describe(&target));
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        // Kernels that differ only in their tuning have the same name.
        let stem = folder.join(format!("{}-{kernel}", words.collect::<Vec<_>>().join("-")));
        let info = validate(&program.module, &target);
        let translate = |language: Language| {
            let info = info.as_ref().map_err(|error| format!("{name}: {error:?}"))?;
            let bytes = language.write(&program, info, &target).map_err(|error| format!("{name}: {error}"))?;
            let file = stem.with_extension(language.extension());
            fs::write(&file, bytes).unwrap();
            Ok(file)
        };
        let translations = languages.into_iter().map(|language| (language, translate(language))).collect();
        Self {
            name,
            kernel,
            variant: program.name,
            target,
            interface: program.interface,
            sources: program.files,
            translations,
        }
    }
}
