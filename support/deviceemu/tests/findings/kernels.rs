//! The self-describing kernels of `bad_*.cu` and `good_*.cu`.
//!
//! `KERNEL(name, grid, block, n)`, with dynamic shared bytes as an optional fifth, takes three
//! buffers of `n` integers: `out` holds zeros, `in` random bytes, and nothing has written `fresh`.
//!
//! `//~ kind` marks a line at which that kind of finding belongs, and `//~ kind: text` asks for
//! the text in its message too. A mark belongs to the kernel that ends next, which may
//! launch a `CHILD`.

use cudarc::driver::{CudaContext, DriverError, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

pub struct Source {
    pub file: &'static str,
    pub cuda: &'static str,
    pub ptx: &'static str,
}

macro_rules! source {
    ($name:literal) => {
        $crate::kernels::Source {
            file: concat!($name, ".cu"),
            cuda: include_str!(concat!("../kernels/", $name, ".cu")),
            ptx: include_str!(concat!("../kernels/", $name, ".ptx")),
        }
    };
}
pub(crate) use source;

pub struct Mark {
    pub line: u64,
    pub code: &'static str,
    pub kind: &'static str,
    pub text: &'static str,
}

pub struct Kernel {
    pub name: &'static str,
    pub marks: Vec<Mark>,
    /// It is in a file that has a barrier for the whole grid.
    pub is_cooperative: bool,
    ptx: &'static str,
    config: LaunchConfig,
    n: usize,
}

fn dimensions(text: &str) -> (u32, u32, u32) {
    let (x, y) = text.split_once('x').unwrap_or((text, "1"));
    (x.parse().unwrap(), y.parse().unwrap(), 1)
}

impl Source {
    pub fn kernels(&self) -> Vec<Kernel> {
        let (mut kernels, mut marks, mut heading) = (Vec::new(), Vec::new(), None);
        for (line, text) in (1..).zip(self.cuda.lines()) {
            if let Some((code, mark)) = text.split_once("//~ ") {
                let (kind, text) = mark.split_once(": ").unwrap_or((mark, ""));
                marks.push(Mark {
                    line,
                    code: code.trim(),
                    kind,
                    text,
                });
            } else if let Some(rest) = text.strip_prefix("KERNEL(") {
                heading = rest.strip_suffix(") {");
            } else if let Some(heading) = heading.take_if(|_| text == "}") {
                let words: Vec<&str> = heading.split(", ").collect();
                let shared_mem_bytes = words.get(4).map_or(0, |bytes| bytes.parse().unwrap());
                let config = LaunchConfig {
                    grid_dim: dimensions(words[1]),
                    block_dim: dimensions(words[2]),
                    shared_mem_bytes,
                };
                let marks = std::mem::take(&mut marks);
                kernels.push(Kernel {
                    name: words[0],
                    marks,
                    is_cooperative: self.ptx.contains("%envreg"),
                    ptx: self.ptx,
                    config,
                    n: words[3].parse().unwrap(),
                });
            }
        }
        assert_eq!(
            kernels.len(),
            self.ptx.matches(".entry ").count()
                - self.ptx.matches("_fixed(\n").count()
                - self.cuda.matches("\nCHILD ").count(),
            "a heading in {} is malformed",
            self.file
        );
        kernels
    }

    pub fn kernel(&self, name: &str) -> Kernel {
        self.kernels()
            .into_iter()
            .find(|kernel| kernel.name == name)
            .unwrap()
    }

    /// Tries every kernel, and fails with all that went wrong.
    pub fn check_each(&self, check: impl Fn(&Kernel) -> Result<(), String>) {
        let kernels = self.kernels();
        let failures: Vec<_> = kernels
            .iter()
            .filter_map(|kernel| Some(format!("== {}: {}", kernel.name, check(kernel).err()?)))
            .collect();
        assert!(
            failures.is_empty(),
            "{} of {} kernels failed\n{}",
            failures.len(),
            kernels.len(),
            failures.join("\n")
        );
    }
}

impl Kernel {
    /// Its twin in an `advice_*.cu`, which follows the advice.
    pub fn fixed(&self) -> Self {
        Self {
            name: format!("{}_fixed", self.name).leak(),
            marks: Vec::new(),
            ..*self
        }
    }

    pub fn input(&self) -> Vec<i32> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
        (0..self.n).map(|_| (rng.next_u32() >> 24) as i32).collect()
    }

    /// Returns `out`, or the error of the synchronisation. Every call before that must succeed.
    pub fn run(&self) -> Result<Vec<i32>, DriverError> {
        let context = CudaContext::new(0).unwrap();
        let stream = context.default_stream();
        let function = context
            .load_module(Ptx::from_src(self.ptx))
            .unwrap()
            .load_function(self.name)
            .unwrap();
        let mut out = stream.alloc_zeros::<i32>(self.n).unwrap();
        let input = stream.clone_htod(&self.input()).unwrap();
        // SAFETY: the emulator checks every access, which is what is being tested.
        unsafe {
            let mut fresh = stream.alloc::<i32>(self.n).unwrap();
            let n = self.n as i32;
            let mut launch = stream.launch_builder(&function);
            launch.arg(&mut out).arg(&input).arg(&mut fresh).arg(&n);
            match self.is_cooperative {
                true => launch.launch_cooperative(self.config),
                false => launch.launch(self.config),
            }
            .unwrap();
            stream.synchronize()?;
        }
        Ok(stream.clone_dtoh(&out).unwrap())
    }
}
