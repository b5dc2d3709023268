package mcpserver

import (
	"fmt"
	"go/scanner"
	gotoken "go/token"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/tools"
)

// retryTrigger holds the words at which Qwen Code 0.20 and 0.21 send a call again.
var retryTrigger = regexp.MustCompile(`(?i)connection closed|not connected|connection refused|daemon transport error|os error 61`)

func TestNoTextOfOursMakesAHostRepeatACall(t *testing.T) {
	literals := 0
	must(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || path == filepath.Join("..", "mcpserver", "result.go") {
			return err
		}
		source, err := os.ReadFile(path)
		var s scanner.Scanner
		s.Init(gotoken.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != gotoken.EOF; _, kind, text = s.Scan() {
			if kind != gotoken.STRING {
				continue
			}
			if literals++; retryTrigger.MatchString(text) {
				t.Errorf("%s: %s needs other words, since Qwen Code repeats a click on these", path, text)
			}
		}
		return err
	}))
	if literals < 1000 {
		t.Fatalf("only %d strings were found, so the sources were not", literals)
	}
}

func TestNoSystemErrorInARefusalMakesAHostRepeatACall(t *testing.T) {
	for _, cause := range []error{
		&net.OpError{Op: "dial", Net: "unix", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)},
		os.NewSyscallError("write", syscall.ENOTCONN),
		dbus.ErrClosed,
	} {
		text := fmt.Sprint(result(tools.Refuse(cause)).Content)
		if !retryTrigger.MatchString(cause.Error()) || retryTrigger.MatchString(text) {
			t.Errorf("%q became %q", cause, text)
		}
	}
}
