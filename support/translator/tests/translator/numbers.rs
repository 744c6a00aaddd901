//! Integers of every width, against the same arithmetic in 128 bits; and the classes of floats.

use std::num::FpCategory;

use crate::{ptx, run, Row};

const WIDTHS: [u32; 8] = [1, 5, 8, 16, 24, 32, 33, 64];

/// Two operands of some width, without their signs and with them.
#[derive(Clone, Copy, Debug)]
struct Operands {
    bits: u32,
    a: i128,
    b: i128,
    signed_a: i128,
    signed_b: i128,
}

impl Operands {
    fn greatest(self) -> i128 {
        (1 << self.bits) - 1
    }

    fn clamp_signed(self, value: i128) -> i128 {
        value.clamp(-(1 << (self.bits - 1)), self.greatest() >> 1)
    }
}

/// `None` is for operands whose result LLVM leaves undefined.
type Model = fn(Operands) -> Option<i128>;

/// `code` makes `%c` from `%a` and `%b`, whose type is `T`. The result has `result_bits`.
fn check(code: &str, bits: u32, result_bits: u32, model: Model) {
    let top = 1_u64 << (bits - 1);
    let edges = [
        0,
        1,
        2,
        3,
        top - 1,
        top,
        top + 1,
        !0,
        !1,
        0x9e37_79b9_7f4a_7c15,
    ];
    let values = edges.map(|it| it & u64::MAX >> (64 - bits));
    let signed = |it: u64| i128::from((it << (64 - bits)) as i64 >> (64 - bits));
    let pairs = values.iter().flat_map(|&a| values.map(|b| (a, b)));
    let operands = pairs.map(|(a, b)| Operands {
        bits,
        a: a.into(),
        b: b.into(),
        signed_a: signed(a),
        signed_b: signed(b),
    });
    let cases: Vec<_> = operands.filter_map(|it| Some((it, model(it)?))).collect();
    let rows: Vec<Row> = cases
        .iter()
        .map(|(it, _)| [it.a as u64, it.b as u64, 0, 0, 0, 0, 0, 0])
        .collect();
    let body = format!(
        "%second = getelementptr i64, ptr %row, i64 1
         %a = load T, ptr %row, align 8
         %b = load T, ptr %second, align 8
         {code}
         %wide = zext i{result_bits} %c to i64
         store i64 %wide, ptr %row, align 8"
    );
    let results = run(&ptx(&body.replace('T', &format!("i{bits}"))), &rows);
    for ((operands, expected), row) in cases.into_iter().zip(results) {
        assert_eq!(
            i128::from(row[0]),
            expected & ((1 << result_bits) - 1),
            "{code}, {operands:?}"
        );
    }
}

#[test]
fn arithmetic() {
    let models: [(&str, Model); 13] = [
        ("add", |it| Some(it.a + it.b)),
        ("sub", |it| Some(it.a - it.b)),
        ("mul", |it| Some(it.a.wrapping_mul(it.b))),
        ("udiv", |it| it.a.checked_div(it.b)),
        ("urem", |it| it.a.checked_rem(it.b)),
        ("sdiv", |it| {
            it.signed_a
                .checked_div(it.signed_b)
                .filter(|&q| q == it.clamp_signed(q))
        }),
        ("srem", |it| {
            it.signed_a
                .checked_rem(it.signed_b)
                .filter(|_| it.signed_b != -1 || it.a == 0)
        }),
        ("and", |it| Some(it.a & it.b)),
        ("or", |it| Some(it.a | it.b)),
        ("xor", |it| Some(it.a ^ it.b)),
        ("shl", |it| (it.b < it.bits.into()).then(|| it.a << it.b)),
        ("lshr", |it| (it.b < it.bits.into()).then(|| it.a >> it.b)),
        ("ashr", |it| {
            (it.b < it.bits.into()).then(|| it.signed_a >> it.b)
        }),
    ];
    for (name, model) in models {
        for bits in WIDTHS {
            check(&format!("%c = {name} T %a, %b"), bits, bits, model);
        }
    }
}

#[test]
fn comparisons_choices_and_conversions() {
    for bits in WIDTHS {
        check("%c = icmp ult T %a, %b", bits, 1, |it| {
            Some((it.a < it.b).into())
        });
        check("%c = icmp sge T %a, %b", bits, 1, |it| {
            Some((it.signed_a >= it.signed_b).into())
        });
        check("%c = icmp eq T %a, -1", bits, 1, |it| {
            Some((it.signed_a == -1).into())
        });
        check("%c = icmp sgt T %a, -1", bits, 1, |it| {
            Some((it.signed_a > -1).into())
        });
        check("%c = sext T %a to i64", bits, 64, |it| Some(it.signed_a));
        check("%c = trunc T %a to i1", bits, 1, |it| Some(it.a));
        let lesser = "%less = icmp slt T %a, %b\n%c = select i1 %less, T %a, T %b";
        check(lesser, bits, bits, |it| Some(it.signed_a.min(it.signed_b)));
        let there_and_back = "%real = sitofp T %a to double\n%c = fptosi double %real to T";
        check(there_and_back, bits, bits, |it| {
            (it.signed_a.abs() < 1 << 53).then_some(it.a)
        });
    }
}

