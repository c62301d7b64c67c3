const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
/** Up to this length, a call of the decoder costs more than doing without. */
const shortText = 12;

/** Reads the values of a packed trace, as wasm/internal/packed writes them. */
export class Fields {
  bytes: Uint8Array = new Uint8Array();
  at = 0;
  private readonly names: string[] = [];

  /** `nameSlots` is how many names the writer remembers. */
  constructor(private readonly nameSlots: number) {}

  forgetNames(): void {
    this.names.length = this.nameSlots;
    this.names.fill("");
  }

  byte(): number {
    return this.bytes[this.at++] ?? 0;
  }

  mask(size: number): number {
    let mask = 0;
    for (let place = 0; place < size; place++) mask |= this.byte() << (8 * place);
    return mask;
  }

  unsigned(): number {
    let number = 0;
    // Shifts keep it a small integer, which an object holds in place.
    for (let shift = 0; shift < 28; shift += 7) {
      const byte = this.byte();
      number |= (byte & 0x7f) << shift;
      if (byte < 0x80) return number;
    }
    return this.unsigned() * 2 ** 28 + number;
  }

  signed(): number {
    const negative = (this.bytes[this.at] ?? 0) & 1;
    const doubled = this.unsigned();
    const half = doubled < 2 ** 30 ? doubled >> 1 : Math.floor(doubled / 2);
    return negative ? -1 - half : half;
  }

  fraction(): number {
    this.at += 8;
    return new DataView(this.bytes.buffer, this.bytes.byteOffset).getFloat64(this.at - 8, true);
  }

  /** The engine vouches that it is one of the words that the field allows. */
  text<Text extends string>(): Text {
    const length = this.unsigned();
    const start = this.at;
    this.at += length;
    if (length <= shortText) {
      let [text, seen] = ["", 0];
      for (let at = start; at < this.at; at++) {
        const byte = this.bytes[at] ?? 0;
        seen |= byte;
        text += String.fromCharCode(byte);
      }
      if (seen < 0x80) return text as Text;
    }
    return utf8.decode(this.bytes.subarray(start, this.at)) as Text;
  }

  /** Text that may have come before. */
  name<Text extends string>(): Text {
    const { nameSlots } = this;
    const slot = this.byte();
    if (slot >= nameSlots) this.names[slot - nameSlots] = this.text();
    return this.names[slot % nameSlots] as Text;
  }

  list<Item>(read: () => Item): Item[] {
    // Pushing would leave room for sixteen more.
    const items = new Array<Item>(this.unsigned());
    for (let place = 0; place < items.length; place++) items[place] = read();
    return items;
  }

  listIfAny<Item>(read: () => Item): Item[] | undefined {
    const items = this.list(read);
    return items.length > 0 ? items : undefined;
  }
}
