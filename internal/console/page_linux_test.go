package console

import (
	"encoding/json"
	"fmt"
	"image/color"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"deskhand/internal/config"
	"deskhand/internal/console/consoletest"
	"deskhand/internal/policy"
	"deskhand/internal/testdesk"
	"deskhand/internal/tools"
)

func TestMain(m *testing.M) {
	m.Run()
	consoletest.CloseBrowser()
}

const hostile = `<img src=x onerror="window.broken=1"></bdi><script>window.broken=1</script>`

// busy returns a fixture with something in every part of the Activity tab, all of it named text.
func busy(t *testing.T, text string) *fixture {
	f := newFixture(t)
	f.desk.agents = []Agent{{Name: text, Since: time.Now()}}
	w := windowOf(text)
	for _, c := range []tools.Record{look(w), click(w, 100, 150)} {
		c.Client, c.Name = text, text
		f.Record(c)
	}
	return f
}

func (f *fixture) awaitSettings(what string, done func(config.Settings) bool) {
	f.tb.Helper()
	testdesk.Eventually(f.tb, what, func() bool { return done(f.now().Settings) })
}

func TestLinkOpensThePageOnceAndLeavesNoSecretOnScreen(t *testing.T) {
	link := newFixture(t).link()
	base, _, _ := strings.Cut(link, "#")
	p := consoletest.Open(t, link)
	p.Shows(".hero", "Agents can use this computer")
	p.Await(`[location.href, document.title, document.cookie, localStorage.length]`, base+","+policy.PageMarker+",,0")
	p.Do(chromedp.Reload())
	p.Shows(".hero", "Agents can use this computer")

	// In the same tab, a file that lacks the marker cannot reach the token.
	p.Do(chromedp.Navigate(base + "icon.svg"))
	if got := p.Eval(`sessionStorage.length`); !strings.Contains(got, "SecurityError") {
		t.Errorf("another document of the page's origin read its storage: %s", got)
	}
	second := consoletest.Open(t, link)
	second.Shows(".locked", "deskhand open")
	second.Await(`$("[role=switch]")`, "null")
}

func TestHostileTextStaysText(t *testing.T) {
	f := busy(t, hostile)
	call[any](f, "settings", object{"exclude_apps": []string{hostile + "2"}})
	f.edit("# The exclusion is gone.")
	p := consoletest.Open(t, f.link())
	for _, part := range []string{".actions", ".agents", ".live .caption", ".pending"} {
		p.Shows(part, hostile)
	}
	p.Click(".thumbnails button", "")
	p.Shows("dialog", hostile)
	p.Await(`[window.broken, root.querySelectorAll("script, img[src=x]").length]`, ",0")
}

func TestPictureShowsThePointAndGoesWhenItsAppIsExcluded(t *testing.T) {
	f := busy(t, "diary")
	p := consoletest.Open(t, f.link())
	p.Click(".actions button", "Show where")
	p.Await(`(() => {
		const image = $("dialog img").getBoundingClientRect(), point = $("dialog .point").getBoundingClientRect();
		return [point.x + point.width / 2 - image.x, point.y + point.height / 2 - image.y].map(Math.floor) })()`, "100,150")
	if !p.Marked() {
		t.Error("with a dialog open, the accessibility tree lacks the marker")
	}
	f.edit(`exclude_apps = ["diary"]`)
	p.Await(`root.querySelectorAll("img, dialog").length`, "0")
}

func TestLiveViewFollowsTheWindowOnlyWhileItIsSeen(t *testing.T) {
	f := busy(t, "editor")
	p := consoletest.Open(t, f.link())
	p.Await(`$(".live img").src`, dataURL(plain(color.White)))
	f.desk.paint(color.Black)
	p.Await(`$(".live img").src`, dataURL(plain(color.Black)))
	testdesk.EventuallyEqual(t, "watchers of a seen window", 1, f.desk.watchers.Load)
	p.Click("[role=tab]", "Settings")
	testdesk.EventuallyEqual(t, "watchers on another tab", 0, f.desk.watchers.Load)
}

