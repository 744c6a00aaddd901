//! Number files, as people save them.

use std::fs;

use book_lab::numbers::{self, Table, MAX_BYTES};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: [f64; 6] = [1.5, -2.0, 300.0, 4.0, 0.25, 6.0];

fn parse(text: &str) -> Table {
    Table::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

#[test]
fn every_spelling_gives_the_clean_table() {
    for text in [
        "1.5 -2 300\n4 0.25 6\n",
        "  1.5   -2\t300  \r\n4 .25 +6.",
        "1.5\t-2\t300\t\r4\t0.25\t6\t\r",
        "\t1.5\t-2\t300\n\t4\t0.25\t6\n\x1a",
        "\u{feff}1.5,-2,300\n\n,,\n   \n4, 0.25 ,6,\n\"\",\"\",\"\"\n",
        "1.5;-2;300;\n4;0.25;6;;\n",
        "1,5;-2;300\n4;0,25;6\n",
        "1,5\t-2\t300\n4\t0,25\t6\n",
        "1,5 -2 300\n4 0,25 6\n",
        "\"1,5\",\"-2\",\"300\",\"\"\n\"4\",\"0,25\",\"6\",\"\"\n",
        "'1.5' '-2' '300'\n\"4\" \" 0.25 \" “6”\n",
        "1.5, -2, 300;\n4, 0.25, 6;\n",
        "1.5\u{a0}-2\u{a0}300.0e0\n4\u{3000}0.25 6\n",
        "15e-1 −2 3.0D+02\n0.4d1 2.5E−1 6\n",
        "# 9 9 9\n% 9\n1.5 -2 300 # 9\n// 9\n! 9\n### part 2\n4 0.25 6 % the end\n",
        "Matrix 2 x 3\n------\n\n1.5 -2 300\n4 0.25 6\n",
        "Test matrix 1\nx y z\n1.5 -2 300\n4 0.25 6\n",
        "2024 results,,\nExported,2024-05-01\nRows,2\nx1,Na,\"z, m\"\n1.5,-2,300\n4,0.25,6\n",
        "sep=;\nx;y;z\n1,5;-2;300\n4;0,25;6\n",
    ] {
        let table = parse(text);
        assert_eq!(
            (table.columns, &table.values[..]),
            (3, &CLEAN[..]),
            "{text:?}"
        );
    }
}

#[test]
fn other_encodings_are_read() {
    for text in [
        "\u{feff}矩阵\r\n1.5\t−2\t300\r\n4\t0.25\t6\r\n",
        "1.5 -2 300\n4 0.25 6",
    ] {
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
            assert_eq!(Table::parse(&bytes).unwrap().values, CLEAN);
            assert!(Table::parse(&bytes[..bytes.len() - 1]).is_err());
        }
    }
    let latin1 = b"Gr\xf6\xdfe\n1.5 -2 300\n4 0.25 6";
    assert_eq!(Table::parse(latin1).unwrap().values, CLEAN);
}

#[test]
fn a_comma_is_decimal_only_where_that_is_certain() {
    assert_eq!(parse("1,234;2,345").values, [1.234, 2.345]);
    assert_eq!(parse("1,234\t2,5").values, [1.234, 2.5]);
    assert_eq!(parse("1,5;\n2,5;").values, [1.5, 2.5]);
    assert_eq!(parse("sep=;\n1,5\n2").values, [1.5, 2.0]);
    assert_eq!(parse("x,y\n1,234").values, [1.0, 234.0]);
    assert_eq!(parse("100,200,300").values, [100.0, 200.0, 300.0]);
}

#[test]
fn what_was_skipped_or_assumed_is_noted() {
    assert_eq!(parse("# x\n1 2\n3 4").notes, [""; 0]);
    assert_eq!(
        parse("Title\n\nx,y\n1,2").notes,
        ["skipped the heading on lines 1 to 3"]
    );
    let square = parse("1,2\n3,4");
    assert_eq!(square.values, [1.0, 2.0, 3.0, 4.0]);
    assert!(square.notes[0].contains("as two values"));
}

