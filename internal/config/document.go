package config

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"deskhand/internal/textfile"
)

// An entry is one top-level expression of a TOML document.
type entry struct {
	key        string
	line       int
	start, end int // the bytes of "key = value"
}

// entries lists a valid document's keys, up to and including its first table.
func entries(doc []byte) []entry {
	var p unstable.Parser
	p.Reset(doc)
	var found []entry
	for p.NextExpression() {
		node := p.Expression()
		key := node.Key()
		key.Next()
		start := int(node.Raw.Offset)
		line := p.Shape(key.Node().Raw).Start.Line
		found = append(found, entry{string(key.Node().Data), line, start, start + int(node.Raw.Length)})
		if node.Kind != unstable.KeyValue {
			break
		}
	}
	return found
}

// parse reads a settings document. Its errors start with the line.
func parse(doc []byte) (Settings, error) {
	values, err := textfile.DecodeTOML(doc)
	if err != nil {
		return Settings{}, err
	}
	s := Default()
	for _, e := range entries(doc) {
		f, ok := fieldNamed(e.key)
		if !ok {
			var names []string
			for _, known := range fields() {
				names = append(names, known.name)
			}
			return Settings{}, fmt.Errorf("line %d: %.60q is not a setting (there are %s)", e.line, e.key, strings.Join(names, ", "))
		}
		if err := f.set(&s, values[e.key]); err != nil {
			return Settings{}, fmt.Errorf("line %d: %s %w", e.line, e.key, err)
		}
	}
	return s, nil
}

// edit returns a valid document with one value changed, and every comment kept.
func edit(doc []byte, c Change) []byte {
	line := c.Name + " = " + c.To
	for _, e := range entries(doc) {
		if e.key == c.Name {
			return slices.Concat(doc[:e.start], innerComments(doc[e.start:e.end], textfile.LineEnd(doc)), []byte(line), doc[e.end:])
		}
	}
	if len(doc) > 0 && !bytes.HasSuffix(doc, []byte("\n")) {
		line = textfile.LineEnd(doc) + line
	}
	return slices.Concat(doc, []byte(line+textfile.LineEnd(doc)))
}

// innerComments returns the comments inside a list that spans lines, a line each.
func innerComments(expression []byte, end string) []byte {
	p := unstable.Parser{KeepComments: true}
	p.Reset(expression)
	var out []byte
	var collect func(*unstable.Node)
	collect = func(n *unstable.Node) {
		if n.Kind == unstable.Comment {
			out = append(append(out, bytes.TrimRight(n.Data, "\r")...), end...)
		}
		for children := n.Children(); children.Next(); {
			collect(children.Node())
		}
	}
	if p.NextExpression() {
		collect(p.Expression())
	}
	return out
}

// forceOff returns a document that cannot be parsed with the switch off, so
// that it is still off once the person has mended the rest.
func forceOff(doc []byte) []byte {
	const line = "enabled = false"
	setting := regexp.MustCompile(`(?m)^[ \t]*["']?enabled["']?[ \t]*=[ \t]*[^\s#]*`)
	if setting.Match(doc) {
		return setting.ReplaceAll(doc, []byte(line))
	}
	return slices.Concat([]byte(line+textfile.LineEnd(doc)), doc)
}
