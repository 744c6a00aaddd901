//! The driver's linker. It takes PTX, and the image that it makes is PTX too.

use crate::driver::objects::Link;
use crate::driver::state::Driver;
use crate::ffi::{JitLogs, Out, Refusal, Result, Status};

// Values of `CUjitInputType`.
const PTX: u32 = 1;
const LIBRARY: u32 = 4;
const INPUT_NAMES: [&str; 6] = [
    "a cubin",
    "PTX",
    "a fat binary",
    "an object file",
    "a library",
    "NVVM IR",
];

/// Whether a library is the device runtime, whose functions the emulator supplies itself.
/// An archive begins with the names of its members and of their symbols.
fn is_device_runtime(name: &str, library: &[u8]) -> bool {
    let contents = String::from_utf8_lossy(&library[..library.len().min(1 << 16)]);
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    file.contains("cudadevrt") || contents.contains("cuda_device_runtime.")
}

impl Link {
    fn add(&mut self, kind: u32, data: &[u8], name: &str) -> Result {
        let what = INPUT_NAMES.get(kind as usize).ok_or(Status::InvalidValue)?;
        let name = if name.is_empty() {
            "an unnamed input"
        } else {
            name
        };
        match kind {
            PTX => {
                Status::InvalidValue.unless(!data.is_empty())?;
                let text = data.split(|&byte| byte == 0).next().unwrap_or(data);
                let added = self.linker.add(name, &String::from_utf8_lossy(text));
                added.map_err(|error| {
                    let reason = format!("{name}: {error}");
                    Refusal::from(error).status.because(reason)
                })
            }
            LIBRARY if is_device_runtime(name, data) => Ok(()),
            _ => Err(Status::NotSupported
                .because(format!("the emulator links only PTX, and {name} is {what}"))),
        }
    }

    fn complete(&mut self, image: Out<*const u8>, bytes: Out<usize>) -> Result {
        let text = self.linker.finish()? + "\0";
        image.offer(text.as_ptr());
        bytes.offer(text.len());
        self.images.push(text);
        Ok(())
    }
}

impl Driver {
    /// Makes a call on a linker, and tells its logs how that went.
    fn with_link(&mut self, handle: u64, call: &dyn Fn(&mut Link) -> Result) -> Result {
        let link = self
            .objects
            .links
            .get_mut(&handle)
            .ok_or(Status::InvalidHandle)?;
        // A success leaves the logs alone, so that an earlier failure can still be read.
        call(link).or_else(|refusal| link.logs.note(Err(refusal)))
    }

    pub fn create_link(&mut self, out: Out<u64>, logs: JitLogs) -> Result {
        self.context()?;
        out.require()?;
        logs.note(Ok(()))?;
        let (handle, (linker, images)) = (self.objects.new_handle(), Default::default());
        self.objects.links.insert(
            handle,
            Link {
                linker,
                logs,
                images,
            },
        );
        out.put(handle)
    }

    pub fn link_data(&mut self, handle: u64, kind: u32, data: &[u8], name: &str) -> Result {
        self.with_link(handle, &|link| link.add(kind, data, name))
    }

    pub fn link_file(&mut self, handle: u64, kind: u32, path: &str) -> Result {
        let missing = |error| Status::FileNotFound.because(format!("{path}: {error}"));
        self.with_link(handle, &|link| {
            link.add(kind, &std::fs::read(path).map_err(missing)?, path)
        })
    }

    pub fn complete_link(
        &mut self,
        handle: u64,
        image: Out<*const u8>,
        bytes: Out<usize>,
    ) -> Result {
        self.with_link(handle, &|link| link.complete(image, bytes))
    }

    pub fn destroy_link(&mut self, handle: u64) -> Result {
        Status::InvalidHandle.unless(self.objects.links.remove(&handle).is_some())
    }
}
