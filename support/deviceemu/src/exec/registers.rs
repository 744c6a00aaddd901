//! A warp's registers. Each holds all 32 lanes side by side, so that one instruction is a short
//! loop which the compiler turns into vector code.

use std::array::from_fn;

pub const LANES: usize = 32;

/// One bit for each lane.
pub type Mask = u32;

/// The lanes in `mask`, from the lowest.
#[inline(always)]
pub fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % LANES)?;
        mask &= mask - 1;
        Some(lane)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Predicate,
    /// Up to 32 bits, in one row. Above a shorter type's bits there may be anything.
    Narrow,
    /// 64 bits, in two rows.
    Wide,
}

impl Width {
    pub fn of(bits: u32) -> Self {
        match bits {
            1 => Self::Predicate,
            ..=32 => Self::Narrow,
            _ => Self::Wide,
        }
    }
}

/// Where a register is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub index: u32,
    pub width: Width,
    /// Its value never outlives a basic block, so a write need not spare the idle lanes.
    pub scratch: bool,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Row([u32; LANES]);

/// A type that a register's lanes can be seen as.
///
/// # Safety
/// It must be 4 or 8 bytes, with every bit pattern a value.
pub unsafe trait Lane: Copy + 'static {
    const WIDTH: Width = if size_of::<Self>() == 8 { Width::Wide } else { Width::Narrow };
}
// SAFETY: 4 bytes of any bits.
unsafe impl Lane for u32 {}
// SAFETY: 4 bytes of any bits.
unsafe impl Lane for i32 {}
// SAFETY: 4 bytes of any bits.
unsafe impl Lane for f32 {}
// SAFETY: 8 bytes of any bits.
unsafe impl Lane for u64 {}
// SAFETY: 8 bytes of any bits.
unsafe impl Lane for i64 {}
// SAFETY: 8 bytes of any bits.
unsafe impl Lane for f64 {}

pub struct Registers {
    rows: Box<[Row]>,
    predicates: Box<[Mask]>,
    /// The lanes whose values matter: those that have not left this call.
    pub live: Mask,
}

impl Registers {
    pub fn new(rows: u32, predicates: u32) -> Self {
        Self {
            rows: vec![Row([0; LANES]); rows as usize].into(),
            predicates: vec![0; predicates as usize].into(),
            live: 0,
        }
    }

    #[inline(always)]
    pub fn get<T: Lane>(&self, slot: Slot) -> &[T; LANES] {
        let rows = &self.rows[slot.index as usize..slot.index as usize + size_of::<T>() / 4];
        // SAFETY: these rows have the array's size and more than its alignment; any bits are a `T`.
        unsafe { &*rows.as_ptr().cast() }
    }

    #[inline(always)]
    fn get_mut<T: Lane>(&mut self, slot: Slot) -> &mut [T; LANES] {
        let rows = &mut self.rows[slot.index as usize..slot.index as usize + size_of::<T>() / 4];
        // SAFETY: as in `get`.
        unsafe { &mut *rows.as_mut_ptr().cast() }
    }

    #[inline(always)]
    pub fn set<T: Lane>(&mut self, slot: Slot, mask: Mask, values: [T; LANES]) {
        let whole = slot.scratch || mask == self.live;
        let lanes = self.get_mut(slot);
        *lanes = if whole { values } else { select(mask, &values, lanes) };
    }

    #[inline(always)]
    pub fn predicate(&self, slot: Slot) -> Mask {
        self.predicates[slot.index as usize]
    }

    #[inline(always)]
    pub fn set_predicate(&mut self, slot: Slot, mask: Mask, values: Mask) {
        let lanes = &mut self.predicates[slot.index as usize];
        *lanes = *lanes & !mask | values & mask;
    }

    /// Any register's lanes, filled out with zeros.
    #[inline(always)]
    pub fn read(&self, slot: Slot) -> [u64; LANES] {
        match slot.width {
            Width::Predicate => from_fn(|lane| (self.predicate(slot) >> lane & 1).into()),
            Width::Narrow => {
                let narrow = self.get::<u32>(slot);
                from_fn(|lane| narrow[lane].into())
            }
            Width::Wide => *self.get(slot),
        }
    }

    /// Writes any register, keeping what fits.
    #[inline]
    pub fn write(&mut self, slot: Slot, mask: Mask, values: &[u64; LANES]) {
        match slot.width {
            Width::Predicate => self.set_predicate(slot, mask, mask_of(|lane| values[lane] & 1 != 0)),
            Width::Narrow => self.set(slot, mask, from_fn(|lane| values[lane] as u32)),
            Width::Wide => self.set(slot, mask, *values),
        }
    }
}

/// `chosen` in the lanes of `mask`, and `other` in the rest.
#[inline(always)]
pub fn select<T: Lane>(mask: Mask, chosen: &[T; LANES], other: &[T; LANES]) -> [T; LANES] {
    let mut result = *other;
    for lane in 0..LANES {
        result[lane] = std::hint::select_unpredictable(mask & 1 << lane != 0, chosen[lane], other[lane]);
    }
    result
}

/// The lanes for which `test` holds.
#[inline(always)]
pub fn mask_of(test: impl Fn(usize) -> bool) -> Mask {
    let mut mask = 0;
    for lane in 0..LANES {
        mask |= u32::from(test(lane)) << lane;
    }
    mask
}
