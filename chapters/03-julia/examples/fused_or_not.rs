//! One rounding, or two.

fn main() {
    let x = 1.0 + 1.0 / 4096.0_f32;
    let twice = x * x - 1.0;
    let once = x.mul_add(x, -1.0);
    println!("rounded twice: {twice:.12}\nrounded once:  {once:.12}");
    assert_eq!(once - twice, 1.0 / 4096.0 / 4096.0);
}
