package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/daemon"
	"deskhand/internal/notify"
	"deskhand/internal/tools"
)

// lastAnswers is how long requests may go on after the input has ended, so that
// a few lines piped in from a shell get their answers.
const lastAnswers = 2 * time.Second

// ServeStdio serves one host until in ends or ctx does.
func ServeStdio(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	ctx, cancel := context.WithCancel(ctx)
	s := newServer(ctx, opts)
	defer s.chores.Wait()
	defer cancel()
	c := &stdio{out: out, incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), answered: notify.NewAlarm()}
	session, err := s.Connect(ctx, c, nil)
	if err != nil {
		return err
	}
	go c.read(in)
	// The end of the input cancels the running calls, where closing the session would wait for them.
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	if err := session.Wait(); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// A stdio carries one JSON-RPC message a line. Unlike the SDK's own transport it
// answers a line that is malformed or too long and goes on, and it writes a
// result without scanning its picture once more.
type stdio struct {
	incoming chan jsonrpc.Message
	answered notify.Alarm
	closed   chan struct{}
	once     sync.Once
	open     sync.Map // the IDs of the requests that have no answer yet

	mu  sync.Mutex
	out io.Writer
	buf []byte
}

func (c *stdio) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *stdio) SessionID() string { return "" }

func (c *stdio) Close() error {
	c.once.Do(func() { close(c.closed) })
	return nil
}

func (c *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-c.incoming:
		return msg, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *stdio) Write(_ context.Context, msg jsonrpc.Message) error {
	response, ok := msg.(*jsonrpc.Response)
	if ok {
		defer c.settle(response.ID)
	}
	if ok && response.Error == nil {
		return c.respond(response.ID, "result", response.Result)
	}
	line, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

func (c *stdio) settle(id jsonrpc.ID) {
	c.open.Delete(id)
	c.answered.Ring()
}

// respond writes a response whose one member is JSON without line breaks.
func (c *stdio) respond(id jsonrpc.ID, member string, value []byte) error {
	name, err := json.Marshal(id.Raw())
	if err != nil {
		return err
	}
	return c.writeLine([]byte(`{"jsonrpc":"2.0","id":`), name, []byte(`,"`+member+`":`), value, []byte("}"))
}

func (c *stdio) writeLine(parts ...[]byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buf = c.buf[:0]
	for _, part := range parts {
		c.buf = append(c.buf, part...)
	}
	c.buf = append(c.buf, '\n')
	_, err := c.out.Write(c.buf)
	return err
}

func (c *stdio) read(in io.Reader) {
	defer c.Close()
	r := bufio.NewReaderSize(in, 64<<10)
	for {
		line, size, err := readLine(r, daemon.MaxRequest)
		// Some Windows shells begin a pipe with a byte order mark.
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
			c.receive(line, size)
		}
		if err != nil {
			c.awaitAnswers()
			return
		}
	}
}

func (c *stdio) awaitAnswers() {
	deadline := time.After(lastAnswers)
	for {
		waiting := false
		c.open.Range(func(any, any) bool { waiting = true; return false })
		if !waiting {
			return
		}
		select {
		case <-c.answered:
		case <-deadline:
			return
		}
	}
}

// receive passes a message to the SDK, or answers it here if it cannot be served.
func (c *stdio) receive(line []byte, size int) {
	msg, err := jsonrpc.DecodeMessage(line)
	req, _ := msg.(*jsonrpc.Request)
	tooLong := daemon.CheckSize(size)
	switch {
	case err != nil && tooLong != nil:
		c.answer(jsonrpc.ID{}, "error", invalidRequest(tooLong.Error()))
	case err != nil && !json.Valid(line):
		c.answer(jsonrpc.ID{}, "error", &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON"})
	case err != nil:
		c.answer(idOf(line), "error", invalidRequest("the line is not one JSON-RPC 2.0 message"))
	case req == nil || !req.IsCall():
		if tooLong == nil {
			c.deliver(msg)
		}
	case !offered(req.Method):
		// The SDK would answer a probe for a later protocol with an error that hosts do not expect.
		c.answer(req.ID, "error", notOffered())
	case tooLong != nil && req.Method == "tools/call":
		c.answer(req.ID, "result", result(tools.Refuse(tooLong)))
	case tooLong != nil:
		c.answer(req.ID, "error", invalidRequest(tooLong.Error()))
	default:
		c.open.Store(req.ID, nil)
		c.deliver(msg)
	}
}

func (c *stdio) deliver(msg jsonrpc.Message) {
	select {
	case c.incoming <- msg:
	case <-c.closed:
	}
}

func (c *stdio) answer(id jsonrpc.ID, member string, value any) {
	data, err := json.Marshal(value)
	if err != nil || c.respond(id, member, data) != nil {
		_ = c.Close()
	}
}

func invalidRequest(cause string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: cause}
}

// idOf returns the ID of a message that is wrong in some other way.
func idOf(line []byte) jsonrpc.ID {
	var msg struct{ ID any }
	_ = json.Unmarshal(line, &msg) // Without one, the answer's ID is null.
	id, _ := jsonrpc.MakeID(msg.ID)
	return id
}
