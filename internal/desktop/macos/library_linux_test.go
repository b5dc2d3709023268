package macos

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
	"unsafe"

	"github.com/ebitengine/purego"

	"deskhand/internal/desktop/macos/sys"
)

// The kinds of object, as in testdata/fake/fake.h.
const (
	cAny = iota
	cString
	cNumber
	cBoolean
	cNull
	cArray
	cDictionary
	cURL
	cElement
	cAXValue
	cMarkers
	cRichText
	cImage
)

// These stand for values that have no plain Go type.
type (
	dict     map[string]any
	url      string
	markers  struct{}
	richText string
	replaced sys.Process // an update has removed its file
)

// compiled is the fake library. FAKE_CC names a cross compiler, for a run under QEMU.
var compiled = sync.OnceValues(func() ([]byte, error) {
	folder, err := os.MkdirTemp("", "fakemac")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	sources, _ := filepath.Glob("testdata/fake/*.c")
	path := filepath.Join(folder, "fake.so")
	flags := []string{"-D_GNU_SOURCE", "-shared", "-fPIC", "-pthread", "-Wall", "-Wno-unused-value", "-Wl,-Bsymbolic", "-o", path}
	if output, err := exec.Command(cmp.Or(os.Getenv("FAKE_CC"), "gcc"), append(flags, sources...)...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("gcc: %w\n%s", err, output)
	}
	return os.ReadFile(path)
})

// A library is one loaded copy of the fake C library, with counts of its own.
type library struct {
	path   string
	create func(kind int32, a, b, c float64, bytes unsafe.Pointer, size int) uintptr
	add    func(container, item uintptr)
	faults func() string
	live   func(kind int32) int
	notify func(pid int32, name uintptr)
	tap    func(kind uint32, key uint16, flags sys.Flags)
}

// loadLibrary has answer reply to the library's questions. A negative number is
// an error code, and the value, unless nil, becomes a CoreFoundation object.
func loadLibrary(t testing.TB, answer func(question string, args []any) (int, any)) *library {
	t.Helper()
	code, err := compiled()
	must(t, err)
	l := &library{path: filepath.Join(t.TempDir(), "fake.so")}
	must(t, os.WriteFile(l.path, code, 0o700))
	var connect func(callback uintptr)
	for name, target := range map[string]any{
		"fake_new": &l.create, "fake_append": &l.add, "fake_faults": &l.faults, "fake_live": &l.live,
		"fake_notify": &l.notify, "fake_tap": &l.tap, "fake_connect": &connect,
	} {
		l.bind(name, target)
	}
	connect(purego.NewCallback(func(question *byte, size int, out *uintptr) int32 {
		var args []any
		if err := json.Unmarshal(unsafe.Slice(question, size), &args); err != nil {
			panic(err)
		}
		result, value := answer(args[0].(string), args[1:])
		if value != nil {
			*out = l.object(value)
		}
		return int32(result)
	}))
	return l
}

func (l *library) bind(name string, target any) {
	purego.RegisterFunc(target, sys.Resolve(l.path, name))
}

// object makes an object that its receiver owns. It shares no code with package
// sys, so that one mistake cannot hide another.
func (l *library) object(value any) uintptr {
	plain := func(kind int32, a, b, c float64, items ...any) uintptr {
		object := l.create(kind, a, b, c, nil, 0)
		for _, item := range items {
			l.add(object, l.object(item))
		}
		return object
	}
	switch v := value.(type) {
	case string:
		units := utf16.Encode([]rune(v))
		return l.create(cString, 0, 0, 0, unsafe.Pointer(unsafe.SliceData(units)), 2*len(units))
	case int:
		return plain(cNumber, float64(v), 0, 0)
	case float64:
		return plain(cNumber, v, 0, 0)
	case bool:
		return plain(cBoolean, float64(bit(v)), 0, 0)
	case url:
		return plain(cURL, 0, 0, 0, string(v))
	case []any:
		return plain(cArray, 0, 0, 0, v...)
	case dict:
		var items []any
		for key, item := range v {
			items = append(items, key, item)
		}
		return plain(cDictionary, 0, 0, 0, items...)
	case *node:
		return plain(cElement, float64(v.app.pid), float64(v.id), 0)
	case sys.Point:
		return plain(cAXValue, v.X, v.Y, 1)
	case sys.Size:
		return plain(cAXValue, v.W, v.H, 2)
	case sys.Range:
		return plain(cAXValue, float64(v.Start), float64(v.Length), 4)
	case sys.AXError:
		return plain(cAXValue, float64(v), 0, 5)
	case richText:
		return plain(cRichText, 0, 0, 0, string(v))
	case markers:
		return plain(cMarkers, 0, 0, 0)
	case *image.RGBA:
		return l.create(cImage, float64(v.Rect.Dx()), float64(v.Rect.Dy()), 0, unsafe.Pointer(&v.Pix[0]), len(v.Pix))
	case sys.Process:
		return l.create(cNumber, float64(v.Parent), float64(v.UID), 0, unsafe.Pointer(unsafe.StringData(v.Path)), len(v.Path))
	case replaced:
		return l.create(cNumber, float64(v.Parent), float64(v.UID), 1, unsafe.Pointer(unsafe.StringData(v.Path)), len(v.Path))
	default:
		return plain(cNull, 0, 0, 0)
	}
}

// audit reports faults, and objects that were never released. A call that has
// outlived its context may take a moment to give its own back.
func (l *library) audit(patience time.Duration) error {
	eventually(patience, func() bool { return l.live(cAny) == 0 })
	if faults, leaks := l.faults(), l.live(cAny); faults != "" || leaks != 0 {
		return fmt.Errorf("%d objects leaked, %d of them elements\n%s", leaks, l.live(cElement), faults)
	}
	return nil
}

const patience = 30 * time.Second

func eventually(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
