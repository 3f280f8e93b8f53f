"""A first pass over a large GTF file, which leaves a sixth of its lines to be parsed.

Most lines are of no use (CDS, UTR), or repeat all that the exon before said but its coordinates. This
pass empties them, and notes those coordinates. Any line that it is unsure of stays as it is.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from splicewire.compiled import inlined, kernel, words_at

_TAB, _NEWLINE, _HASH, _QUOTE, _SEMICOLON, _SPACE, _ZERO, _NINE = b'\t\n#"; 09'
_EXON = np.frombuffer(b"exon\t", np.uint8)
_KEPT = np.frombuffer(b"exonExonEXONgenetranmRNA", "<u4").astype(np.int64)  # how features that matter begin
_GENE_ID = np.frombuffer(b'gene_id "', np.uint8)
_TRANSCRIPT_ID = np.frombuffer(b'transcript_id "', np.uint8)
_SHORTEST_REPEAT = 40
_HELD_BYTES = 1 << 21
_ONES = 0x0101010101010101


def thinned(blocks: Iterable[bytes], line: int, repeats: bytearray) -> Iterator[bytes]:
    """The same lines, numbered from `line`, some of them emptied.

    For each emptied exon, `repeats` gets three uint32: the line that it repeats, its start and its end.
    """
    held = bytearray()
    for block in blocks:
        data = np.frombuffer(block, np.uint8)
        text, places = np.empty_like(data), np.empty((len(data) // _SHORTEST_REPEAT, 3), np.uint32)
        size, count, line = _thin(data, words_at(data), line, text, places, np.empty(8, np.int64))
        repeats += places[:count].tobytes()
        held += text[:size].data
        if len(held) > _HELD_BYTES:
            yield bytes(held)
            held.clear()
    yield bytes(held)


@kernel
def _thin(
    data: np.ndarray, words: np.ndarray, line: int, text: np.ndarray, repeats: np.ndarray, tabs: np.ndarray
) -> tuple[int, int, int]:
    start = size = count = 0
    # The exon that later ones may repeat: its line, and where its start, its attributes and its IDs' end are.
    head = head_start = head_attributes = head_ids = 0
    while start < len(data):
        end = _line_end(data, words, start)
        keep = data[start] != _HASH
        if keep and _find_tabs(data, start, end, tabs):
            feature, attributes = tabs[1] + 1, tabs[7] + 1
            keep = False
            for kept in _KEPT:
                keep |= (words[feature - 1] >> 8) & 0xFFFFFFFF == kept
            if keep and _spells(data, feature, end, _EXON):
                low, high = _number(data, tabs[2] + 1, tabs[3]), _number(data, tabs[3] + 1, tabs[4])
                if (
                    head
                    and 0 < low <= high
                    and count < len(repeats)
                    and attributes + head_ids - head_attributes <= end
                    and _alike(data, start, head_start, feature - start)  # chromosome and source
                    and _alike(data, tabs[5], head_attributes - 5, 5)  # strand and frame
                    and _alike(data, attributes, head_attributes, head_ids - head_attributes)
                    and tabs[7] - tabs[5] == 4
                ):
                    repeats[count, 0], repeats[count, 1], repeats[count, 2] = head, low, high
                    count, keep = count + 1, False
                else:
                    gene = _value_end(data, attributes, end, _GENE_ID)
                    transcript = _value_end(data, attributes, end, _TRANSCRIPT_ID)
                    head = line if gene and transcript else 0
                    head_start, head_attributes, head_ids = start, attributes, max(gene, transcript)
            elif keep:
                head = 0
        elif keep:
            head = 0
        first = start if keep else end
        source, target = data[first : end + 1], text[size:]
        for place in range(len(source)):
            target[place] = source[place]
        size, start, line = size + len(source), end + 1, line + 1
    return size, count, line


@inlined
def _line_end(data: np.ndarray, words: np.ndarray, place: int) -> int:
    while place < len(words):
        # A byte of this is zero where the text has a line end, and only a zero borrows into its top bit.
        marked = words[place] ^ (_ONES * _NEWLINE)
        if ((marked - _ONES) & ~marked) >> 7 & _ONES:
            break
        place += 8
    while place < len(data) and data[place] != _NEWLINE:
        place += 1
    return place


@inlined
def _find_tabs(data: np.ndarray, start: int, end: int, tabs: np.ndarray) -> bool:
    """Whether the line has nine fields, and so eight bytes or more from its second tab on."""
    count = 0
    for place in range(start, end - 1):
        if data[place] == _TAB:
            tabs[count] = place
            count += 1
            if count == len(tabs):
                return True
    return False


@inlined
def _number(data: np.ndarray, start: int, end: int) -> int:
    """Up to nine digits, or else 0."""
    value = 0
    for place in range(start, end):
        if end - start > 9 or not _ZERO <= data[place] <= _NINE:
            return 0
        value = 10 * value + int(data[place]) - _ZERO
    return value


@inlined
def _alike(data: np.ndarray, later: int, earlier: int, size: int) -> bool:
    one, other, differences = data[later : later + size], data[earlier : earlier + size], 0
    for place in range(len(one)):
        differences |= one[place] ^ other[place]
    return differences == 0


@inlined
def _spells(data: np.ndarray, place: int, end: int, word: np.ndarray) -> bool:
    matched = 0
    while matched < len(word) and place + matched < end and data[place + matched] == word[matched]:
        matched += 1
    return matched == len(word)


@inlined
def _value_end(data: np.ndarray, start: int, end: int, key: np.ndarray) -> int:
    """The place after the closing quote of an attribute, or 0."""
    for place in range(start, end):
        opens = place == start or (data[place - 2] == _SEMICOLON and data[place - 1] == _SPACE)
        if opens and _spells(data, place, end, key):
            for closing in range(place + len(key), end):
                if data[closing] == _QUOTE:
                    return closing + 1
    return 0