#[test]
fn intrinsics() {
    let models: [(&str, Model); 15] = [
        ("smin.T(T %a, T %b)", |it| {
            Some(it.signed_a.min(it.signed_b))
        }),
        ("umax.T(T %a, T %b)", |it| Some(it.a.max(it.b))),
        ("abs.T(T %a, i1 false)", |it| Some(it.signed_a.abs())),
        ("ctpop.T(T %a)", |it| Some(it.a.count_ones().into())),
        ("ctlz.T(T %a, i1 false)", |it| {
            Some((it.a.leading_zeros() + it.bits - 128).into())
        }),
        ("cttz.T(T %a, i1 false)", |it| {
            Some(it.a.trailing_zeros().min(it.bits).into())
        }),
        ("bitreverse.T(T %a)", |it| {
            Some(it.a.reverse_bits() >> (128 - it.bits))
        }),
        ("fshl.T(T %a, T %b, T %b)", |it| {
            Some((it.a << it.bits | it.b) << (it.b % it.bits as i128) >> it.bits)
        }),
        ("fshr.T(T %a, T %b, T %b)", |it| {
            Some((it.a << it.bits | it.b) >> (it.b % it.bits as i128))
        }),
        ("uadd.sat.T(T %a, T %b)", |it| {
            Some((it.a + it.b).min(it.greatest()))
        }),
        ("usub.sat.T(T %a, T %b)", |it| Some((it.a - it.b).max(0))),
        ("sadd.sat.T(T %a, T %b)", |it| {
            Some(it.clamp_signed(it.signed_a + it.signed_b))
        }),
        ("ssub.sat.T(T %a, T %b)", |it| {
            Some(it.clamp_signed(it.signed_a - it.signed_b))
        }),
        ("scmp.T.T(T %a, T %b)", |it| {
            Some((it.signed_a - it.signed_b).signum())
        }),
        ("ucmp.T.T(T %a, T %b)", |it| Some((it.a - it.b).signum())),
    ];
    for (call, model) in models {
        for bits in WIDTHS {
            check(&format!("%c = call T @llvm.{call}"), bits, bits, model);
        }
    }
    for bits in [16, 32, 48, 64] {
        let swapped: Model = |it| Some(it.a.swap_bytes() >> (128 - it.bits));
        check("%c = call T @llvm.bswap.T(T %a)", bits, bits, swapped);
    }
}

#[test]
fn overflow() {
    let overflows: [(&str, Model); 4] = [
        ("uadd", |it| Some((it.a + it.b > it.greatest()).into())),
        ("umul", |it| {
            Some((it.a.saturating_mul(it.b) > it.greatest()).into())
        }),
        ("ssub", |it| {
            Some(it.signed_a - it.signed_b).map(|x| (x != it.clamp_signed(x)).into())
        }),
        ("smul", |it| {
            Some(it.signed_a * it.signed_b).map(|x| (x != it.clamp_signed(x)).into())
        }),
    ];
    for (name, model) in overflows {
        let code = format!(
            "%both = call {{ T, i1 }} @llvm.{name}.with.overflow.T(T %a, T %b)
             %c = extractvalue {{ T, i1 }} %both, 1"
        );
        WIDTHS
            .into_iter()
            .for_each(|bits| check(&code, bits, 1, model));
    }
}

#[test]
fn each_float_is_in_one_class() {
    let sizes = [
        0.0,
        5e-324,
        f64::MIN_POSITIVE,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    let values: Vec<f64> = sizes.into_iter().flat_map(|it| [it, -it]).collect();
    let rows: Vec<Row> = values.iter().map(|it| [it.to_bits(); 8]).collect();
    for class in 0..10 {
        let body = format!(
            "%x = load double, ptr %row, align 8
             %is = call i1 @llvm.is.fpclass.f64(double %x, i32 {})
             %wide = zext i1 %is to i64
             store i64 %wide, ptr %row, align 8",
            1 << class
        );
        for (value, row) in values.iter().zip(run(&ptx(&body), &rows)) {
            let [positive, negative] = match value.classify() {
                FpCategory::Nan => [1, 1],
                FpCategory::Infinite => [9, 2],
                FpCategory::Normal => [8, 3],
                FpCategory::Subnormal => [7, 4],
                FpCategory::Zero => [6, 5],
            };
            let own = if value.is_sign_negative() {
                negative
            } else {
                positive
            };
            assert_eq!(row[0] == 1, own == class, "{value}, class {class}");
        }
    }
}
