package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"deskhand/internal/textfile"
)

// jsonSyntax is JSON with comments and trailing commas.
type jsonSyntax struct{}

// parseJSON adds a line break, without which a comment on the last line would be an error.
func parseJSON(text []byte) (hujson.Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	root, err := hujson.Parse(append(slices.Clone(text), '\n'))
	if err != nil {
		return root, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return root, errors.New("it does not hold a JSON object")
	}
	return root, nil
}

func (jsonSyntax) decode(text []byte) (values object, err error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	root.Standardize()
	d := json.NewDecoder(bytes.NewReader(root.Pack()))
	d.UseNumber()
	err = d.Decode(&values)
	return values, err
}

func (jsonSyntax) set(text []byte, key []string, value any) ([]byte, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	top, _ := root.Value.(*hujson.Object)
	style := jsonStyle{end: textfile.LineEnd(text), step: "  "}
	if len(top.Members) > 0 {
		if before := top.Members[0].Name.BeforeExtra; bytes.ContainsRune(before, '\n') {
			style.step = string(before[len(bytes.TrimRight(before, " \t")):])
		} else if !bytes.ContainsRune(bytes.TrimSpace(text), '\n') {
			style = jsonStyle{}
		}
	}
	if err := style.set(top, 1, key, value); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(root.Pack(), []byte("\n")), nil
}

// A jsonStyle is how a file ends its lines, and indents by one level. It is zero for a file of one line.
type jsonStyle struct{ end, step string }

func (s jsonStyle) set(o *hujson.Object, depth int, key []string, value any) error {
	at := -1
	for i, m := range o.Members { // Of two members with one name, the last counts.
		if literal, _ := m.Name.Value.(hujson.Literal); literal.String() == key[0] {
			at = i
		}
	}
	if at >= 0 && len(key) > 1 {
		inner, _ := o.Members[at].Value.Value.(*hujson.Object)
		return s.set(inner, depth+1, key[1:], value)
	}
	if value == nil {
		removeMember(o, at)
		return nil
	}
	for _, part := range slices.Backward(key[1:]) {
		value = object{part: value}
	}
	text := indented(value, strings.Repeat(s.step, depth), s.step)
	parsed, err := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(s.end)))
	if err != nil {
		return err
	}
	if at < 0 {
		at = s.addMember(o, depth, key[0])
	}
	o.Members[at].Value.Value = parsed.Value
	return nil
}

// addMember puts a name after all others, and after the comments that follow them.
func (s jsonStyle) addMember(o *hujson.Object, depth int, name string) (at int) {
	comments := bytes.TrimRight(o.AfterExtra, " \t\r\n")
	m := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(name), BeforeExtra: slices.Concat(comments, []byte(s.end+strings.Repeat(s.step, depth)))},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
	}
	if hasTrailingComma(o) {
		m.Value.AfterExtra = hujson.Extra{}
	}
	if o.AfterExtra = o.AfterExtra[len(comments):]; s.end != "" && !bytes.ContainsRune(o.AfterExtra, '\n') {
		o.AfterExtra = hujson.Extra(s.end + strings.Repeat(s.step, depth-1))
	}
	o.Members = append(o.Members, m)
	return len(o.Members) - 1
}

// removeMember keeps the comments around the member, which may be about its neighbours.
func removeMember(o *hujson.Object, at int) {
	gone, trailing := o.Members[at], hasTrailingComma(o)
	around := []byte(slices.Concat(gone.Name.BeforeExtra, gone.Value.AfterExtra))
	o.Members = slices.Delete(o.Members, at, at+1)
	next := &o.AfterExtra
	if at < len(o.Members) {
		next = &o.Members[at].Name.BeforeExtra
	} else if at > 0 {
		last := &o.Members[at-1].Value
		if around, last.AfterExtra = slices.Concat([]byte(last.AfterExtra), around), nil; trailing {
			last.AfterExtra = hujson.Extra{}
		}
	}
	// A comment that runs to the end of its line needs that end.
	if comments := bytes.TrimRight(around, " \t\r\n"); len(comments) == 0 || bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
		around = comments
	}
	if *next = slices.Concat(around, []byte(*next)); len(o.Members) == 0 && len(bytes.TrimSpace(*next)) == 0 {
		*next = nil
	}
}

func hasTrailingComma(o *hujson.Object) bool {
	return len(o.Members) > 0 && o.Members[len(o.Members)-1].Value.AfterExtra != nil
}

// indented returns plain values as JSON, without a final line break.
func indented(value any, prefix, step string) []byte {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	e.SetIndent(prefix, step)
	_ = e.Encode(value) // Plain values cannot fail.
	return bytes.TrimSpace(text.Bytes())
}
