package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/adrg/xdg"
	"golang.org/x/sys/windows"
)

// RuntimeBase returns the folder for this user's locks.
func RuntimeBase() string { return filepath.Join(xdg.DataHome, "deskhand", "run") }

// OwnerOnly returns a security descriptor that admits this user and nobody else,
// and that takes nothing over from a parent.
func OwnerOnly() (*windows.SECURITY_DESCRIPTOR, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return windows.SecurityDescriptorFromString(fmt.Sprintf("O:%[1]sD:P(A;OICI;FA;;;%[1]s)", user.User.Sid))
}

// MakeDir creates dir and its missing parents for their owner alone, which what
// is put in them inherits. A folder that exists is left as it is.
func MakeDir(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if parent := filepath.Dir(dir); parent != dir {
		if err := MakeDir(parent); err != nil {
			return err
		}
	}
	descriptor, err := OwnerOnly()
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	security := windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: descriptor}
	if windows.CreateDirectory(name, &security) == nil {
		return nil
	}
	// Another process may have been quicker. If not, this gives the cause.
	return os.MkdirAll(dir, 0o700)
}

// MakePrivate is [MakeDir], and also shuts other users out of a folder that exists.
func MakePrivate(dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return MakeDir(dir)
	}
	descriptor, err := OwnerOnly()
	if err != nil {
		return err
	}
	access, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	// Setting the list walks the whole folder, so that is done only once.
	const what = windows.DACL_SECURITY_INFORMATION
	if old, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, what); err == nil && slices.Equal(admitted(old), admitted(descriptor)) {
		return nil
	}
	if err := windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, what|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, access, nil); err != nil {
		return fmt.Errorf("keeping other users out of %s: %w", dir, err)
	}
	return nil
}

// admitted lists whom a descriptor names, but for the system itself.
func admitted(descriptor *windows.SECURITY_DESCRIPTOR) []string {
	var names []string
	for _, entry := range strings.Split(descriptor.String(), "(")[1:] {
		if name := strings.TrimSuffix(entry[strings.LastIndex(entry, ";")+1:], ")"); name != "SY" {
			names = append(names, name)
		}
	}
	return names
}

// whenFree repeats use while its file is busy. Windows replaces no file that
// anyone is reading, opens none that is being replaced, and tells of no change.
func whenFree(use func() error) error {
	const limit = 2 * time.Second
	for start := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		err := use()
		if busy := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED); !busy || time.Since(start) > limit {
			return err
		}
	}
}
