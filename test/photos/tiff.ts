const TYPED = { Uint8Array: 1, Uint16Array: 1, Int16Array: 2, Float32Array: 3 };

/** An uncompressed TIFF of these samples. `tags` adds to or replaces its fields, by number. */
export function tiff(samples, width, height, tags = {}) {
  const bands = samples.length / width / height;
  const fields = Object.entries({
    256: width,
    257: height,
    258: 8 * samples.BYTES_PER_ELEMENT,
    262: bands > 2 ? 2 : 1,
    273: 8,
    277: bands,
    279: samples.byteLength,
    339: TYPED[samples.constructor.name],
    ...tags,
  });
  const header = Buffer.from("49492a0000000000", "hex");
  header.writeUInt32LE(8 + samples.byteLength, 4);
  const directory = Buffer.alloc(2 + 12 * fields.length + 4);
  directory.writeUInt16LE(fields.length);
  fields.forEach(([tag, value], at) => {
    // Each field is one short integer.
    directory.set(Buffer.from(Uint16Array.of(Number(tag), 3, 1, 0, value).buffer), 2 + 12 * at);
  });
  return Buffer.concat([header, Buffer.from(samples.buffer), directory]);
}
