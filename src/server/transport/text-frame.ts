// A server's WebSocket text frame (RFC 6455, section 5.2). `ws` sends a header and a payload as two writes through the
// socket's queue, which costs a step a tenth more than one write of the whole frame.

const FINAL_TEXT = 0x81;
/** In place of the length: it follows in two bytes, or in eight. */
const IN_TWO_BYTES = 126;
const IN_EIGHT_BYTES = 127;

/** Frames are cut from blocks of this size. Node's own pool would be renewed at every third reply. */
const BLOCK_BYTES = 2 ** 16;

let block = Buffer.allocUnsafeSlow(BLOCK_BYTES);
let used = 0;

function allocate(size: number): Buffer {
  if (size > BLOCK_BYTES / 2) return Buffer.allocUnsafeSlow(size);
  if (used + size > BLOCK_BYTES) [block, used] = [Buffer.allocUnsafeSlow(BLOCK_BYTES), 0];
  used += size;
  return block.subarray(used - size, used);
}

/** A frame with its header written. The caller must fill its last `size` bytes. */
export function blankFrame(size: number): Buffer {
  const lengthBytes = size < IN_TWO_BYTES ? 0 : size < 2 ** 16 ? 2 : 8;
  const frame = allocate(2 + lengthBytes + size);
  frame[0] = FINAL_TEXT;
  frame[1] = lengthBytes === 0 ? size : lengthBytes === 2 ? IN_TWO_BYTES : IN_EIGHT_BYTES;
  if (lengthBytes === 2) frame.writeUInt16BE(size, 2);
  if (lengthBytes === 8) frame.writeBigUInt64BE(BigInt(size), 2);
  return frame;
}

/** For a frame that has to wait, and must not keep a whole block in memory meanwhile. */
export function outOfBlock(frame: Buffer): Uint8Array {
  return frame.length < frame.buffer.byteLength ? new Uint8Array(frame) : frame;
}
