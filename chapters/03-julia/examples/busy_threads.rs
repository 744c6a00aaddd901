//! What divergence costs, counted from the picture itself.

use chapter_03_julia::{reference, View};

fn main() {
    let view = View::CLASSIC;
    let (width, height) = (view.width as usize, view.height as usize);
    // The step on which a point escapes is a step too.
    let taken = |&count: &u32| u64::from(view.steps.min(count + 1));
    let steps: Vec<u64> = reference(&view).iter().map(taken).collect();
    let needed: u64 = steps.iter().sum();
    let mean = needed as f64 / view.pixels() as f64;
    println!("a pixel needs {mean:.1} steps on average");

    let busy = [(1, 1), (32, 1), (16, 2), (8, 4)].map(|(across, down)| {
        // A warp has 32 lanes, and runs for as long as its slowest thread.
        let mut slowest = vec![vec![0; width.div_ceil(across)]; height.div_ceil(down)];
        for (i, &steps) in steps.iter().enumerate() {
            let warp = &mut slowest[i / width / down][i % width / across];
            *warp = steps.max(*warp);
        }
        let paid = 32 * slowest.iter().flatten().sum::<u64>();
        let busy = 100.0 * needed as f64 / paid as f64;
        println!("a warp of {across:2} x {down} pixels is {busy:4.1}% busy");
        busy
    });
    assert_eq!(busy[0], 100.0 / 32.0);
    assert!(busy.is_sorted(), "a squarer warp wastes less");
}
