package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

func TestPrivateFolderAdmitsNoOtherUser(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	for range 2 {
		if err := MakePrivate(dir); err != nil {
			t.Fatal(err)
		}
	}
	got, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		t.Fatal(err)
	}
	own, err := OwnerOnly()
	if err != nil {
		t.Fatal(err)
	}
	user, _, _ := strings.Cut(strings.TrimPrefix(own.String(), "O:"), "D:")
	entries := strings.Split(got.String(), "(")[1:]
	for _, entry := range entries {
		// Wine makes a list up from the folder's mode, and always adds the system.
		if !strings.HasSuffix(entry, ";"+user+")") && !strings.HasSuffix(entry, ";SY)") {
			t.Errorf("the folder's security is %s", got)
		}
	}
	if len(entries) == 0 {
		t.Errorf("the folder has no access list: %s", got)
	}
}

func TestSavingOutwaitsAReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	reader, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(100*time.Millisecond, func() { _ = reader.Close() })
	if err := writeFile(path, []byte("enabled = false")); err != nil {
		t.Fatal(err)
	}
	if got, err := readFile(path); string(got) != "enabled = false" {
		t.Errorf("the file holds %q, %v", got, err)
	}
}
