//! Lending arrays to other CUDA code.

use cudarc::driver::{CudaContext, result};
use lanework::interop::cuda;
use lanework::{Feature, Gpu, Tier};

use crate::support::open;

#[test]
fn nothing_is_lent_at_another_tier() {
    let array = open(Gpu::builder().tier(Tier::Native)).upload(&[1u32]).unwrap();
    assert_eq!(cuda::lend(&array).unwrap_err().to_string(), "CUDA is not used at the native tier");
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn cuda_sees_submitted_work_and_its_writes_come_back() {
    let usual = Gpu::builder().tier(Tier::Cuda).open().unwrap();
    let copying = super::card::eager(Some(Feature::CudaMemory));
    let arrays = [(cuda::zeros(&usual, 7), false), (usual.zeros(7), true), (cuda::zeros::<u8>(&copying, 7), true)];
    for (mut array, is_copy) in arrays.map(|(array, is_copy)| (array.unwrap(), is_copy)) {
        let _context = CudaContext::new(cuda::device_ordinal(array.gpu()).unwrap()).unwrap();
        let mut rec = array.gpu().record();
        rec.fill(array.slice_mut(2..).unwrap(), 5).unwrap();
        rec.submit().unwrap();

        let (loan, mut seen) = (cuda::lend_mut(array.slice_mut(1..4).unwrap()).unwrap(), [9u8; 3]);
        // SAFETY: the loan has three bytes.
        unsafe {
            result::memcpy_dtoh_sync(&mut seen, loan.address()).unwrap();
            result::memset_d8_sync(loan.address(), 8, loan.len()).unwrap();
        }
        assert_eq!((seen, loan.is_copy()), ([0, 5, 5], is_copy));
        loan.finish().unwrap();
        assert_eq!(array.to_vec().unwrap(), [0, 8, 8, 8, 5, 5, 5]);
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn what_lies_at_a_device_pointer_is_copied() {
    let gpu = Gpu::builder().tier(Tier::Cuda).open().unwrap();
    for len in [0, 7, 3 << 20] {
        let values = Vec::from_iter(1..=len);
        let source = gpu.upload::<u32>(&values).unwrap();
        let loan = cuda::lend(&source).unwrap();
        // SAFETY: the loan has that many elements.
        let copy = unsafe { cuda::copy_from::<u32>(&gpu, loan.address(), loan.len()) }.unwrap();
        assert!(copy.to_vec().unwrap() == values);
    }
}
