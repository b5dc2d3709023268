//go:build darwin || linux

package sys

import (
	"image"
	"math"
	"runtime"
	"strings"
	"unicode/utf16"
	"unsafe"
)

// A Point is a CGPoint. The origin is the top left of the main display.
type Point struct{ X, Y float64 }

// A Size is a CGSize.
type Size struct{ W, H float64 }

// A Rect is a CGRect.
type Rect struct{ X, Y, W, H float64 }

// Round returns r in whole points.
func (r Rect) Round() image.Rectangle {
	at := image.Pt(int(math.Round(r.X)), int(math.Round(r.Y)))
	return image.Rectangle{Min: at, Max: at.Add(image.Pt(int(math.Round(r.W)), int(math.Round(r.H))))}
}

// A Range is a CFRange. In text it counts UTF-16 units.
type Range struct{ Start, Length int }

// A Dict is a CFDictionary with string keys, or the attributes of an element.
// Values are string, bool, float64, []any, Dict, Point, Size, Range and Element.
type Dict map[string]any

// Get returns d[key], or the zero value if it is absent or of another type.
func Get[T any](d Dict, key string) T {
	v, _ := d[key].(T)
	return v
}

// Text returns a string value.
func (d Dict) Text(key string) string { return Get[string](d, key) }

// Int returns a number value.
func (d Dict) Int(key string) int { return int(Get[float64](d, key)) }

// True reports whether a value is true or a nonzero number: apps use either.
func (d Dict) True(key string) bool { return Get[bool](d, key) || d.Int(key) != 0 }

// Elements returns the elements in an array value.
func (d Dict) Elements(key string) []Element { return only[Element](d[key]) }

func only[T any](array any) []T {
	items, _ := array.([]any)
	kept := make([]T, 0, len(items))
	for _, item := range items {
		if v, ok := item.(T); ok {
			kept = append(kept, v)
		}
	}
	return kept
}

// cfAPI follows CoreFoundation's rule: the caller releases what a Create or Copy
// function returns, and nothing else. A zero allocator is the default one.
type cfAPI struct {
	CFRetain    func(object ref) ref
	CFRelease   func(object ref)
	CFGetTypeID func(object ref) uint
	CFEqual     func(a, b ref) bool
	CFHash      func(object ref) uint

	CFStringGetTypeID            func() uint
	CFStringCreateWithCharacters func(allocator ref, chars []uint16, count int) ref
	CFStringGetLength            func(s ref) int
	CFStringGetCharacters        func(s ref, part Range, buffer []uint16)

	CFAttributedStringGetTypeID func() uint
	CFAttributedStringGetString func(s ref) ref
	CFDataGetBytePtr            func(data ref) uintptr

	CFNumberGetTypeID  func() uint
	CFNumberCreate     func(allocator ref, kind int, value *float64) ref
	CFNumberGetValue   func(number ref, kind int, value *float64) bool
	CFBooleanGetTypeID func() uint
	CFBooleanGetValue  func(boolean ref) bool
	True               ref `c:"kCFBooleanTrue"`
	False              ref `c:"kCFBooleanFalse"`

	CFArrayGetTypeID       func() uint
	CFArrayCreate          func(allocator ref, values []ref, count int, callbacks address) ref
	CFArrayGetCount        func(array ref) int
	CFArrayGetValueAtIndex func(array ref, index int) ref
	ArrayCallbacks         address `c:"kCFTypeArrayCallBacks"`

	CFDictionaryGetTypeID        func() uint
	CFDictionaryCreate           func(allocator ref, keys, values []ref, count int, keyCallbacks, valueCallbacks address) ref
	CFDictionaryGetCount         func(dict ref) int
	CFDictionaryGetValue         func(dict, key ref) ref
	CFDictionaryGetKeysAndValues func(dict ref, keys, values []ref)
	KeyCallbacks                 address `c:"kCFTypeDictionaryKeyCallBacks"`
	ValueCallbacks               address `c:"kCFTypeDictionaryValueCallBacks"`

	CFURLGetTypeID                          func() uint
	CFURLGetString                          func(url ref) ref
	CFURLCreateFromFileSystemRepresentation func(allocator ref, path []byte, length int, isDirectory bool) ref
	CFBundleCopyInfoDictionaryInDirectory   func(url ref) ref

	CFRunLoopGetCurrent           func() ref
	CFRunLoopRunInMode            func(mode ref, seconds float64, returnAfterSource bool) int32
	CFRunLoopWakeUp               func(loop ref)
	CFRunLoopAddSource            func(loop, source, mode ref)
	CFRunLoopRemoveSource         func(loop, source, mode ref)
	CFRunLoopSourceCreate         func(allocator ref, order int, context *sourceContext) ref
	CFRunLoopSourceSignal         func(source ref)
	DefaultMode                   ref `c:"kCFRunLoopDefaultMode"`
	CFMachPortCreateRunLoopSource func(allocator, port ref, order int) ref
	CFMachPortInvalidate          func(port ref)
}

const cfNumberFloat64 = 6 // kCFNumberFloat64Type

// release differs from CFRelease in accepting NULL.
func (l *Lib) release(object ref) {
	if object != 0 {
		l.cf.CFRelease(object)
	}
}

// A scope releases the objects that one call made. It is also an autorelease
// pool: some C functions use Objective-C inside, and our threads have no other.
type scope struct {
	*Lib
	owned []ref
	pool  uintptr
}

// begin opens a scope, which the same goroutine must end.
func (l *Lib) begin() *scope {
	runtime.LockOSThread() // A pool belongs to its thread.
	s := &scope{Lib: l}
	if objc, err := l.objc(); err == nil {
		s.pool = objc.PushPool()
	}
	return s
}

