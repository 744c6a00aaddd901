//! Memory pools, and their accounts.

use super::*;

#[test]
fn pools() {
    check("pools", &[("making", making), ("accounts", accounts)]);
}

type Attribute = unsafe extern "C" fn(CUmemoryPool, u32, *mut u64) -> CUresult;
const MIB: usize = 1 << 20;

/// A `CUmemPoolProps`, as words, so that it can hold what no enum has.
fn properties(kind: u32, device: u32, most_bytes: usize) -> [u32; 22] {
    let mut words = [0; 22];
    (words[0], words[2], words[3], words[6]) = (kind, 1, device, most_bytes as u32);
    words
}

unsafe fn create(properties: [u32; 22]) -> Result<CUmemoryPool, CUresult> {
    tried(|pool| cuMemPoolCreate(pool, properties.as_ptr().cast()))
}

unsafe fn making() {
    start();
    let (stream, default) = (
        free_stream(),
        made(|pool| cuDeviceGetDefaultMemPool(pool, 0)),
    );
    let current = || made(|pool| cuDeviceGetMemPool(pool, 0));
    say("no type", create(properties(0, 0, 0)).err());
    say("no device", create(properties(1, 99, 0)).err());
    say("destroy the default", cuMemPoolDestroy(default));
    say("choose for no device", cuDeviceSetMemPool(99, default));

    let pool = create(properties(1, 0, 0)).unwrap();
    say("choose", (cuDeviceSetMemPool(0, pool), current() == pool));
    let cell = made(|p| cuMemAllocAsync(p, 4, stream));
    let source = CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
    say(
        "drawn on",
        made(|p: *mut CUmemoryPool| cuPointerGetAttribute(p.cast(), source, cell)) == pool,
    );
    say("destroy", (cuMemPoolDestroy(pool), current() == default));
    launch(kernel("store"), stream, &[cell]);
    say(
        "outlives it",
        (
            cuStreamSynchronize(stream),
            read::<i32>(cell),
            cuMemFreeAsync(cell, stream),
        ),
    );

    let small = create(properties(1, 0, 64 * MIB)).unwrap();
    for mebibytes in [0, 100, 40, 41] {
        let given = tried(|p| cuMemAllocFromPoolAsync(p, mebibytes * MIB, small, stream));
        say(
            &format!("{mebibytes} MiB of 64"),
            given.map(|address| address != 0),
        );
    }
}

unsafe fn accounts() {
    start();
    let (get, set): (Attribute, Attribute) = (
        exported("cuMemPoolGetAttribute"),
        exported("cuMemPoolSetAttribute"),
    );
    let (stream, pool) = (free_stream(), create(properties(1, 0, 0)).unwrap());
    let counts = |name| {
        say(
            name,
            [5, 6, 7, 8].map(|id| made(|value| get(pool, id, value))),
        )
    };
    let allocate = |bytes| made(|p| cuMemAllocFromPoolAsync(p, bytes, pool, stream));
    say(
        "settings",
        [0, 1, 2, 3, 4, 99].map(|id| tried(|value| get(pool, id, value))),
    );
    counts("at first");
    let (small, large) = (allocate(1000), allocate(40 * MIB));
    counts("in use");
    cuMemFreeAsync(large, stream);
    counts("one freed");
    cuStreamSynchronize(stream);
    counts("synchronised");
    say(
        "reset",
        [5, 6, 7, 8].map(|id| [1, 0].map(|mut value| set(pool, id, &mut value))),
    );
    counts("after that");

    say(
        "keep all",
        (
            set(pool, 4, &mut { u64::MAX }),
            made(|value| get(pool, 4, value)),
        ),
    );
    say(
        "no reuse",
        (set(pool, 2, &mut 0), made(|value| get(pool, 2, value))),
    );
    cuMemFreeAsync(small, stream);
    cuStreamSynchronize(stream);
    counts("kept");
    say("trim", cuMemPoolTrimTo(pool, 0));
    counts("trimmed");
}
