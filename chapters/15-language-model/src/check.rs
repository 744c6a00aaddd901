//! How near the reference's logits a variant's must be.

use anyhow::{ensure, Result};

use crate::model::Shape;
use crate::reference::Logits;

/// What the device made of a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub logits: Vec<f32>,
    /// The token with the highest logit.
    pub best: u32,
}

// ANCHOR: tolerance
/// The error that is allowed in a logit, as a share of the sum of its terms' sizes.
pub fn tolerance(shape: &Shape, tokens: usize) -> f64 {
    // The additions on the way to a logit: in two norms, four products and attention, per layer.
    let in_a_layer = 5 * shape.width + shape.hidden + shape.width / shape.heads + tokens;
    let roundings = shape.layers * in_a_layer + 2 * shape.width;
    f64::from(f32::EPSILON) * (roundings as f64).sqrt()
}
// ANCHOR_END: tolerance

/// Fails unless every logit is within the tolerance. A NaN never is.
pub fn logits(found: &[f32], expected: &Logits, tolerance: f64) -> Result<()> {
    let len = expected.values.len();
    ensure!(found.len() == len, "there should be {len} logits");
    for (token, &found) in found.iter().enumerate() {
        let (value, allowed) = (expected.values[token], tolerance * expected.sizes[token]);
        ensure!(
            (f64::from(found) - value).abs() <= allowed,
            "token {token}'s logit is {found}, and should be within {allowed:.1e} of {value:.6}"
        );
    }
    Ok(())
}

/// Checks the logits, and that the token that was picked is the first with the highest.
pub fn prediction(found: &Prediction, expected: &Logits, tolerance: f64) -> Result<()> {
    logits(&found.logits, expected, tolerance)?;
    let best = crate::sample(&found.logits, 0.0, 0.0);
    ensure!(
        found.best == best,
        "it picked token {}, and should have picked {best}",
        found.best
    );
    Ok(())
}
