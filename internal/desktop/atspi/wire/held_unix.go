//go:build unix

package wire

import (
	"bufio"
	"context"
	"net"
	"syscall"
)

// CallHeld makes one call on a connection of its own, which the peer holds open
// until its handler has returned, whatever becomes of this process: our end of
// the socket travels with the message. The caller closes the Conn when it likes.
//
// A libdbus peer whose handler runs a nested main loop deadlocks if anything more
// arrives on that connection, and a hang-up counts.
func CallHeld(ctx context.Context, address, path string, m Method, args ...any) (*Conn, *Call, error) {
	const serial = 1
	message, err := appendCall(nil, serial, 1, "", path, m, args)
	if err != nil {
		return nil, nil, err
	}
	socket, in, err := connect(ctx, address, func(socket *net.UnixConn, in *bufio.Reader) error {
		if err := exchange(socket, in, "NEGOTIATE_UNIX_FD\r\n", "AGREE_UNIX_FD"); err != nil {
			return err
		}
		if _, err := socket.Write([]byte(begin)); err != nil {
			return err
		}
		if err := awaitBegun(socket, in); err != nil {
			return err
		}
		return sendWithSelf(socket, message)
	})
	if err != nil {
		return nil, nil, err
	}
	call := &Call{done: make(chan struct{})}
	return newConn(socket, in, nil, map[uint32]*Call{serial: call}), call, nil
}

// awaitBegun makes a round trip. A peer that is still authenticating reads
// without looking for descriptors, and would lose ours.
func awaitBegun(socket net.Conn, in *bufio.Reader) error {
	ping, err := appendCall(nil, 2, 0, "", "/", Method{Interface: "org.freedesktop.DBus.Peer", Member: "Ping"}, nil)
	if err == nil {
		_, err = socket.Write(ping)
	}
	if err == nil {
		_, err = readMessage(in)
	}
	return err
}

func sendWithSelf(socket *net.UnixConn, message []byte) error {
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var rights []byte
	if err := raw.Control(func(fd uintptr) { rights = syscall.UnixRights(int(fd)) }); err != nil {
		return err
	}
	sent, _, err := socket.WriteMsgUnix(message, rights, nil)
	if err == nil {
		_, err = socket.Write(message[sent:])
	}
	return err
}
