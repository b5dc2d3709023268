package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/sandbox"
	"deskhand/internal/testdesk"
)

// showsMagenta reports whether an encoded picture has a pixel of the excluded window's colour.
func showsMagenta(t *testing.T, encoded []byte) bool {
	t.Helper()
	img, _, err := image.Decode(bytes.NewReader(encoded))
	if err != nil {
		t.Fatal(err)
	}
	return hasMagenta(img)
}

func hasMagenta(img image.Image) bool {
	for y := img.Bounds().Min.Y; y < img.Bounds().Max.Y; y++ {
		for x := img.Bounds().Min.X; x < img.Bounds().Max.X; x++ {
			if r, g, b, _ := img.At(x, y).RGBA(); r > 0xf000 && g < 0x1000 && b > 0xf000 {
				return true
			}
		}
	}
	return false
}

func TestAnExcludedWindowOverAnAllowedOneIsInNothingThatIsSentOrKept(t *testing.T) {
	t.Parallel()
	desk := testdesk.Start(t)
	probe := desk.Probe(testdesk.GTK3)
	at := probe.OnScreen("notes")
	vault := desk.Launch("xterm", "-bg", "#ff00ff", "-geometry", fmt.Sprintf("20x4+%d+%d", at.X, at.Y), "-T", "vault-marker", "-e", "cat")
	desk.Output("wmctrl", "-i", "-r", fmt.Sprint(vault.ID), "-b", "add,above")
	hand := desk.Deskhand().Configure(remembering + `exclude_apps = ["xterm"]`)
	agent := hand.Connect()
	vault.Activate()
	told := agent.Refused(desktop.Protected, "screen_now", nil).Text
	probe.Activate()
	testdesk.Eventually(t, "the excluded window covers the probe", func() bool { return hasMagenta(desk.Screenshot().SubImage(probe.Bounds())) })
	recollect(t, agent, "Presses")

	recording, size := filepath.Join(desk.Dir(), "run"), probe.Bounds().Size()
	var pictures [][]byte
	for _, c := range []struct {
		tool string
		args testdesk.Args
	}{
		{"start_recording", testdesk.Args{"output_dir": recording}},
		{"list_windows", nil},
		{"screen_now", testdesk.Args{"shot": true}},
		{"get_window_state", testdesk.Args{"window_id": probe.ID}},
		{"zoom", testdesk.Args{"window_id": probe.ID, "x1": 0, "y1": 0, "x2": size.X - 1, "y2": size.Y - 1}},
		{"click", testdesk.Args{"window_id": probe.ID, "role": "button", "name": "Press"}},
		{"stop_recording", nil},
		{"screen_timeline", testdesk.Args{"last": "1h"}},
	} {
		reply := agent.Do(c.tool, c.args)
		told, pictures = told+reply.Text, append(pictures, reply.Images...)
	}
	told += string(atThePage(t, desk, hand, "state", nil))
	var live struct{ URL string }
	if err := json.Unmarshal(atThePage(t, desk, hand, "live", testdesk.Args{"window": probe.ID}), &live); err != nil {
		t.Fatal(err)
	}
	frame, _ := base64.StdEncoding.DecodeString(live.URL[strings.IndexByte(live.URL, ',')+1:]) // Decoding the picture checks it.
	pictures = append(pictures, frame)
	files, _ := filepath.Glob(filepath.Join(recording, "turn-*", "*"))
	for _, name := range files {
		if content, _ := os.ReadFile(name); filepath.Ext(name) == ".png" {
			pictures = append(pictures, content)
		} else {
			told += string(content)
		}
	}

	if len(pictures) < 5 || strings.Contains(told, "vault-marker") || len(tracesOf(t, hand, "vault-marker")) > 0 {
		t.Errorf("with %d pictures, the excluded title is stored or in:\n%s", len(pictures), told)
	}
	for i, picture := range pictures {
		if showsMagenta(t, picture) {
			t.Errorf("picture %d shows the excluded window", i)
		}
	}
}

