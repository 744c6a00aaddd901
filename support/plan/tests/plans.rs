//! Descriptions as a teacher writes them, rightly and wrongly.

use book_plan::{Description, Fill, Number, Plan};

const WHOLE: &str = r#"
kernel = "scale"
block = [16, 8]
grid = ["ceil(width / block.x)", "ceil(height / block.y)"]
tolerance = { relative = 1e-3 }
arguments = [
    { name = "in", type = "const signed char*", length = "pitch * height", random = [-3, 3] },
    { name = "out", type = "float *", length = "grid.x * grid.y" },
    { name = "pitch", type = "size_t", value = "width + 3" },
    { name = "height", type = "int" },
]
cases = [{ width = 33, height = 9 }, { width = 1, height = 2, pitch = 1, block = 4 }]
"#;

fn plan(text: &str) -> anyhow::Result<Plan> {
    toml::from_str::<Description>(text)?.plan()
}

#[test]
fn each_case_is_worked_out() {
    let plan = plan(WHOLE).unwrap();
    let parameters = "const signed char*in, float *out, size_t pitch, int height";
    assert_eq!(plan.parameters, parameters);
    let [first, second] = &plan.cases[..] else {
        panic!()
    };
    let title = "height = 9, width = 33, with a grid of (3, 2) and blocks of (16, 8)";
    assert_eq!(first.title, title);
    let lengths = Vec::from_iter(first.arguments.iter().map(|each| each.length));
    assert_eq!(lengths, [Some(36 * 9), Some(6), None, None]);
    assert_eq!(first.arguments[1].fill, Fill::Poison);
    assert_eq!((second.grid, second.block), ([1, 2, 1], [4, 1, 1]));
    assert_eq!(second.arguments[2].fill, Fill::Repeat(vec![1]));
}

#[test]
fn random_values_reach_both_ends() {
    let plan = plan(&WHOLE.replace("3] }", "3], sorted = true }")).unwrap();
    let mut parts = [1f64.next_down(), 0.0].into_iter();
    let made = plan.cases[1].arguments[0].make(&mut || parts.next().unwrap());
    assert_eq!(made, [0xfd, 3]);
    assert_eq!(Number::Signed(1).show(0xfd), "-3");
}

#[test]
fn a_tolerance_lets_no_nan_through() {
    let tolerance = plan(WHOLE).unwrap().tolerance;
    assert!(tolerance.allows(-1000.9, -1000.0) && tolerance.allows(f64::NAN, f64::NAN));
    for (found, right) in [(1001.1, 1000.0), (f64::NAN, 1.0), (1.0, f64::INFINITY)] {
        assert!(!tolerance.allows(found, right));
    }
}

#[test]
fn each_mistake_is_named() {
    for (right, wrong, words) in [
        ("\"scale\"", "\"a b\"", "`a b` is not a name in C"),
        ("{ relative = 1e-3 }", "1e-3", "a table such as"),
        ("1e-3", "-1.0", "from 0 up"),
        ("float *", "float4 *", "`out`: `float4` is not a type"),
        ("float *", "float", "are for an array"),
        ("float *", "const float *", "is an input"),
        ("\"int\"", "\"int *\"", "needs a `length`"),
        (
            "grid.y\"",
            "grid.y\", compare = 'never'",
            "no argument is an output",
        ),
        ("grid.y\"", "grid.y\", values = []", "`values` is empty"),
        ("grid.y\"", "grid.y\", whole = true", "go with `random`"),
        ("\"out\"", "\"in\"", "two arguments"),
        ("\"out\"", "\"grid\"", "the launch's own"),
        ("random", "value = 1, random", "only one of"),
        ("random", "randon", "unknown field `randon`"),
        ("[-3, 3]", "[3, -3]", "lowest value first"),
        ("[-3, 3]", "[0, 200]", "cannot hold 200"),
        ("[-3, 3]", "[true, 3]", "a number, or a formula"),
        (
            "ceil(width / block.x)",
            "width / 2",
            "`grid.x`: 16.5 is not a whole number",
        ),
        ("width = 1,", "width = 0,", "case 2: `grid.x`: it is 0"),
        (
            "width = 1,",
            "",
            "case 2: in `ceil(width / block.x)`: the case gives no `width`",
        ),
        ("width = 1,", "width = [1, 2],", "is a list"),
        (
            "block = 4",
            "blok = 4",
            "case 2: it gives `blok`, which nothing uses",
        ),
        ("block = 4", "block = [64, 64]", "4096 threads"),
        ("block = 4", "block = []", "one, two or three sides"),
        ("block = [16, 8]", "", "case 1: it has no `block`"),
        ("width + 3", "pitch", "`pitch` depends on itself"),
        (
            "value = \"width + 3\"",
            "random = [1, 2]",
            "no formula can use it",
        ),
        ("pitch * height", "1e9", "`length`: it is 1000000000"),
        ("pitch = 1,", "pitch = -1,", "must be from 0"),
        ("cases = ", "cases = [] #", "one case at least"),
    ] {
        assert!(WHOLE.contains(right), "{right}");
        let error = format!("{:#}", plan(&WHOLE.replace(right, wrong)).unwrap_err());
        assert!(error.contains(words), "{wrong}: {error}");
    }
}

#[test]
fn one_launch_needs_no_output() {
    let text = r#"kernel = "k"
        grid = "ceil(n / block.x)"
        block = [32, 2]
        arguments = [{ name = "n", type = "int", value = 70 }]"#;
    let case = |text: &str| toml::from_str::<book_plan::Launch>(text).unwrap().case();
    let worked_out = case(text).unwrap();
    assert_eq!((worked_out.grid, worked_out.block), ([3, 1, 1], [32, 2, 1]));
    let error = case(&text.replace(", value = 70", "")).unwrap_err();
    assert_eq!(error.to_string(), "the argument `n` needs a `value`");
}
