//! The CUDA tier. src/cuda/mod.rs says how to run the tests that need a card.

#[cfg(feature = "cuda")]
mod card;
#[cfg(feature = "cuda")]
mod loans;

use lanework::primitives::sort;
use lanework::{Error, Gpu, Tier, internals};

use crate::support::open;

#[test]
fn the_tier_is_cuda_by_default_exactly_where_it_can_be_named() {
    let (named, gpu) = (Gpu::builder().tier(Tier::Cuda).open(), open(Gpu::builder()));
    assert_eq!(gpu.cuda_status().is_ok(), gpu.tier() == Tier::Cuda);
    if std::env::var_os("LANEWORK_TIER").is_none() {
        assert_eq!(gpu.tier(), if named.is_ok() { Tier::Cuda } else { Tier::Native });
    }
    match named {
        Ok(named) => assert!(named.tier() == Tier::Cuda && named.adapter().name.contains("NVIDIA")),
        Err(error) => {
            assert!(matches!(error, Error::Unsupported { .. }));
            let (text, lacks_feature) = (error.to_string(), !cfg!(feature = "cuda"));
            assert!(text.starts_with("the cuda tier is not available: "), "{text}");
            assert_eq!(text.ends_with("this build lacks the `cuda` feature"), lacks_feature, "{text}");
        }
    }
}

#[test]
fn the_native_tier_never_uses_cuda() {
    let gpu = open(Gpu::builder().tier(Tier::Native));
    internals::cuda_takes_everything(&gpu, false);
    let (mut keys, mut rec) = (gpu.upload(&[3u32, 1, 2]).unwrap(), gpu.record());
    sort::keys(&mut rec, &mut keys).unwrap();
    rec.submit().unwrap();
    assert_eq!(keys.to_vec().unwrap(), [1, 2, 3]);
    assert_eq!(gpu.cuda_status().unwrap_err().to_string(), "CUDA is not used at the native tier");
}

#[test]
fn every_build_knows_the_tiers_name() {
    assert_eq!(" CUDA".parse::<Tier>().unwrap().to_string(), "cuda");
}
