package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"reflect"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"pgregory.net/rapid"
)

// godbus, which is written apart from this package, is the judge of both directions.

var anyText = rapid.Map(rapid.String(), func(s string) string { return strings.ReplaceAll(s, "\x00", "") })

func TestCallIsWhatAnotherLibraryReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, texts := anyText.Draw(t, "text"), rapid.SliceOfN(anyText, 1, 3).Draw(t, "texts")
		n, number, yes := rapid.Int32().Draw(t, "n"), rapid.Float64().Draw(t, "number"), rapid.Bool().Draw(t, "yes")
		earlier := make([]byte, rapid.IntRange(0, 9).Draw(t, "earlier bytes of the batch"))
		method := Method{"org.example.Thing", "Do", "s(iu)asa{ss}bv"}
		data, err := appendCall(earlier, 7, 0, ":1.2", "/a/b_1", method, []any{text, Struct{}, int(n), uint32(5), texts, Empty{}, yes, number})
		if err != nil {
			t.Fatal(err)
		}
		m, err := dbus.DecodeMessage(bytes.NewReader(data[len(earlier):]))
		want := []any{text, []any{n, uint32(5)}, texts, map[string]string{}, yes, dbus.MakeVariant(number)}
		if err != nil || m.Serial() != 7 || m.Headers[dbus.FieldMember].Value() != "Do" || !reflect.DeepEqual(m.Body, want) {
			t.Fatalf("it reads %v: %v", m, err)
		}
	})
}

type object struct {
	Bus  string
	Path dbus.ObjectPath
}

func encodedReply(t rapid.TB, order binary.ByteOrder, body ...any) []byte {
	m := &dbus.Message{Type: dbus.TypeMethodReply, Body: body, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldReplySerial: dbus.MakeVariant(uint32(7)), dbus.FieldSender: dbus.MakeVariant(":1.2"), dbus.FieldSignature: dbus.MakeVariant(dbus.SignatureOf(body...)),
	}}
	var data bytes.Buffer
	if err := m.EncodeTo(&data, order); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// readSample reads a body of the signature sa(so)vi.
func readSample(r *Reader) []any {
	text, objects := r.Text(), []object{}
	for range r.Array(8) {
		objects = append(objects, object{r.Text(), dbus.ObjectPath(r.Text())})
	}
	r.Variant()
	return []any{text, objects, dbus.MakeVariant(r.Float()), int32(r.Int())}
}

func TestReplyOfAnotherLibraryIsReadInBothByteOrders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		objects := []object{}
		for _, bus := range rapid.SliceOfN(anyText, 0, 3).Draw(t, "buses") {
			objects = append(objects, object{bus, "/a"})
		}
		want := []any{anyText.Draw(t, "text"), objects, dbus.MakeVariant(rapid.Float64().Draw(t, "number")), rapid.Int32().Draw(t, "n")}
		data := encodedReply(t, rapid.SampledFrom([]binary.ByteOrder{binary.LittleEndian, binary.BigEndian}).Draw(t, "order"), want...)
		m, err := readMessage(bufio.NewReader(bytes.NewReader(data)))
		if got := readSample(&m.body); err != nil || m.body.Err() != nil || m.replyTo != 7 || !reflect.DeepEqual(got, want) {
			t.Fatalf("it reads %v: %v, %v", got, err, m.body.Err())
		}
		if m.body.Int(); m.body.Err() == nil {
			t.Fatal("it read beyond the end")
		}
		if _, err := readMessage(bufio.NewReader(bytes.NewReader(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]))); err == nil {
			t.Fatal("it read a message that was cut short")
		}
	})
}

func FuzzMessage(f *testing.F) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		f.Add(encodedReply(f, order, "é", []object{{":1.3", "/a"}}, dbus.MakeVariant(0.5), int32(-1)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		head := Reader{data: data, pos: 4, big: bytes.HasPrefix(data, []byte("B"))}
		if body, _, fields := head.Uint32(), head.Uint32(), head.Uint32(); max(body, fields) > 1<<16 && max(body, fields) <= maxMessage {
			t.Skip("making room for a message that long would take all of the time")
		}
		m, err := readMessage(bufio.NewReader(bytes.NewReader(data)))
		if err != nil {
			return
		}
		if got := readSample(&m.body); len(got[0].(string)) > len(data) || len(got[1].([]object)) > len(data)/8 {
			t.Fatalf("%d bytes gave %v", len(data), got)
		}
	})
}
