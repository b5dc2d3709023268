//go:build unix

package browser

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// pipeNames are the named pipes in a profile that a browser reads and writes.
var pipeNames = [2]string{"deskhand-to-browser", "deskhand-from-browser"}

// browserEnds returns the files that a browser gets as descriptors 3 and 4.
//
// A browser quits when its debugging pipe closes. Both are named pipes opened for
// reading and writing, so the browser itself holds them open for as long as it
// lives, and any later daemon can come back to them.
func browserEnds(profile string) (files []*os.File, err error) {
	for _, name := range pipeNames {
		path := filepath.Join(profile, name)
		if err := syscall.Mkfifo(path, 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
			return files, err
		}
		// os.OpenFile would make it non-blocking, which a browser does not expect.
		fd, err := syscall.Open(path, syscall.O_RDWR|syscall.O_CLOEXEC, 0)
		if err != nil {
			return files, err
		}
		files = append(files, os.NewFile(uintptr(fd), path))
	}
	return files, nil
}

// A pipe carries messages that each end in a NUL.
type pipe struct {
	to, from *os.File
	messages *bufio.Scanner
}

// openPipe fails at once if no browser runs on the profile.
func openPipe(profile string) (transport, error) {
	to, err := os.OpenFile(filepath.Join(profile, pipeNames[0]), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	// With a writer of our own, closing the file can always end a read.
	from, err := os.OpenFile(filepath.Join(profile, pipeNames[1]), os.O_RDWR|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, errors.Join(err, to.Close())
	}
	p := &pipe{to, from, bufio.NewScanner(from)}
	p.messages.Buffer(nil, maxMessage)
	p.messages.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, 0); end >= 0 {
			return end + 1, data[:end], nil
		}
		return 0, nil, nil
	})
	return p, nil
}

func (p *pipe) read() ([]byte, error) {
	if !p.messages.Scan() {
		return nil, errors.Join(os.ErrClosed, p.messages.Err())
	}
	return p.messages.Bytes(), nil
}

func (p *pipe) write(ctx context.Context, message []byte) error {
	deadline, _ := ctx.Deadline()
	_ = p.to.SetWriteDeadline(deadline) // macOS has none for named pipes, and fails a full one at once.
	_, err := p.to.Write(append(message, 0))
	return err
}

func (p *pipe) Close() error {
	_, _ = p.from.Write([]byte{0}) // This wakes a read that the poller does not cover.
	return errors.Join(p.to.Close(), p.from.Close())
}
