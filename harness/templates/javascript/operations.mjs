// Refuses invalid requests, and hands the rest to the generator, one key at a time.
// Each operation returns { shape, data }, where `data` is a typed array in row-major order.
import * as generator from "./generator.mjs";

export const ops = { key: [], split: [], fold_in: [], uniform: ["f32"], normal: ["f32"] };

// The profile refuses the request.
export class Invalid extends Error {}

function ensure(holds, rule) {
  if (!holds) throw new Invalid(rule);
}

const product = (sizes) => sizes.reduce((all, size) => all * size, 1);
const keyAt = (keys, index) => keys.subarray(4 * index, 4 * index + 4);

export function makeKey(request) {
  const seed = BigInt(request.seed);
  ensure(0n <= seed && seed < 2n ** 64n, "the seed must be from 0 to 2^64 - 1");
  const data = new Uint32Array(4);
  generator.key(seed, data);
  return { shape: [2], data };
}

export function useKeys(request, keys) {
  const { shape } = request.key;
  ensure(shape.at(-1) === 2, "a key's last dimension must be 2");
  if (request.op === "split") {
    ensure(request.num >= 1, "num must be at least 1");
    return { shape: [request.num, ...shape], data: derive(keys, 0n, request.num) };
  }
  if (request.op === "fold_in") {
    const value = BigInt(request.value);
    ensure(
      -(2n ** 63n) <= value && value < 2n ** 64n,
      "the fold value must be from -2^63 to 2^64 - 1",
    );
    return { shape, data: derive(keys, BigInt.asUintN(64, value), 1) };
  }
  return { shape: request.shape, data: draw(request, keys, shape.slice(0, -1)) };
}

// BAT-5: the whole batch folded with `first`, then with the next value, and so on.
function derive(keys, first, count) {
  const batch = keys.length / 4;
  const data = new Uint32Array(count * keys.length);
  for (let at = 0; at < count * batch; at++) {
    const value = first + BigInt(Math.floor(at / batch));
    generator.foldIn(keyAt(keys, at % batch), value, keyAt(data, at));
  }
  return data;
}

// BAT-1 to BAT-3: trailing 1s of the batch extend a stream, and earlier 1s repeat it.
function draw(request, keys, batch) {
  const { shape } = request;
  ensure(
    batch.length === 0 || batch.length === shape.length,
    "the key's batch rank must equal the output's rank",
  );
  ensure(
    batch.every((size, axis) => size === 1 || size === shape[axis]),
    "a batch dimension must be 1 or the output's",
  );
  const axes = batch.findLastIndex((size) => size !== 1) + 1;
  const length = product(shape.slice(axes));
  const [sampler, a, b] =
    request.op === "uniform"
      ? [generator.uniform, request.low, request.high]
      : [generator.normal, request.mean, request.std];

  const data = new Float32Array(product(shape));
  for (let start = 0; start < data.length; start += length) {
    let index = 0;
    for (let axis = axes - 1, row = start / length, stride = 1; axis >= 0; axis--) {
      if (batch[axis] !== 1) index += (row % shape[axis]) * stride;
      row = Math.floor(row / shape[axis]);
      stride *= batch[axis];
    }
    const out = data.subarray(start, start + length);
    sampler(keyAt(keys, index), Math.fround(a), Math.fround(b), out);
  }
  return data;
}
