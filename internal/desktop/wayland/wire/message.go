//go:build linux

package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

const headerSize = 8

var order = binary.NativeEndian

// An Object is the id of a protocol object. Zero is the null object.
type Object uint32

// A Fixed is a number that is sent in 24.8 fixed point.
type Fixed float64

// An Event is one message from the compositor. Its methods read the arguments in
// order, and give zeros once they are used up.
type Event struct {
	Opcode int
	from   Object
	body   []byte
}

// Uint reads an unsigned number.
func (e *Event) Uint() uint32 {
	if len(e.body) < 4 {
		e.body = nil
		return 0
	}
	v := order.Uint32(e.body)
	e.body = e.body[4:]
	return v
}

// Int reads a signed number.
func (e *Event) Int() int { return int(int32(e.Uint())) }

// Fixed reads a fixed-point number.
func (e *Event) Fixed() float64 { return float64(e.Int()) / 256 }

// Object reads an object, or the id of a new one.
func (e *Event) Object() Object { return Object(e.Uint()) }

// Text reads a string.
func (e *Event) Text() string {
	size := uint64(e.Uint())
	padded := (size + 3) &^ 3
	if padded > uint64(len(e.body)) {
		e.body = nil
		return ""
	}
	text := e.body[:max(size, 1)-1]
	e.body = e.body[padded:]
	return string(text)
}

var errFraming = errors.New("the compositor sent a message of an impossible size")

// split takes the first message off data. size is zero if it has not all come yet.
func split(data []byte) (e Event, size int, err error) {
	if len(data) < headerSize {
		return Event{}, 0, nil
	}
	word := order.Uint32(data[4:])
	switch size = int(word >> 16); {
	case size < headerSize || size%4 != 0:
		return Event{}, 0, errFraming
	case size > len(data):
		return Event{}, 0, nil
	}
	return Event{Opcode: int(word & 0xffff), from: Object(order.Uint32(data)), body: data[headerSize:size]}, size, nil
}

// encode builds a request from arguments that go in its body.
func encode(to Object, opcode int, args []any) []byte {
	data := make([]byte, headerSize, 64)
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			data = order.AppendUint32(data, uint32(arg))
		case uint32:
			data = order.AppendUint32(data, arg)
		case Object:
			data = order.AppendUint32(data, uint32(arg))
		case Fixed:
			data = order.AppendUint32(data, uint32(int32(math.Round(float64(arg)*256))))
		case string:
			data = append(order.AppendUint32(data, uint32(len(arg)+1)), arg...)
			data = append(data, make([]byte, 4-len(arg)%4)...)
		default:
			panic(fmt.Sprintf("wire: a request cannot carry a %T", arg))
		}
	}
	order.PutUint32(data, uint32(to))
	order.PutUint32(data[4:], uint32(len(data)<<16|opcode))
	return data
}
