package wire

import (
	"net"
	"testing"

	"pgregory.net/rapid"
)

func TestArgumentsSurviveTheWire(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, n := rapid.StringN(0, 200, -1).Draw(t, "text"), int(rapid.Int32().Draw(t, "n"))
		fixed := float64(rapid.Int32().Draw(t, "fixed")) / 256
		data := encode(7, 3, []any{text, n, Fixed(fixed), Object(9)})
		if _, size, err := split(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]); size != 0 || err != nil {
			t.Fatalf("a part of a message gave %d, %v", size, err)
		}
		e, size, err := split(data)
		if err != nil || size != len(data) || e.from != 7 || e.Opcode != 3 {
			t.Fatalf("got %+v, %d, %v", e, size, err)
		}
		if e.Text() != text || e.Int() != n || e.Fixed() != fixed || e.Object() != 9 || e.Uint() != 0 {
			t.Fatal("the arguments changed")
		}
	})
}

func FuzzDispatch(f *testing.F) {
	f.Add(encode(2, 0, []any{1, "wl_seat", 7}))
	f.Add(encode(1, 0, []any{2, 1, "invalid method"}))
	f.Add(append(encode(1, 1, []any{2}), encode(1, 1, []any{2})...))
	f.Add(encode(2, 0, []any{1, -1}))
	f.Add([]byte{2, 0, 0, 0, 0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		c := &Conn{sock: new(net.UnixConn), lost: make(chan struct{})}
		c.handlers = map[Object]Handler{display: c.onDisplay, 2: c.onRegistry}
		rest, err := c.dispatch(data)
		if _, size, _ := split(rest); err == nil && size != 0 {
			t.Errorf("a whole message was left in %x", rest)
		}
		if len(c.free) > 1 || c.handlers[display] == nil {
			t.Errorf("the ids %v were freed", c.free)
		}
	})
}
