package config

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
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
	var values map[string]any
	if err := toml.Unmarshal(doc, &values); err != nil {
		cause := strings.TrimPrefix(err.Error(), "toml: ")
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := decode.Position()
			// The parser names only the first byte of what a word processor put there.
			if r := runeAt(doc, line, column); r > unicode.MaxASCII && r != utf8.RuneError {
				cause = fmt.Sprintf("%#U cannot stand here: type plain spaces and straight quotes", r)
			}
			return Settings{}, fmt.Errorf("line %d: %s", line, cause)
		}
		return Settings{}, errors.New(cause)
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

// runeAt returns the character at a position that counts lines and bytes from 1.
func runeAt(doc []byte, line, column int) (r rune) {
	if lines := bytes.Split(doc, []byte("\n")); line <= len(lines) && column <= len(lines[line-1]) {
		r, _ = utf8.DecodeRune(lines[line-1][column-1:])
	}
	return r
}

// edit returns a valid document with one value changed, and every comment kept.
func edit(doc []byte, c Change) []byte {
	line := c.Name + " = " + c.To
	for _, e := range entries(doc) {
		if e.key == c.Name {
			return slices.Concat(doc[:e.start], innerComments(doc[e.start:e.end], lineEnd(doc)), []byte(line), doc[e.end:])
		}
	}
	if len(doc) > 0 && !bytes.HasSuffix(doc, []byte("\n")) {
		line = lineEnd(doc) + line
	}
	return slices.Concat(doc, []byte(line+lineEnd(doc)))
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
	return slices.Concat([]byte(line+lineEnd(doc)), doc)
}

func lineEnd(doc []byte) string {
	if bytes.Contains(doc, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
