//! Floating-point arithmetic in every rounding mode, and conversions.

use super::{expand, Cases};
use crate::halves::ONE_PLACE;
use crate::inputs::bits;
use crate::table::Tolerance;

const ROUND: &str = "{.rn|.rz|.rm|.rp}";
const TO_INTEGER: &str = "{.rni|.rzi|.rmi|.rpi}";

#[test]
fn arithmetic() {
    let mut cases = Cases::default();
    let types = "{.f32|.ftz.f32|.sat.f32|.ftz.sat.f32|.f64}";
    let unsaturated = "{.f32|.ftz.f32|.f64}";
    cases.each(
        &format!("{{add|sub|mul}}{{|.rn|.rz|.rm|.rp}}{types}"),
        "T T -> T",
    );
    cases.each(&format!("fma{ROUND}{types}"), "T T T -> T");
    cases.each("mad.{rn|rz}.{f32|f64}", "T T T -> T");
    cases.each(&format!("div{ROUND}{unsaturated}"), "T T -> T");
    cases.each(&format!("{{sqrt|rcp}}{ROUND}{unsaturated}"), "T -> T");
    cases.each(&format!("{{min|max}}{unsaturated}"), "T T -> T");
    cases.each(&format!("{{abs|neg}}{unsaturated}"), "T -> T");
    cases.each("copysign.{f32|f64}", "T T -> T");
    cases.each_in(
        "{add|mul}.rn.f32",
        "with a literal",
        "T -> T T",
        "OP r, a, 0f3FC00000; OP s, a, -0.1;",
    );
    cases.each_in(
        "{add|mul}.rn.f64",
        "with a literal",
        "T -> T T",
        "OP r, a, 0d3FF8000000000000; OP s, a, 1e-3;",
    );
    cases.check("floats");
}

/// The bounds are the PTX manual's, plus one place for the emulator's own rounding.
#[test]
fn approximations() {
    let mut cases = Cases::default();
    let within = |ulps: u64, absolute| Tolerance {
        bits: 32,
        ulps: ulps + 1,
        absolute,
    };
    cases.approximate("{rcp|sqrt}.approx{|.ftz}.f32", "T -> T", within(1, 0.0));
    cases.approximate("{rsqrt|ex2}.approx{|.ftz}.f32", "T -> T", within(2, 0.0));
    cases.approximate("lg2.approx{|.ftz}.f32", "T -> T", within(2, 2f64.powi(-22)));
    cases.approximate("div.{approx|full}{|.ftz}.f32", "T T -> T", within(2, 0.0));
    cases.approximate(
        "{sin|cos}.approx{|.ftz}.f32",
        "tame32 -> T",
        within(0, 2f64.powf(-20.5)),
    );
    // These two compute the upper word of the result alone.
    let upper_word = Tolerance {
        bits: 64,
        ulps: 2 << 32,
        absolute: 0.0,
    };
    cases.approximate("{rcp|rsqrt}.approx.ftz.f64", "T -> T", upper_word);
    cases.approximate(
        "rsqrt.approx.f64",
        "T -> T",
        Tolerance {
            ulps: 2,
            ..upper_word
        },
    );
    cases.check("approximations");
}

#[test]
fn halves() {
    let mut cases = Cases::default();
    let forms = "{|.ftz}{|.sat}.{f16|f16x2}";
    cases.each(&format!("{{add|sub|mul}}{{|.rn}}{forms}"), "T T -> T");
    cases.each(&format!("fma.rn{forms}"), "T T T -> T");
    cases.each("{neg|abs}{|.ftz}.{f16|f16x2}", "T -> T");
    cases.each(
        "setp.{eq|ne|lt|le|gt|ge|equ|neu|ltu|geu|num|nan}{|.ftz}.f16",
        "T T -> pred",
    );
    cases.each_in(
        "setp.{eq|lt|geu}.f16x2",
        "",
        "T T -> pred pred",
        "OP r|s, a, b;",
    );
    cases.each(
        "set.{eq|lt|geu}.{f16.f16|u32.f16|f16x2.f16x2|u32.f16x2}",
        "T T -> D",
    );
    cases.check("halves");
}

