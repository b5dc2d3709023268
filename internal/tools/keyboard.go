package tools

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/outline"
)

// maxTyped is how many characters one call may type or set.
const maxTyped = 20_000

// typeable returns text with its line ends as "\n", if it can be typed.
func typeable(text string, limit int) (string, error) {
	if n := utf8.RuneCountInString(text); n > limit {
		return "", desktop.InvalidArguments.Errorf("the text has %s characters and the limit is %s. Send it in parts", outline.Count(n), outline.Count(limit))
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if i := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }); i >= 0 {
		r, _ := utf8.DecodeRuneInString(text[i:])
		return "", desktop.InvalidArguments.Errorf("the text has the control character %U. Use press_key for keys", r)
	}
	return text, nil
}

type typeText struct {
	delivery
	element
	Text    string `json:"text" arg:"required" help:"At most 20,000 characters."`
	DelayMS int    `json:"delay_ms" arg:"unlisted" range:"0 200" doc:"A pause between characters; none by default."`
}

func (a typeText) request() (driver.Request, error) {
	on, err := a.locator()
	text, textErr := typeable(a.Text, maxTyped)
	if a.Text == "" {
		textErr = desktop.InvalidArguments.Errorf("text is empty. To clear a field, use set_value")
	} else if utf8.RuneCountInString(text)*a.DelayMS > maxWaitMS {
		textErr = desktop.InvalidArguments.Errorf("at that delay_ms the text would outlast the 60 s that a call may take. Lower it, or send the text in parts")
	}
	return a.to(on, driver.Type{Text: text, Delay: milliseconds(a.DelayMS)}), errors.Join(err, textErr)
}

// keying is the arguments that press_key and hotkey share.
type keying struct {
	delivery
	element
}

func (a keying) press(key string, modifiers []string) (driver.Request, error) {
	on, err := a.locator()
	_, modErr := desktop.ParseModifiers(modifiers)
	chord, keyErr := desktop.ParseChord(strings.Join(append(slices.Clip(modifiers), key), "+"))
	return a.to(on, driver.Key{Chord: chord}), errors.Join(err, modErr, keyErr)
}

type pressKey struct {
	keying
	Key       string   `json:"key" arg:"required" help:"One character, return, tab, escape, space, backspace, delete, insert, up, down, left, right, home, end, pageup, pagedown, menu or f1-f24, after any modifiers and +."`
	Modifiers []string `json:"modifiers" arg:"unlisted" doc:"Keys to hold: ctrl, shift, alt, cmd."`
}

func (a pressKey) request() (driver.Request, error) { return a.press(a.Key, a.Modifiers) }

type hotkey struct {
	keying
	Keys []string `json:"keys" arg:"required" range:"1 6" doc:"Modifiers and one key."`
}

func (a hotkey) request() (driver.Request, error) {
	var modifiers, keys []string
	for _, k := range a.Keys {
		if _, err := desktop.ParseModifiers([]string{k}); err == nil {
			modifiers = append(modifiers, k)
		} else {
			keys = append(keys, k)
		}
	}
	if len(keys) != 1 {
		return driver.Request{}, desktop.InvalidArguments.Errorf("keys has %d keys that are no modifiers. Give ctrl, shift, alt or cmd and exactly one other key", len(keys))
	}
	return a.press(keys[0], modifiers)
}

type setValue struct {
	delivery
	element
	Value scalar `json:"value" arg:"required" help:"At most 20,000 characters."`
}

func (a setValue) request() (driver.Request, error) {
	on, err := a.locator()
	if on.Index == 0 && !on.ByName() {
		err = desktop.InvalidArguments.Errorf("no element is named. Give element_index, or role and name")
	}
	value, textErr := typeable(string(a.Value), maxTyped)
	return a.to(on, driver.SetValue{Value: value}), errors.Join(err, textErr)
}

type invokeMenu struct {
	delivery
	Path []string `json:"path" arg:"required" range:"1 16" help:"The labels from the menu bar to the item."`
}

func (a invokeMenu) request() (driver.Request, error) {
	for _, label := range a.Path {
		if strings.TrimSpace(label) == "" {
			return driver.Request{}, desktop.InvalidArguments.Errorf("path has an empty label. Give each menu's label")
		}
	}
	return a.to(driver.Locator{}, driver.Menu{Path: a.Path}), nil
}
