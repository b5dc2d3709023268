package install

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// symlink links to a folder. Without Developer Mode an ordinary user may make no
// symbolic link, and gets a junction.
func symlink(target, path string) error {
	if err := os.Symlink(target, path); !errors.Is(err, windows.ERROR_PRIVILEGE_NOT_HELD) {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	if err := makeJunction(target, path); err != nil {
		return errors.Join(&os.LinkError{Op: "junction", Old: target, New: path, Err: err}, os.Remove(path))
	}
	return nil
}

func makeJunction(target, folder string) error {
	h, err := windows.CreateFile(windows.StringToUTF16Ptr(folder), windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_OPEN_REPARSE_POINT|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(h) //nolint:errcheck // The handle is ours.

	// A REPARSE_DATA_BUFFER: the tag, the size of the rest, a spare word, the offset
	// and length of each of two names, and those names, each ending in a NUL.
	forSystem, forPeople := utf16.Encode([]rune(`\??\`+target)), utf16.Encode([]rune(target))
	first, second := uint16(2*len(forSystem)), uint16(2*len(forPeople))
	words := slices.Concat([]uint16{8 + first + 2 + second + 2, 0, 0, first, first + 2, second}, forSystem, []uint16{0}, forPeople, []uint16{0})
	buffer, err := binary.Append(binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT), binary.LittleEndian, words)
	if err != nil {
		return err
	}
	return windows.DeviceIoControl(h, windows.FSCTL_SET_REPARSE_POINT, &buffer[0], uint32(len(buffer)), nil, 0, new(uint32), nil)
}
