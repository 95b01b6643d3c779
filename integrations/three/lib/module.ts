// Calls into the WebAssembly module: JSON, with typed arrays beside it.

interface Exports {
  memory: WebAssembly.Memory;
  flinders_inbox(length: number): number;
  flinders_call(jsonLength: number): number;
}

interface Reply {
  value?: unknown;
  error?: string;
  released: number[];
}

/** The module's bytes, or where to fetch them. */
export type WasmSource = string | URL | BufferSource | WebAssembly.Module;

/** Flinders has refused something. The world is as it was. */
export class FlindersError extends Error {
  override name = "FlindersError";
}

const ARRAYS = { f32: Float32Array, u32: Uint32Array, u8: Uint8Array };
const encoder = new TextEncoder();
const decoder = new TextDecoder();
let bundled: Promise<WebAssembly.Module> | undefined;

async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !(source instanceof URL)) return WebAssembly.compile(source);
  const response = await fetch(source);
  if (!response.ok) throw new FlindersError(`${source} cannot be fetched: ${response.status} ${response.statusText}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Options are in camelCase here, and in snake_case in Flinders' files. */
export function snakeCase(options: object): object {
  const entries = Object.entries(options).map(([name, value]) => [
    name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
    value?.constructor === Object ? snakeCase(value) : value,
  ]);
  return Object.fromEntries(entries);
}

/** JSON would turn these into null, which stands for a default. */
function refuseUnlessFinite(name: string, value: unknown): void {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new FlindersError(`${/^\d/.test(name) ? "a number" : `\`${name}\``} is ${value}`);
  }
}

/** One instance of the module, with a memory of its own that is collected with it. */
export class Module {
  readonly #exports: Exports;
  /** Told of each owner's number that the module no longer needs, before the next call. */
  onRelease: (owner: number) => void = () => {};
  #released: number[] = [];

  private constructor(exports: Exports) {
    this.#exports = exports;
  }

  static async load(source?: WasmSource): Promise<Module> {
    if (source === undefined) {
      bundled ??= compile(new URL("./flinders.wasm", import.meta.url));
      bundled.catch(() => {
        bundled = undefined;
      });
    }
    const compiled = await (source === undefined ? bundled : compile(source));
    return new Module((await WebAssembly.instantiate(compiled as WebAssembly.Module)).exports as unknown as Exports);
  }

  call<T = void>(call: string | object): T {
    this.#released.forEach(this.onRelease);
    const arrays: Uint8Array[] = [];
    let length = 0;
    const json = encoder.encode(
      JSON.stringify(call, (name, value) => {
        refuseUnlessFinite(name, value);
        if (!ArrayBuffer.isView(value)) return value;
        arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
        length += value.byteLength;
        return [length - value.byteLength, value.byteLength];
      }),
    );
    const { memory, flinders_inbox, flinders_call } = this.#exports;
    let at = flinders_inbox(json.length + length) >>> 0;
    if (at === 0) throw new FlindersError(`there is not the memory for ${length} bytes of meshes`);
    for (const part of [json, ...arrays]) {
      new Uint8Array(memory.buffer).set(part, at);
      at += part.length;
    }

    const places = flinders_call(json.length) >>> 0;
    const [text = 0, textLength = 0, base = 0] = new Uint32Array(memory.buffer, places, 3);
    const reply: Reply = JSON.parse(decoder.decode(new Uint8Array(memory.buffer, text, textLength)), (_, value) =>
      value?.$array
        ? new ARRAYS[value.$array as keyof typeof ARRAYS](memory.buffer.slice(base + value.start, base + value.end))
        : (value ?? undefined),
    );
    this.#released = reply.released;
    if (reply.error !== undefined) throw new FlindersError(reply.error);
    return reply.value as T;
  }

  /** The same for a call with options, whose names it gives back in camelCase. */
  callWithOptions<T = void>(call: object): T {
    try {
      return this.call(call);
    } catch (error) {
      if (error instanceof FlindersError) {
        error.message = error.message.replace(/(?<=[a-z])_([a-z])/g, (_, letter) => letter.toUpperCase());
      }
      throw error;
    }
  }
}
