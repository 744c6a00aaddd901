//! Finding cuBLAS. cudarc panics if it cannot, and does not try the name `libcublas.so.13`.

use std::env;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use cudarc::cublas::{sys, CudaBlas};

use crate::bench::Bench;

const SEARCH_PATH: &str = "LD_LIBRARY_PATH";

/// A handle on the timed stream. Without cuBLAS it says so, and the job goes without its peer.
pub fn open(bench: &Bench) -> Option<CudaBlas> {
    if bench.rehearsal {
        return None;
    }
    // SAFETY: this only tries to load NVIDIA's library.
    if !unsafe { sys::is_culib_present() } {
        book_lab::note(format!(
            "cuBLAS is not timed: add its folder to {SEARCH_PATH}"
        ));
        return None;
    }
    let blas = CudaBlas::new(bench.stream.clone());
    blas.inspect_err(|error| book_lab::note(format!("cuBLAS is not timed: {error}")))
        .ok()
}

/// Links the first cuBLAS that we find into `scratch`, under a name that cudarc tries, and has
/// `worker` look there. The loader reads its search path only when a process starts.
pub fn offer(worker: &mut Command, scratch: &Path) -> Result<()> {
    let mut path = Vec::from_iter(env::var_os(SEARCH_PATH).iter().flat_map(env::split_paths));
    let system = [
        "/usr/local/cuda/lib64",
        "/usr/lib/x86_64-linux-gnu",
        "/usr/lib64",
    ];
    let folders = path.iter().cloned().chain(system.map(PathBuf::from));
    let found = folders.chain(python_folders()).find_map(|folder| {
        let is_there = |major: &u32| folder.join(format!("libcublas.so.{major}")).exists();
        Some((
            [13, 12].into_iter().find(is_there)?,
            folder.canonicalize().ok()?,
        ))
    });
    let Some((major, folder)) = found else {
        return Ok(());
    };
    let (blas, helper) = (
        format!("libcublas.so.{major}"),
        format!("libcublasLt.so.{major}"),
    );
    for (file, name) in [(&blas, "libcublas.so"), (&helper, &helper)] {
        symlink(folder.join(file), scratch.join(name))?;
    }
    path.push(scratch.into());
    worker.env(SEARCH_PATH, env::join_paths(path)?);
    Ok(())
}

/// Where pip puts cuBLAS, which comes with PyTorch.
fn python_folders() -> Vec<PathBuf> {
    let script = "import sys; print(*filter(None, sys.path), sep='\\n')";
    let output = Command::new("python3").args(["-c", script]).output();
    let text = output.map(|output| output.stdout).unwrap_or_default();
    let inside =
        |root| ["nvidia/cu13/lib", "nvidia/cublas/lib"].map(|lib| Path::new(root).join(lib));
    String::from_utf8_lossy(&text)
        .lines()
        .flat_map(inside)
        .collect()
}
