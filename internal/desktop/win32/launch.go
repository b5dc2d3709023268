//go:build windows

package win32

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/winapi"
)

const (
	classActivator com.GUID = "45ba127d-10a8-46ea-8ab7-56ea9078943c" // CLSID_ApplicationActivationManager
	iidActivator   com.GUID = "2e941141-7f97-4756-ba1d-9decde894a3d" // IID_IApplicationActivationManager

	slotActivate = 3 // IApplicationActivationManager::ActivateApplication
	noErrorUI    = 2 // AO_NOERRORUI
)

// Launch needs no switch for accessibility: an app turns it on when first asked.
// Whether a second start makes a new instance is the app's own choice.
func (b *backend) Launch(ctx context.Context, app desktop.App, opts desktop.LaunchOptions) (int, error) {
	if len(opts.Files) > 0 {
		return 0, desktop.Unsupported.Errorf("Windows passes no descriptors to an app. Start it without them")
	}
	args := slices.Concat(opts.Args, opts.Open)
	if strings.ContainsRune(strings.Join(args, ""), 0) {
		return 0, desktop.InvalidArguments.Errorf("an argument holds a NUL character. Leave it out")
	}
	for i, arg := range args {
		args[i] = windows.EscapeArg(arg)
	}
	return com.Run(ctx, &b.lanes, "launch", func() (int, error) {
		pid, err := launch(app.Path, strings.Join(args, " "))
		switch {
		case errors.Is(err, windows.ERROR_ELEVATION_REQUIRED):
			return 0, desktop.PermissionMissing.Errorf("%s must run as an administrator. Ask the person to start it", app.Name)
		case err != nil:
			return 0, desktop.NotActionable.Errorf("%s did not start (%w). Call list_apps to see what is installed", app.Name, err)
		}
		return pid, nil
	})
}

func launch(path, arguments string) (int, error) {
	if id, packaged := strings.CutPrefix(path, appsFolder); packaged {
		return activatePackage(id, arguments)
	}
	target, err := readLink(path)
	if err != nil {
		target = link{program: path}
	}
	if !isProgram(target.program) {
		return 0, errors.New("it is not a program")
	}
	target.arguments = strings.TrimSpace(target.arguments + " " + arguments)
	return start(target)
}

func activatePackage(id, arguments string) (int, error) {
	activator, err := com.Create(classActivator, iidActivator)
	if err != nil {
		return 0, err
	}
	defer activator.Release()
	return activator.Int(slotActivate, uintptr(unsafe.Pointer(winapi.Wide(id))), uintptr(unsafe.Pointer(winapi.Wide(arguments))), noErrorUI)
}

// start calls CreateProcess itself, since os/exec cannot keep a window from the focus.
func start(target link) (int, error) {
	startup := &windows.StartupInfo{Flags: windows.STARTF_USESHOWWINDOW, ShowWindow: windows.SW_SHOWNOACTIVATE}
	startup.Cb = uint32(unsafe.Sizeof(*startup))
	const flags = windows.CREATE_NEW_CONSOLE | windows.CREATE_DEFAULT_ERROR_MODE
	home, _ := os.UserHomeDir()
	if _, err := os.Stat(target.directory); err != nil {
		target.directory = cmp.Or(home, ".")
	}
	var process windows.ProcessInformation
	var err error
	// A host may keep us in a job that ends with it, and may not let anything leave.
	for _, leaveJob := range []uint32{windows.CREATE_BREAKAWAY_FROM_JOB, 0} {
		err = windows.CreateProcess(winapi.Wide(target.program), winapi.Wide(windows.EscapeArg(target.program)+" "+target.arguments),
			nil, nil, false, flags|leaveJob, nil, winapi.Wide(target.directory), startup, &process)
		if !errors.Is(err, windows.ERROR_ACCESS_DENIED) {
			break
		}
	}
	if err != nil {
		return 0, err
	}
	return int(process.ProcessId), errors.Join(windows.CloseHandle(process.Thread), windows.CloseHandle(process.Process))
}
