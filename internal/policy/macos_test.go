package policy_test

import (
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/policy"
)

func TestMacOSWindowsThatAreProtected(t *testing.T) {
	for _, c := range []struct {
		id, title   string
		read, drive bool
	}{
		{"com.apple.TextEdit", "Passwords", true, true},
		{"com.apple.Safari", "Accessibility", true, true},
		{"com.apple.systempreferences", "Displays", true, true},
		{"com.apple.systempreferences", "Privacy & Security", true, false},
		{"com.apple.systempreferences", "Desktop\u00a0&\u00a0Dock", true, true},
		{"com.apple.systempreferences", "Wi\u2011Fi", true, true},
		{"com.apple.systempreferences", "Camera", true, false},
		{"com.apple.systempreferences", "Bedienungshilfen", true, false},
		{"com.apple.systempreferences", "", true, false},
		{"com.apple.systempreferences", "Mots de passe", false, false},
		{"com.apple.notificationcenterui", "", true, false},
		{"com.apple.systempreferences", "密码", false, false},
		{"com.apple.Safari", "Passwords", false, false},
		{"com.apple.SecurityAgent", "", false, false},
		{"com.apple.LocalAuthentication.UIAgent", "", false, false},
		{"com.apple.UserNotificationCenter", "", false, false},
		{"com.apple.coreservices.uiagent", "", false, false},
		{"com.apple.Passwords", "", false, false},
		{"2BUA8C4S2C.com.1password.browser-helper", "", false, false},
	} {
		w := desktop.Window{AppID: c.id, Title: c.title}
		if read, drive := (policy.Rules{}).Read(w), (policy.Rules{}).Drive(w, 0); (read == nil) != c.read || (drive == nil) != c.drive {
			t.Errorf("%s %q: reading gave %v, and driving %v", c.id, c.title, read, drive)
		}
	}
}
