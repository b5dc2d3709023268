//go:build darwin || linux

// Package sys is the thin layer that calls macOS's C functions, through purego.
// It takes and returns Go values, so no CoreFoundation object, and no duty to
// release one, leaves it.
//
// Each group of functions is a struct whose fields carry the C names. A group
// with a missing symbol makes its methods return [desktop.Unsupported].
//
// The package also builds on Linux, where tests point it at a fake library. No
// Linux program may import it, since purego makes a binary dynamically linked.
package sys

import (
	"cmp"
	"path"
	"reflect"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"deskhand/internal/desktop"
)

// A Resolver returns the address of a symbol of a library, or 0.
type Resolver func(library, symbol string) uintptr

const (
	libSystem           = "/usr/lib/libSystem.B.dylib"
	libObjC             = "/usr/lib/libobjc.A.dylib"
	coreFoundation      = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"
	coreGraphics        = "/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics"
	applicationServices = "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"
	carbon              = "/System/Library/Frameworks/Carbon.framework/Carbon"
	appKit              = "/System/Library/Frameworks/AppKit.framework/AppKit"
)

// Resolve is the [Resolver] of the running system. Libraries stay loaded.
func Resolve(library, symbol string) uintptr {
	handle, err := purego.Dlopen(library, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return 0
	}
	address, err := purego.Dlsym(handle, symbol)
	if err != nil {
		return 0
	}
	return address
}

// A Lib is the system's libraries. It is safe for concurrent use.
type Lib struct {
	resolve Resolver
	cf      *cfAPI
	types   typeIDs

	ax        func() (*axAPI, error)
	axWindow  func() (*axWindowAPI, error)
	observers func() (*observerAPI, error)
	windows   func() (*windowAPI, error)
	display   func() (*displayAPI, error)
	images    func() (*imageAPI, error)
	events    func() (*eventAPI, error)
	aim       func() (*aimAPI, error)
	taps      func() (*tapAPI, error)
	recording func() (*recordingAPI, error)
	toolbox   func() (*toolboxAPI, error)
	layout    func() (*layoutAPI, error)
	objc      func() (*objcAPI, error)
	procs     func() (*procAPI, error)
	holder    func() (*holderAPI, error)

	elements elementTable
	poster   poster

	loopMu sync.Mutex
	loop   *runLoop
	closed bool
}

// Load binds CoreFoundation. Every other library is bound at its first use.
func Load(resolve Resolver) (*Lib, error) {
	cf, err := bind[cfAPI](resolve, coreFoundation)()
	if err != nil {
		return nil, err
	}
	l := &Lib{
		resolve:   resolve,
		cf:        cf,
		types:     cf.typeIDs(),
		axWindow:  bind[axWindowAPI](resolve, applicationServices),
		observers: bind[observerAPI](resolve, applicationServices),
		windows:   bind[windowAPI](resolve, coreGraphics),
		display:   bind[displayAPI](resolve, coreGraphics),
		images:    bind[imageAPI](resolve, coreGraphics),
		events:    bind[eventAPI](resolve, coreGraphics),
		aim:       bind[aimAPI](resolve, coreGraphics),
		taps:      bind[tapAPI](resolve, coreGraphics),
		recording: bind[recordingAPI](resolve, coreGraphics),
		toolbox:   bind[toolboxAPI](resolve, carbon),
		layout:    bind[layoutAPI](resolve, carbon),
		objc:      bind[objcAPI](resolve, libObjC),
		procs:     bind[procAPI](resolve, libSystem),
		holder:    bind[holderAPI](resolve, libSystem),
	}
	l.ax = sync.OnceValues(l.loadAX)
	return l, nil
}

// Close releases everything. A call that waits for a frozen app releases what it
// holds when its timeout ends it.
func (l *Lib) Close() error {
	l.stopLoop()
	l.closeTable()
	l.closePoster()
	return nil
}

// A ref is a CFTypeRef. As a field of a group it is the value of a C variable.
type ref uintptr

// An address, as a field of a group, is the address of a C variable.
type address uintptr

// bind fills a group on first use. A field's tag, or else its name, is the symbol.
func bind[T any](resolve Resolver, library string) func() (*T, error) {
	return sync.OnceValues(func() (*T, error) {
		group := new(T)
		for field, value := range reflect.ValueOf(group).Elem().Fields() {
			symbol := cmp.Or(field.Tag.Get("c"), field.Name)
			at := resolve(library, symbol)
			if at == 0 {
				return nil, missing(symbol, library)
			}
			switch target := value.Addr().Interface().(type) {
			case *address:
				*target = address(at)
			case *ref:
				*target = **(**ref)(unsafe.Pointer(&at))
			default:
				purego.RegisterFunc(target, at)
			}
		}
		return group, nil
	})
}

func missing(symbol, library string) error {
	return desktop.Unsupported.Errorf("this version of macOS has no %s in %s. Run `deskhand doctor` to see what works here",
		symbol, path.Base(library))
}
