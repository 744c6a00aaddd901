//! Becoming the process's driver.
//!
//! Asked for a library by name, the loader first looks among those that are already loaded. So
//! the emulator loads a stand-in of a few kilobytes under the name that cudarc asks for, whose
//! every function calls back into this crate.

use crate::entry::entry_point;
use libloading::Library;
use std::io::{self, Write};
use std::sync::Mutex;

const STAND_IN: &[u8] = include_bytes!(env!("DEVICEEMU_STAND_IN"));

/// Makes the emulator this process's CUDA driver. Call it before cudarc is first used; calling it
/// again does nothing.
///
/// # Errors
/// If another driver has already been loaded under cudarc's name for it, or if the system will
/// not load a library from memory or from its temporary folder.
pub fn install() -> io::Result<()> {
    static INSTALLED: Mutex<bool> = Mutex::new(false);
    let mut installed = INSTALLED
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner);
    if *installed {
        return Ok(());
    }
    if STAND_IN.is_empty() {
        return Err(io::Error::other(
            "deviceemu was built with no linker for this system: name one in cargo's settings",
        ));
    }
    let name = libloading::library_filename("cuda");
    let stand_in = without_a_new_file().or_else(|_| from_temporary_file(&name))?;
    // SAFETY: `shim/stand_in.rs` defines it with this signature.
    unsafe {
        stand_in
            .get::<extern "C" fn(fn(usize) -> *const ())>("deviceemu_attach")
            .map_err(io::Error::other)?(entry_point)
    };
    // SAFETY: as above.
    #[cfg(windows)]
    unsafe {
        stand_in
            .get::<extern "C" fn(extern "C" fn())>("deviceemu_at_exit")
            .map_err(io::Error::other)?(crate::report::run_handlers)
    };
    std::mem::forget(stand_in);

    // SAFETY: some library of this name is loaded by now, so no new code runs; the symbol is not used.
    if !unsafe {
        Library::new(&name).is_ok_and(|found| found.get::<*const ()>("deviceemu_is_here").is_ok())
    } {
        return Err(io::Error::other(
            "another CUDA driver is already loaded: call deviceemu::install() before cudarc is first used",
        ));
    }
    *installed = true;
    Ok(())
}

fn load(path: &std::path::Path) -> io::Result<Library> {
    // SAFETY: the file holds the stand-in, which runs nothing when it is loaded.
    unsafe { Library::new(path.as_os_str()) }.map_err(io::Error::other)
}

#[cfg(target_os = "linux")]
fn without_a_new_file() -> io::Result<Library> {
    use std::os::fd::{FromRawFd, IntoRawFd};
    // SAFETY: the name ends in a zero.
    let descriptor = unsafe { libc::memfd_create(c"deviceemu".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and nothing else owns it.
    let mut file = unsafe { std::fs::File::from_raw_fd(descriptor) };
    file.write_all(STAND_IN)?;
    // It stays open, for the loader would take a later file of the same path for this one.
    load(format!("/proc/self/fd/{}", file.into_raw_fd()).as_ref())
}

/// Windows cannot delete a library that is loaded, so all runs of one build share one file.
#[cfg(windows)]
fn without_a_new_file() -> io::Result<Library> {
    use std::fs::{self, File};
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    use std::io::Read;
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;

    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(STAND_IN);
    let folder = std::env::temp_dir().join(format!("deviceemu-{hash:x}"));
    let path = folder.join("cuda.dll");
    let load_if_sound = || {
        // While it is open, nobody can change it.
        let mut file = (File::options().read(true).share_mode(FILE_SHARE_READ)).open(&path)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        match bytes == STAND_IN {
            true => load(&path),
            false => Err(io::ErrorKind::InvalidData.into()),
        }
    };
    load_if_sound().or_else(|_| {
        let draft = folder.join(std::process::id().to_string());
        fs::create_dir_all(&folder)?;
        // Another process may have got there first, and have it loaded.
        if (fs::write(&draft, STAND_IN).and_then(|()| fs::rename(&draft, &path))).is_err() {
            let _ = fs::remove_file(draft);
        }
        load_if_sound()
    })
}

#[cfg(not(any(target_os = "linux", windows)))]
fn without_a_new_file() -> io::Result<Library> {
    Err(io::ErrorKind::Unsupported.into())
}

fn from_temporary_file(name: &std::ffi::OsStr) -> io::Result<Library> {
    use std::hash::{BuildHasher, RandomState};
    let folder = std::env::temp_dir().join(format!(
        "deviceemu-{:x}",
        RandomState::new().hash_one(std::process::id())
    ));
    std::fs::create_dir(&folder)?;
    let path = folder.join(name);
    let written = std::fs::File::create_new(&path).and_then(|mut file| file.write_all(STAND_IN));
    let library = written.and_then(|()| load(&path));
    // Windows keeps a loaded library's file; the others let it go.
    let _ = std::fs::remove_dir_all(folder);
    library
}
