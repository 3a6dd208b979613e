//! Refuses invalid requests, and hands the rest to the generator, one key at a time.

use crate::generator::{self, Key};
use crate::json::Json;

pub const OPS: &str = r#"{"key":[],"split":[],"fold_in":[],"uniform":["f32"],"normal":["f32"]}"#;

pub struct Output {
    pub shape: Vec<usize>,
    /// Row-major and little-endian.
    pub bytes: Vec<u8>,
}

pub enum Declined {
    /// The profile refuses the request.
    Invalid(&'static str),
    Unsupported,
}

type Answer = Result<Output, Declined>;
type Sampler = fn(Key, f32, f32, &mut [f32]);

pub fn run(request: &Json, keys: &[Key]) -> Answer {
    let is_f32 = || request["dtype"].text() == "f32";
    match request["op"].text() {
        "key" => {
            let seed = u64::try_from(request["seed"].parse::<i128>())
                .map_err(|_| Declined::Invalid("the seed must be from 0 to 2^64 - 1"))?;
            Ok(key_output(vec![], [generator::key(seed)]))
        }
        "split" => split(request, keys),
        "fold_in" => fold_in(request, keys),
        "uniform" if is_f32() => draw(request, keys, generator::uniform, ["low", "high"]),
        "normal" if is_f32() => draw(request, keys, generator::normal, ["mean", "std"]),
        _ => Err(Declined::Unsupported),
    }
}

fn require(holds: bool, rule: &'static str) -> Result<(), Declined> {
    holds.then_some(()).ok_or(Declined::Invalid(rule))
}

fn batch_shape(request: &Json) -> Result<Vec<usize>, Declined> {
    let mut shape = request["key"]["shape"].sizes();
    require(shape.pop() == Some(2), "a key's last dimension must be 2")?;
    Ok(shape)
}

fn key_output(mut shape: Vec<usize>, keys: impl IntoIterator<Item = Key>) -> Output {
    shape.push(2);
    let words = keys.into_iter().flatten();
    let bytes = words.flat_map(u64::to_le_bytes).collect();
    Output { shape, bytes }
}

/// BAT-5: the children run along a new first dimension.
fn split(request: &Json, keys: &[Key]) -> Answer {
    let mut shape = batch_shape(request)?;
    let num: i64 = request["num"].parse();
    require(num >= 1, "num must be at least 1")?;
    shape.insert(0, num as usize);
    let children = |j| keys.iter().map(move |&key| generator::fold_in(key, j));
    Ok(key_output(shape, (0..num as u64).flat_map(children)))
}

fn fold_in(request: &Json, keys: &[Key]) -> Answer {
    let value: i128 = request["value"].parse();
    require(
        (-(1 << 63)..1 << 64).contains(&value),
        "the fold value must be from -2^63 to 2^64 - 1",
    )?;
    let fold = |&key| generator::fold_in(key, value as u64);
    Ok(key_output(batch_shape(request)?, keys.iter().map(fold)))
}

/// BAT-1 to BAT-3: trailing 1s of the batch extend a stream, and earlier 1s repeat it.
fn draw(request: &Json, keys: &[Key], sampler: Sampler, parameters: [&str; 2]) -> Answer {
    let (mut batch, shape) = (batch_shape(request)?, request["shape"].sizes());
    require(
        batch.is_empty() || batch.len() == shape.len(),
        "the key's batch rank must equal the output's rank",
    )?;
    require(
        (0..batch.len()).all(|axis| batch[axis] == 1 || batch[axis] == shape[axis]),
        "a batch dimension must be 1 or the output's",
    )?;
    while batch.last() == Some(&1) {
        batch.pop();
    }
    let length: usize = shape[batch.len()..].iter().product();
    // A parameter is an f64 first: reading its digits straight into an f32 can round differently.
    let [a, b] = parameters.map(|name| request[name].parse::<f64>() as f32);

    let mut values = vec![0.0; shape.iter().product()];
    for (mut row, stream) in values.chunks_mut(length.max(1)).enumerate() {
        let (mut index, mut stride) = (0, 1);
        for (&size, &extent) in batch.iter().zip(&shape).rev() {
            index += row % extent % size * stride;
            row /= extent;
            stride *= size;
        }
        sampler(keys[index], a, b, stream);
    }
    let bytes = values.into_iter().flat_map(f32::to_le_bytes).collect();
    Ok(Output { shape, bytes })
}
