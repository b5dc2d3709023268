//go:build windows

package com

import (
	"fmt"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop/win32/winapi"
)

// An HResult is a failure of a COM call.
type HResult uint32

// The failures that callers tell apart.
const (
	ErrNotImplemented HResult = 0x80004001 // E_NOTIMPL
	ErrNull           HResult = 0x80004003 // E_POINTER
	ErrFailed         HResult = 0x80004005 // E_FAIL
	ErrAccessDenied   HResult = 0x80070005 // E_ACCESSDENIED
)

func (h HResult) Error() string { return fmt.Sprintf("COM error 0x%08X", uint32(h)) }

// Check returns the error for a call's result.
func Check(result uintptr) error {
	if int32(result) < 0 {
		return HResult(result)
	}
	return nil
}

// Func calls a DLL function that returns an HRESULT.
//
//go:uintptrescapes
func Func(p *winapi.Proc, args ...uintptr) error {
	if err := p.Find(); err != nil {
		return err
	}
	return Check(p.Call(args...))
}

// A GUID is the text of a class or interface id.
type GUID string

// Ptr returns the id's binary form. It panics on a malformed constant.
func (g GUID) Ptr() *windows.GUID {
	id, err := windows.GUIDFromString("{" + string(g) + "}")
	if err != nil {
		panic("com: bad GUID " + g)
	}
	return &id
}

const (
	slotQueryInterface = 0 // IUnknown::QueryInterface
	slotAddRef         = 1 // IUnknown::AddRef
	slotRelease        = 2 // IUnknown::Release
)

// An Object is a pointer to a COM interface. Whoever gets one releases it.
type Object struct{ methods *[256]uintptr }

// Create makes an object of a class.
func Create(class, iid GUID) (*Object, error) {
	return FromFunc(winapi.CoCreateInstance, uintptr(unsafe.Pointer(class.Ptr())), 0,
		windows.CLSCTX_INPROC_SERVER|windows.CLSCTX_LOCAL_SERVER, uintptr(unsafe.Pointer(iid.Ptr())))
}

// FromFunc calls a DLL function whose last parameter receives an object.
//
//go:uintptrescapes
func FromFunc(p *winapi.Proc, args ...uintptr) (*Object, error) {
	if err := p.Find(); err != nil {
		return nil, err
	}
	out, err := Out(func(out uintptr) error { return Func(p, append(args, out)...) }, new(*Object))
	return notNull(out, err)
}

// Out calls f with the address of *out, which stays in place meanwhile, and
// returns what was written there.
func Out[T any](f func(out uintptr) error, out *T) (T, error) {
	err := pinned(f, uintptr(unsafe.Pointer(out)))
	return *out, err
}

//go:uintptrescapes
//go:noinline
func pinned(f func(uintptr) error, address uintptr) error { return f(address) }

// Success with no object is common, and must not be followed.
func notNull(o *Object, err error) (*Object, error) {
	if err != nil {
		return nil, err
	}
	if o == nil {
		return nil, ErrNull
	}
	return o, nil
}

// Void calls a method whose result, if any, is not an HRESULT.
//
//go:uintptrescapes
func (o *Object) Void(slot int, args ...uintptr) uintptr {
	result, _, _ := syscall.SyscallN(o.methods[slot], append([]uintptr{uintptr(unsafe.Pointer(o))}, args...)...)
	return result
}

// Call calls a method.
//
//go:uintptrescapes
func (o *Object) Call(slot int, args ...uintptr) error { return Check(o.Void(slot, args...)) }

// Get calls a method whose last parameter receives an object. Success without
// one is [ErrNull].
//
//go:uintptrescapes
func (o *Object) Get(slot int, args ...uintptr) (*Object, error) {
	return notNull(Out(o.method(slot, args), new(*Object)))
}

// Int calls a method whose last parameter receives a 32-bit number.
//
//go:uintptrescapes
func (o *Object) Int(slot int, args ...uintptr) (int, error) {
	n, err := Out(o.method(slot, args), new(int32))
	return int(n), err
}

// Text calls a method whose last parameter receives a BSTR.
//
//go:uintptrescapes
func (o *Object) Text(slot int, args ...uintptr) (string, error) {
	s, err := Out(o.method(slot, args), new(BSTR))
	if err != nil {
		return "", err
	}
	defer s.Free()
	return s.String(), nil
}

// Value calls a method whose last parameter receives a VARIANT, and returns
// what [Variant.Value] does.
//
//go:uintptrescapes
func (o *Object) Value(slot int, args ...uintptr) (any, error) {
	v, err := Out(o.method(slot, args), new(Variant))
	if err != nil {
		return nil, err
	}
	defer v.Clear()
	return v.Value(), nil
}

func (o *Object) method(slot int, args []uintptr) func(uintptr) error {
	return func(out uintptr) error { return o.Call(slot, append(args, out)...) }
}

// Query returns another interface of the same object.
func (o *Object) Query(iid GUID) (*Object, error) {
	return o.Get(slotQueryInterface, uintptr(unsafe.Pointer(iid.Ptr())))
}

// Arg returns o as an argument of a call.
func (o *Object) Arg() uintptr { return uintptr(unsafe.Pointer(o)) }

// Retain returns o with one more reference.
func (o *Object) Retain() *Object {
	o.Void(slotAddRef)
	return o
}

// Release gives up one reference. o may be nil.
func (o *Object) Release() {
	if o != nil {
		o.Void(slotRelease)
	}
}