func TestKeyboardWorksTheSwitchAndTheTabs(t *testing.T) {
	f := busy(t, "editor")
	p := consoletest.Open(t, f.link())
	p.Shows(".hero", "Agents can use")
	p.Keys(kb.Tab + " ")
	p.Shows(".hero", "Computer use is off")
	f.awaitSettings("the switch is off", func(s config.Settings) bool { return !s.Enabled })
	p.Keys(kb.Enter) // The news left the focus where it was.
	f.awaitSettings("the switch is on", func(s config.Settings) bool { return s.Enabled })
	p.Keys(kb.Tab + kb.ArrowLeft + kb.Tab + "diary" + kb.Tab + kb.Tab + kb.Tab + kb.Enter)
	f.awaitSettings("the app is excluded", func(s config.Settings) bool { return slices.Equal(s.ExcludeApps, []string{"diary"}) })
}

func TestSettingsFormSavesOnlyWhatWasEdited(t *testing.T) {
	f := newFixture(t)
	p := consoletest.Open(t, f.link())
	p.Click("[role=tab]", "Settings")
	p.Fill("exclude_sites", "https://Bank.example/login")
	p.Fill("retention_days", "0")
	f.edit("interval_seconds = 60")
	p.Await(`$("[name=interval_seconds]").value`, "60")
	p.Click("button", "Save")
	p.Shows(".savebar", "from 1 to 3650")

	p.Fill("retention_days", "7")
	p.Click("button", "Save")
	p.Shows(".savebar", "Saved")
	if s := f.now().Settings; s.RetentionDays != 7 || s.IntervalSeconds != 60 || !slices.Equal(s.ExcludeSites, []string{"bank.example"}) {
		t.Errorf("the settings are %+v", s)
	}
	p.Await(`$("[name=exclude_sites]").value`, "bank.example")
}

func TestLooseningEditWaitsForThePerson(t *testing.T) {
	f := newFixture(t)
	f.edit(`exclude_apps = ["diary"]`)
	p := consoletest.Open(t, f.link())
	f.edit(`exclude_apps = []`)
	p.Shows(".pending del", "diary")
	p.Click("button", "Keep my limits")
	p.Await(`$(".pending")`, "null")
	if file, _ := os.ReadFile(f.settings.Path()); !strings.Contains(string(file), "diary") {
		t.Errorf("after the refusal the file says %s", file)
	}

	f.edit(`exclude_apps = []`)
	p.Click("button:enabled", "Approve")
	f.awaitSettings("the edit is in force", func(s config.Settings) bool { return len(s.ExcludeApps) == 0 })
}

func TestFaultsAreShownWithTheirFix(t *testing.T) {
	f := newFixture(t)
	server := NewServer(f.Console)
	defer server.Close()
	link, _ := server.Link()
	p := consoletest.Open(t, link)
	p.Shows(".permissions", "Install at-spi2-core")
	p.Click(".driver button", "Stop")
	p.Shows(".toast", "the desk is stuck")
	f.edit("enabled = maybe")
	p.Shows(".notice", "config.toml")
	p.Await(`$("[role=switch]").ariaChecked`, "false")
	server.Close()
	p.Shows(".offline", "deskhand is not answering")
	p.Await(`$("[role=switch]")`, "null")
}

// overflowing lists what sticks out of the side of the page.
const overflowing = `[...root.querySelectorAll(".card, .hero, .notice, [role=tablist], .frame")]
	.filter((e) => e.scrollWidth > e.clientWidth || e.getBoundingClientRect().right > innerWidth).map((e) => e.className)`

