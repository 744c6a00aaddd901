//! `DEVICEEMU_CAPABILITY`, and PTX that is too new for its device or for its own target.

use cudarc::driver::sys::{CUdevice_attribute::*, CUfunction_attribute::*, CUresult::*};
use cudarc::driver::{CudaContext, CudaFunction, DriverError};
use cudarc::nvrtc::Ptx;

use crate::outcome::{observe, run};

const NAME: &str = "DEVICEEMU_CAPABILITY";

fn load(target: &str, body: &str) -> Result<CudaFunction, DriverError> {
    let ptx = format!(".version 8.0\n.target {target}\n.address_size 64\n.entry k() {{ {body} }}");
    CudaContext::new(0)?
        .load_module(Ptx::from_src(ptx))?
        .load_function("k")
}

#[test]
fn the_limits_follow_the_capability() {
    for (text, capability, kibibytes, threads) in [
        ("", (9, 0), 227, 2048),
        ("7.5", (7, 5), 64, 1024),
        ("8.6", (8, 6), 99, 1536),
    ] {
        let outcome = observe(&format!("is {text}"), &[(NAME, text)], || {
            let (context, kernel) = (CudaContext::new(0).unwrap(), load("sm_75", "").unwrap());
            assert_eq!(context.compute_capability(), Ok(capability));
            let most = context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
            assert_eq!(most, Ok(kibibytes << 10));
            let opt_in = |bytes| {
                kernel.set_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes)
            };
            assert!(opt_in(kibibytes << 10).is_ok() && opt_in((kibibytes << 10) + 1).is_err());
            let blocks = kernel.occupancy_max_active_blocks_per_multiprocessor(256, 0, None);
            assert_eq!(blocks, Ok(threads / 256));
        });
        outcome.inspect(|outcome| outcome.assert_silent());
    }
}

#[test]
fn a_capability_that_no_card_has_is_refused() {
    for text in ["8.1", "12.0", "86", "hopper"] {
        let outcome = observe(text, &[(NAME, text)], || {
            assert!(CudaContext::new(0).is_err())
        });
        outcome.inspect(|outcome| {
            outcome.assert_says(&format!("{NAME} is {text:?}; it must be 7.0, "))
        });
    }
}

#[test]
fn ptx_for_a_newer_card_is_refused() {
    let outcome = run(&[(NAME, "8.0")], || {
        assert!(load("sm_80", "").is_ok());
        assert_eq!(load("sm_86", "").unwrap_err().0, CUDA_ERROR_INVALID_PTX);
    });
    outcome
        .assert_says("the PTX is for sm_86, and DEVICEEMU_CAPABILITY makes this device only 8.0");
}

#[test]
fn an_instruction_that_its_target_lacks_is_refused() {
    for (older, oldest, instruction) in [
        ("sm_75", "80", "cp.async.wait_all;"),
        ("sm_89", "90", "cp.async.bulk.commit_group;"),
        ("sm_90", "90a", "wgmma.fence.sync.aligned;"),
        (
            "sm_75",
            "90a",
            "cp.async.wait_all; wgmma.fence.sync.aligned;",
        ),
    ] {
        let outcome = observe(&format!("{older} {oldest}"), &[], || {
            assert!(load(&format!("sm_{oldest}"), instruction).is_ok());
            assert_eq!(
                load(older, instruction).unwrap_err().0,
                CUDA_ERROR_INVALID_PTX
            );
        });
        outcome.inspect(|outcome| outcome.assert_says(&format!("`-arch=compute_{oldest}`")));
    }
}
