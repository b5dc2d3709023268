package testdesk

import (
	"crypto/md5"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/gofrs/flock"
)

// Mousepad starts the GTK 3 editor in a process of its own.
func (d *Desk) Mousepad(files ...string) *App {
	d.tb.Helper()
	return d.launchAlone("mousepad", append([]string{"--disable-server"}, files...)...)
}

// Featherpad starts the Qt editor in a process of its own.
func (d *Desk) Featherpad(files ...string) *App {
	d.tb.Helper()
	return d.launchAlone("featherpad", append([]string{"--standalone"}, files...)...)
}

// launchAlone keeps an app from offering to recover what an earlier one left.
func (d *Desk) launchAlone(name string, args ...string) *App {
	d.tb.Helper()
	cmd := d.Command(name, args...)
	cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+d.Dir(), "XDG_DATA_HOME="+d.Dir())
	return d.LaunchCommand(cmd)
}

// Thunar starts the GTK 3 file manager on a folder. A desktop holds one at a time.
func (d *Desk) Thunar(dir string) *App {
	d.tb.Helper()
	return d.Launch("thunar", dir)
}

// Xterm starts a terminal that runs a command, or a plain shell, in the desktop's home.
func (d *Desk) Xterm(command ...string) *App {
	d.tb.Helper()
	if len(command) == 0 {
		command = []string{"sh"}
	}
	return d.Launch("xterm", append([]string{"-u8", "-e"}, command...)...)
}

// Serve serves one HTML page on loopback until the test ends, and returns its URL.
func (d *Desk) Serve(html string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, html)
	}))
	d.tb.Cleanup(server.Close)
	return server.URL
}

// ChromiumFlags returns the flags that keep Chromium quiet and off the network.
// None of them turns accessibility on.
func ChromiumFlags() []string {
	flags := []string{
		"--no-first-run", "--no-default-browser-check", "--password-store=basic", "--disable-gpu",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
		"--disable-features=Translate", "--disable-popup-blocking", "--no-proxy-server",
		"--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
		"--test-type", // It hides the bar that warns of the other flags.
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium does not start as root otherwise.
	}
	return flags
}

// Chromium starts the browser on a new profile. Hosts under .test are loopback.
// The page may still be loading: wait for its title with [Desk.AwaitWindow].
func (d *Desk) Chromium(url string, flags ...string) *App {
	d.tb.Helper()
	return d.LaunchCommand(d.chromium(url, flags))
}

func (d *Desk) chromium(url string, flags []string) *exec.Cmd {
	own := []string{"--user-data-dir=" + d.Dir(), "--window-size=1100,800", "--window-position=40,40"}
	return d.Command(installed("chromium", "google-chrome"), slices.Concat(ChromiumFlags(), own, flags, []string{url})...)
}

// firefoxPreferences keep Firefox quiet and off the network.
const firefoxPreferences = `browser.aboutwelcome.enabled false
browser.preonboarding.enabled false
browser.shell.checkDefaultBrowser false
browser.startup.homepage_override.mstone "ignore"
browser.translations.enable false
datareporting.policy.dataSubmissionEnabled false
dom.disable_open_during_load false
network.captive-portal-service.enabled false
network.connectivity-service.enabled false
network.dns.disabled true
network.proxy.type 0
signon.rememberSignons false
termsofuse.bypassNotification true
toolkit.telemetry.reportingpolicy.firstRun false`

// Firefox starts the browser on a new profile, with flags just before the URL.
// The page may still be loading: wait for its title with [Desk.AwaitWindow].
func (d *Desk) Firefox(url string, flags ...string) *App {
	d.tb.Helper()
	return d.LaunchCommand(d.firefox(url, flags))
}

