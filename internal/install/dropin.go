package install

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
)

// Qwen Code 0.20 and 0.21 run whatever lies in their driver's folder, and download
// a driver only if nothing does.
const (
	driverFolder = "cua-driver-rs-0.5.2"
	asideSuffix  = ".before-deskhand"
	driverMarker = "deskhand.txt"
	markerText   = "This folder runs deskhand. `deskhand uninstall qwen-builtin` puts back what was here.\n"
)

const infoPlist = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>CFBundleIdentifier</key><string>deskhand.qwen-builtin</string>
<key>CFBundleName</key><string>CuaDriver</string>
<key>CFBundleExecutable</key><string>cua-driver</string>
<key>CFBundlePackageType</key><string>APPL</string>
<key>LSUIElement</key><true/>
</dict></plist>
`

func qwenBuiltIn() Target {
	next := "Start Qwen Code again."
	if runtime.GOOS == "darwin" {
		next += " It asks for permissions for CuaDriver, but your terminal needs them: run `deskhand call check_permissions` there first."
	}
	return Target{
		Name: "qwen-builtin", Summary: "deskhand as the driver behind the computer use of Qwen Code 0.20 and 0.21", Next: next,
		Install: installDriver, Uninstall: uninstallDriver, Installed: driverInstalled,
	}
}

// driverDir does not follow QWEN_HOME, since the host's does not.
func (j *Job) driverDir() string { return filepath.Join(j.Home, ".qwen", "computer-use", driverFolder) }

func driverInstalled(j *Job) bool { return exists(filepath.Join(j.driverDir(), driverMarker)) }

// driverLayout returns where in its folder the host looks for the program, and the other files.
func driverLayout(goos, goarch string) (program string, files Files, err error) {
	files = Files{driverMarker: []byte(markerText)}
	unpacked := driverFolder + "-" + goos + "-" + map[string]string{"amd64": "x86_64", "arm64": "arm64"}[goarch]
	switch {
	case goos == "darwin":
		contents := path.Join(unpacked, "CuaDriver.app", "Contents")
		files[path.Join(contents, "Info.plist")] = []byte(infoPlist)
		return path.Join(contents, "MacOS", "cua-driver"), files, nil
	case goos == "windows":
		return path.Join(unpacked, "cua-driver.exe"), files, nil
	case goos == "linux" && goarch == "amd64":
		return "cua-driver", files, nil
	}
	return "", nil, fmt.Errorf("Qwen Code's built-in computer use does not run on %s/%s. Use `deskhand install qwen`", goos, goarch)
}

func installDriver(_ context.Context, j *Job) error {
	program, files, err := driverLayout(runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return err
	}
	dir := j.driverDir()
	if exists(dir) && !driverInstalled(j) {
		if exists(dir + asideSuffix) {
			return fmt.Errorf("both %s and its earlier copy, ending in %s, are there. Remove one, and run this again", dir, asideSuffix)
		}
		if err := j.move(dir, dir+asideSuffix); err != nil {
			return err
		}
	}
	if err := j.Write(dir, files); err != nil {
		return err
	}
	return j.linkProgram(filepath.Join(dir, program))
}

func uninstallDriver(_ context.Context, j *Job) error {
	if !driverInstalled(j) {
		return nil
	}
	dir := j.driverDir()
	if err := j.Remove(dir); err != nil || !exists(dir+asideSuffix) {
		return err
	}
	return j.move(dir+asideSuffix, dir)
}

func (j *Job) move(from, to string) error {
	return j.Do("rename "+from+" to "+filepath.Base(to), func() error { return os.Rename(from, to) })
}
