package policy_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/policy"
)

func TestGateEndsWhatIsInsideWhenItCloses(t *testing.T) {
	for code, shut := range map[desktop.Code]func(*config.Store) error{
		desktop.SwitchedOff: (*config.Store).TurnOff,
		desktop.BadSettings: func(s *config.Store) error { return os.WriteFile(s.Path(), []byte("enabled ="), 0o600) },
	} {
		store := config.Open(config.In(t.TempDir()))
		gate := policy.NewGate(store)
		inside, _, leave, err := gate.Enter(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := store.Update(func(s *config.Settings) { s.RetentionDays = 3 }); err != nil || inside.Err() != nil {
			t.Errorf("another setting ended the call: %v, %v", err, inside.Err())
		}
		if err := shut(store); err != nil {
			t.Fatal(err)
		}
		_, _, _, err = gate.Enter(t.Context(), config.Overrides{"enabled": "true"})
		if !errors.Is(err, code) || !errors.Is(context.Cause(inside), code) {
			t.Errorf("want %s: a new call got %v, and the one inside %v", code, err, context.Cause(inside))
		}
		leave()
	}
}

func TestAppIsExcludedByAnyOfItsNames(t *testing.T) {
	rules := policy.Rules{ExcludeApps: []string{"Signal", " ledger.EXE ", "com.bank.*", "*wallet*", ""}}
	for name, want := range map[string]bool{
		"signal": true, "Signal.exe": true, "org.signal.Signal": true, "Ledger": true, "com.bank.app": true, "MyWallet2": true,
		"KeePassXC": true, "org.keepassxc.KeePassXC": true, "1Password.exe": true, "com.bitwarden.desktop": true, "Keychain Access": true,
		"signals": false, "com.banking": false, "notes.signal": false, "": false,
	} {
		for _, w := range []desktop.Window{{App: name, AppID: "other"}, {App: "other", AppID: name}} {
			if read, drive := rules.Read(w), rules.Drive(w, 0); errors.Is(read, desktop.Protected) != want || errors.Is(drive, desktop.Protected) != want {
				t.Errorf("%+v: reading gave %v, and driving %v", w, read, drive)
			}
		}
	}
}

func TestSiteIsExcludedHoweverItIsWritten(t *testing.T) {
	for _, site := range []string{"bank.example", " Bank.Example. ", "*.bank.example", "https://bank.example/login", "https://*.bank.example/*", "*://bank.example:*", "bank.example:443"} {
		rules := policy.Rules{ExcludeSites: []string{"", site}}
		for address, want := range map[string]bool{
			"https://bank.example": true, "http://WWW.bank.example:8443/a?b#c": true, "https://bank.example./": true, "bank.example/a": true,
			"https://me:pw@bank.example/": true, "view-source:https://bank.example/": true, "blob:https://bank.example/1": true,
			"about:reader?url=https%3A%2F%2Fbank.example%2Fa": true, "bank.example/?next=https://news.example": true,
			"https://notbank.example": false, "https://bank.example.org/": false, "https://bank.example@news.example/": false,
			"https://news.example/?q=https://bank.example": false, "about:blank": false, "": false,
		} {
			if rules.ExcludesURL(address) != want {
				t.Errorf("with %q excluded, %q is excluded: %t", site, address, !want)
			}
		}
	}
	for _, pair := range [][2]string{{"Bücher.example", "https://xn--bcher-kva.example/"}, {"xn--bcher-kva.example", "https://www.bücher.example/"}, {"[::1]", "http://[::1]:80/"}} {
		if !(policy.Rules{ExcludeSites: pair[:1]}).ExcludesURL(pair[1]) {
			t.Errorf("%q does not exclude %q", pair[0], pair[1])
		}
	}
}

func TestSecretFieldsLoseTheirContentAndOthersKeepIt(t *testing.T) {
	for _, c := range []struct {
		desktop.Element
		secret bool
	}{
		{desktop.Element{State: desktop.Password}, true},
		{desktop.Element{Name: "Your Pass-phrase:"}, true},
		{desktop.Element{Name: "Mot de passe"}, true},
		{desktop.Element{Name: "Mot\u00a0de\u00a0passe"}, true},
		{desktop.Element{Name: "支付密码"}, true},
		{desktop.Element{Name: "Card Number"}, true},
		{desktop.Element{Name: "CVC"}, true},
		{desktop.Element{Hint: "text cc-csc"}, true},
		{desktop.Element{Value: "4111 1111 1111 1111"}, true},
		{desktop.Element{Value: "4111 1111 1111 1112"}, false},
		{desktop.Element{Name: "Passport number"}, false},
		{desktop.Element{Name: "Shipping address"}, false},
		{desktop.Element{Name: "How do I reset my password?", State: desktop.Multiline}, false},
	} {
		e := &c.Element
		e.Role, e.Ref, e.Selection, e.Children = desktop.Textbox, "field", "4111", []*desktop.Element{{Role: desktop.Text, Name: "4111"}}
		var secrets policy.Secrets
		painted := secrets.Scrub(desktoptest.Node(desktop.Frame, "", e))
		kept := strings.Contains(fmt.Sprint(e.Value, e.Selection), "4111") || len(e.Children) > 0
		if kept == c.secret || (policy.Field(e) != nil) != c.secret || secrets.Any() != c.secret || (len(painted) == 1) != c.secret {
			t.Errorf("it left %+v, with %q to paint over", e, painted)
		}
	}
}

func TestPromptIsKnownOnlyOutsideThePage(t *testing.T) {
	node, browser := desktoptest.Node, desktop.Window{App: "firefox"}
	allow := node(desktop.Dialog, "", node(desktop.Button, "允许"))
	signIn := node(desktop.Dialog, "", &desktop.Element{Role: desktop.Textbox, State: desktop.Password})
	for i, c := range []struct {
		window desktop.Window
		tree   *desktop.Element
		prompt bool
	}{
		{browser, allow, true},
		{browser, signIn, true},
		{desktop.Window{App: "chromium", Kind: desktop.DialogWindow}, node(desktop.Frame, "", node(desktop.Button, "Allow this time")), true},
		{browser, node(desktop.Document, "A cookie banner", allow), false},
		{browser, node(desktop.Dialog, "", node(desktop.Button, "Save")), false},
		{desktop.Window{App: "editor"}, allow, false},
		{browser, nil, false},
	} {
		if err := policy.Prompt(c.window, c.tree); errors.Is(err, desktop.Protected) != c.prompt {
			t.Errorf("case %d gave %v", i, err)
		}
	}
}

func TestControlsThatPasteAreKnownByTheirLabel(t *testing.T) {
	for label, want := range map[string]bool{
		"Paste": true, "paste as plain text": true, "Paste\tCtrl+V": true, "粘贴(P)": true, "Coller": true,
		"Pastel": false, "Toothpaste": false, "Copy": false, "": false,
	} {
		if policy.Pastes(desktoptest.Node(desktop.MenuItem, label)) != want {
			t.Errorf("%q pastes: %t", label, !want)
		}
	}
}
