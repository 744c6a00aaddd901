//! A model's `model.safetensors`.

use anyhow::{bail, ensure, Context, Result};
use chapter_15_language_model::model::{Layer, Linear, Model, Norm, Shape};
use half::{bf16, f16};
use safetensors::tensor::{Dtype, SafeTensors, TensorView};

use super::files::Unsupported;

pub fn parse(file: &[u8], shape: Shape) -> Result<Model> {
    let file = SafeTensors::deserialize(file).context("it is cut off or corrupt")?;
    let Shape { width, hidden, .. } = shape;
    let norm = |name: &str| {
        anyhow::Ok(Norm {
            gain: floats(&file, &format!("{name}.weight"), &[width])?,
            bias: floats(&file, &format!("{name}.bias"), &[width])?,
        })
    };
    // The file has a column for each output, and our kernels want a row.
    let linear = |name: &str, rows: usize, cols: usize| {
        let weights = floats(&file, &format!("{name}.weight"), &[cols, rows])?;
        anyhow::Ok(Linear {
            weights: transpose(&weights, cols, rows),
            bias: floats(&file, &format!("{name}.bias"), &[rows])?,
        })
    };
    let layer = |i: usize| {
        Ok(Layer {
            first_norm: norm(&format!("h.{i}.ln_1"))?,
            qkv: linear(&format!("h.{i}.attn.c_attn"), 3 * width, width)?,
            out: linear(&format!("h.{i}.attn.c_proj"), width, width)?,
            second_norm: norm(&format!("h.{i}.ln_2"))?,
            up: linear(&format!("h.{i}.mlp.c_fc"), hidden, width)?,
            down: linear(&format!("h.{i}.mlp.c_proj"), width, hidden)?,
        })
    };
    let spare = format!("h.{}.ln_1.weight", shape.layers);
    ensure!(
        !file.names().iter().any(|name| name.ends_with(&spare)),
        "it has more layers than the {} that config.json says",
        shape.layers
    );
    Ok(Model {
        shape,
        tokens: Linear {
            weights: token_table(&file, &[shape.vocabulary, width])?,
            bias: vec![0.0; shape.vocabulary],
        },
        positions: floats(&file, "wpe.weight", &[shape.context, width])?,
        layers: (0..shape.layers).map(layer).collect::<Result<_>>()?,
        last_norm: norm("ln_f")?,
    })
}

/// GPT-2 uses one table for its first step and its last. A file may hold it under either name.
fn token_table(file: &SafeTensors, sides: &[usize]) -> Result<Vec<f32>> {
    let (first, last) = ("wte.weight", "lm_head.weight");
    match (find(file, first), find(file, last)) {
        (Some(first), Some(last)) if first != last => {
            bail!(Unsupported("its `lm_head` is not its `wte`".into()))
        }
        (None, Some(_)) => floats(file, last, sides),
        _ => floats(file, first, sides),
    }
}

/// Some files put `transformer.` before every name.
fn find<'a>(file: &SafeTensors<'a>, name: &str) -> Option<TensorView<'a>> {
    let tensor = (file.tensor(name)).or_else(|_| file.tensor(&format!("transformer.{name}")));
    tensor.ok()
}

/// One tensor, which must have these `sides`.
fn floats(file: &SafeTensors, name: &str, sides: &[usize]) -> Result<Vec<f32>> {
    let tensor = find(file, name).with_context(|| format!("it has no tensor `{name}`"))?;
    ensure!(
        tensor.shape() == sides,
        "`{name}` is {:?}, and by config.json it should be {sides:?}",
        tensor.shape()
    );
    let (fours, twos) = (tensor.data().as_chunks().0, tensor.data().as_chunks().0);
    let values: Vec<f32> = match tensor.dtype() {
        Dtype::F32 => fours.iter().map(|&b| f32::from_le_bytes(b)).collect(),
        Dtype::F16 => twos.iter().map(|&b| f16::from_le_bytes(b).into()).collect(),
        Dtype::BF16 => twos
            .iter()
            .map(|&b| bf16::from_le_bytes(b).into())
            .collect(),
        other => bail!(Unsupported(format!("`{name}` holds {other:?}"))),
    };
    ensure!(
        values.iter().all(|value| value.is_finite()),
        "it is corrupt: `{name}` holds a NaN or an infinity"
    );
    Ok(values)
}

fn transpose(matrix: &[f32], rows: usize, cols: usize) -> Vec<f32> {
    // A band of rows at a time, so that what is being read stays in the CPU's cache.
    const BAND: usize = 16;
    let mut transposed = vec![0.0; matrix.len()];
    for top in (0..rows).step_by(BAND) {
        for col in 0..cols {
            for row in top..rows.min(top + BAND) {
                transposed[col * rows + row] = matrix[row * cols + col];
            }
        }
    }
    transposed
}
