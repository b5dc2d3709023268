//go:build windows

package com

import (
	"math"
	"slices"
	"unsafe"

	"deskhand/internal/desktop/win32/winapi"
)

// A BSTR is a counted string that COM's allocator owns.
type BSTR struct{ units *uint16 }

// NewBSTR copies s. The caller frees the result.
func NewBSTR(s string) BSTR {
	units := append(winapi.Units(s), 0)
	address := winapi.SysAllocStringLen.Call(uintptr(unsafe.Pointer(&units[0])), uintptr(len(units)-1))
	return *(*BSTR)(unsafe.Pointer(&address))
}

// Arg returns b as an argument of a call.
func (b BSTR) Arg() uintptr { return uintptr(unsafe.Pointer(b.units)) }

// Free frees b.
func (b BSTR) Free() { winapi.SysFreeString.Call(b.Arg()) }

func (b BSTR) String() string {
	return winapi.String(unsafe.Slice(b.units, winapi.SysStringLen.Int(b.Arg())))
}

const (
	vtI4       = 3      // VT_I4
	vtR8       = 5      // VT_R8
	vtBSTR     = 8      // VT_BSTR
	vtDispatch = 9      // VT_DISPATCH
	vtBool     = 11     // VT_BOOL
	vtArray    = 0x2000 // VT_ARRAY
)

// A Variant is a VARIANT. A parameter that takes one by value gets its address.
type Variant struct {
	kind uint16
	_    [3]uint16
	bits uint64
	_    uintptr
}

// IntVariant returns a VARIANT that holds n and needs no clearing.
func IntVariant(n int) *Variant { return &Variant{kind: vtI4, bits: uint64(uint32(n))} }

// Clear frees what v holds.
func (v *Variant) Clear() {
	if v.kind != vtI4 && v.kind != vtBool && v.kind != vtR8 {
		winapi.VariantClear.Call(uintptr(unsafe.Pointer(v)))
	}
}

// Value returns a copy of what v holds as an int, bool, float64, string,
// []int32 or []float64, or nil for anything else.
func (v *Variant) Value() any {
	switch v.kind {
	case vtI4:
		return int(int32(v.bits))
	case vtBool:
		return uint16(v.bits) != 0
	case vtR8:
		return math.Float64frombits(v.bits)
	case vtBSTR:
		return (*BSTR)(unsafe.Pointer(&v.bits)).String()
	case vtArray | vtI4:
		return elements[int32](uintptr(v.bits))
	case vtArray | vtR8:
		return elements[float64](uintptr(v.bits))
	default:
		return nil
	}
}

// Dispatch returns the IDispatch that v holds, or nil. It lives until v is cleared.
func (v *Variant) Dispatch() *Object {
	if v.kind != vtDispatch {
		return nil
	}
	return *(**Object)(unsafe.Pointer(&v.bits))
}

func elements[T any](array uintptr) []T {
	var low, high int32
	var first *T
	if array == 0 || uintptr(winapi.SafeArrayGetElemsize.Int(array)) != unsafe.Sizeof(*first) ||
		Func(winapi.SafeArrayGetLBound, array, 1, uintptr(unsafe.Pointer(&low))) != nil ||
		Func(winapi.SafeArrayGetUBound, array, 1, uintptr(unsafe.Pointer(&high))) != nil || high < low ||
		Func(winapi.SafeArrayAccessData, array, uintptr(unsafe.Pointer(&first))) != nil {
		return nil
	}
	defer winapi.SafeArrayUnaccessData.Call(array)
	return slices.Clone(unsafe.Slice(first, high-low+1))
}
