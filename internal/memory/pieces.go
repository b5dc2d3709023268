package memory

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"sync"
	"unicode"

	"github.com/klauspost/compress/zstd"
)

// Text is kept in pieces: lines, and the sentences of long lines. A piece ends
// in white space, so no word spans two, and a screen is its pieces joined.

// longLine is the length from which a line is split into sentences, so that
// editing a paragraph stores only the sentence that changed.
const longLine = 200

// clean makes text valid UTF-8 without control characters, other than tabs and
// line ends.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func splitPieces(text string) []string {
	if text == "" {
		return nil
	}
	var pieces []string
	for line := range strings.Lines(text + "\n") {
		if len(line) < longLine {
			pieces = append(pieces, line)
		} else {
			pieces = append(pieces, strings.SplitAfter(line, ". ")...)
		}
	}
	return pieces
}

func joinPieces(pieces []string) string {
	return strings.TrimSuffix(strings.Join(pieces, ""), "\n")
}

// A ref names a piece by the block that holds it and its position there.
type ref struct {
	block int64
	index int
}

// A run is count pieces in a row, starting at ref.
type run struct {
	ref
	count int
}

// errBadRecord marks bytes in the store that this package cannot have written.
var errBadRecord = errors.New("a record is unreadable")

// encodeRuns packs the pieces of an entry. Blocks are counted back from the
// entry's own id, which keeps the numbers short.
func encodeRuns(entry int64, refs []ref) []byte {
	data := []byte{}
	for i := 0; i < len(refs); {
		first, count := refs[i], 1
		for i+count < len(refs) && refs[i+count] == (ref{first.block, first.index + count}) {
			count++
		}
		for _, n := range []int64{entry - first.block, int64(first.index), int64(count)} {
			data = binary.AppendUvarint(data, uint64(n)) //nolint:gosec // None is negative.
		}
		i += count
	}
	return data
}

func decodeRuns(entry int64, data []byte) ([]run, error) {
	runs := make([]run, 0, len(data)/3)
	for len(data) > 0 {
		var fields [3]int
		for i := range fields {
			n, size := binary.Uvarint(data)
			if size <= 0 || n > math.MaxInt32 {
				return nil, errBadRecord
			}
			fields[i], data = int(n), data[size:]
		}
		if fields[1]+fields[2] > maxBlockBytes {
			return nil, errBadRecord
		}
		runs = append(runs, run{ref{entry - int64(fields[0]), fields[1]}, fields[2]})
	}
	return runs, nil
}

const (
	// pieceSeparator is a control character, so no piece holds it.
	pieceSeparator = "\x00"
	maxBlockBytes  = 1 << 20
)

// The options are constant and valid, so neither constructor can fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16), zstd.WithLowerEncoderMem(true))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(2), zstd.WithDecoderMaxMemory(maxBlockBytes))
		return d
	})
)

func packPieces(pieces []string) []byte {
	return compressor().EncodeAll([]byte(strings.Join(pieces, pieceSeparator)), []byte{})
}