func TestMemoryKeepsNoPasswordAndHidesAnAppThatIsExcludedLater(t *testing.T) {
	t.Parallel()
	desk := testdesk.Start(t)
	probe := desk.Probe(testdesk.GTK3)
	probe.SetText("password", "hunter-marker")
	hand := desk.Deskhand().Configure(remembering)
	agent := hand.Connect()
	recollect(t, agent, "Presses")
	desk.Person().Click(probe.OnScreen("show"))
	probe.AwaitState("the password shows", func(s testdesk.State) bool { return s.Show })
	probe.SetText("name", "afterwards")
	entry := recollect(t, agent, "afterwards")
	if now := agent.Do("screen_now", nil).Text; strings.Contains(now, "hunter") || len(tracesOf(t, hand, "hunter-marker")) > 0 {
		t.Errorf("the password was stored, or is in: %s", now)
	}

	hand.Configure(remembering + `exclude_apps = ["*"]`)
	agent.Refused(desktop.NotFound, "screen_get", testdesk.Args{"entry": entry})
	told := agent.Do("screen_search", testdesk.Args{"query": "afterwards"}).Text + agent.Do("screen_timeline", testdesk.Args{"last": "1h"}).Text
	if told += hand.Run("memory", "export").Stdout; strings.Contains(told, "Probe") {
		t.Errorf("the excluded app is in: %s", told)
	}
}

// A browserKind is a real browser, and the way that it is made private in one language.
type browserKind struct {
	language, flag, badge string
	start                 func(d *testdesk.Desk, url string, flags ...string) *testdesk.App
}

func TestMemoryKeepsNoPrivateWindow(t *testing.T) {
	t.Parallel()
	keepsNoPrivateWindow(t, browserKind{"en_US", "--incognito", "Incognito", (*testdesk.Desk).Chromium})
}

func keepsNoPrivateWindow(t *testing.T, b browserKind) {
	t.Helper()
	desk := testdesk.Start(t, sandbox.Options{Env: []string{"LANGUAGE=" + b.language}})
	hand := desk.Deskhand().Configure(remembering)
	agent := hand.Connect()
	agent.Call("list_windows", nil) // This turns accessibility on before the browser starts.
	b.start(desk, desk.Serve(`<title>title-marker</title><p>text-marker`), b.flag)
	private := desk.AwaitWindow("title-marker")
	agent.Read(private.ID, "text-marker")
	agent.Read(private.ID, b.badge)
	hand.Run("stop") // A new daemon samples the front window at its start.
	agent.Await("screen_now", nil, "text-marker")
	b.start(desk, desk.Serve(`<title>On incognito and private browsing</title><p>ordinary page`))
	recollect(t, agent, "ordinary page 127.0.0.1")
	if left := tracesOf(t, hand, "title-marker", "text-marker"); len(left) > 0 {
		t.Errorf("%q of window %q was stored", left, private.Title())
	}
}

func TestMemoryMasksAPagesSecretsAndKeepsNoExcludedSite(t *testing.T) {
	t.Parallel()
	const card, key = "4539578763621486", "ghp_" + "Zq81nVb02LmKx7Tt5RrWw39PpAa64YyCcEe1"
	desk := testdesk.Start(t)
	hand := desk.Deskhand().Configure(remembering + `exclude_sites = ["bank.test"]`)
	agent := hand.Connect()
	agent.Call("list_windows", nil) // This turns accessibility on before the browser starts.
	shop := desk.Serve(`<title>Receipt `+card+` `+key+`</title><p>walrus 4539 5787 6362 1486<p>`+key+
		`<p><input type=password value=hunter-marker><input aria-label="Card number" value=5500-marker>`) + "/" + card + "?access_token=url-marker&k=" + key
	bank := desk.Serve(`<title>bank-title-marker</title><p>bank-text-marker<script>onkeydown = () => location = "` + shop + `"</script>`)
	desk.Chromium(strings.Replace(bank, "127.0.0.1", "www.bank.test", 1))
	desk.AwaitWindow("bank-title-marker").Activate()
	testdesk.Eventually(t, "the site is known as excluded", func() bool { return strings.Contains(agent.Call("screen_now", nil).Text, "excluded this site") })
	passASample()
	desk.Person().Type("x")

	text := agent.Do("screen_get", testdesk.Args{"entry": recollect(t, agent, "walrus receipt")}).Text
	if !strings.Contains(text, `Receipt [masked] [masked]`) || !strings.Contains(text, "/[masked]?access_token=[masked]") {
		t.Errorf("the entry reads %s", text)
	}
	if left := tracesOf(t, hand, card, "5787 6362", key[4:], "url-marker", "hunter-marker", "5500-marker", "bank-title-marker", "bank-text-marker", "bank.test/"); len(left) > 0 {
		t.Errorf("%q was stored:\n%s", left, hand.Run("memory", "export").Stdout)
	}
}
