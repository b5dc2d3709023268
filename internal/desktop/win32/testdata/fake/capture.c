/* Windows.Graphics.Capture over a Direct3D that holds one texture. mingw-w64 12
 * lacks the headers of the frame pool and its kin, so those few tables are
 * declared here, in the order of Microsoft's metadata. */
#include "fake.h"

#include <initguid.h>

#include <d3d11.h>
#include <windows.foundation.h>
#include <windows.graphics.capture.h>
#include <windows.graphics.capture.interop.h>
#include <winstring.h>

typedef struct { INT32 width, height; } Size;
typedef struct { IInspectableVtbl base; void *get_DisplayName, *get_Size; } ItemVtbl;
typedef struct { IInspectableVtbl base; void *CreateFreeThreaded; } PoolsVtbl;
typedef struct { IInspectableVtbl base; void *Recreate, *TryGetNextFrame, *add_FrameArrived, *remove_FrameArrived, *CreateCaptureSession; } PoolVtbl;
typedef struct { IInspectableVtbl base; void *get_Surface; } FrameVtbl;
typedef struct { IInspectableVtbl base; void *get, *put; } OptionVtbl;
typedef struct { IUnknownVtbl base; void *GetInterface; } AccessVtbl;

DEFINE_GUID(IID_CursorOption, 0x2c39ae40, 0x7d2e, 0x5044, 0x80, 0x4e, 0x8b, 0x67, 0x99, 0xd4, 0xcf, 0x9e);
DEFINE_GUID(IID_Access, 0xa9b3d012, 0x3df2, 0x4ee3, 0xb8, 0xd1, 0x86, 0x95, 0xf4, 0x57, 0xd3, 0xc1);

static IGraphicsCaptureItemInteropVtbl items;
static __x_ABI_CWindows_CGraphics_CCapture_CIGraphicsCaptureSessionVtbl session;
static __x_ABI_CWindows_CFoundation_CIClosableVtbl closable;
static ID3D11DeviceVtbl device;
static ID3D11DeviceContextVtbl context;
static ID3D11Texture2DVtbl texture;
static IInspectableVtbl other;
static ItemVtbl item;
static PoolsVtbl pools;
static PoolVtbl pool;
static FrameVtbl frame;
static OptionVtbl option;
static AccessVtbl access;

enum { PADDING = 12, EMPTY_POLLS = 3, STAGING = 1, COPIED };
static Size size;
static int polls;

static HRESULT give(void *out, const void *methods) { return *(void **)out = newObject(methods, 0), S_OK; }

/* It lacks the option for the border, as Windows 10 does. */
static HRESULT WINAPI query(void *self, REFIID iid, void **out) {
  const void *kind = use(self)->methods;
  *out = NULL;
  if (SAME(iid, IID___x_ABI_CWindows_CFoundation_CIClosable) && (kind == &session || kind == &pool || kind == &frame))
    return give(out, &closable), ((Object *)*out)->from = self, S_OK;
  if (kind == &session && SAME(iid, IID_CursorOption)) return give(out, &option);
  if (kind == &other && SAME(iid, IID_Access)) return give(out, &access);
  if (kind == &device && SAME(iid, IID_IDXGIDevice)) return give(out, &other);
  if (kind == &other && SAME(iid, IID___x_ABI_CWindows_CGraphics_CDirectX_CDirect3D11_CIDirect3DDevice)) return give(out, &other);
  return E_NOINTERFACE;
}

static HRESULT WINAPI closeIt(__x_ABI_CWindows_CFoundation_CIClosable *self) {
  const void *kind = use(use(self)->from)->methods;
  return note(kind == &session ? L"close session" : kind == &pool ? L"close pool" : L"close frame"), S_OK;
}

static HRESULT WINAPI forWindow(IGraphicsCaptureItemInterop *self, HWND h, REFIID iid, void **out) {
  RECT r;
  EXPECT(GetWindowRect(h, &r));
  size = (Size){r.right - r.left, r.bottom - r.top};
  return give(out, &item);
}

static HRESULT WINAPI itemSize(void *self, Size *out) { return use(self), *out = size, S_OK; }

static HRESULT WINAPI newPool(void *self, void *gpu, INT32 format, INT32 buffers, Size wanted, void **out) {
  EXPECT(use(gpu)->methods == &other && format == DXGI_FORMAT_B8G8R8A8_UNORM && buffers > 0 && !memcmp(&wanted, &size, sizeof size));
  polls = -1;
  return give(out, &pool);
}

static HRESULT WINAPI newSession(void *self, void *of, void **out) { return EXPECT(use(of)->methods == &item), give(out, &session); }
static HRESULT WINAPI setOption(void *self, boolean on) { return note(L"pointer %d", on), S_OK; }
static HRESULT WINAPI start(__x_ABI_CWindows_CGraphics_CCapture_CIGraphicsCaptureSession *self) { return polls = 0, note(L"start"), S_OK; }
static HRESULT WINAPI nextFrame(void *self, void **out) { return *out = NULL, polls < 0 || polls++ < EMPTY_POLLS ? S_OK : give(out, &frame); }
static HRESULT WINAPI surface(void *self, void **out) { return use(self), give(out, &other); }
static HRESULT WINAPI getInterface(void *self, REFIID iid, void **out) { return EXPECT(SAME(iid, IID_ID3D11Texture2D)), give(out, &texture); }

