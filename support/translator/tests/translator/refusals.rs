//! What cannot be translated is named, at its line.

use book_translator::translate;

use crate::module;

const METADATA: &str = r#"!1 = !DIFile(filename: "k.cu", directory: "")
!2 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 1)
!3 = !DILocation(line: 12, column: 5, scope: !2)"#;

#[test]
fn each_refusal_names_the_feature_and_the_line() {
    for (code, words) in [
        ("%x = load i128, ptr %row, align 16", "128-bit integers"),
        ("%x = load half, ptr %row, align 2", "16-bit floats"),
        ("%x = load <4 x float>, ptr %row, align 16", "vector types"),
        (
            "%x = alloca i8, i32 %thread, align 1",
            "size is not constant",
        ),
        (
            "%x = atomicrmw add ptr %row, i32 1 seq_cst, align 4",
            "atomicAdd",
        ),
        (
            "%x = load atomic i32, ptr %row acquire, align 4",
            "atomicAdd",
        ),
        ("%x = frem float 1.0, 2.0", "`frem`"),
        ("%x = call float @llvm.sin.f32(float 1.0)", "`llvm.sin.f32`"),
        (
            "%x = call float @_Z5scalef(float 1.0)",
            "`scale` is declared, and never defined",
        ),
        (
            "call void asm \"\", \"r\"(ptr %row)",
            "has 64 bits, and its constraint 32",
        ),
        ("call void asm \"$1\", \"r\"(i32 0)", "do not match"),
        (
            "store i32 0, ptr addrspace(4) null, align 4",
            "constant memory",
        ),
        ("%x = add i32 1, 2 3", "cannot read"),
    ] {
        let error = translate(&module(&format!("{code}, !dbg !3"), METADATA)).unwrap_err();
        let text = error.to_string();
        assert!(
            text.starts_with("k.cu:12:5: error: ") && text.contains(words),
            "{code}: {text}"
        );
    }
}

#[test]
fn a_function_that_no_kernel_calls_is_left_out() {
    let unused = "define i128 @wide(i128 %x) {\nentry:\n  ret i128 %x\n}";
    assert!(!translate(&module("", unused)).unwrap().contains("wide("));
}

#[test]
fn text_that_is_not_a_whole_module_is_refused() {
    let whole = module("store i64 0, ptr %row, align 8", "");
    let body = whole.find("entry:").unwrap();
    for end in body..whole.len() - "}\n".len() {
        assert!(translate(&whole[..end]).is_err(), "{}", &whole[..end]);
    }
    assert!(translate(&whole.replace("nvptx64-nvidia-cuda", "wasm32")).is_err());
    assert!(translate(&module(
        "%x = alloca %loop, align 1",
        "%loop = type { %loop }"
    ))
    .is_err());
}
