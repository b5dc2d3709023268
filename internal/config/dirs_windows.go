package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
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

// MakePrivate creates dir for its owner alone. What is in it, now or later,
// inherits that.
func MakePrivate(dir string) error {
	descriptor, err := OwnerOnly()
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	security := windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: descriptor}
	if os.MkdirAll(filepath.Dir(dir), 0o700) == nil && windows.CreateDirectory(name, &security) == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	access, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	// Setting the list walks the whole folder, so that is done only once.
	const what = windows.DACL_SECURITY_INFORMATION
	if old, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, what); err == nil && sameAccess(old, descriptor) {
		return nil
	}
	if err := windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, what|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, access, nil); err != nil {
		return fmt.Errorf("keeping other users out of %s: %w", dir, err)
	}
	return nil
}

func sameAccess(a, b *windows.SECURITY_DESCRIPTOR) bool {
	_, first, _ := strings.Cut(a.String(), "(")
	_, second, _ := strings.Cut(b.String(), "(")
	return first == second
}
