// Package textfile holds what the readers and editors of people's settings files share.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

// LineEnd returns how text ends its lines.
func LineEnd(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// DecodeTOML returns the values of a document. Its errors start with the line.
func DecodeTOML(doc []byte) (map[string]any, error) {
	values := map[string]any{}
	err := toml.Unmarshal(doc, &values)
	if err == nil {
		return values, nil
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	problem, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return nil, errors.New(cause)
	}
	line, column := problem.Position()
	// The parser names only the first byte of what a word processor put there.
	if r := runeAt(doc, line, column); r > unicode.MaxASCII && r != utf8.RuneError {
		cause = fmt.Sprintf("%#U cannot stand here: type plain spaces and straight quotes", r)
	}
	return nil, fmt.Errorf("line %d: %s", line, cause)
}

// runeAt returns the character at a position that counts lines and bytes from 1.
func runeAt(doc []byte, line, column int) (r rune) {
	if lines := bytes.Split(doc, []byte("\n")); line <= len(lines) && column <= len(lines[line-1]) {
		r, _ = utf8.DecodeRune(lines[line-1][column-1:])
	}
	return r
}