func (d *Desk) firefox(url string, flags []string) *exec.Cmd {
	var script strings.Builder
	for line := range strings.SplitSeq(firefoxPreferences, "\n") {
		name, value, _ := strings.Cut(line, " ")
		fmt.Fprintf(&script, "user_pref(%q, %s);\n", name, value)
	}
	if language := d.Getenv("LANGUAGE"); language != "" { // Firefox ignores it unless the C library has that locale.
		fmt.Fprintf(&script, "user_pref(\"intl.locale.requested\", %q);\n", strings.ReplaceAll(language, "_", "-"))
	}
	own := []string{"--no-remote", "--profile", filepath.Dir(d.File("user.js", script.String())), "--width", "1100", "--height", "800"}
	return d.Command(installed("firefox-esr", "firefox"), slices.Concat(own, flags, []string{url})...)
}

// installed returns the first of the programs that exists, or else the first. A
// snap does not count, since it cannot use the desktop's home folder.
func installed(programs ...string) string {
	return programs[max(0, slices.IndexFunc(programs, func(name string) bool {
		path, err := exec.LookPath(name)
		return err == nil && !strings.HasPrefix(path, "/snap/")
	}))]
}

// officeSettings turn off the dialogs and bars of a first start.
const officeSettings = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop><prop oor:name="FirstRun"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Save/Document"><prop oor:name="WarnAlienFormat"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.9</value></prop></item>
</oor:items>`

// Calc starts LibreOffice Calc on a file, such as a .fods or .csv one, or on a new sheet.
func (d *Desk) Calc(files ...string) *App {
	d.tb.Helper()
	if len(files) == 1 && filepath.Ext(files[0]) == ".csv" {
		return d.Office("--infilter=Text - txt - csv (StarCalc):44,34,76", files[0]) // Commas, double quotes, UTF-8.
	}
	return d.Office(append([]string{"--calc"}, files...)...)
}

// Office starts LibreOffice with arguments such as "--writer", on a copy of a
// profile that is made once for this checkout, and waits for a document.
func (d *Desk) Office(args ...string) *App {
	d.tb.Helper()
	profile := d.Dir()
	d.check(os.CopyFS(profile, os.DirFS(d.officeProfile())))
	cmd := d.Command("soffice", append([]string{"-env:UserInstallation=file://" + profile, "--nologo", "--norestore", "--nolockcheck"}, args...)...)
	cmd.Env = append(cmd.Env, "SAL_USE_VCLPLUGIN=gtk3")
	d.tb.Cleanup(func() { _ = os.Remove(officeSocket(profile)) })
	app := d.LaunchCommand(cmd)
	app.Window = d.awaitWindow("a document", func(w Window) bool {
		return strings.Contains(w.Title(), " LibreOffice ") && slices.Contains(Family(cmd.Process.Pid), w.PID())
	})
	return app
}

// officeSocket returns the socket that a killed LibreOffice leaves behind. Its
// name comes from the profile's URL in UTF-16.
func officeSocket(profile string) string {
	var url []byte
	for _, unit := range utf16.Encode([]rune("file://" + profile)) {
		url = append(url, byte(unit), byte(unit>>8))
	}
	var name strings.Builder
	for _, b := range md5.Sum(url) {
		fmt.Fprintf(&name, "%x", b)
	}
	return fmt.Sprintf("/tmp/OSL_PIPE_%d_SingleOfficeIPC_%s", os.Getuid(), &name)
}

func (d *Desk) officeProfile() string {
	d.tb.Helper()
	profile := filepath.Join(cacheDir(d.tb), "libreoffice")
	lock := flock.New(profile + ".lock")
	d.check(lock.Lock())
	defer lock.Close()
	if _, err := os.Stat(filepath.Join(profile, "warm")); err != nil {
		d.write(filepath.Join(profile, "user", "registrymodifications.xcu"), officeSettings)
		d.Output("soffice", "-env:UserInstallation=file://"+profile, "--headless", "--terminate_after_init")
		d.write(filepath.Join(profile, "warm"), "")
	}
	return profile
}
