//! Phis, unwritten values, inline PTX and line information.

use book_translator::translate;
use deviceemu_core::finding::Kind;

use crate::{module, outcome, ptx, run};

#[test]
fn phis_change_all_at_once_and_only_on_their_own_edge() {
    let body = "%count = load i64, ptr %row, align 8
        br label %loop
        loop:
        %a = phi i64 [ 10, %entry ], [ %copy, %loop ]
        %b = phi i64 [ 20, %entry ], [ %a, %loop ]
        %i = phi i64 [ 1, %entry ], [ %next, %loop ]
        %copy = freeze i64 %b
        %next = add i64 %i, 1
        %again = icmp ult i64 %i, %count
        br i1 %again, label %loop, label %done
        done:
        %sum = add i64 %a, %i
        store i64 %sum, ptr %row, align 8";
    let rows = run(&ptx(body), &[[1; 8], [2; 8], [3; 8]]);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[0])), [11, 22, 13]);
}

#[test]
fn the_use_of_an_unwritten_variable_is_found() {
    let ptx = ptx("%first = load i64, ptr %row, align 8
        %is_set = icmp ne i64 %first, 0
        br i1 %is_set, label %set, label %use
        set:
        br label %use
        use:
        %index = phi i64 [ undef, %entry ], [ 1, %set ]
        %cell = getelementptr i64, ptr %row, i64 %index
        store i64 7, ptr %cell, align 8");
    assert_eq!(run(&ptx, &[[1; 8]])[0][1], 7);
    assert_eq!(outcome(&ptx, &[[0; 8]]).1, [Kind::Uninitialized]);
}

#[test]
fn inline_ptx_gets_its_operands() {
    let body = r#"%both = call { i16, i64 } asm "{ add.u16 $0, $2, $3; mad.lo.u64 $1, $1, $1, $1; }", "=h,=l,h,n,1,~{memory}"(i16 -1, i32 3, i64 5)
        %short = extractvalue { i16, i64 } %both, 0
        %long = extractvalue { i16, i64 } %both, 1
        %wide = zext i16 %short to i64
        %sum = add i64 %wide, %long
        store i64 %sum, ptr %row, align 8"#;
    assert_eq!(run(&ptx(body), &[[0; 8]])[0][0], 2 + 30);
}

#[test]
fn inlined_code_leads_back_to_its_call() {
    let metadata = r#"!1 = !DIFile(filename: "k.cu", directory: "")
!2 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1)
!3 = !DILocation(line: 2, column: 5, scope: !2, inlinedAt: !4)
!4 = distinct !DILocation(line: 9, column: 7, scope: !2)"#;
    let ptx = translate(&module("store i64 0, ptr %row, align 8, !dbg !3", metadata)).unwrap();
    let lines = "\t.loc 1 9 7\n\t.loc 1 2 5, function_name $L__info_string0, inlined_at 1 9 7\n";
    assert!(
        ptx.contains(lines) && ptx.contains(".file 1 \"k.cu\""),
        "{ptx}"
    );
    assert_eq!(run(&ptx, &[[1; 8]])[0][0], 0);
}