func TestEveryLanguageFitsASidePanel(t *testing.T) {
	f := busy(t, strings.Repeat("W", 300))
	f.edit("retention_days = 90")
	p := consoletest.Open(t, f.link())
	p.Resize(320)
	for tag, heading := range map[string]string{"fr": "Les agents", "zh-Hans": "智能体", "zh-Hant": "代理程式", "en": "Agents can"} {
		p.Click("#tab-settings", "")
		p.Eval(`($("[name=language]").value = args[0], $("[name=language]").dispatchEvent(new Event("change")))`, tag)
		p.Shows(".hero", heading)
		p.Await(`[$(".root").lang, document.title, root.activeElement.name]`, tag+","+policy.PageMarker+",language")
		for _, name := range []string{"activity", "memory", "settings"} {
			p.Click("#tab-"+name, "")
			p.Await(overflowing, "")
		}
		if !p.Marked() {
			t.Errorf("in %s, the accessibility tree lacks the marker", tag)
		}
	}
}

func TestLanguageFollowsTheBrowser(t *testing.T) {
	p := consoletest.Open(t, newFixture(t).link())
	for wanted, want := range map[string]string{"zh-CN": "zh-Hans", "zh-TW": "zh-Hant", "zh-HK": "zh-Hant", "de,fr-CA": "fr", "!,ja": "en"} {
		if got := p.Eval(`import("./words.js").then((m) => new m.Words(args[0].split(",")).language)`, wanted); got != want {
			t.Errorf("%s gives %s, want %s", wanted, got, want)
		}
	}
}

func TestThemeFollowsTheSystem(t *testing.T) {
	p := consoletest.Open(t, newFixture(t).link())
	for _, scheme := range []string{"dark", "light"} {
		p.Prefer(scheme)
		p.Await(`getComputedStyle($(".root")).backgroundColor.match(/\d+/)[0] < 128`, strconv.FormatBool(scheme == "dark"))
	}
}

// hostPage mounts the page as a host would: in its own document, with styles of its
// own, over a transport that cannot cancel.
const hostPage = `<!doctype html><title>Host</title>
<style>body { font-size: 40px; letter-spacing: 9px } h2, button { display: none !important }</style>
<p class="card">Host</p><div id="panel" style="width: 320px"></div>
<script type="module">
import { mount } from "/files/mount.js";
const call = (method, params) => fetch("/rpc/" + method, { method: "POST", body: JSON.stringify(params) }).then((r) => r.json());
window.unmount = mount(panel, { call }, { language: "fr", theme: "dark" });
</script>`

func TestHostMountsThePageOverItsOwnTransport(t *testing.T) {
	f := busy(t, "editor")
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, hostPage) })
	mux.HandleFunc("/files/{name...}", func(w http.ResponseWriter, r *http.Request) {
		asset, _ := forward[file](r.Context(), f, "asset", object{"name": r.PathValue("name")})
		w.Header().Set("Content-Type", asset.Type)
		fmt.Fprint(w, asset.Text)
	})
	mux.HandleFunc("/rpc/{method}", func(w http.ResponseWriter, r *http.Request) {
		params, _ := io.ReadAll(r.Body)
		_ = json.NewEncoder(w).Encode(f.Call(r.Context(), r.PathValue("method"), params))
	})
	host := httptest.NewServer(mux)
	t.Cleanup(host.Close)

	p := consoletest.Open(t, host.URL)
	p.Await(`$(".thumbnails img").naturalWidth`, "400")
	p.Await(`[getComputedStyle($(".hero p")).letterSpacing, getComputedStyle(document.querySelector(".card")).padding]`, "normal,0px")
	p.Await(overflowing, "")
	p.Click("[role=switch]", "")
	p.Shows(".hero", "est coupé")
	if f.now().Settings.Enabled || !p.Marked() {
		t.Errorf("the switch is on: %v; the marker is there: %v", f.now().Settings.Enabled, p.Marked())
	}
	p.Await(`(unmount(), panel.childElementCount)`, "0")
}