func (s *scope) own(object ref) ref {
	s.owned = append(s.owned, object)
	return object
}

func (s *scope) end() {
	for _, object := range s.owned {
		s.release(object)
	}
	if objc, err := s.objc(); err == nil {
		objc.PopPool(s.pool)
	}
	runtime.UnlockOSThread()
}

func (s *scope) text(text string) ref {
	// The extra unit keeps the pointer valid for an empty text.
	units := append(utf16.Encode([]rune(text)), 0)
	return s.own(s.cf.CFStringCreateWithCharacters(0, units, len(units)-1))
}

func (s *scope) texts(texts []string) ref {
	items := make([]ref, len(texts))
	for i, text := range texts {
		items[i] = s.text(text)
	}
	return s.own(s.cf.CFArrayCreate(0, items, len(items), s.cf.ArrayCallbacks))
}

// A Value is what can be sent to an app.
type Value interface {
	string | bool | float64 | Range
}

func (s *scope) encode(ax *axAPI, value any) ref {
	switch v := value.(type) {
	case string:
		return s.text(v)
	case float64:
		return s.own(s.cf.CFNumberCreate(0, cfNumberFloat64, &v))
	case Range:
		return s.own(ax.AXValueCreate(axValueRange, unsafe.Pointer(&v)))
	default:
		if v == true {
			return s.cf.True
		}
		return s.cf.False
	}
}

// take decodes an object that the caller owns, and releases it. ax is nil where
// no accessibility type can occur.
func (l *Lib) take(ax *axAPI, object ref) any {
	defer l.release(object)
	return l.decode(ax, object)
}

// decode copies an object into Go. It checks every type, since an app may answer
// with any. What it does not know, CFNull included, is nil.
func (l *Lib) decode(ax *axAPI, object ref) any {
	if object == 0 {
		return nil
	}
	cf := l.cf
	switch kind := cf.CFGetTypeID(object); {
	case kind == l.types.text:
		units := make([]uint16, cf.CFStringGetLength(object))
		if len(units) > 0 {
			cf.CFStringGetCharacters(object, Range{Length: len(units)}, units)
		}
		return string(utf16.Decode(units))
	case kind == l.types.boolean:
		return cf.CFBooleanGetValue(object)
	case kind == l.types.number:
		var number float64
		cf.CFNumberGetValue(object, cfNumberFloat64, &number) // False only means that it was rounded.
		return number
	case kind == l.types.richText:
		return l.decode(nil, cf.CFAttributedStringGetString(object))
	case kind == l.types.url:
		return l.decode(ax, cf.CFURLGetString(object))
	case kind == l.types.array:
		items := make([]any, cf.CFArrayGetCount(object))
		for i := range items {
			items[i] = l.decode(ax, cf.CFArrayGetValueAtIndex(object, i))
		}
		return items
	case kind == l.types.dict:
		return l.decodeDict(ax, object, nil)
	case ax != nil:
		return l.decodeAX(ax, kind, object)
	default:
		return nil
	}
}

// decodeDict copies the entries whose keys want accepts; nil accepts all.
func (l *Lib) decodeDict(ax *axAPI, object ref, want func(key string) bool) Dict {
	count := l.cf.CFDictionaryGetCount(object)
	keys, values := make([]ref, count+1), make([]ref, count+1)
	l.cf.CFDictionaryGetKeysAndValues(object, keys, values)
	dict := make(Dict, count)
	for i := range count {
		if key, ok := l.decode(nil, keys[i]).(string); ok && (want == nil || want(key)) {
			dict[key] = l.decode(ax, values[i])
		}
	}
	return dict
}

// takeRecords copies only these entries from each dictionary of an array that the
// caller owns, and releases it.
func (l *Lib) takeRecords(array ref, keys ...string) []Dict {
	s := l.begin()
	defer s.end()
	if s.own(array) == 0 {
		return nil
	}
	names := make([]ref, len(keys))
	for i, key := range keys {
		names[i] = s.text(key)
	}
	records := make([]Dict, l.cf.CFArrayGetCount(array))
	for i := range records {
		record := l.cf.CFArrayGetValueAtIndex(array, i)
		records[i] = make(Dict, len(keys))
		for k, key := range keys {
			records[i][key] = l.decode(nil, l.cf.CFDictionaryGetValue(record, names[k]))
		}
	}
	return records
}

// typeIDs are CoreFoundation's type ids, which are fixed while a process runs.
type typeIDs struct{ text, richText, boolean, number, url, array, dict uint }

func (cf *cfAPI) typeIDs() typeIDs {
	return typeIDs{
		text: cf.CFStringGetTypeID(), boolean: cf.CFBooleanGetTypeID(), number: cf.CFNumberGetTypeID(),
		url: cf.CFURLGetTypeID(), array: cf.CFArrayGetTypeID(), dict: cf.CFDictionaryGetTypeID(),
		richText: cf.CFAttributedStringGetTypeID(),
	}
}

// BundleInfo returns the CFBundle… and UI… entries of a bundle's Info.plist,
// which may be XML or binary. It is nil for a folder that is no bundle.
func (l *Lib) BundleInfo(folder string) Dict {
	s := l.begin()
	defer s.end()
	url := s.own(l.cf.CFURLCreateFromFileSystemRepresentation(0, append([]byte(folder), 0), len(folder), true))
	if url == 0 {
		return nil
	}
	info := s.own(l.cf.CFBundleCopyInfoDictionaryInDirectory(url))
	if info == 0 {
		return nil
	}
	return l.decodeDict(nil, info, func(key string) bool {
		// The lists of document types are large and of no use here.
		return strings.HasPrefix(key, "UI") || strings.HasPrefix(key, "CFBundle") && !strings.HasSuffix(key, "Types")
	})
}
