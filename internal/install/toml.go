package install

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"deskhand/internal/textfile"
)

// tomlSyntax sets whole tables only.
type tomlSyntax struct{}

func (tomlSyntax) decode(text []byte) (object, error) { return textfile.DecodeTOML(text) }

func (tomlSyntax) set(text []byte, key []string, value any) ([]byte, error) {
	end := textfile.LineEnd(text)
	text = withoutTable(text, key)
	if value == nil {
		return text, nil
	}
	for _, part := range slices.Backward(key) {
		value = object{part: value}
	}
	table, err := toml.Marshal(value)
	if err != nil {
		return nil, err
	}
	// The outer tables' own headers may be in the file already.
	header := []byte("[" + strings.Join(key, ".") + "]")
	_, body, _ := bytes.Cut(table, header)
	table = slices.Concat(header, body)
	if len(text) > 0 {
		if table = append([]byte("\n"), table...); !bytes.HasSuffix(text, []byte("\n")) {
			table = append([]byte("\n"), table...)
		}
	}
	return append(text, bytes.ReplaceAll(table, []byte("\n"), []byte(end))...), nil
}

// withoutTable drops the lines of a table and of all that is in it, and the empty
// line before each header. Comments on lines of their own stay.
func withoutTable(text []byte, table []string) (kept []byte) {
	var p unstable.Parser
	var header []string
	done := 0
	for p.Reset(text); p.NextExpression(); {
		node := p.Expression()
		var key []string
		var last unstable.Range
		for parts := node.Key(); parts.Next(); {
			key, last = append(key, string(parts.Node().Data)), parts.Node().Raw
		}
		if node.Kind == unstable.KeyValue {
			key, last = slices.Concat(header, key), node.Raw
		} else {
			header = key
		}
		if len(key) < len(table) || !slices.Equal(key[:len(table)], table) {
			continue
		}
		kept = append(kept, text[done:bytes.LastIndexByte(text[:last.Offset], '\n')+1]...)
		if end := textfile.LineEnd(text); node.Kind != unstable.KeyValue && (string(kept) == end || bytes.HasSuffix(kept, []byte(end+end))) {
			kept = kept[:len(kept)-len(end)]
		}
		_, rest, _ := bytes.Cut(text[last.Offset+last.Length:], []byte("\n"))
		done = len(text) - len(rest)
	}
	return append(kept, text[done:]...)
}
