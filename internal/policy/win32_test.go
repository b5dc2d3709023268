package policy

import (
	"errors"
	"testing"

	"deskhand/internal/desktop"
)

func TestWindowsCredentialManagerIsProtected(t *testing.T) {
	for w, want := range map[desktop.Window]bool{
		{AppID: "explorer.exe", Title: "Credential Manager"}:                             true,
		{AppID: "Explorer.EXE", Title: `Control Panel\User Accounts\Credential Manager`}: true,
		{AppID: "rundll32.exe", Title: "存储的用户名和密码"}:                                      true,
		{AppID: "explorer.exe", Title: "Documents - File Explorer"}:                      false,
		{AppID: "notepad.exe", Title: "Credential Manager - Notepad"}:                    false,
	} {
		if err := (Rules{}).Read(w); errors.Is(err, desktop.Protected) != want {
			t.Errorf("%+v gave %v", w, err)
		}
	}
}
