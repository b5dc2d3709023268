package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"
	"unicode/utf8"
)

// A Method names a remote method. Its arguments are passed flat, one Go value
// for each of these parts of In:
//
//	i int    u uint32    b bool    s, o string    v float64
//	ai []uint32    as []string    a{ss} Empty    ( Struct
type Method struct {
	Interface, Member string
	In                string // the signature of the arguments
}

type (
	// Struct marks the start of a struct among the arguments.
	Struct struct{}
	// Empty is an empty dictionary.
	Empty struct{}
)

// The kinds of message.
const (
	kindCall = 1 + iota
	kindReturn
	kindError
	kindSignal
)

// The fields of a message's header.
const (
	fieldPath = 1 + iota
	fieldInterface
	fieldMember
	fieldErrorName
	fieldReplyTo
	fieldDestination
	_ // the sender
	fieldSignature
	fieldDescriptors
)

const (
	fixedHeader = 16
	maxMessage  = 1 << 27 // the protocol's own limit
)

var le = binary.LittleEndian

var (
	errArgument  = errors.New("an argument cannot be sent over D-Bus")
	errMalformed = errors.New("malformed D-Bus message")
)

// A writer appends one message, which starts at base, to a batch of them.
type writer struct {
	buf  []byte
	base int
}

func appendCall(buf []byte, serial, descriptors uint32, dest, path string, m Method, args []any) ([]byte, error) {
	if !ValidPath(path) {
		return nil, errArgument
	}
	w := writer{append(buf, 'l', kindCall, 0, 1), len(buf)}
	w.uint32(0)
	w.uint32(serial)
	w.uint32(0)
	w.field(fieldPath, 'o', path)
	w.field(fieldInterface, 's', m.Interface)
	w.field(fieldMember, 's', m.Member)
	w.field(fieldDestination, 's', dest)
	w.field(fieldSignature, 'g', m.In)
	if descriptors > 0 {
		w.align(8)
		w.buf = append(w.buf, fieldDescriptors, 1, 'u', 0)
		w.uint32(descriptors)
	}
	w.setLength(w.base+12, w.base+fixedHeader)
	w.align(8)
	body := len(w.buf)
	for _, arg := range args {
		if !w.value(arg) {
			return nil, errArgument
		}
	}
	w.setLength(w.base+4, body)
	return w.buf, nil
}

// ValidPath reports whether s is an object path. A peer hangs up on anything else.
func ValidPath(s string) bool {
	for i := range len(s) {
		switch c := s[i]; {
		case c == '/':
			if i > 0 && (s[i-1] == '/' || i == len(s)-1) {
				return false
			}
		case c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z'):
			return false
		}
	}
	return strings.HasPrefix(s, "/")
}

func (w *writer) align(n int) {
	for (len(w.buf)-w.base)%n != 0 {
		w.buf = append(w.buf, 0)
	}
}

func (w *writer) uint32(v uint32) {
	w.align(4)
	w.buf = le.AppendUint32(w.buf, v)
}

func (w *writer) string(s string) {
	w.uint32(uint32(len(s)))
	w.buf = append(append(w.buf, s...), 0)
}

// setLength stores at at how many bytes were written since from.
func (w *writer) setLength(at, from int) { le.PutUint32(w.buf[at:], uint32(len(w.buf)-from)) }

func (w *writer) field(code, kind byte, value string) {
	if value == "" {
		return
	}
	w.align(8)
	w.buf = append(w.buf, code, 1, kind, 0)
	if kind == 'g' {
		w.buf = append(append(append(w.buf, byte(len(value))), value...), 0)
		return
	}
	w.string(value)
}

func (w *writer) value(arg any) bool {
	switch v := arg.(type) {
	case int:
		w.uint32(uint32(int32(max(min(v, math.MaxInt32), math.MinInt32))))
	case uint32:
		w.uint32(v)
	case bool:
		w.uint32(0)
		if v {
			w.buf[len(w.buf)-4] = 1
		}
	case string:
		w.string(v)
		return utf8.ValidString(v) && !strings.Contains(v, "\x00")
	case float64:
		w.buf = append(w.buf, 1, 'd', 0)
		w.align(8)
		w.buf = le.AppendUint64(w.buf, math.Float64bits(v))
	case []uint32:
		return writeArray(w, v)
	case []string:
		return writeArray(w, v)
	case Empty:
		w.uint32(0)
		w.align(8)
	case Struct:
		w.align(8)
	default:
		return false
	}
	return true
}

func writeArray[T uint32 | string](w *writer, items []T) bool {
	w.uint32(0)
	start := len(w.buf)
	for _, item := range items {
		if !w.value(item) {
			return false
		}
	}
	w.setLength(start-4, start)
	return true
}

// A message is what arrives.
type message struct {
	kind                    byte
	replyTo                 uint32
	path, member, errorName []byte
	body                    Reader
}

func readMessage(in *bufio.Reader) (message, error) {
	head, err := in.Peek(fixedHeader)
	if err != nil {
		return message{}, err
	}
	r := Reader{data: head, pos: 4, big: head[0] == 'B'}
	bodySize, _, fieldsSize := uint64(r.Uint32()), r.Uint32(), uint64(r.Uint32())
	size := fixedHeader + (fieldsSize+7)&^7 + bodySize
	if size > maxMessage || head[0] != 'l' && !r.big {
		return message{}, errMalformed
	}
	r.data, r.pos = make([]byte, size), 12
	if _, err := io.ReadFull(in, r.data); err != nil {
		return message{}, err
	}
	m := message{kind: r.data[1]}
	for range r.Array(8) {
		m.readField(&r)
	}
	r.Struct()
	m.body = r
	return m, r.Err()
}

func (m *message) readField(r *Reader) {
	code, kind := r.take(1, 1)[0], r.Variant()
	switch {
	case code == fieldReplyTo && kind == "u":
		m.replyTo = r.Uint32()
	case code == fieldPath && kind == "o":
		m.path = r.bytes()
	case code == fieldMember && kind == "s":
		m.member = r.bytes()
	case code == fieldErrorName && kind == "s":
		m.errorName = r.bytes()
	default:
		r.skip(kind)
	}
}
