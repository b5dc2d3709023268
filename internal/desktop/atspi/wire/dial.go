package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// Dial connects to a Unix socket given as a D-Bus address, and authenticates as
// this process's user. onSignal may be nil. It runs before any later reply is
// handed out, and must not block.
func Dial(ctx context.Context, address string, onSignal func(Signal)) (*Conn, error) {
	socket, in, err := connect(ctx, address, func(socket *net.UnixConn, _ *bufio.Reader) error {
		_, err := socket.Write([]byte(begin))
		return err
	})
	if err != nil {
		return nil, err
	}
	return newConn(socket, in, onSignal, map[uint32]*Call{}), nil
}

// begin ends the handshake.
const begin = "BEGIN\r\n"

// connect authenticates and then runs rest, both for as long as ctx lasts.
func connect(ctx context.Context, address string, rest func(*net.UnixConn, *bufio.Reader) error) (net.Conn, *bufio.Reader, error) {
	path, err := socketPath(address)
	if err != nil {
		return nil, nil, err
	}
	socket, err := new(net.Dialer).DialUnix(ctx, "unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, nil, err
	}
	in := bufio.NewReaderSize(socket, 32<<10)
	stop := context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Unix(1, 0)) })
	if err = exchange(socket, in, fmt.Sprintf("\x00AUTH EXTERNAL %x\r\n", strconv.Itoa(os.Geteuid())), "OK "); err == nil {
		err = rest(socket, in)
	}
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		return nil, nil, errors.Join(err, socket.Close())
	}
	return socket, in, nil
}

// socketPath returns the first Unix socket of an address. Other transports would
// reach the network or start a program.
func socketPath(address string) (string, error) {
	for entry := range strings.SplitSeq(address, ";") {
		keys, ok := strings.CutPrefix(entry, "unix:")
		if !ok {
			continue
		}
		for pair := range strings.SplitSeq(keys, ",") {
			key, escaped, _ := strings.Cut(pair, "=")
			value, err := url.PathUnescape(escaped)
			switch {
			case err != nil || value == "":
			case key == "path":
				return value, nil
			case key == "abstract":
				return "@" + value, nil
			}
		}
	}
	return "", fmt.Errorf("the D-Bus address %.100q names no Unix socket", address)
}

// exchange is one step of the handshake.
func exchange(socket net.Conn, in *bufio.Reader, request, agreed string) error {
	if _, err := socket.Write([]byte(request)); err != nil {
		return err
	}
	line, err := in.ReadSlice('\n')
	if err != nil {
		return err
	}
	if !strings.HasPrefix(string(line), agreed) {
		return fmt.Errorf("the D-Bus peer refused the handshake: %.60q", line)
	}
	return nil
}
