//go:build windows

package wgc

import (
	"fmt"
	"image"
	"unsafe"

	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/winapi"
)

const (
	iidDXGIDevice    com.GUID = "54ec77fa-1377-44e6-8c32-88fd5f44c84c" // IID_IDXGIDevice
	iidTexture       com.GUID = "6f15aaf2-d208-4e89-9ab4-489535d34f9c" // IID_ID3D11Texture2D
	iidRuntimeDevice com.GUID = "a37624ab-8d5f-4650-9d3e-9eae3d9bc670" // IID___x_ABI_CWindows_CGraphics_CDirectX_CDirect3D11_CIDirect3DDevice

	slotNewTexture = 5  // ID3D11Device::CreateTexture2D
	slotDescribe   = 10 // ID3D11Texture2D::GetDesc
	slotMap        = 14 // ID3D11DeviceContext::Map
	slotUnmap      = 15 // ID3D11DeviceContext::Unmap
	slotCopy       = 47 // ID3D11DeviceContext::CopyResource

	driverHardware = 1       // D3D_DRIVER_TYPE_HARDWARE
	driverSoftware = 5       // D3D_DRIVER_TYPE_WARP
	supportBGRA    = 0x20    // D3D11_CREATE_DEVICE_BGRA_SUPPORT
	sdkVersion     = 7       // D3D11_SDK_VERSION
	formatBGRA     = 87      // DXGI_FORMAT_B8G8R8A8_UNORM
	usageStaging   = 3       // D3D11_USAGE_STAGING
	accessRead     = 0x20000 // D3D11_CPU_ACCESS_READ
	mapRead        = 1       // D3D11_MAP_READ
)

// A textureDesc is a D3D11_TEXTURE2D_DESC.
type textureDesc struct {
	width, height                   uint32
	_                               [5]uint32
	usage, binding, access, options uint32
}

// A mapping is a D3D11_MAPPED_SUBRESOURCE.
type mapping struct {
	pixels    *byte
	stride, _ uint32
}

type gpu struct{ device, context, runtime *com.Object }

func (k *kept) openGPU() (*gpu, error) {
	g := &gpu{}
	var err error
	for _, driver := range []uintptr{driverHardware, driverSoftware} {
		if err = com.Func(winapi.D3D11CreateDevice, 0, driver, 0, supportBGRA, 0, 0, sdkVersion,
			uintptr(unsafe.Pointer(&g.device)), 0, uintptr(unsafe.Pointer(&g.context))); err == nil {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("opening Direct3D: %w", err)
	}
	*k = append(*k, g.device, g.context)
	dxgi, err := k.keep(g.device.Query(iidDXGIDevice))
	if err != nil {
		return nil, err
	}
	wrapper, err := com.FromFunc(winapi.CreateDirect3D11DeviceFromDXGIDevice, dxgi.Arg())
	if err != nil {
		return nil, err
	}
	defer wrapper.Release()
	g.runtime, err = k.keep(wrapper.Query(iidRuntimeDevice))
	return g, err
}

// download copies a texture by way of one that the processor may read.
func (g *gpu) download(texture *com.Object) (*image.RGBA, error) {
	var desc textureDesc
	texture.Void(slotDescribe, uintptr(unsafe.Pointer(&desc)))
	desc.usage, desc.binding, desc.access, desc.options = usageStaging, 0, accessRead, 0
	staging, err := g.device.Get(slotNewTexture, uintptr(unsafe.Pointer(&desc)), 0)
	if err != nil {
		return nil, fmt.Errorf("making a texture: %w", err)
	}
	defer staging.Release()
	g.context.Void(slotCopy, staging.Arg(), texture.Arg())
	var m mapping
	if err := g.context.Call(slotMap, staging.Arg(), 0, mapRead, 0, uintptr(unsafe.Pointer(&m))); err != nil {
		return nil, fmt.Errorf("reading a texture: %w", err)
	}
	defer g.context.Void(slotUnmap, staging.Arg(), 0)
	pixels := unsafe.Slice(m.pixels, int(m.stride)*int(desc.height))
	return winapi.FromBGRA(pixels, int(m.stride), image.Rect(0, 0, int(desc.width), int(desc.height))), nil
}
