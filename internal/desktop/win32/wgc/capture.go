//go:build windows

package wgc

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"unsafe"

	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/winapi"
)

const (
	iidItemInterop com.GUID = "3628e81b-3cac-4c60-b7f4-23ce0e0c3356" // IID_IGraphicsCaptureItemInterop
	iidClosable    com.GUID = "30d5a829-7fa4-4026-83bb-d75bae4ea99e" // IID___x_ABI_CWindows_CFoundation_CIClosable

	slotItemForWindow = 3 // IGraphicsCaptureItemInterop::CreateForWindow
	slotStart         = 6 // __x_ABI_CWindows_CGraphics_CCapture_CIGraphicsCaptureSession::StartCapture
	slotClose         = 6 // __x_ABI_CWindows_CFoundation_CIClosable::Close
)

// mingw-w64 12 has no headers for these, so the headers test cannot check them.
const (
	iidItem            com.GUID = "79c3f95b-31f7-4ec2-a464-632ef5d30760"
	iidPoolFactory     com.GUID = "589b103f-6bbc-5df5-a991-02e28b3b66d5"
	iidSessionCursor   com.GUID = "2c39ae40-7d2e-5044-804e-8b6799d4cf9e"
	iidSessionBorder   com.GUID = "f2cdd966-22ae-5ea1-9596-3a289344c3be"
	iidInterfaceAccess com.GUID = "a9b3d012-3df2-4ee3-b8d1-8695f457d3c1"

	slotItemSize     = 7
	slotNewPool      = 6
	slotNextFrame    = 7
	slotNewSession   = 10
	slotSetOption    = 7
	slotSurface      = 6
	slotGetInterface = 3
)

// Available reports why this Windows cannot capture, or nil.
func Available() error {
	var k kept
	defer k.release()
	_, err := k.factories()
	return err
}

// Capture returns the visible frame of a top-level window. It blocks, and must
// run in the multithreaded apartment.
func Capture(ctx context.Context, h winapi.HWND) (*image.RGBA, error) {
	var k kept
	defer k.release()
	f, err := k.factories()
	if err != nil {
		return nil, err
	}
	gpu, err := k.openGPU()
	if err != nil {
		return nil, err
	}
	item, err := k.keep(f.items.Get(slotItemForWindow, uintptr(h), uintptr(unsafe.Pointer(iidItem.Ptr()))))
	if err != nil {
		return nil, fmt.Errorf("choosing the window: %w", err)
	}
	var size winapi.Point
	if err := item.Call(slotItemSize, uintptr(unsafe.Pointer(&size))); err != nil {
		return nil, err
	}
	pool, err := k.keep(f.pools.Get(slotNewPool, gpu.runtime.Arg(), formatBGRA, 1, size.ByValue()))
	if err != nil {
		return nil, fmt.Errorf("making a frame pool: %w", err)
	}
	session, err := k.keep(pool.Get(slotNewSession, item.Arg()))
	if err != nil {
		return nil, fmt.Errorf("making a session: %w", err)
	}
	// An older Windows lacks these switches, and shows the pointer and a yellow border.
	for _, iid := range []com.GUID{iidSessionCursor, iidSessionBorder} {
		if option, err := session.Query(iid); err == nil {
			_ = option.Call(slotSetOption, 0)
			option.Release()
		}
	}
	if err := session.Call(slotStart); err != nil {
		return nil, fmt.Errorf("starting: %w", err)
	}
	texture, err := k.firstFrame(ctx, pool)
	if err != nil {
		return nil, fmt.Errorf("waiting for a frame: %w", err)
	}
	return gpu.download(texture)
}

// kept holds the objects of one capture.
type kept []*com.Object

func (k *kept) keep(o *com.Object, err error) (*com.Object, error) {
	if err == nil {
		*k = append(*k, o)
	}
	return o, err
}

// release also closes what can be closed: a session runs until then.
func (k *kept) release() {
	for _, o := range slices.Backward(*k) {
		if closable, err := o.Query(iidClosable); err == nil {
			_ = closable.Call(slotClose)
			closable.Release()
		}
		o.Release()
	}
}

type factories struct{ items, pools *com.Object }

func (k *kept) factories() (f factories, err error) {
	if f.items, err = k.keep(factory("GraphicsCaptureItem", iidItemInterop)); err == nil {
		f.pools, err = k.keep(factory("Direct3D11CaptureFramePool", iidPoolFactory))
	}
	if err != nil {
		return f, fmt.Errorf("not on this system: %w", err)
	}
	return f, nil
}

func factory(class string, iid com.GUID) (*com.Object, error) {
	units := winapi.Units("Windows.Graphics.Capture." + class)
	var name uintptr
	if err := com.Func(winapi.WindowsCreateString, uintptr(unsafe.Pointer(&units[0])), uintptr(len(units)), uintptr(unsafe.Pointer(&name))); err != nil {
		return nil, err
	}
	defer winapi.WindowsDeleteString.Call(name)
	return com.FromFunc(winapi.RoGetActivationFactory, name, uintptr(unsafe.Pointer(iid.Ptr())))
}

// firstFrame returns the texture of the first frame. Frames come with the
// compositor's own, so it waits for those, for about a second.
func (k *kept) firstFrame(ctx context.Context, pool *com.Object) (*com.Object, error) {
	const compositions = 120
	frame, err := k.keep(pool.Get(slotNextFrame))
	for n := 0; n < compositions && errors.Is(err, com.ErrNull) && ctx.Err() == nil; n++ {
		winapi.DwmFlush.Call()
		frame, err = k.keep(pool.Get(slotNextFrame))
	}
	if err != nil {
		return nil, err
	}
	surface, err := k.keep(frame.Get(slotSurface))
	if err != nil {
		return nil, err
	}
	access, err := surface.Query(iidInterfaceAccess)
	if err != nil {
		return nil, err
	}
	defer access.Release()
	return k.keep(access.Get(slotGetInterface, uintptr(unsafe.Pointer(iidTexture.Ptr()))))
}
