//go:build long

package win32

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"deskhand/internal/desktop/win32/winapi"
)

const includes = `#include <initguid.h>
#include <windows.h>
#include <stddef.h>
#include <commctrl.h>
#include <d3d11.h>
#include <dwmapi.h>
#include <oleacc.h>
#include <roapi.h>
#include <shlguid.h>
#include <shlobj.h>
#include <uiautomation.h>
#include <windows.graphics.capture.h>
#include <windows.graphics.capture.interop.h>
#include <winstring.h>
#include <wtsapi32.h>
`

// script runs one of the repository's scripts.
func script(t *testing.T, input, name string, args ...string) string {
	t.Helper()
	var said bytes.Buffer
	cmd := exec.CommandContext(t.Context(), filepath.Join("..", "..", "..", "scripts", name), args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &said
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", name, err, out[max(0, len(out)-50_000):], &said)
	}
	return string(out)
}

// source returns the code of this package and those below it.
func source(t *testing.T) string {
	t.Helper()
	var all []byte
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		code, err := os.ReadFile(path)
		all = append(all, code...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return string(all)
}

// matches fails unless it finds about as many as there are, so that no check is lost to a change of layout.
func matches(t *testing.T, pattern, text string, atLeast int) [][]string {
	t.Helper()
	found := regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1)
	if len(found) < atLeast {
		t.Fatalf("%s matches %d times, want at least %d", pattern, len(found), atLeast)
	}
	return found
}

func TestBindingsAgreeWithTheHeadersOfMingw(t *testing.T) {
	script(t, "", "wine.sh", "setup")
	code, headers := source(t), script(t, includes, "wine.sh", "cc", "-E", "-dD", "-P", "-x", "c", "-")

	t.Run("numbers and layouts", func(t *testing.T) {
		program := includes
		for _, claim := range append(append(namedInComments(t, code), namedAsInC(t, headers)...), layouts()...) {
			program += fmt.Sprintf("_Static_assert(%s, \"%[1]s\");\n", claim)
		}
		script(t, program, "wine.sh", "cc", "-fsyntax-only", "-x", "c", "-")
	})

	t.Run("ids", func(t *testing.T) {
		known := map[string]string{}
		for _, m := range matches(t, `const GUID (?:__attribute__\(\(selectany\)\) )?(\w+) = \{([^;]*);`, headers, 100) {
			for i, part := range matches(t, `\b(0[xX][0-9a-fA-F]+|\d+)`, m[2], 0) {
				n, _ := strconv.ParseUint(part[1], 0, 32)
				known[m[1]] += fmt.Sprintf("%0*x", []int{8, 4, 4, 2}[min(i, 3)], n)
			}
		}
		for _, m := range matches(t, `"([0-9a-f-]{36})",? +// (\w+)$`, code, 24) {
			if known[m[2]] != strings.ReplaceAll(m[1], "-", "") {
				t.Errorf("%s is %q, not %s", m[2], known[m[2]], m[1])
			}
		}
	})
}

// namedInComments covers a number whose comment is its C name, or the methods that it is the slot of.
func namedInComments(t *testing.T, code string) (claims []string) {
	t.Helper()
	for _, m := range matches(t, `= (\d+) +// ((?:\w+::\w+ ?)+)$`, code, 60) {
		for _, method := range matches(t, `(\w+)::(\w+)`, m[2], 1) {
			claims = append(claims, fmt.Sprintf("offsetof(%sVtbl, %s) == 8 * %s", method[1], method[2], m[1]))
		}
	}
	for _, m := range matches(t, `(?:= (-?\w+)|^\t(0x\w+): [\w.]+,) +// ([A-Z]\w*_\w+)$`, code, 140) {
		claims = append(claims, fmt.Sprintf("(unsigned)(%s) == (unsigned)(%s)", m[3], m[1]+m[2]))
	}
	return claims
}

// namedAsInC covers package winapi, whose constants have their C names without the underscores.
func namedAsInC(t *testing.T, headers string) (claims []string) {
	t.Helper()
	macros := map[string]string{}
	for _, m := range matches(t, `^#define ([A-Z_0-9]+) `, headers, 1000) {
		macros[strings.ReplaceAll(m[1], "_", "")] = m[1]
	}
	constants, err := os.ReadFile(filepath.Join("winapi", "const.go"))
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range matches(t, `^\t(\w+) += (\S+)$`, string(constants), 150) {
		name, ok := macros[strings.ToUpper(m[1])]
		if !ok {
			t.Fatalf("the headers have no %s", m[1])
		}
		claims = append(claims, fmt.Sprintf("(unsigned)(%s) == (unsigned)(%s)", name, m[2]))
	}
	return claims
}

// layouts holds on Linux too, since both systems align these fields alike.
func layouts() (claims []string) {
	var (
		message winapi.Msg
		class   winapi.WndClassEx
		place   winapi.WindowPlacement
		item    winapi.MenuItemInfo
		bitmap  winapi.BitmapInfoHeader
		input   winapi.Input
		session winapi.SessionInfo
	)
	for inC, inGo := range map[string]uintptr{
		"sizeof(MSG)":                                             unsafe.Sizeof(message),
		"offsetof(MSG, wParam)":                                   unsafe.Offsetof(message.WParam),
		"sizeof(WNDCLASSEXW)":                                     unsafe.Sizeof(class),
		"offsetof(WNDCLASSEXW, lpszClassName)":                    unsafe.Offsetof(class.ClassName),
		"sizeof(WINDOWPLACEMENT)":                                 unsafe.Sizeof(place),
		"offsetof(WINDOWPLACEMENT, rcNormalPosition)":             unsafe.Offsetof(place.Normal),
		"sizeof(MENUINFO)":                                        unsafe.Sizeof(winapi.MenuInfo{}),
		"sizeof(MENUITEMINFOW)":                                   unsafe.Sizeof(item),
		"offsetof(MENUITEMINFOW, hSubMenu)":                       unsafe.Offsetof(item.Submenu),
		"offsetof(MENUITEMINFOW, cch)":                            unsafe.Offsetof(item.Length),
		"sizeof(BITMAPINFOHEADER)":                                unsafe.Sizeof(bitmap),
		"sizeof(INPUT)":                                           unsafe.Sizeof(input),
		"offsetof(INPUT, mi.dwFlags)":                             unsafe.Offsetof(input.Flags),
		"offsetof(INPUT, ki.wVk)":                                 unsafe.Offsetof(input.X),
		"offsetof(INPUT, ki.dwFlags)":                             unsafe.Offsetof(input.Y),
		"offsetof(WTSINFOEXW, Data.WTSInfoExLevel1.SessionFlags)": unsafe.Offsetof(session.Flags),
	} {
		claims = append(claims, fmt.Sprint(inC, " == ", inGo))
	}
	return claims
}
