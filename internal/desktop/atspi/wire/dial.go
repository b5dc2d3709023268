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
	path, err := socketPath(address)
	if err != nil {
		return nil, err
	}
	socket, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	in := bufio.NewReaderSize(socket, 32<<10)
	stop := context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Unix(1, 0)) })
	err = authenticate(socket, in)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return newConn(socket, in, onSignal), nil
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

func authenticate(socket net.Conn, in *bufio.Reader) error {
	if _, err := fmt.Fprintf(socket, "\x00AUTH EXTERNAL %x\r\n", strconv.Itoa(os.Geteuid())); err != nil {
		return err
	}
	line, err := in.ReadSlice('\n')
	if err != nil {
		return err
	}
	if !strings.HasPrefix(string(line), "OK ") {
		return errors.New("the D-Bus peer does not accept this user")
	}
	_, err = socket.Write([]byte("BEGIN\r\n"))
	return err
}
