//go:build linux

package x11

import (
	"context"
	"image"
	"sync"

	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"

	"deskhand/internal/desktop"
)

// bandSize is the most that is read in one request. A large window comes in
// bands, which keeps the shared memory small and in the processor's cache.
const bandSize = 2 << 20

// A pixelReader fetches pixels, through shared memory where the server is local.
type pixelReader struct {
	c *conn

	mu      sync.Mutex
	tried   bool
	segment shm.Seg
	shared  []byte
}

// attach shares a block of memory with the server, if it can.
func (p *pixelReader) attach(ctx context.Context) {
	p.tried = true
	if !p.c.has(extShm) {
		return
	}
	fd, err := unix.MemfdCreate("deskhand-pixels", unix.MFD_CLOEXEC)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if unix.Ftruncate(fd, bandSize) != nil {
		return
	}
	xproto.NoOperation(p.c.x) // A descriptor needs some bytes to travel with.
	if !p.c.wire.flushWith(fd) {
		return
	}
	p.segment = shm.Seg(p.c.newID())
	attached := shm.AttachFdChecked(p.c.x, p.segment, false)
	if p.c.sync(ctx) == nil && attached.Check() == nil {
		p.shared, _ = unix.Mmap(fd, 0, bandSize, unix.PROT_READ, unix.MAP_SHARED) // Without it, pixels come by socket.
	}
}

func (p *pixelReader) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shared != nil {
		_ = unix.Munmap(p.shared) // It fails only for a range that is not mapped.
		p.shared = nil
	}
}

// read fills an area of img from a drawable in which img starts at origin, and
// reports whether the alpha means anything.
func (p *pixelReader) read(ctx context.Context, img *image.RGBA, area image.Rectangle, from xproto.Drawable, origin image.Point) (alpha bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.tried {
		p.attach(ctx)
	}
	width := area.Dx()
	for y, rows := area.Min.Y, max(1, bandSize/(4*width)); y < area.Max.Y; y += rows {
		band := image.Rect(area.Min.X, y, area.Max.X, min(y+rows, area.Max.Y))
		data, depth, err := p.fetch(ctx, from, band.Add(origin))
		if err != nil {
			return false, err
		}
		for i := range band.Dy() {
			if !convert(img.Pix[img.PixOffset(area.Min.X, y+i):][:4*width], data[i*len(data)/band.Dy():], depth) {
				return false, desktop.Unsupported.Errorf("the window has %d bits a pixel, which cannot be read. "+
					"Run the X server at depth 24", depth)
			}
		}
		alpha = depth == 32
	}
	return alpha, nil
}

func (p *pixelReader) fetch(ctx context.Context, from xproto.Drawable, r image.Rectangle) (data []byte, depth byte, err error) {
	const allPlanes = 0xffffffff
	x, y, width, height := int16(r.Min.X), int16(r.Min.Y), uint16(r.Dx()), uint16(r.Dy())
	if p.shared == nil {
		reply, err := await(ctx, p.c, xproto.GetImage(p.c.x, xproto.ImageFormatZPixmap, from, x, y, width, height, allPlanes).Reply)
		if err != nil {
			return nil, 0, err
		}
		return reply.Data, reply.Depth, nil
	}
	reply, err := await(ctx, p.c, shm.GetImage(p.c.x, from, x, y, width, height, allPlanes, xproto.ImageFormatZPixmap, p.segment, 0).Reply)
	if err != nil {
		return nil, 0, err
	}
	return p.shared[:reply.Size], reply.Depth, nil
}

// convert turns a row of the server's pixels into RGBA, if it knows the depth.
func convert(dst, src []byte, depth byte) bool {
	switch depth {
	case 24:
		swapRedAndBlue(dst, src, 0xff000000)
	case 32:
		swapRedAndBlue(dst, src, 0)
	case 30:
		for i := 0; i < len(dst); i += 4 {
			v := le.Uint32(src[i:])
			dst[i], dst[i+1], dst[i+2], dst[i+3] = byte(v>>22), byte(v>>12), byte(v>>2), 0xff
		}
	case 16:
		for i := range len(dst) / 4 {
			v := le.Uint16(src[2*i:])
			r, g, b := byte(v>>11), byte(v>>5)&0x3f, byte(v)&0x1f
			copy(dst[4*i:], []byte{r<<3 | r>>2, g<<2 | g>>4, b<<3 | b>>2, 0xff})
		}
	default:
		return false
	}
	return true
}

// swapRedAndBlue copies pixels two at a time, setting the bits of opaque in each.
func swapRedAndBlue(dst, src []byte, opaque uint64) {
	const keep, low = 0xff00ff00ff00ff00, 0x000000ff000000ff
	opaque |= opaque << 32
	for len(dst) >= 8 && len(src) >= 8 {
		v := le.Uint64(src)
		le.PutUint64(dst, v&keep|v>>16&low|v&low<<16|opaque)
		dst, src = dst[8:], src[8:]
	}
	if len(dst) >= 4 {
		dst[0], dst[1], dst[2], dst[3] = src[2], src[1], src[0], src[3]|byte(opaque>>24)
	}
}
