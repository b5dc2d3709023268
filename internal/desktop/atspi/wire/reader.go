package wire

import (
	"encoding/binary"
	"iter"
	"math"
)

// A Reader decodes a reply, value by value. After a value that is not there it
// gives zeros, and Err says so.
type Reader struct {
	data []byte
	pos  int
	big  bool
	bad  bool
}

// Err reports whether the reply was shorter than what was read from it.
func (r *Reader) Err() error {
	if r.bad {
		return errMalformed
	}
	return nil
}

var zeros [8]byte

// take returns the next n bytes, or up to 8 zeros if there are not that many.
func (r *Reader) take(align, n int) []byte {
	start := (r.pos + align - 1) &^ (align - 1)
	if r.bad || n < 0 || n > len(r.data)-start {
		r.bad = true
		return zeros[:]
	}
	r.pos = start + n
	return r.data[start:r.pos]
}

// Uint32 reads a u.
func (r *Reader) Uint32() uint32 {
	if r.big {
		return binary.BigEndian.Uint32(r.take(4, 4))
	}
	return le.Uint32(r.take(4, 4))
}

// Int reads an i.
func (r *Reader) Int() int { return int(int32(r.Uint32())) }

// Bool reads a b.
func (r *Reader) Bool() bool { return r.Uint32() != 0 }

// Float reads a d.
func (r *Reader) Float() float64 {
	if r.big {
		return math.Float64frombits(binary.BigEndian.Uint64(r.take(8, 8)))
	}
	return math.Float64frombits(le.Uint64(r.take(8, 8)))
}

// Text reads an s or an o.
func (r *Reader) Text() string { return string(r.bytes()) }

func (r *Reader) bytes() []byte { return r.terminated(r.Int()) }

func (r *Reader) terminated(n int) []byte {
	b := r.take(1, n)
	if r.take(1, 1); r.bad {
		return nil
	}
	return b
}

// Variant opens a v, and returns the signature of the value that follows.
func (r *Reader) Variant() string { return string(r.terminated(int(r.take(1, 1)[0]))) }

// Struct opens a struct.
func (r *Reader) Struct() { r.take(8, 0) }

// Array opens an array and yields once for each item, which the caller must
// read. align is 8 for structs and dictionary entries, and otherwise 4.
func (r *Reader) Array(align int) iter.Seq[int] {
	return func(yield func(int) bool) {
		size := r.Int()
		r.take(align, 0)
		for i, end := 0, r.pos+size; r.pos < end; i++ {
			if r.take(align, 0); r.bad || !yield(i) {
				return
			}
		}
	}
}

// skip passes over a header field, which is always of a basic type.
func (r *Reader) skip(signature string) {
	switch signature {
	case "s", "o":
		r.bytes()
	case "g":
		r.Variant()
	case "u":
		r.Uint32()
	default:
		r.bad = true
	}
}
