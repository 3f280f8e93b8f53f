"""Decoding BAM bytes into aligned blocks.

A block is a stretch of the genome that a read covers without a splice. It is one row of four integers:
KEY, a hash that mates share; INFO, the bits below; START and END, half-open, on the references laid end to
end. The rows of one record are adjacent.

Compiled code does not check its indices, so every length in the file is checked before it is used.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from splicewire.compiled import inlined, kernel, words_at
from splicewire.errors import LimitError, quoted
from splicewire.formats.alignments.bgzf import DamagedError
from splicewire.options.count import CountOptions

KEY, INFO, START, END = range(4)
# BACKWARD: the fragment's first read lies on the minus strand. FIRST and SECOND: a mate is to be found.
BACKWARD, MULTI, FIRST, SECOND, PLUS, MINUS = (1 << bit for bit in range(6))
BLOCKS_SHIFT = 8  # the bits from here on count the record's blocks, from this one to its last

# Every record has exactly one of these fates, and is left out unless it is one of the first two.
FATES = (
    "unique",
    "multi_mapped",
    "unmapped",
    "failed_quality_checks",
    "duplicate",
    "supplementary",
    "secondary_of_unique",
    "no_aligned_bases",
    "beyond_reference",
)
_UNIQUE, _MULTI, _UNMAPPED, _FAILED, _DUPLICATE, _SUPPLEMENTARY, _SECONDARY, _UNALIGNED, _BEYOND = range(9)
_WITHOUT_NH = len(FATES)

MOST_REFERENCES = 2_000_000
MOST_RECORD_BYTES = 64 << 20
_FIXED = 36  # bytes of a record up to its name
_FAULTS = (
    "",
    "its fields do not fit its length",
    "its reference is not in the header",
    "its CIGAR is invalid",
    "its tags are invalid",
)
_BAD_LENGTH, _BAD_REFERENCE, _BAD_CIGAR, _BAD_TAGS = range(1, 5)
_A, _B, _H, _Z, _PLUS_SIGN, _MINUS_SIGN, _SLASH = b"ABHZ+-/"
_NH, _XS, _TS = struct.unpack("<3H", b"NHXSts")
_TAG_BYTES = np.zeros(256, np.int64)
_TAG_BYTES[list(b"AcCsSiIfd")] = 1, 1, 1, 2, 2, 4, 4, 4, 8
_IS_INTEGER = np.isin(np.arange(256), list(b"cCsSiI"))


@dataclass(frozen=True)
class References:
    names: list[str]
    offsets: np.ndarray  # where each starts, and where the last ends; a spare base parts neighbours

    def locate(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The reference of each place, and its distance from that reference's start."""
        references = np.searchsorted(self.offsets, places, side="right") - 1
        return references, places - self.offsets[references]


