package policy

import (
	"slices"
	"strings"
	"unicode"

	"deskhand/internal/desktop"
)

// secretWords mark a one-line field as holding a password or card data, even when
// the toolkit shows it as plain text. They are matched in its name and hint, in
// lower case and without spaces, hyphens or underscores.
var secretWords = []string{
	"password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "motdepasse", "contraseña", "пароль",
	"密码", "密碼", "口令", "パスワード", "비밀번호",
	"ccnum", "cccsc", "ccexp", "cardnum", "creditcard", "debitcard", "cardverification", "securitycode", "cvv", "cvc",
	"kartennummer", "numérodecarte", "cryptogramme", "númerodetarjeta", "номеркарты", "卡号", "卡號", "安全码", "安全碼", "カード番号",
}

// SecretWords returns the words that mark a field as protected, for a check that
// runs inside a page.
func SecretWords() []string { return slices.Clone(secretWords) }

// Script is the refusal to run a script where it could reach a protected field.
func Script() error {
	return desktop.Protected.Errorf("this page has a password or payment card field, which a script could read. Use get_text, query_dom or click")
}

func looksSecret(e *desktop.Element) bool {
	field := e.Role == desktop.Textbox || e.Role == desktop.SpinButton || e.Role == desktop.Combobox
	if !field || e.State.Has(desktop.Multiline) {
		return false
	}
	words := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(e.Name+"|"+e.Hint))
	// Browsers keep a field's autocomplete purpose out of the tree, so its content must tell too.
	return containsAny(words, secretWords) || isCardNumber(e.Value)
}

func containsAny(s string, parts []string) bool {
	for _, p := range parts {
		if strings.Contains(s, p) {
			return true
		}
	}
	return false
}

// Secrets remembers a window's protected fields, so that one stays protected
// after its "show" toggle. The zero value is empty. It needs the caller's lock.
type Secrets struct {
	known   map[desktop.Ref]bool
	legible bool
}

// Any reports whether the window has been seen to have a protected field.
func (s *Secrets) Any() bool { return len(s.known) > 0 }

// Legible reports whether one has been seen to hold more than the dots that stand for a password.
func (s *Secrets) Legible() bool { return s.legible }

// Scrub marks every protected field of a tree as [desktop.Password] and removes
// its content. It returns those that are showing: no tree says reliably whether a
// field is drawn as dots or as text, so a picture must hide them all.
func (s *Secrets) Scrub(tree *desktop.Element) (showing []desktop.Ref) {
	for e := range tree.All() {
		if !e.State.Has(desktop.Password) && !s.known[e.Ref] && !looksSecret(e) {
			continue
		}
		if s.known == nil {
			s.known = map[desktop.Ref]bool{}
		}
		s.known[e.Ref], s.legible = true, s.legible || strings.Trim(e.Value, "•●*") != ""
		if !e.State.Has(desktop.Offscreen) {
			showing = append(showing, e.Ref)
		}
		e.State |= desktop.Password
		e.Value, e.Selection, e.Children, e.Caret, e.End = "", "", nil, -1, -1
	}
	return showing
}

// Field refuses input to a scrubbed element that is a protected field.
func Field(e *desktop.Element) error {
	if e != nil && e.State.Has(desktop.Password) {
		return refuse("this is a password or payment card field")
	}
	return nil
}

// UnknownFocus is the refusal for keys that might land in a protected field.
func UnknownFocus() error {
	return desktop.Protected.Errorf("this window has a password or payment card field and does not say which field has the focus. Name an element that takes the focus, or ask the person to do this step")
}

// promptAnswers are the buttons by which a browser's permission prompt is known.
var promptAnswers = []string{
	"allow", "block", "允许", "允許", "屏蔽", "封鎖", "阻止", "autoriser", "bloquer", "zulassen", "erlauben", "permitir", "許可", "разрешить",
}

// Prompt refuses input that might answer a browser's permission or sign-in prompt.
// Such a prompt is an alert or dialog outside the page.
func Prompt(w desktop.Window, tree *desktop.Element) error {
	if tree != nil && IsBrowser(w) && hasPrompt(tree, w.Kind == desktop.DialogWindow) {
		return refuse("the browser is asking the person for a permission or a credential")
	}
	return nil
}

func hasPrompt(e *desktop.Element, inDialog bool) bool {
	if e.Role == desktop.Document && !strings.HasPrefix(e.URL, "chrome://global") || e.State.Has(desktop.Offscreen) {
		return false
	}
	inDialog = inDialog || e.Role == desktop.Alert || e.Role == desktop.Dialog
	if inDialog && (e.State.Has(desktop.Password) || e.Role == desktop.Button && containsAny(strings.ToLower(e.Name), promptAnswers)) {
		return true
	}
	for _, c := range e.Children {
		if hasPrompt(c, inDialog) {
			return true
		}
	}
	return false
}