/// `bf16`, and what came with it for `f16`.
#[test]
fn newer_halves() {
    let mut cases = Cases::default();
    let (brains, all) = ("{bf16|bf16x2}", "{f16|f16x2|ftz.f16|ftz.f16x2|bf16|bf16x2}");
    cases.each(&format!("{{add|sub|mul}}{{|.rn}}.{brains}"), "T T -> T");
    cases.each(&format!("fma.rn.{brains}"), "T T T -> T");
    cases.each("fma.rn{|.ftz}.relu.{f16|f16x2}", "T T T -> T");
    cases.each(&format!("fma.rn.relu.{brains}"), "T T T -> T");
    cases.each(&format!("{{neg|abs}}.{brains}"), "T -> T");
    cases.each(&format!("{{min|max}}.{all}"), "T T -> T");
    cases.each(
        "{min|max}{.NaN|.xorsign.abs|.NaN.xorsign.abs}.{f16|f16x2|bf16|bf16x2|f32}",
        "T T -> T",
    );
    cases.each(
        "setp.{eq|ne|lt|le|gt|ge|equ|ltu|num|nan}.bf16",
        "T T -> pred",
    );
    cases.each_in(
        "setp.{eq|lt|geu}.bf16x2",
        "",
        "T T -> pred pred",
        "OP r|s, a, b;",
    );
    cases.each(
        "set.{eq|lt|geu}.{bf16.f32|bf16.f16|u16.bf16|u32.bf16|bf16x2.bf16x2|u32.bf16x2}",
        "T T -> D",
    );
    cases.each(
        &format!("cvt{ROUND}.bf16.{{f32|f64|f16|s16|u16|s32|u32|s64|u64}}"),
        "T -> D",
    );
    cases.each(
        &format!("cvt{TO_INTEGER}.{{bf16|s16|u16|s32|u32|s64|u64}}.bf16"),
        "T -> D",
    );
    cases.each("cvt{.f32|.ftz.f32|.f64|.rn.f16}.bf16", "T -> D");
    let narrow = "cvt{.rn|.rz}{|.relu}{|.satfinite}";
    cases.each(&format!("{narrow}.{{f16x2|bf16x2}}.f32"), "T T -> D");
    cases.each(
        "cvt{.rn|.rz}{.relu|.satfinite|.relu.satfinite}.{f16|bf16}.f32",
        "T -> D",
    );
    for ty in expand(brains) {
        let (width, sum) = (bits(&ty), "mul.T a, a, b; add.T r, a, c;".replace('T', &ty));
        cases.one(
            &format!("{ty} ab+c"),
            &format!("{ty} {ty} {ty} -> {ty}"),
            &sum,
        );
        for (name, operation) in [
            ("atom", "OP r, [x], b;"),
            ("red", "OP [x], b; not.bW r, b;"),
        ] {
            let body = format!(
                "add.u64 x, sink, 8; st.global.bW [x], a; {operation} ld.global.bW s, [x];"
            );
            let opcode = format!("{name}.global.add.noftz.{ty}");
            cases.each_in(
                &opcode,
                "",
                "T T -> T T",
                &body.replace('W', &width.to_string()),
            );
        }
    }
    cases.approximate(
        "{ex2.approx.f16|ex2.approx.ftz.bf16|tanh.approx.f16|tanh.approx.bf16}",
        "T -> T",
        ONE_PLACE,
    );
    cases.check_for("sm_90", "newer-halves");
}

#[test]
fn integer_conversions() {
    let mut cases = Cases::default();
    let integers = expand("{u|s}{8|16|32|64}");
    for to in &integers {
        for from in &integers {
            cases.each(&format!("cvt.{to}.{from}"), "T -> D");
            // `.sat` is refused where every value fits.
            let fits = if to[..1] == from[..1] {
                bits(to) >= bits(from)
            } else {
                to.starts_with('s') && bits(to) > bits(from)
            };
            if !fits {
                cases.each(&format!("cvt.sat.{to}.{from}"), "T -> D");
            }
        }
    }
    cases.each_in(
        "cvt.{u8|s8|u16|s16}.{u8|s8|s16|s32}",
        "in wide registers",
        "b32 -> b32",
        "OP r, a;",
    );
    cases.each_in(
        "cvt.s64.{s8|s16|s32|u32}",
        "in wide registers",
        "b64 -> b64",
        "OP r, a;",
    );
    cases.each(
        &format!("cvt{ROUND}.{{f16|f32|f64}}.{{u|s}}{{8|16|32|64}}"),
        "T -> D",
    );
    cases.each("cvt.rn.sat.{f16|f32|f64}.s32", "T -> D");
    cases.check("integer-conversions");
}

#[test]
fn float_conversions() {
    let mut cases = Cases::default();
    cases.each(
        &format!("cvt{TO_INTEGER}.{{u|s}}{{8|16|32|64}}.{{f16|f32|f64}}"),
        "T -> D",
    );
    cases.each(
        &format!("cvt{TO_INTEGER}{{.ftz|.sat}}.{{u32|s32|s64}}.f32"),
        "T -> D",
    );
    cases.each(
        "cvt{|.rni|.rzi|.rmi|.rpi}{|.sat}.{f16.f16|f32.f32|f64.f64}",
        "T -> D",
    );
    cases.each("cvt{|.rni|.rzi|.rmi|.rpi}.ftz{|.sat}.f32.f32", "T -> D");
    cases.each(
        &format!("cvt{ROUND}{{|.sat}}.{{f16.f32|f16.f64|f32.f64}}"),
        "T -> D",
    );
    cases.each(&format!("cvt{ROUND}.ftz.{{f16.f32|f32.f64}}"), "T -> D");
    cases.each("cvt{|.sat}.{f32.f16|f64.f16|f64.f32}", "T -> D");
    cases.each("cvt.ftz.{f32.f16|f64.f32}", "T -> D");
    cases.check("float-conversions");
}

#[test]
fn tf32() {
    let mut cases = Cases::default();
    cases.each(
        "cvt.{rna|rna.satfinite|rn|rz|rn.relu|rz.relu}.tf32.f32",
        "f32 -> b32",
    );
    cases.check_for("sm_90", "tf32");
}
