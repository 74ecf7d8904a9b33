// DuckDB-WASM exports 75,000 symbols for extensions to link against. We load none, yet the names are an eighth of
// the download, and linking them is most of the start-up.

const EXPORT_SECTION = 7;
const HEADER_BYTES = 8;

/** The same module, exporting only what its JavaScript `glue` names and what it imports from itself. */
export function stripUnusedExports(wasm: Buffer<ArrayBuffer>, glueCode: string): Buffer {
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).map(({ name }) => name);
  const requiredNames = new Set([...imports, ...glueCode.match(/[\w$]+/g)!]);
  let offset = HEADER_BYTES;
  const readLeb128 = (): number => {
    let value = 0;
    for (let shift = 0; shift === 0 || wasm[offset - 1] & 0x80; shift += 7) value |= (wasm[offset++] & 0x7f) << shift;
    return value;
  };

  while (wasm[offset++] !== EXPORT_SECTION) {
    const size = readLeb128();
    offset += size;
  }
  const prefixBytes = wasm.subarray(0, offset);
  readLeb128();
  const retainedExports: Buffer[] = [];
  for (let remainingCount = readLeb128(); remainingCount > 0; remainingCount--) {
    const start = offset;
    const length = readLeb128();
    const name = wasm.toString("utf8", offset, offset + length);
    // After the name come one byte for its kind, and its index.
    offset += length + 1;
    readLeb128();
    if (requiredNames.has(name) || name.startsWith("dynCall_")) retainedExports.push(wasm.subarray(start, offset));
  }
  const section = Buffer.concat([toLeb128(retainedExports.length), ...retainedExports]);
  return Buffer.concat([prefixBytes, toLeb128(section.length), section, wasm.subarray(offset)]);
}

function toLeb128(value: number): Buffer {
  return value < 0x80 ? Buffer.of(value) : Buffer.concat([Buffer.of((value & 0x7f) | 0x80), toLeb128(value >>> 7)]);
}
