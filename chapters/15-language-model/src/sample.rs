//! Choosing a token from the logits.

// ANCHOR: sample
/// Chooses a token, given a `random` number from 0 up to 1. A temperature of 0 is greedy.
pub fn sample(logits: &[f32], temperature: f64, random: f32) -> u32 {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let best = logits.iter().position(|&logit| logit == top).unwrap_or(0);
    if temperature == 0.0 {
        return best as u32;
    }
    let weight = |&logit: &f32| (f64::from(logit - top) / temperature).exp();
    let mut left = f64::from(random) * logits.iter().map(weight).sum::<f64>();
    let chosen = logits.iter().position(|logit| {
        left -= weight(logit);
        left < 0.0
    });
    chosen.unwrap_or(best) as u32
}
// ANCHOR_END: sample
