//go:build linux

package wayland

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

// The kinds of message.
const (
	ipcCommand      = 0
	ipcSubscribe    = 2
	ipcTree         = 4
	ipcVersion      = 7
	ipcBindingState = 12
	ipcSeats        = 101
	ipcWindowEvent  = 1<<31 | 3
	ipcBindingEvent = 1<<31 | 5
)

const (
	ipcMagic   = "i3-ipc"
	maxIPCSize = 64 << 20
)

// findSway returns the IPC socket of the compositor behind conn, or "". SWAYSOCK
// may be missing, or left over from another sway.
func findSway(ctx context.Context, conn *wire.Conn, opts Options) string {
	compositor := conn.Peer()
	if compositor == nil {
		return ""
	}
	usual := filepath.Join(filepath.Dir(opts.Socket), fmt.Sprintf("sway-ipc.%d.%d.sock", compositor.Uid, compositor.Pid))
	for _, path := range []string{usual, opts.SwaySocket} {
		if sock, err := new(net.Dialer).DialContext(ctx, "unix", path); err == nil {
			peer := wire.Peer(sock.(*net.UnixConn))
			if _ = sock.Close(); peer != nil && peer.Pid == compositor.Pid {
				return path
			}
		}
	}
	return ""
}

func writeIPC(w io.Writer, kind uint32, payload string) error {
	header := binary.NativeEndian.AppendUint32([]byte(ipcMagic), uint32(len(payload)))
	_, err := w.Write(append(binary.NativeEndian.AppendUint32(header, kind), payload...))
	return err
}

func readIPC(r io.Reader) (kind uint32, payload []byte, err error) {
	var header [len(ipcMagic) + 8]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.NativeEndian.Uint32(header[len(ipcMagic):])
	if string(header[:len(ipcMagic)]) != ipcMagic || size > maxIPCSize {
		return 0, nil, errors.New("not a message of sway's")
	}
	payload = make([]byte, size)
	_, err = io.ReadFull(r, payload)
	return binary.NativeEndian.Uint32(header[len(ipcMagic)+4:]), payload, err
}

// ask sends one message, on a connection of its own so that none waits for another.
func (s *sway) ask(ctx context.Context, kind uint32, payload string, reply any) error {
	sock, err := s.dial(ctx, kind, payload, reply)
	if err == nil {
		_ = sock.Close()
	}
	return err
}

// dial is ask that leaves the connection open.
func (s *sway) dial(ctx context.Context, kind uint32, payload string, reply any) (net.Conn, error) {
	sock, err := new(net.Dialer).DialContext(ctx, "unix", s.path)
	if err == nil {
		defer context.AfterFunc(ctx, func() { _ = sock.Close() })()
		var data []byte
		if err = writeIPC(sock, kind, payload); err == nil {
			_, data, err = readIPC(sock)
		}
		if err == nil {
			err = json.Unmarshal(data, reply)
		}
		if err == nil {
			return sock, nil
		}
		_ = sock.Close()
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, desktop.NoDesktop.Errorf("sway does not answer (%w). Try again", err)
}

func (s *sway) command(ctx context.Context, format string, args ...any) error {
	var results []struct {
		Success bool
		Error   string
	}
	if err := s.ask(ctx, ipcCommand, fmt.Sprintf(format, args...), &results); err != nil {
		return err
	}
	for _, r := range results {
		if !r.Success {
			return desktop.NotActionable.Errorf("sway declined: %s. Call list_windows", r.Error)
		}
	}
	return nil
}
