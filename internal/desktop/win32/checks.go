//go:build windows

package win32

import (
	"context"
	"fmt"

	"golang.org/x/sys/windows"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/wgc"
)

// Checks has nothing to prompt for: Windows asks no consent for any of this.
func (b *backend) Checks(ctx context.Context, _ bool) []desktop.Check {
	version := windows.RtlGetVersion()
	release := desktop.Check{Ability: "windows", OK: true, Detail: fmt.Sprintf("Windows %d.%d build %d", version.MajorVersion, version.MinorVersion, version.BuildNumber)}
	if underWine() {
		release.Detail += ", under Wine"
	}

	trees := desktop.Check{Ability: desktop.AbilityAccessibility, OK: true, Detail: "UI Automation, then MSAA and classic controls"}
	if err := b.lanes.Do(ctx, "checks", func() error {
		_, err := b.automation()
		return err
	}); err != nil {
		trees.Detail = fmt.Sprintf("MSAA and classic controls only (%v)", err)
	}

	pictures := desktop.Check{Ability: desktop.AbilityScreenRecording, OK: true, Detail: "PrintWindow, then Windows.Graphics.Capture, then the screen"}
	if err := b.lanes.Do(ctx, "checks", wgc.Available); err != nil {
		pictures.Detail = fmt.Sprintf("PrintWindow, then the screen, so a covered window may have no picture (Windows.Graphics.Capture is %v)", err)
	}

	input := desktop.Check{Ability: desktop.AbilityInput, OK: true, Detail: "SendInput; apps that run as an administrator are out of reach"}
	if windows.GetCurrentProcessToken().IsElevated() {
		input.Detail = "SendInput; deskhand runs as an administrator, and so reaches apps that do"
	}
	if locked, _ := (system{}).Locked(ctx); locked {
		input.OK, input.Detail, input.Fix = false, "the screen is locked or shows a security prompt", "Unlock the screen, or answer the prompt."
	}

	return []desktop.Check{release, trees, pictures, input, {
		Ability: desktop.AbilityBackgroundInput, OK: true,
		Detail: "element actions, and posted messages for classic apps; Chromium, Firefox, WPF and XAML apps take element actions only",
	}}
}

func underWine() bool {
	return windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
}