static D3D11_TEXTURE2D_DESC described(D3D11_USAGE usage, UINT binding, UINT cpu, UINT options) {
  return (D3D11_TEXTURE2D_DESC){size.width, size.height, 1, 1, DXGI_FORMAT_B8G8R8A8_UNORM, {1, 0}, usage, binding, cpu, options};
}

static void WINAPI describe(ID3D11Texture2D *self, D3D11_TEXTURE2D_DESC *out) {
  use(self);
  *out = described(D3D11_USAGE_DEFAULT, D3D11_BIND_SHADER_RESOURCE, 0, D3D11_RESOURCE_MISC_SHARED);
}

static HRESULT WINAPI newTexture(ID3D11Device *self, const D3D11_TEXTURE2D_DESC *desc, const D3D11_SUBRESOURCE_DATA *data, ID3D11Texture2D **out) {
  D3D11_TEXTURE2D_DESC wanted = described(D3D11_USAGE_STAGING, 0, D3D11_CPU_ACCESS_READ, 0);
  EXPECT(!memcmp(desc, &wanted, sizeof wanted) && !data);
  *out = newObject(&texture, STAGING);
  return S_OK;
}

static void WINAPI copy(ID3D11DeviceContext *self, ID3D11Resource *to, ID3D11Resource *from) {
  EXPECT(use(to)->number == STAGING && use(from)->number == 0);
  use(to)->number = COPIED;
}

/* Each pixel's colour gives its place. */
static HRESULT WINAPI map(ID3D11DeviceContext *self, ID3D11Resource *what, UINT part, D3D11_MAP how, UINT flags, D3D11_MAPPED_SUBRESOURCE *out) {
  int stride = size.width + PADDING;
  RGBQUAD *pixels = use(what)->data = calloc(stride * size.height, sizeof *pixels);
  EXPECT(use(what)->number == COPIED && part == 0 && how == D3D11_MAP_READ);
  for (int i = 0; i < stride * size.height; i++) pixels[i] = (RGBQUAD){.rgbRed = i % stride, .rgbGreen = i / stride, .rgbBlue = 2};
  *out = (D3D11_MAPPED_SUBRESOURCE){pixels, stride * sizeof *pixels};
  return S_OK;
}

static void WINAPI unmap(ID3D11DeviceContext *self, ID3D11Resource *what, UINT part) { free(use(what)->data), note(L"unmap"); }

void setUpCapture(void) {
  items.CreateForWindow = forWindow, item.get_Size = itemSize, pools.CreateFreeThreaded = newPool;
  pool.CreateCaptureSession = newSession, pool.TryGetNextFrame = nextFrame, session.StartCapture = start, option.put = setOption;
  frame.get_Surface = surface, access.GetInterface = getInterface, closable.Close = closeIt;
  texture.GetDesc = describe, device.CreateTexture2D = newTexture, context.CopyResource = copy, context.Map = map, context.Unmap = unmap;
  void *queried[] = {&session, &pool, &frame, &device, &other};
  for (size_t i = 0; i < ARRAYSIZE(queried); i++) ((IUnknownVtbl *)queried[i])->QueryInterface = (void *)query;
  FILL_IN(items), FILL_IN(item), FILL_IN(pools), FILL_IN(pool), FILL_IN(session), FILL_IN(option), FILL_IN(frame);
  FILL_IN(access), FILL_IN(closable), FILL_IN(texture), FILL_IN(device), FILL_IN(context), FILL_IN(other);
}

EXPORT HRESULT fake_RoGetActivationFactory(HSTRING class, REFIID iid, void **out) {
  const wchar_t *name = WindowsGetStringRawBuffer(class, NULL);
  if (!wcscmp(name, L"Windows.Graphics.Capture.GraphicsCaptureItem") && SAME(iid, IID_IGraphicsCaptureItemInterop)) return give(out, &items);
  EXPECT(!wcscmp(name, L"Windows.Graphics.Capture.Direct3D11CaptureFramePool"));
  return give(out, &pools);
}

/* The machine has no GPU. */
EXPORT HRESULT fake_D3D11CreateDevice(IDXGIAdapter *adapter, D3D_DRIVER_TYPE driver, HMODULE software, UINT flags, const D3D_FEATURE_LEVEL *levels,
                                      UINT count, UINT sdk, ID3D11Device **out, D3D_FEATURE_LEVEL *level, ID3D11DeviceContext **immediate) {
  EXPECT(!adapter && !software && flags & D3D11_CREATE_DEVICE_BGRA_SUPPORT && !levels && !count && sdk == D3D11_SDK_VERSION && !level);
  if (driver != D3D_DRIVER_TYPE_WARP) return DXGI_ERROR_UNSUPPORTED;
  return give(out, &device), give(immediate, &context);
}

EXPORT HRESULT fake_CreateDirect3D11DeviceFromDXGIDevice(IDXGIDevice *dxgi, IInspectable **out) { return use(dxgi), give(out, &other); }
