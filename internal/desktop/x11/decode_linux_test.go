package x11

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/jezek/xgb/xproto"
)

func FuzzAuthority(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x04host\x00\x010\x00\x12MIT-MAGIC-COOKIE-1\x00\x02\xff\x00\xff\xff\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var again []byte
		for _, e := range parseAuthority(data) {
			again = binary.BigEndian.AppendUint16(again, e.family)
			for _, field := range []string{e.host, e.number, e.kind, e.cookie} {
				again = append(binary.BigEndian.AppendUint16(again, uint16(len(field))), field...)
			}
		}
		if !bytes.HasPrefix(data, again) || len(parseAuthority(data[len(again):])) > 0 {
			t.Fatalf("the records are %q", again)
		}
	})
}

func FuzzDevices(f *testing.F) {
	const classes, nameSize, classWords = uint16(1), uint16(5), uint16(2)
	reply := pack(make([]byte, packetSize), uint16(2), uint16(1), uint16(3), classes, nameSize, uint16(1), "mouse", uint16(0), classWords, uint32(0))
	if got := parseDevices(reply); !slices.Equal(got, []deviceInfo{{id: 2, kind: 1, attached: 3, name: "mouse"}}) {
		f.Fatalf("the devices are %+v", got)
	}
	f.Add(reply)
	f.Fuzz(func(t *testing.T, reply []byte) {
		whole, cut := parseDevices(reply), parseDevices(reply[:len(reply)*3/4])
		if len(cut) > len(whole) || !slices.Equal(cut, whole[:len(cut)]) {
			t.Fatalf("the devices are %+v, and %+v when the reply is cut", whole, cut)
		}
	})
}

func FuzzKeymap(f *testing.F) {
	head := make([]byte, mapHeaderSize)
	head[15], head[17], head[20] = 1, 38, 1 // one type, and one key with the code 38
	twoLevels := []byte{1, 1, 0, 0, 2, 1, 0, 0, 1, xproto.ModMaskShift, 1, 1, 0, 0, 0, 0}
	reply := pack(head, twoLevels, []byte{0, 0, 0, 0, 1, 2, 2, 0}, uint32('a'), uint32('A'))
	if m, err := parseKeymap(reply); err != nil || m.strokes['A'] != (stroke{38, xproto.ModMaskShift}) {
		f.Fatalf("the keymap is %+v: %v", m, err)
	}
	f.Add(reply)
	f.Fuzz(func(t *testing.T, reply []byte) {
		m, err := parseKeymap(reply)
		if err != nil {
			return
		}
		codes := slices.Clone(m.spare)
		for _, s := range m.strokes {
			codes = append(codes, s.code)
		}
		for _, code := range codes {
			if code < m.lowest || int(code-m.lowest) >= len(m.keys) {
				t.Fatalf("key %d is not among the %d from %d", code, len(m.keys), m.lowest)
			}
		}
	})
}

func FuzzProperty(f *testing.F) {
	f.Add([]byte("caf\xe9\x00org.example.Caf\xe9\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if app, class := parseClass(decodeText(data)); !utf8.ValidString(app + class) {
			t.Fatalf("the names are %q and %q", app, class)
		}
	})
}

// Each byte from the server goes either to xgb or into an event.
func FuzzTransport(f *testing.F) {
	packet := func(kind byte, words uint32) []byte {
		return pack(kind, make([]byte, 3), words, make([]byte, 24+4*words))
	}
	f.Add(slices.Concat(make([]byte, 8), packet(1, 2), packet(xproto.GeGeneric, 1), packet(0, 0), packet(xproto.MapNotify, 0)))
	f.Add(pack(make([]byte, 8), byte(xproto.GeGeneric), make([]byte, 3), uint32(1<<29), make([]byte, 24)))
	f.Fuzz(func(t *testing.T, stream []byte) {
		inEvents := 0
		from := &transport{in: bufio.NewReader(bytes.NewReader(stream)), onEvent: func(e event) {
			if inEvents += len(e); len(e) < packetSize || e[0] <= 1 {
				t.Fatalf("an event is %x", []byte(e))
			}
		}}
		if n, _ := io.Copy(io.Discard, struct{ io.Reader }{from}); int(n)+inEvents > len(stream) {
			t.Fatalf("%d bytes became %d for xgb and %d of events", len(stream), n, inEvents)
		}
	})
}
