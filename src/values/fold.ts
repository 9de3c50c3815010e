// Folds a message, which means reducing it to what a reader sees: no `<think>` blocks, case, accents, Markdown or
// invisible characters.

const THINK_TAG = /<\/?think>/gi;

/**
 * The message without its `<think>` blocks. An unclosed block runs to the end. When the first tag is a closing one,
 * the model's chat template opened the block, so it began with the message. Any other stray tag is dropped alone.
 */
export function spokenText(text: string): string {
  if (!text.includes("<")) return text;
  let spoken = "";
  let from = 0;
  let thinking = false;
  THINK_TAG.lastIndex = 0;
  while (THINK_TAG.test(text)) {
    const end = THINK_TAG.lastIndex;
    const closes = text[end - 7] === "/";
    if (!thinking && !(closes && from === 0)) spoken += text.slice(from, end - (closes ? 8 : 7));
    thinking = !closes;
    from = end;
  }
  if (from === 0) return text;
  return (thinking ? spoken : spoken + text.slice(from)).trim();
}

const INVISIBLE = 1;
const MARKUP = 2;
const NEWLINE = 10;
const SPACE = 32;
const STAR = 42;
const UNDERSCORE = 95;

const SINGLE_FORMS: [RegExp, string][] = [
  [/[\n\r\u2028\u2029]/, "\n"],
  [/[\p{Default_Ignorable_Code_Point}\p{Mn}\p{Me}]/u, String.fromCharCode(INVISIBLE)],
  [/\s/, " "],
  [/\p{Cc}/u, String.fromCharCode(INVISIBLE)],
  [/[*_`~\\]/, String.fromCharCode(MARKUP)],
  [/[\u2010-\u2013\u2212]/, "-"],
  [/[‘’ʼ]/, "'"],
  [/[ºª]/, "°"],
];

function plainForm(character: string): number {
  for (const [pattern, form] of SINGLE_FORMS) if (pattern.test(character)) return form.charCodeAt(0);
  // A footnote mark or a fraction is not one more digit of the number before it.
  if (/\p{No}/u.test(character)) return character.charCodeAt(0);
  const plain = character.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  return (plain.length === 1 ? plain : character).charCodeAt(0);
}

// A lazily filled table of each character's folded form. `normalize` takes quadratic time on a run of combining marks,
// so it is called on one character at a time. The entries from 0x10000 on are for the mathematical letters and digits,
// which take two code units.
const forms = new Uint16Array(0x10400);
const MATHEMATICAL = 0xd835;
const TAGS = 0xdb40;

function computeForm(code: number): number {
  const hasForms = code < 0x530 || (code >= 0x1ab0 && code < 0x2200) || code === 0x3000 || code >= 0xfe00;
  const character = code > 0xffff ? String.fromCodePoint(code + 0xd400) : String.fromCharCode(code);
  const isFiller = code === 0x61c || code === 0x115f || code === 0x1160 || code === 0x180e || code === 0x3164;
  const form = hasForms || isFiller ? plainForm(character) : code;
  forms[code] = form;
  return form;
}

export function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Whether a folded character is a letter or a digit. */
export function isWordCharacter(code: number): boolean {
  if (code < 128) return (code >= 97 && code <= 122) || isDigit(code);
  return (code >= 0xdf && code < 0x2000 && code !== 0xf7) || (code >= 0x3040 && code < 0xd800);
}

const HTML =
  /<\/?(?:[biusp]|em|strong|code|span|su[bp]|br ?\/?|li|t[dh])>|<!--[^<>]{0,40}-->|&(?:nbsp|amp|euro|#\d{1,5});/y;
const ENTITIES: Record<string, number> = { n: SPACE, a: 38, e: 0x20ac };

/** The character that the HTML tag or entity from `start` to `end` shows. */
function htmlCharacter(text: string, start: number, end: number): number {
  if (text[start] === "<") {
    const name = text[start + 1] === "/" ? start + 2 : start + 1;
    return "plt".includes(text.charAt(name)) || text[name + 1] === "r" ? NEWLINE : INVISIBLE;
  }
  return ENTITIES[text.charAt(start + 1)] ?? Math.min(Number(text.slice(start + 2, end - 1)), 0xffff);
}

function mayBeginHtml(next: number): boolean {
  return next >= 97 || next === 47 || next === 33 || next === 35;
}

/**
 * Longer runs of one character are cut to this length. No value has such a run, and they are the slowest text to
 * search.
 */
const MAX_REPEATS = 400;

export interface FoldOptions {
  /** If true, `1*2*3` becomes the `123` that Markdown shows. Otherwise it stays a product. */
  joinDigits?: boolean;
  /** Receives, for each folded character, its index in the text. */
  origins?: number[];
}

/** The text in lower case, without accents, emphasis or invisible characters, and with one space for each gap. */
export function fold(text: string, { joinDigits = false, origins }: FoldOptions = {}): string {
  // The text is folded in place: nothing is written before it has been read.
  const units = codeUnits(text);
  const size = text.length;
  let length = 0;
  let last = NEWLINE;
  let marks = 0;
  let mark = 0;
  let repeats = 0;
  for (let index = 0; index < size; index++) {
    const start = index;
    let code = units[index] as number;
    if ((code === 60 || code === 38) && mayBeginHtml(units[index + 1] as number)) {
      HTML.lastIndex = index;
      if (HTML.test(text)) {
        code = htmlCharacter(text, index, HTML.lastIndex);
        index = HTML.lastIndex - 1;
      }
    } else if ((code === MATHEMATICAL || code === TAGS) && ((units[index + 1] as number) & 0xfc00) === 0xdc00) {
      index++;
      code = code === TAGS ? INVISIBLE : (units[index] as number) + 0x2400;
    }
    const form = forms[code] || computeForm(code);
    if (form === INVISIBLE) continue;
    if (form === MARKUP) {
      marks++;
      mark = code;
      continue;
    }
    if (marks > 0 && isWordCharacter(last) && isWordCharacter(form)) {
      const isProduct = marks === 1 && isDigit(last) && !joinDigits;
      const isName = marks === 1 && mark === UNDERSCORE;
      if (isName || isProduct || isDigit(last) !== isDigit(form)) {
        origins?.push(start - 1);
        units[length++] = isName ? UNDERSCORE : isProduct ? STAR : SPACE;
      }
    }
    marks = 0;
    if (form <= SPACE && last <= SPACE) {
      if (form === NEWLINE && length > 0) units[length - 1] = NEWLINE;
      continue;
    }
    repeats = form === last ? repeats + 1 : 0;
    if (repeats > MAX_REPEATS) continue;
    origins?.push(start);
    units[length++] = form;
    last = form;
  }
  return textOf(units, length);
}

const MAX_SHARED_UNITS = 2 ** 20 + 2 ** 16;
let shared = new Uint16Array(4096);
let sharedBytes: Buffer = Buffer.from(shared.buffer);

const bytesOf = (units: Uint16Array): Buffer => (units === shared ? sharedBytes : Buffer.from(units.buffer));

/**
 * Returns a text's UTF-16 code units, followed by a zero. The array is reused to save allocations, so it is valid only
 * until the next call.
 */
export function codeUnits(text: string): Uint16Array {
  const units = text.length < shared.length ? shared : new Uint16Array(Math.max(text.length + 1, MAX_SHARED_UNITS));
  if (units.length <= MAX_SHARED_UNITS) [shared, sharedBytes] = [units, bytesOf(units)];
  bytesOf(units).write(text, "utf16le");
  units[text.length] = 0;
  return units;
}

export function textOf(units: Uint16Array, length: number): string {
  return bytesOf(units).toString("utf16le", 0, length * 2);
}
