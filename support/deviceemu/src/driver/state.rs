//! All that the driver holds, and the lock on it.

use super::context::Context;
use super::device::Device;
use super::event::Event;
use super::kernel::Kernel;
use super::module::Module;
use super::profiler::Profiler;
use super::report::Reporter;
use super::run::Work;
use super::settings::Settings;
use super::status::{Result, Status};
use super::texture::Array;
use crate::memory::{AddressSpace, Texture};
use crate::streams::{History, Queue};
use std::collections::{HashMap, HashSet};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

static DRIVER: OnceLock<Mutex<Driver>> = OnceLock::new();
/// Signalled when a host function has returned.
pub static HOST_FUNCTION_RETURNED: Condvar = Condvar::new();

pub struct Driver {
    pub settings: Settings,
    pub devices: Vec<Device>,
    pub objects: Objects,
    pub memory: AddressSpace,
    /// Allocations whose freeing is queued. To later calls they are gone already.
    pub freeing: HashSet<u64>,
    pub queue: Queue<Work>,
    pub history: History,
    pub reporter: Reporter,
    pub profiler: Profiler,
    /// What kernels have printed since the last synchronisation.
    pub printed: Vec<u8>,
}

/// By handle. No handle is used twice, so a stale one is always refused.
#[derive(Default)]
pub struct Objects {
    handles_made: u64,
    pub contexts: HashMap<u64, Context>,
    pub modules: HashMap<u64, Module>,
    pub kernels: HashMap<u64, Kernel>,
    pub events: HashMap<u64, Event>,
    pub textures: HashMap<u64, Texture>,
    pub arrays: HashMap<u64, Array>,
    pub graphs: HashMap<u64, Arc<[Work]>>,
}

impl Objects {
    pub fn new_handle(&mut self) -> u64 {
        self.handles_made += 1;
        0x1000 + 16 * self.handles_made
    }
}

pub fn init(flags: u32) -> Result {
    Status::InvalidValue.unless(flags == 0)?;
    if DRIVER.get().is_none() {
        let settings = Settings::from_environment()?;
        let (mut objects, memory, freeing, queue, history, printed): (Objects, _, _, _, _, _) = Default::default();
        let (reporter, profiler) = (Reporter::new(), Profiler::new(&settings));
        let devices = (0..settings.devices).map(|_| Device::new(objects.new_handle())).collect();
        DRIVER.get_or_init(|| {
            Mutex::new(Driver {
                settings,
                devices,
                objects,
                memory,
                freeing,
                queue,
                history,
                reporter,
                profiler,
                printed,
            })
        });
    }
    Ok(())
}

/// One call's hold on the driver.
pub struct Session(Option<MutexGuard<'static, Driver>>);

impl Session {
    pub fn open() -> Result<Self> {
        let driver = DRIVER.get().ok_or(Status::NotInitialized)?;
        Ok(Self(Some(driver.lock().unwrap_or_else(PoisonError::into_inner))))
    }

    /// Lets other threads in until a host function has returned.
    pub fn pause(&mut self) {
        self.0 = self.0.take().map(|held| HOST_FUNCTION_RETURNED.wait(held).unwrap_or_else(PoisonError::into_inner));
    }
}

impl Deref for Session {
    type Target = Driver;

    fn deref(&self) -> &Driver {
        self.0.as_ref().expect("held except within `pause`")
    }
}

impl DerefMut for Session {
    fn deref_mut(&mut self) -> &mut Driver {
        self.0.as_mut().expect("held except within `pause`")
    }
}