class Records:
    """Reads the header when made, and then gives arrays of blocks when iterated."""

    def __init__(self, chunks: Iterator[np.ndarray], options: CountOptions) -> None:
        self._chunks = chunks
        self._rest = np.empty(0, np.uint8)
        self._rows = np.empty((0, 4), np.int64)
        self._tally = np.zeros(len(FATES) + 1, np.int64)
        self._rules = (options.unit == "fragments", options.duplicates, options.unique_mapq)
        self.references = self._header()

    @property
    def fates(self) -> dict[str, int]:
        return dict(zip(FATES, self._tally.tolist(), strict=False))

    @property
    def without_nh(self) -> int:
        """How many of the counted records were judged by their mapping quality."""
        return int(self._tally[_WITHOUT_NH])

    def __iter__(self) -> Iterator[np.ndarray]:
        while self._has_more():
            rows, used = self._decode(self._rest)
            self._rest = self._rest[used:]
            yield rows
            if len(self._rest):  # a record that goes on in the next chunk
                size = self._integer(_FIXED - 4, MOST_RECORD_BYTES, "a record's length")
                yield self._decode(
                    np.frombuffer(bytearray(struct.pack("<i", size) + self._take(size)), np.uint8)
                )[0]

    def _decode(self, data: np.ndarray) -> tuple[np.ndarray, int]:
        if len(data) < _FIXED:
            return self._rows[:0], 0
        room = len(data) // 8  # two blocks take two CIGAR operations of four bytes, and one between them
        if len(self._rows) < room:
            self._rows = np.empty((2 * room, 4), np.int64)
        offsets = self.references.offsets
        used, count, fault = _decode(data, words_at(data), offsets, *self._rules, self._rows, self._tally)
        if fault:
            raise DamagedError(f"record {sum(self.fates.values()) + 1:,} is damaged ({_FAULTS[fault]})")
        return self._rows[:count].copy(), used

    def _header(self) -> References:
        if self._take(4) != b"BAM\1":
            raise DamagedError("it does not start as a BAM file does")
        for _ in self._pieces(self._integer(0, 2**31, "the header's length")):
            pass
        count = self._integer(0, 2**31, "the number of references")
        if count > MOST_REFERENCES:
            raise LimitError(f"The header lists {count:,} references; the limit is {MOST_REFERENCES:,}.")
        lengths: dict[str, int] = {}
        for _ in range(count):
            name = self._take(self._integer(2, 1024, "a reference name's length"))[:-1].decode(
                errors="replace"
            )
            if name in lengths:
                raise DamagedError(f"the header lists the reference {quoted([name])} twice")
            lengths[name] = self._integer(0, 2**31, "a reference's length") + 1
        return References(list(lengths), np.cumsum([0, *lengths.values()], dtype=np.int64))

    def _integer(self, low: int, high: int, what: str) -> int:
        value = int.from_bytes(self._take(4), "little", signed=True)
        if not low <= value <= high:
            raise DamagedError(f"{what} is {value:,}, but must lie between {low} and {high:,}")
        return value

    def _take(self, count: int) -> bytes:
        return b"".join(self._pieces(count))

    def _pieces(self, count: int) -> Iterator[bytes]:
        while count:
            if not self._has_more():
                raise DamagedError("it ends in the middle of a record or of the header")
            piece, self._rest = self._rest[:count], self._rest[count:]
            count -= len(piece)
            yield piece.tobytes()

    def _has_more(self) -> bool:
        if not len(self._rest):
            self._rest = next(filter(len, self._chunks), self._rest)
        return len(self._rest) > 0


@kernel
def _decode(
    data: np.ndarray,
    words: np.ndarray,
    offsets: np.ndarray,
    fragments: bool,
    duplicates: bool,
    unique_mapq: int,
    rows: np.ndarray,
    tally: np.ndarray,
) -> tuple[int, int, int]:
    """Decode the whole records at the start of `data`. Returns bytes used, rows made and any fault."""
    place = count = 0
    while place + _FIXED <= len(data):
        end = place + 4 + (words[place] & 0xFFFFFFFF)
        if end > len(data):
            break
        reference, position, packed = words[place] >> 32, words[place + 4] >> 32, words[place + 12]
        quality, operations, flag = (packed >> 8) & 0xFF, (packed >> 32) & 0xFFFF, (packed >> 48) & 0xFFFF
        bases, mate_reference = words[place + 20] & 0xFFFFFFFF, words[place + 20] >> 32
        name = place + _FIXED
        cigar = name + (packed & 0xFF)
        tags = cigar + 4 * operations + (bases + 1) // 2 + bases
        if tags > end or cigar == name:
            return place, count, _BAD_LENGTH
        if reference < -1 or reference >= len(offsets) - 1:
            return place, count, _BAD_REFERENCE

        fate = _UNMAPPED if reference < 0 or position < 0 else _fate_by_flag(flag, fragments, duplicates)
        if fate == _UNIQUE:
            last = _write_blocks(words, cigar, operations, offsets[reference] + position, rows, count)
            if last < 0:
                return place, count, _BAD_CIGAR
            hits, strand = _read_tags(data, words, tags, end, last > count + 1, flag)
            if hits < 0:
                return place, count, _BAD_TAGS
            multi = hits > 1 if hits else flag & 0x100 != 0 or quality < unique_mapq
            if last == count:
                fate = _UNALIGNED
            elif rows[last - 1, END] >= offsets[reference + 1]:
                fate = _BEYOND
            elif fragments and flag & 0x100 and not multi:
                fate = _SECONDARY
            else:
                fate = _MULTI if multi else _UNIQUE
                tally[_WITHOUT_NH] += hits == 0
            if fate == _UNIQUE or (fate == _MULTI and last > count + 1):
                key = _name_hash(data, words, name, cigar - 1) if fragments else 0
                info = strand | (MULTI if multi else 0)
                if (flag & 0x10 != 0) != (flag & 0xC1 == 0x81):
                    info |= BACKWARD
                if fragments and not multi and flag & 0x9 == 0x1:
                    info |= SECOND if flag & 0x80 else FIRST
                    key += reference + mate_reference  # alike in mates, but not in namesakes elsewhere
                for row in range(count, last):
                    rows[row, KEY], rows[row, INFO] = key, info | (last - row) << BLOCKS_SHIFT
                count = last
        tally[fate] += 1
        place = end
    return place, count, 0


