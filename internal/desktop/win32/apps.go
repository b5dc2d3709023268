//go:build windows

package win32

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/winapi"
)

const (
	classLink      com.GUID = "00021401-0000-0000-c000-000000000046" // CLSID_ShellLink
	iidLink        com.GUID = "000214f9-0000-0000-c000-000000000046" // IID_IShellLinkW
	iidPersistFile com.GUID = "0000010b-0000-0000-c000-000000000046" // IID_IPersistFile
	iidItem        com.GUID = "43826d1e-e718-42ee-bc55-a1e261c37bfe" // IID_IShellItem
	iidItems       com.GUID = "70629033-e363-4a28-a567-0db78006e6d7" // IID_IEnumShellItems
	handlerItems   com.GUID = "94f60519-2850-4924-aa5a-d15e84868039" // BHID_EnumItems

	slotLoad          = 5  // IPersistFile::Load
	slotLinkPath      = 3  // IShellLinkW::GetPath
	slotLinkDirectory = 8  // IShellLinkW::GetWorkingDirectory
	slotLinkArguments = 10 // IShellLinkW::GetArguments
	slotBind          = 3  // IShellItem::BindToHandler
	slotItemName      = 5  // IShellItem::GetDisplayName
	slotNextItem      = 3  // IEnumShellItems::Next

	nameForPeople  = 0          // SIGDN_NORMALDISPLAY
	nameForParsing = 0x80018001 // SIGDN_PARENTRELATIVEPARSING
)

