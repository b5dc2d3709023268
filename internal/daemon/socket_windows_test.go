package daemon

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// echoPipe serves a pipe that sends back what it gets.
func echoPipe(t *testing.T) (base string, l net.Listener) {
	t.Helper()
	base = filepath.Join(t.TempDir(), "desktop")
	l, err := listen(base)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				if pid, err := peer(conn); err == nil && pid == os.Getpid() {
					_, _ = io.Copy(conn, conn)
				}
			}()
		}
	}()
	return base, l
}

func TestPipeServesManyClientsAtOnce(t *testing.T) {
	base, _ := echoPipe(t)
	var clients sync.WaitGroup
	for i := range 12 {
		clients.Go(func() {
			conn, err := dial(t.Context(), strings.ToUpper(base))
			if err != nil {
				t.Error(err)
				return
			}
			defer conn.Close()
			sent := bytes.Repeat([]byte{byte(i)}, 300_000) // more than the pipe holds
			go func() { _, _ = conn.Write(sent) }()
			got := make([]byte, len(sent))
			if _, err := io.ReadFull(conn, got); err != nil || !bytes.Equal(got, sent) {
				t.Errorf("client %d got other bytes back: %v", i, err)
			}
		})
	}
	clients.Wait()
}

func TestPipeAdmitsOnlyItsOwnerAndKnowsItsPeer(t *testing.T) {
	base, _ := echoPipe(t)
	conn, err := dial(t.Context(), base)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if pid, err := peer(conn); pid != os.Getpid() || err != nil {
		t.Errorf("the peer is %d, %v", pid, err)
	}
	_ = conn.SetReadDeadline(time.Now().Add(time.Millisecond))
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a read past its deadline gave %v", err)
	}
	descriptor, err := windows.GetSecurityInfo(windows.Handle(conn.(*pipeConn).Fd()), windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION|windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		t.Fatal(err)
	}
	owner, _, _ := strings.Cut(strings.TrimPrefix(descriptor.String(), "O:"), "D:")
	if text := descriptor.String(); strings.Count(text, "(") != 1 || !strings.HasSuffix(text, ";"+owner+")") {
		t.Errorf("the pipe's security is %s", text)
	}
}

func TestClosedPipeIsNotRunningAndCanBeOpenedAgain(t *testing.T) {
	base, l := echoPipe(t)
	lingering, err := dial(t.Context(), base)
	if err != nil {
		t.Fatal(err)
	}
	defer lingering.Close()
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := l.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Accept gave %v", err)
	}
	if _, err := dial(t.Context(), base); !errors.Is(err, ErrNotRunning) {
		t.Errorf("dial gave %v", err)
	}
	again, err := listen(base)
	if err != nil {
		t.Fatal(err)
	}
	_ = again.Close()
}

func TestAnAdministratorsPipeIsLabelledHigh(t *testing.T) {
	for _, elevated := range []bool{false, true} {
		descriptor, err := pipeSecurity(elevated)
		if err != nil {
			t.Fatal(err)
		}
		if labels, _, _ := descriptor.SACL(); (labels != nil && labels.AceCount == 1) != elevated {
			t.Errorf("elevated %v gave %s", elevated, descriptor)
		}
	}
}
