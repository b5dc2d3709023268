package policy

import "strings"

// The tables below hold lower-case patterns for [MatchApp]: program names,
// WM_CLASS and Wayland app ids, bundle ids and Windows program files.

// passwordManagers are excluded whatever the settings say.
var passwordManagers = []string{
	"1password*", "com.1password.*", "com.agilebits.*",
	"bitwarden*", "com.bitwarden.*",
	"keepass*", "org.keepassxc.*", "com.hicknhacksoftware.macpass", "com.markmcguill.strongbox*",
	"dashlane*", "com.dashlane.*", "enpass*", "in.sinew.enpass*", "lastpass*", "com.lastpass.*",
	"nordpass*", "com.nordsec.nordpass", "proton pass", "proton-pass", "protonpass", "me.proton.pass*",
	"roboform*", "keeperpasswordmanager", "com.callpod.keeper*", "pwsafe", "qtpass", "buttercup",
	"seahorse", "org.gnome.seahorse*", "org.gnome.world.secrets", "kwalletmanager*", "org.kde.kwalletmanager*",
	"keychain access", "com.apple.keychainaccess", "com.apple.passwords*",
	"2bua8c4s2c.com.1password.*", "2bua8c4s2c.com.agilebits.*", "com.keepersecurity.*", "com.keepassium.*",
	"com.sibersystems.roboform*", "com.outercorner.secrets*", "com.electron.buttercup",
	"keeper", "stpass", "kpm", "passwordsafe", "icloudpasswords*", "passwordboss*", "remotedesktopmanager", "credwiz",
}

// credentialPrompts ask the person for a secret or a permission.
var credentialPrompts = []string{
	"*polkit*", "*policykit*", "pkexec", "gksu*", "kdesu*", "org.kde.kdesu*", "lxqt-sudo",
	"*pinentry*", "*askpass*", "gcr-prompter", "org.gnome.keyring*", "org.gnome.gcr*", "kwalletd*", "org.kde.kwalletd*",
	"xdg-desktop-portal-gnome", "xdg-desktop-portal-kde", "org.freedesktop.impl.portal.desktop.kde",
	"securityagent", "com.apple.securityagent", "com.apple.localauthentication.*", "com.apple.usernotificationcenter",
	"com.apple.accessibility.universalaccessauthwarn", "com.apple.loginwindow",
	"coreautha", "com.apple.localauthenticationremoteservice", "com.apple.authenticationservices*", "com.apple.screensaver*",
	"com.apple.coreservices.uiagent", "com.apple.netauthagent", "com.apple.corelocationagent", "com.apple.security.*",
	"consent", "credentialuibroker", "logonui", "lockapp",
	"winlogon", "bioenrollmenthost", "microsoft.aad.brokerplugin", "git-credential-manager*", "bdeunlock", "sechealthui",
	"useraccountcontrolsettings",
}

// shells are the desktop's own programs, whatever kind their windows claim.
var shells = []string{
	"gnome-shell", "plasmashell", "org.kde.plasmashell", "krunner", "org.kde.krunner", "xfce4-panel", "xfdesktop",
	"com.apple.dock", "com.apple.controlcenter", "com.apple.systemuiserver", "com.apple.spotlight",
	"com.apple.notificationcenterui", "com.apple.windowmanager", "com.apple.screencaptureui", "com.apple.textinputmenuagent",
	"shellexperiencehost", "startmenuexperiencehost", "searchhost", "searchapp",
	"searchui", "shellhost", "textinputhost", "sihost",
}

// agentHosts are protected even when they did not start this client.
var agentHosts = []string{"com.deepseek.harness*", "deepseek harness", "deepseek-harness"}

// chromiums are the browsers that speak the DevTools protocol.
var chromiums = []string{
	"chromium*", "org.chromium.*", "chrome", "google-chrome*", "google chrome*", "com.google.chrome*",
	"msedge", "microsoft-edge*", "com.microsoft.edge*", "brave*", "com.brave.*", "vivaldi*", "com.vivaldi.*",
	"opera", "com.operasoftware.*",
}

var otherBrowsers = []string{
	"firefox*", "org.mozilla.*", "librewolf", "waterfox", "tor browser", "zen", "zen-browser",
	"safari", "com.apple.safari*", "company.thebrowser.*",
	"epiphany", "org.gnome.epiphany*", "falkon", "org.kde.falkon", "qutebrowser",
}

// IsChromium reports whether an app with these names is a Chromium browser.
func IsChromium(names ...string) bool { return MatchApp(chromiums, names...) }

// MatchApp reports whether one of an app's names matches one of the patterns. A
// pattern is a whole name, or the last part of a dotted id, in any letter case and
// with or without ".exe"; a * at either end stands for any text.
func MatchApp(patterns []string, names ...string) bool {
	for _, name := range names {
		name = plainName(name)
		for _, p := range patterns {
			if name != "" && matches(plainName(p), name) {
				return true
			}
		}
	}
	return false
}

func plainName(s string) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(s)), ".exe")
}

func matches(pattern, name string) bool {
	pattern, anyEnd := strings.CutSuffix(pattern, "*")
	pattern, anyStart := strings.CutPrefix(pattern, "*")
	switch {
	case anyStart && anyEnd:
		return strings.Contains(name, pattern)
	case anyStart:
		return strings.HasSuffix(name, pattern)
	case anyEnd:
		return strings.HasPrefix(name, pattern)
	default:
		return name == pattern || strings.Count(name, ".") > 1 && name[strings.LastIndexByte(name, '.')+1:] == pattern
	}
}