// appsFolder starts the path of a packaged app, which has no program to start.
const appsFolder = `shell:AppsFolder\`

// Installed lists the Start menu's shortcuts and packaged apps, and then the
// programs that the Run box knows by name.
func (b *backend) Installed(ctx context.Context) ([]desktop.App, error) {
	return com.Run(ctx, &b.lanes, "installed", func() ([]desktop.App, error) {
		var apps []desktop.App
		seen := map[string]bool{}
		for _, app := range slices.Concat(startMenuApps(), packagedApps(), registeredApps()) {
			if id := strings.ToLower(app.ID); !seen[id] {
				apps, seen[id] = append(apps, app), true
			}
		}
		slices.SortStableFunc(apps, func(a, b desktop.App) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
		return apps, nil
	})
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// isProgram leaves out scripts, whose arguments the command interpreter would read as commands.
func isProgram(path string) bool {
	info, err := os.Lstat(path)
	return strings.EqualFold(filepath.Ext(path), ".exe") && err == nil && !info.IsDir()
}

func programApp(name, path, program string) desktop.App {
	return desktop.App{ID: filepath.Base(program), Name: name, Path: path, Aliases: []string{stem(program), filepath.Base(program)}}
}

func startMenuApps() []desktop.App {
	var apps []desktop.App
	for _, folder := range []*windows.KNOWNFOLDERID{windows.FOLDERID_Programs, windows.FOLDERID_CommonPrograms} {
		dir, err := windows.KnownFolderPath(folder, 0)
		if err != nil {
			continue
		}
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // What cannot be read is left out.
			if link, err := readLink(path); err == nil && isProgram(link.program) {
				app := programApp(stem(path), path, link.program)
				if link.arguments != "" { // One program serves many such shortcuts.
					app.ID = filepath.Base(path)
				}
				apps = append(apps, app)
			}
			return nil
		})
	}
	return apps
}

// A link is what a shortcut starts.
type link struct{ program, arguments, directory string }

func readLink(path string) (link, error) {
	if !strings.EqualFold(filepath.Ext(path), ".lnk") {
		return link{}, fs.ErrInvalid
	}
	shortcut, err := com.Create(classLink, iidLink)
	if err != nil {
		return link{}, err
	}
	defer shortcut.Release()
	file, err := shortcut.Query(iidPersistFile)
	if err != nil {
		return link{}, err
	}
	defer file.Release()
	if err := file.Call(slotLoad, uintptr(unsafe.Pointer(winapi.Wide(path))), 0); err != nil {
		return link{}, err
	}
	field := func(slot int) string {
		text := make([]uint16, 4096)
		// Only GetPath reads the last two arguments. A field that is missing stays empty.
		_ = shortcut.Call(slot, uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)), 0, 0)
		expanded, _ := registry.ExpandString(windows.UTF16ToString(text))
		return expanded
	}
	target := link{field(slotLinkPath), field(slotLinkArguments), field(slotLinkDirectory)}
	// An installer's shortcut names a component, and has an icon's file for its path.
	if strings.Contains(strings.ToLower(target.program), `\installer\{`) {
		target.program = installedComponent(path)
	}
	return target, nil
}

func installedComponent(shortcut string) string {
	var product, feature, component [39]uint16
	var path [1024]uint16
	size := uint32(len(path))
	if winapi.MsiGetShortcutTarget.Int(uintptr(unsafe.Pointer(winapi.Wide(shortcut))),
		uintptr(unsafe.Pointer(&product)), uintptr(unsafe.Pointer(&feature)), uintptr(unsafe.Pointer(&component))) == 0 {
		winapi.MsiGetComponentPath.Call(uintptr(unsafe.Pointer(&product)), uintptr(unsafe.Pointer(&component)), uintptr(unsafe.Pointer(&path)), uintptr(unsafe.Pointer(&size)))
	}
	return windows.UTF16ToString(path[:])
}

func packagedApps() []desktop.App {
	folder, err := com.FromFunc(winapi.SHGetKnownFolderItem, uintptr(unsafe.Pointer(windows.FOLDERID_AppsFolder)), 0, 0, uintptr(unsafe.Pointer(iidItem.Ptr())))
	if err != nil {
		return nil
	}
	defer folder.Release()
	items, err := folder.Get(slotBind, 0, uintptr(unsafe.Pointer(handlerItems.Ptr())), uintptr(unsafe.Pointer(iidItems.Ptr())))
	if err != nil {
		return nil
	}
	defer items.Release()
	var apps []desktop.App
	for {
		var item *com.Object
		if items.Call(slotNextItem, 1, uintptr(unsafe.Pointer(&item)), 0) != nil || item == nil {
			return apps
		}
		// A packaged app's id is "Publisher.Name_hash!Entry".
		if id := itemName(item, nameForParsing); strings.Contains(id, "!") && !strings.Contains(id, `\`) {
			family, _, _ := strings.Cut(id, "_")
			apps = append(apps, desktop.App{
				ID: id, Name: itemName(item, nameForPeople), Path: appsFolder + id,
				Aliases: []string{family[strings.LastIndex(family, ".")+1:]},
			})
		}
		item.Release()
	}
}

func itemName(item *com.Object, form uintptr) string {
	var name *uint16
	if item.Call(slotItemName, form, uintptr(unsafe.Pointer(&name))) != nil {
		return ""
	}
	defer windows.CoTaskMemFree(unsafe.Pointer(name))
	return windows.UTF16PtrToString(name)
}

func registeredApps() []desktop.App {
	const appPaths = `SOFTWARE\Microsoft\Windows\CurrentVersion\App Paths`
	var programs []string
	for _, hive := range []registry.Key{registry.CURRENT_USER, registry.LOCAL_MACHINE} {
		key, err := registry.OpenKey(hive, appPaths, registry.ENUMERATE_SUB_KEYS)
		if err != nil {
			continue
		}
		names, _ := key.ReadSubKeyNames(0)
		for _, name := range names {
			if entry, err := registry.OpenKey(key, name, registry.QUERY_VALUE); err == nil {
				value, _, _ := entry.GetStringValue("")
				program, _ := registry.ExpandString(strings.Trim(value, `"`))
				programs = append(programs, program)
				entry.Close()
			}
		}
		key.Close()
	}
	// Not every edition has a shortcut for these.
	if dir, err := windows.GetSystemDirectory(); err == nil {
		programs = append(programs, filepath.Join(dir, "notepad.exe"), filepath.Join(dir, "mspaint.exe"))
	}
	var apps []desktop.App
	for _, program := range programs {
		if isProgram(program) {
			apps = append(apps, programApp(stem(program), program, program))
		}
	}
	return apps
}
