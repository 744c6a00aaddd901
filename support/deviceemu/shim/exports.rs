// A C function for each call in `calls.rs`, which jumps to the emulator's own. The stand-in has
// these, and so has the library that `deviceemu-runtime` builds.

// To C, each of these is a pointer.
type Out<T> = *mut T;
type In<T> = *const T;
type Text = *const u8;
type LaunchConfig = ();
type HostFunction = *const ();
type Copy2D = ();
type Resource = ();
type Sampler = ();
type ArrayShape = ();
type MemoryPlace = ();
type Grant = ();
type Copy3D = ();
type Memset = ();
type KernelNode = ();
type HostNode = ();
type AllocationNode = ();
type Instantiation = ();
type ArrayShape2D = ();
type PoolProperties = ();

/// Tells `install` that this driver is an emulator.
#[no_mangle]
extern "C" fn deviceemu_is_here() {}

macro_rules! export {
    ($name:ident $($suffix:ident)? ($($parameter:ident: $type:ty),*) $per_thread:literal) => {
        const _: () = {
            #[export_name = concat!(stringify!($name) $(, "_", stringify!($suffix))?)]
            unsafe extern "C" fn call($($parameter: $type),*) -> u32 {
                let entry = super::entry_point(2 * Index::$name as usize + $per_thread);
                // SAFETY: the emulator's function is made from this same declaration.
                unsafe { core::mem::transmute::<*const (), unsafe extern "C" fn($($type),*) -> u32>(entry)($($parameter),*) }
            }
        };
    };
}

macro_rules! calls {
    ($($name:ident $parameters:tt [$since:literal $(, $suffix:ident)?] => $run:expr;)*) => {
        #[allow(non_camel_case_types)]
        enum Index { Missing, $($name),* }
        $(
            export!($name $parameters 0);
            $(export!($name $suffix $parameters 1);)?
        )*
    };
}
include!("calls.rs");

macro_rules! missing {
    ($($name:ident)*) => {$(
        #[no_mangle]
        unsafe extern "C" fn $name() -> u32 {
            let entry = super::entry_point(Index::Missing as usize);
            // SAFETY: the emulator's function for missing calls takes a name that ends in a zero.
            unsafe { core::mem::transmute::<*const (), unsafe extern "C" fn(Text) -> u32>(entry)(concat!(stringify!($name), "\0").as_ptr()) }
        }
    )*};
}
include!("missing.rs");
