//! Reading through pointers that may lead nowhere.
//!
//! A launch does not say how many arguments it has. If it has too few, whatever lies after the last
//! pointer is taken for the next. Linux and Windows can read through one without a crash.

/// No system maps memory below this.
const LOWEST_ADDRESS: u64 = 1 << 12;

/// The bytes at each address, of the length beside it, up to the first that cannot be read.
///
/// The pieces come from a driver call's arguments, as in `pointer.rs`. Where the system cannot be
/// asked, only a pointer near null is noticed, and the caller vouches for the rest.
pub fn read_each(pieces: &[(u64, usize)]) -> Vec<Vec<u8>> {
    let plausible = pieces
        .iter()
        .take_while(|(address, _)| *address >= LOWEST_ADDRESS);
    let pieces = &pieces[..plausible.count()];
    let Some(all) = through_the_system(pieces) else {
        let read = |&(address, len): &(u64, usize)| {
            // SAFETY: the caller of the driver vouches for it.
            unsafe { std::slice::from_raw_parts(address as *const u8, len) }.to_vec()
        };
        return pieces.iter().map(read).collect();
    };
    let mut rest = &all[..];
    let next = |&(_, len): &(u64, usize)| Some(rest.split_off(..len)?.to_vec());
    pieces.iter().map_while(next).collect()
}

/// As many of the pieces' bytes as can be read, one after another; `None` if it will not say.
#[cfg(target_os = "linux")]
fn through_the_system(pieces: &[(u64, usize)]) -> Option<Vec<u8>> {
    let vector = |&(address, len): &(u64, usize)| libc::iovec {
        iov_base: address as *mut _,
        iov_len: len,
    };
    let mut all = vec![0u8; pieces.iter().map(|(_, len)| len).sum()];
    let from: Vec<_> = pieces.iter().map(vector).collect();
    let to = vector(&(all.as_mut_ptr() as u64, all.len()));
    // SAFETY: it writes only `all`, and checks the addresses that it reads.
    let read = unsafe {
        libc::process_vm_readv(libc::getpid(), &to, 1, from.as_ptr(), from.len() as _, 0)
    };
    if let Ok(read) = usize::try_from(read) {
        all.truncate(read);
        return Some(all);
    }
    if std::io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT) {
        return None;
    }
    // An address outside the process's half of the space may fail them all, so try fewer.
    match pieces {
        [earlier @ .., _] if !earlier.is_empty() => through_the_system(earlier),
        _ => Some(Vec::new()),
    }
}

#[cfg(windows)]
fn through_the_system(pieces: &[(u64, usize)]) -> Option<Vec<u8>> {
    const THIS_PROCESS: isize = -1;
    extern "system" {
        fn ReadProcessMemory(of: isize, from: u64, to: *mut u8, len: usize, read: usize) -> i32;
    }
    let read = |&(address, len): &(u64, usize)| {
        let mut bytes = vec![0; len];
        // SAFETY: it writes only `bytes`, and checks the addresses that it reads.
        let done = unsafe { ReadProcessMemory(THIS_PROCESS, address, bytes.as_mut_ptr(), len, 0) };
        (done != 0).then_some(bytes)
    };
    Some(pieces.iter().map_while(read).flatten().collect())
}

#[cfg(not(any(target_os = "linux", windows)))]
fn through_the_system(_: &[(u64, usize)]) -> Option<Vec<u8>> {
    None
}
