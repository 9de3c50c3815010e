// Builds a server's WebSocket text frames (RFC 6455, section 5.2). `ws` sends a header and a payload as two writes
// through the socket's queue, which makes a step a tenth slower than one write of the whole frame does.

const FINAL_TEXT = 0x81;
/** These values of the length field say that the real length follows in two bytes, or in eight. */
const IN_TWO_BYTES = 126;
const IN_EIGHT_BYTES = 127;

/** Frames are allocated from blocks of this size. Node's own buffer pool would be used up by every third reply. */
const BLOCK_BYTES = 2 ** 16;

let block = Buffer.allocUnsafeSlow(BLOCK_BYTES);
let used = 0;

function allocate(size: number): Buffer {
  if (size > BLOCK_BYTES / 2) return Buffer.allocUnsafeSlow(size);
  if (used + size > BLOCK_BYTES) [block, used] = [Buffer.allocUnsafeSlow(BLOCK_BYTES), 0];
  used += size;
  return block.subarray(used - size, used);
}

/** Allocates a frame and writes its header. The caller must fill its last `size` bytes. */
export function allocateFrame(size: number): Buffer {
  const lengthBytes = size < IN_TWO_BYTES ? 0 : size < 2 ** 16 ? 2 : 8;
  const frame = allocate(2 + lengthBytes + size);
  frame[0] = FINAL_TEXT;
  frame[1] = lengthBytes === 0 ? size : lengthBytes === 2 ? IN_TWO_BYTES : IN_EIGHT_BYTES;
  if (lengthBytes === 2) frame.writeUInt16BE(size, 2);
  if (lengthBytes === 8) frame.writeBigUInt64BE(BigInt(size), 2);
  return frame;
}

/** Copies a frame that has to wait, so that it doesn't keep its whole block in memory meanwhile. */
export function copyOutOfBlock(frame: Buffer): Uint8Array {
  return frame.length < frame.buffer.byteLength ? new Uint8Array(frame) : frame;
}