@inlined
def _fate_by_flag(flag: int, fragments: bool, duplicates: bool) -> int:
    if flag & 0x4:
        return _UNMAPPED
    if fragments and flag & 0x200:
        return _FAILED
    if not duplicates and flag & 0x400:
        return _DUPLICATE
    return _SUPPLEMENTARY if fragments and flag & 0x800 else _UNIQUE


@inlined
def _write_blocks(
    words: np.ndarray, cigar: int, operations: int, start: int, rows: np.ndarray, row: int
) -> int:
    """Write START and END from `row` on. Returns the next free row, or -1 for an unknown operation."""
    end = start
    for place in range(cigar, cigar + 4 * operations, 4):
        packed = words[place - 4] >> 32  # ends with the operation, so it cannot reach past the record
        kind, length = packed & 0xF, (packed >> 4) & 0xFFFFFFF
        if kind > 8:
            return -1
        if (0b110000101 >> kind) & 1:  # M, D, = and X
            end += length
        elif kind == 3 and length:  # N
            if end > start:
                rows[row, START], rows[row, END] = start, end
                row += 1
            start = end = end + length
    if end > start:
        rows[row, START], rows[row, END] = start, end
        row += 1
    return row


@inlined
def _read_tags(
    data: np.ndarray, words: np.ndarray, place: int, end: int, spliced: bool, flag: int
) -> tuple[int, int]:
    """NH (0 if absent, -1 if the tags are damaged), and for a spliced read PLUS, MINUS or 0."""
    hits = strand = 0
    while place < end and (hits == 0 or (spliced and strand == 0)):
        if place + 4 > end:
            return -1, 0
        tag, kind, value = (words[place - 4] >> 32) & 0xFFFF, data[place + 2], place + 3
        place = value + _TAG_BYTES[kind]
        if kind in (_Z, _H):
            while place < end and data[place]:
                place += 1
            place += 1
        elif kind == _B and value + 5 <= end and _TAG_BYTES[data[value]]:
            place += 5 + _TAG_BYTES[data[value]] * ((words[value - 3] >> 32) & 0xFFFFFFFF)
        if place == value or place > end:
            return -1, 0
        if tag == _NH and _IS_INTEGER[kind]:
            bits = 8 * (place - value)
            hits = (words[place - 8] >> (64 - bits)) & ((1 << bits) - 1)
        elif kind == _A and tag in (_XS, _TS) and data[value] in (_PLUS_SIGN, _MINUS_SIGN):
            flipped = tag == _TS and flag & 0x10 != 0  # minimap2 gives the strand relative to the read
            strand = PLUS if (data[value] == _PLUS_SIGN) != flipped else MINUS
    return hits, strand


@inlined
def _name_hash(data: np.ndarray, words: np.ndarray, start: int, end: int) -> int:
    """64 bits, mixed eight bytes at a time. Mates' "/1" and "/2" are no part of the name."""
    if end - start > 2 and data[end - 2] == _SLASH and 0x31 <= data[end - 1] <= 0x32:
        end -= 2
    state = 0
    while end - start > 8:
        state = _mixed(state ^ words[start])
        start += 8
    if end > start:
        state = _mixed(state ^ (words[end - 8] >> (64 - 8 * (end - start))))
    return state


@inlined
def _mixed(state: int) -> int:
    state = (state ^ ((state >> 32) & 0xFFFFFFFF)) * 0x2545F4914F6CDD1D
    state = (state ^ ((state >> 32) & 0xFFFFFFFF)) * 0x2545F4914F6CDD1D
    return state ^ ((state >> 32) & 0xFFFFFFFF)
