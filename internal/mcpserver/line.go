package mcpserver

import (
	"bufio"
	"bytes"
	"errors"
)

// maxEnvelope bounds what is kept of a line that is too long.
const maxEnvelope = 4096

// readLine returns the next line and its size without the line break. Of a line
// over limit it returns only the envelope, in constant memory.
func readLine(r *bufio.Reader, limit int) (line []byte, size int, err error) {
	var e envelope
	for {
		var chunk []byte
		chunk, err = r.ReadSlice('\n')
		chunk = bytes.TrimSuffix(chunk, []byte("\n"))
		line = append(line, chunk...)
		if size += len(chunk); size > limit {
			_, _ = e.Write(line)
			line = line[:0]
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if size > limit {
			line = e.kept
		}
		return line, size, err
	}
}

// An envelope keeps the top level of a JSON object as it streams by, with nested
// objects and arrays emptied. A request's ID may come after its arguments.
type envelope struct {
	kept            []byte
	depth           int
	quoted, escaped bool
}

func (e *envelope) Write(data []byte) (int, error) {
	for _, b := range data {
		outer := e.depth
		switch {
		case e.escaped:
			e.escaped = false
		case e.quoted:
			e.escaped, e.quoted = b == '\\', b != '"'
		case b == '"':
			e.quoted = true
		case b == '{' || b == '[':
			e.depth++
		case b == '}' || b == ']':
			e.depth--
		case b == ' ' || b == '\t':
			continue
		}
		if min(outer, e.depth) <= 1 && len(e.kept) < maxEnvelope {
			e.kept = append(e.kept, b)
		}
	}
	return len(data), nil
}
