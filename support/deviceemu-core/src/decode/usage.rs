//! Where each register is written and read.

use super::resolve::{Arg, Body, Line, Register, LABEL};

impl Arg<'_> {
    /// A list's items, or else itself.
    pub fn elements(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    pub fn registers(&self) -> Vec<Register> {
        match self {
            Self::Register(register) | Self::Not(register) => vec![*register],
            Self::List(items) => items.iter().flat_map(Self::registers).collect(),
            Self::Address(base, _, coordinates) => coordinates
                .iter()
                .chain([&**base])
                .flat_map(Self::registers)
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl<'a> Line<'a> {
    /// How many of its operands, from the first, it writes: one or none.
    pub fn results(&self) -> usize {
        let has_result = match self.name() {
            "bar" | "barrier" => self.has("red"),
            "brx" | "call" | "nanosleep" => false,
            _ => !matches!(self.operands.first(), Some(Arg::Address(..))),
        };
        usize::from(has_result).min(self.operands.len())
    }

    pub fn writes(&self) -> Vec<Register> {
        self.operands[..self.results()]
            .iter()
            .flat_map(Arg::registers)
            .collect()
    }

    pub fn reads(&self) -> Vec<Register> {
        self.operands[self.results()..]
            .iter()
            .chain(&self.guard)
            .flat_map(Arg::registers)
            .collect()
    }

    /// The base and offset of its address operand.
    pub fn address(&self) -> Option<(&Arg<'a>, i64)> {
        self.operands.iter().find_map(|operand| match operand {
            Arg::Address(base, offset, _) => Some((&**base, *offset)),
            _ => None,
        })
    }

    pub fn is_branch(&self) -> bool {
        matches!(self.name(), LABEL | "bra" | "brx" | "call" | "ret" | "exit")
    }
}

pub struct Usage {
    /// For each register, the lines that write it, and that read it.
    pub writers: Vec<Vec<usize>>,
    pub readers: Vec<Vec<usize>>,
    /// For each line, a number that it shares with the lines that always run with it, unbroken.
    pub stretch: Vec<usize>,
}

impl Usage {
    pub fn of(body: &Body) -> Self {
        let none = vec![Vec::new(); body.registers.len()];
        let mut usage = Self {
            writers: none.clone(),
            readers: none,
            stretch: Vec::new(),
        };
        let mut stretch = 0;
        for (index, line) in body.lines.iter().enumerate() {
            line.writes()
                .into_iter()
                .for_each(|register| usage.writers[register].push(index));
            line.reads()
                .into_iter()
                .for_each(|register| usage.readers[register].push(index));
            let waits = matches!(line.name(), "bar" | "barrier") || line.has("sync");
            let alone = usize::from(line.guard.is_some() || line.is_branch() || waits);
            usage.stretch.push(stretch + alone);
            stretch += 2 * alone;
        }
        usage
    }

    /// The one line that writes `register`, if there is just one.
    pub fn only_writer(&self, register: Register) -> Option<usize> {
        <[usize; 1]>::try_from(&self.writers[register][..])
            .ok()
            .map(|[line]| line)
    }

    /// Whether every line that reads it does arithmetic on singles, or compares them.
    pub fn feeds_only_floats(&self, register: Register, body: &Body) -> bool {
        self.readers[register].iter().all(|&reader| {
            let line = &body.lines[reader];
            line.has("f32") && matches!(line.name(), "add" | "sub" | "mul" | "fma" | "setp")
        })
    }

    /// Whether it is written once, and read only in the same stretch after that.
    pub fn is_scratch(&self, register: Register) -> bool {
        self.only_writer(register).is_some_and(|writer| {
            self.readers[register]
                .iter()
                .all(|&reader| reader > writer && self.stretch[reader] == self.stretch[writer])
        })
    }

    /// For each register, whether anything computes with it, rather than only moving it about.
    pub fn consumed(&self, body: &Body) -> Vec<bool> {
        let only_moves = |line: &Line| matches!(line.name(), "mov" | "prmt" | "selp");
        let mut pending = Vec::new();
        for line in &body.lines {
            match line.address() {
                Some((base, _)) if line.name() == "st" => pending.extend(base.registers()),
                _ if only_moves(line) => {}
                _ => pending.extend(line.reads()),
            }
        }
        let mut consumed = vec![false; body.registers.len()];
        while let Some(register) = pending.pop() {
            if !std::mem::replace(&mut consumed[register], true) {
                let writers = self.writers[register].iter().map(|&line| &body.lines[line]);
                pending.extend(
                    writers
                        .filter(|line| only_moves(line))
                        .flat_map(Line::reads),
                );
            }
        }
        consumed
    }
}
