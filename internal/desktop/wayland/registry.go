//go:build linux

package wayland

import (
	"context"
	"image"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"deskhand/internal/desktop/wayland/wire"
)

// A registry binds each global once.
type registry struct {
	conn *wire.Conn

	mu      sync.Mutex
	objects map[uint32]wire.Object
	names   sync.Map // from a global to the name that it has told
}

func (r *registry) bind(g wire.Global, version uint32, h wire.Handler) wire.Object {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id := r.objects[g.Name]; id != 0 {
		return id
	}
	if r.objects == nil {
		r.objects = map[uint32]wire.Object{}
	}
	r.objects[g.Name] = r.conn.Bind(g, version, h)
	return r.objects[g.Name]
}

// one returns the object of an interface that the compositor is known to offer.
func (r *registry) one(iface string, version uint32) (id wire.Object) {
	for _, g := range r.conn.Globals(iface) {
		id = r.bind(g, version, wire.New)
	}
	return id
}

// first returns the first object of an interface, which must be an output or a seat.
func (r *registry) first(iface string) (id wire.Object) {
	for _, g := range r.conn.Globals(iface) {
		return r.bind(g, 1, wire.New)
	}
	return 0
}

// named returns the output or seat that calls itself name, or zero.
func (r *registry) named(ctx context.Context, iface, name string) (wire.Object, error) {
	nameEvent := map[string]int{"wl_output": 4, "wl_seat": 1}[iface]
	for _, g := range r.conn.Globals(iface) {
		id := r.bind(g, 4, func(e *wire.Event) {
			if e.Opcode == nameEvent {
				r.names.Store(g, e.Text())
			}
		})
		if _, told := r.names.Load(g); !told {
			if err := r.conn.Sync(ctx); err != nil {
				return 0, err
			}
		}
		if told, _ := r.names.Load(g); told == name {
			return id, nil
		}
	}
	return 0, nil
}

// memoryFile returns an empty file of this size that is on no disk.
func memoryFile(size int) (*os.File, error) {
	fd, err := unix.MemfdCreate("deskhand", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	f := os.NewFile(uintptr(fd), "memory")
	if err := f.Truncate(int64(size)); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// A shape describes the pixels of a buffer.
type shape struct {
	format                uint32
	width, height, stride int
}

// A buffer is pixels that are shared with the compositor.
type buffer struct {
	shape
	conn *wire.Conn
	id   wire.Object
	pix  []byte
}

func (r *registry) newBuffer(s shape) (*buffer, error) {
	size := s.stride * s.height
	f, err := memoryFile(size)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	pix, err := unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return &buffer{s, r.conn, r.share(f, s), pix}, nil
}

const destroyBuffer = 0

func (r *registry) share(f *os.File, s shape) wire.Object {
	const createPool, createBuffer, destroyPool = 0, 0, 1
	pool := r.conn.Send(r.one("wl_shm", 1), createPool, wire.New, f, s.stride*s.height)
	defer r.conn.Send(pool, destroyPool)
	return r.conn.Send(pool, createBuffer, wire.New, 0, s.width, s.height, s.stride, s.format)
}

// fill returns a buffer that holds these ARGB pixels, repeated as often as it takes.
func (r *registry) fill(size image.Point, pix []byte) (wire.Object, error) {
	s := shape{formatARGB, size.X, size.Y, 4 * size.X}
	f, err := memoryFile(s.stride * s.height)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	for left := s.stride * s.height; left > 0; left -= len(pix) {
		if _, err := f.Write(pix); err != nil {
			return 0, err
		}
	}
	return r.share(f, s), nil
}

// close does nothing to a nil buffer.
func (b *buffer) close() {
	if b != nil {
		b.conn.Send(b.id, destroyBuffer)
		_ = unix.Munmap(b.pix)
	}
}