#[test]
fn a_mistake_is_refused_with_its_line_and_cause() {
    for (text, words) in [
        ("1 2 3\r\n\r\n4 5", "line 3: the row is ragged"),
        ("3 3\n1 2 3", "line 2: the row is ragged"),
        (
            "1 2\n3 four",
            "line 2: cell 2 is \"four\", which is not a number",
        ),
        ("1 2\n3 4\nTotal", "line 3: cell 1"),
        ("1 two 3\n4 5 6", "line 1: cell 2"),
        ("one,2\n3,4", "line 1: cell 1"),
        ("about 1 2 3\n4 5 6", "line 1: cell 1"),
        ("1.2.3\n4", "line 1: cell 1"),
        ("NaN\n4", "line 1: cell 1"),
        ("nan nan 1\n4 5 6", "line 1: cell 1"),
        ("1 2\n3 inf", "line 2: cell 2"),
        ("#DIV/0!,2\n3,4", "line 1: cell 1"),
        ("1\n#N/A\n3", "line 2: cell 1"),
        ("1,2.5\n####,4", "line 2: cell 1"),
        ("1 2\n3 1.#INF", "line 2: cell 2"),
        ("1 2\n3 50 %", "line 2: cell 3"),
        ("1,2,3\n4,,6", "line 2: cell 2 is empty"),
        (",2,3\n4,5,6", "line 1: cell 1 is empty"),
        ("1,2,3\n4,5,", "line 2: cell 3 is empty"),
        ("x,y,z\n1,2,\n4,5,", "line 2: cell 3 is empty"),
        ("1\t\t3\n4\t5\t", "line 1: cell 2 is empty"),
        (
            "1\t2\t\n\t5\t6",
            "line 2: it starts with more or fewer tabs",
        ),
        ("1 \"2\n3 4", "line 1: cell 2"),
        ("1 1e999", "line 1: cell 2 is \"1e999\", which is too large"),
        ("1 1e-999", "too small"),
        ("1;1.234,5", "thousands separators"),
        ("1,5;1.234", "line 1: \"1,5\" is ambiguous"),
        ("1,234\t2,345", "ambiguous"),
        ("\"1,234\",5", "ambiguous"),
        ("1,234\n5,678", "ambiguous"),
        ("1,000,000", "ambiguous"),
        ("1,5\n2,05", "ambiguous"),
        ("1\n2,5", "line 2: \"2,5\" is ambiguous"),
        ("1,5, 2,5\n3,5, 4,5", "ambiguous"),
        ("1 234\t5 678", "ambiguous"),
        ("1\u{202f}234 5", "ambiguous"),
        ("", "no row of numbers"),
        ("name,x\nfirst,1", "on line 2, a cell is \"first\""),
        ("PK\x03\x04\0\0\0\0", "not text"),
    ] {
        let message = Table::parse(text.as_bytes()).expect_err(text).to_string();
        assert!(message.contains(words), "{text:?}: {message}");
    }
    for (text, has_labels) in [("first 1", true), ("1 NaN", false), ("1 inf", false)] {
        let message = Table::parse(text.as_bytes()).expect_err(text).to_string();
        assert_eq!(message.contains("labels"), has_labels, "{message}");
    }
}

#[test]
fn errors_name_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let [row, column, huge] = ["row", "column", "huge"].map(|name| folder.path().join(name));
    fs::write(&row, "1 2").unwrap();
    fs::write(&column, "1\n2").unwrap();
    fs::File::create(&huge)
        .unwrap()
        .set_len(MAX_BYTES + 1)
        .unwrap();
    let message = |a, b| book_lab::describe(&Table::read_pair(a, b).unwrap_err());
    let shapes = message(&row, &column);
    assert!(shapes.contains("row is 1 × 2") && shapes.contains("column is 2 × 1"));
    assert!(message(&row, &huge).ends_with("huge: it is over the limit of 256 MiB"));
}

#[test]
fn what_could_not_be_read_back_is_not_written() {
    assert!(numbers::write(&mut Vec::new(), 1, &[f64::INFINITY]).is_err());
    assert!(numbers::write(&mut Vec::new(), 2, &[1.0]).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn written_numbers_read_back_bit_for_bit(
        values in prop::array::uniform12(any::<f64>().prop_filter("finite", |x| x.is_finite())),
        columns in prop::sample::select(&[1, 2, 3, 12][..]),
    ) {
        let mut text = Vec::new();
        numbers::write(&mut text, columns, &values).unwrap();
        let table = Table::parse(&text).unwrap();
        prop_assert_eq!((table.columns, table.notes.len()), (columns, 0));
        let bits = table.values.iter().map(|value| value.to_bits());
        prop_assert!(bits.eq(values.map(f64::to_bits)));
    }

    #[test]
    fn any_text_gives_a_rectangle_or_an_error(text in "[0-9 \t\r\n,;.\"#%/!dex−é\u{a0}-]{0,24}") {
        if let Ok(table) = Table::parse(text.as_bytes()) {
            prop_assert!(table.rows() > 0);
            prop_assert_eq!(table.rows() * table.columns, table.values.len());
        }
    }
}
