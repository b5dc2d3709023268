package daemon

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/tools"
)

// protocol is the version of what follows the greeting. The framing, the
// greeting and the requests "status", "off" and "stop" never change, so that any
// build can turn off and end any other.
const protocol = 1

// The limits of one tool call.
const (
	MaxRequest  = 1 << 20
	callTimeout = 60 * time.Second
)

const (
	maxAnswer    = 256 << 20
	writeTimeout = 10 * time.Second
)

// The kinds of frame.
const (
	kindHello  = "hello"  // either way, first: the body is a hello or a greeting
	kindCall   = "call"   // a tool call: the body is its arguments
	kindAsk    = "ask"    // a control request: the body is its arguments
	kindCancel = "cancel" // ends the call or request with this ID
	kindAnswer = "answer" // the body is a picture, or a request's result
	kindBye    = "bye"    // the daemon is leaving, and started nothing that it has not answered
)

// A frame travels as two 32-bit big-endian lengths, a JSON head and a raw body.
type frame struct {
	Kind  string       `json:"kind"`
	ID    uint64       `json:"id,omitempty"`
	Name  string       `json:"name,omitempty"`
	Reply *tools.Reply `json:"reply,omitempty"`
	Code  desktop.Code `json:"code,omitempty"`
	Cause string       `json:"cause,omitempty"`

	body []byte
}

// A hello opens a connection. With Client it can call tools and nothing else;
// without, it can make control requests and nothing else.
type hello struct {
	Protocol int               `json:"protocol"`
	Build    Build             `json:"build"`
	Replace  bool              `json:"replace,omitempty"` // the sender will start a daemon if this one leaves
	Client   *tools.ClientInfo `json:"client,omitempty"`
	Grants   desktop.Grants    `json:"grants,omitzero"` // the sender's, if they exceed the daemon's
}

// A Greeting is a daemon's answer to a new connection.
type Greeting struct {
	Protocol int    `json:"protocol"`
	Build    Build  `json:"build"`
	PID      int    `json:"pid"`
	Desktop  string `json:"desktop"`
	Private  bool   `json:"private"`

	Grants desktop.Grants `json:"grants,omitzero"`
}

func refusalFrame(id uint64, err error) frame {
	r := desktop.AsRefusal(err)
	return frame{Kind: kindAnswer, ID: id, Code: r.Code, Cause: r.Cause.Error()}
}

// replyFrame carries the picture as its body, so that it is never encoded on the way.
func replyFrame(id uint64, r tools.Reply) frame {
	f := frame{Kind: kindAnswer, ID: id, Reply: &r, body: r.Image}
	r.Image = nil
	return f
}

func (f frame) reply() (r tools.Reply) {
	if f.Reply != nil {
		r = *f.Reply
	}
	if len(f.body) > 0 {
		r.Image = f.body
	}
	return r
}

func (f frame) err() error {
	if f.Code == "" {
		return nil
	}
	return &desktop.Refusal{Code: f.Code, Cause: errors.New(f.Cause)}
}

func writeFrame(w io.Writer, f frame) error {
	head, err := json.Marshal(f)
	if err != nil {
		return err
	}
	sizes := binary.BigEndian.AppendUint32(make([]byte, 0, 8+len(head)), uint32(len(head)))
	sizes = binary.BigEndian.AppendUint32(sizes, uint32(len(f.body)))
	parts := net.Buffers{append(sizes, head...)}
	if len(f.body) > 0 {
		parts = append(parts, f.body)
	}
	_, err = parts.WriteTo(w)
	return err
}

// readFrame reads one frame whose head and body each have at most limit bytes.
func readFrame(r io.Reader, limit uint32) (frame, error) {
	var sizes [8]byte
	if _, err := io.ReadFull(r, sizes[:]); err != nil {
		return frame{}, err
	}
	head, body := binary.BigEndian.Uint32(sizes[:]), binary.BigEndian.Uint32(sizes[4:])
	if head > limit || body > limit {
		return frame{}, fmt.Errorf("a frame of %d and %d bytes is over the limit of %d", head, body, limit)
	}
	data := make([]byte, head+body)
	if _, err := io.ReadFull(r, data); err != nil {
		return frame{}, err
	}
	f := frame{body: data[head:]}
	return f, json.Unmarshal(data[:head], &f)
}

// A link sends whole frames from any goroutine.
type link struct {
	conn net.Conn
	mu   sync.Mutex
}

// send closes the connection if it fails, so the other side never acts on the frame.
func (l *link) send(f frame) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	err := writeFrame(l.conn, f)
	if err != nil {
		_ = l.conn.Close()
	}
	return err
}

// sendJSON sends f with value as its body.
func (l *link) sendJSON(f frame, value any) (err error) {
	if f.body, err = json.Marshal(value); err != nil {
		return err
	}
	return l.send(f)
}
