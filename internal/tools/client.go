package tools

import (
	"context"
	"encoding/json"
	"image"
	"strings"
	"time"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/outline"
	"deskhand/internal/picture"
	"deskhand/internal/policy"
)

// qwenBuiltIn is the client whose tool descriptions are fixed in its host: it
// cannot send delivery_mode, and its model looks for "[element_index N]".
const qwenBuiltIn = "qwen-code-computer-use"

// ClientInfo says who is calling.
type ClientInfo struct {
	Name      string // the MCP client's name for itself
	PID       int
	Set       Set // Core if empty
	Overrides config.Overrides
	Dir       string // what relative paths start from
	// Key, if not empty, makes all clients with that key one client, as shell calls are.
	Key string
}

// A Client is one caller's connection. It is safe for concurrent use.
type Client struct {
	Info    ClientInfo
	service *Service
	state   *state
}

// Connect returns a new client, which must be closed.
func (s *Service) Connect(info ClientInfo) *Client {
	if info.Set == "" {
		info.Set = Core
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	st := s.shared[info.Key]
	if st == nil {
		st = new(state)
	}
	if info.Key != "" {
		s.shared[info.Key] = st
	}
	return &Client{Info: info, service: s, state: st}
}

// Close ends what the client left running, unless others share its key.
func (c *Client) Close() {
	if c.Info.Key == "" {
		c.state.close()
	}
}

// A Record tells of a finished call. It holds no typed text and no field's value.
type Record struct {
	Client   string
	Tool     string
	ReadOnly bool
	Start    time.Time
	Duration time.Duration

	Window  desktop.Window // zero if the call had none, or was refused as protected
	Role    desktop.Role   // of the element acted on
	Name    string
	At      *image.Point // where in Window
	Typed   int          // how many characters
	Chord   string       // empty for a key that types a character
	Effect  driver.Effect
	Refusal desktop.Code
	Picture *picture.Picture // what the agent was sent or had saved
}

// A call is one use of a tool.
type call struct {
	*Client
	driver    *driver.Driver
	who       *driver.Client
	session   *session
	print     outline.Printer
	arguments json.RawMessage
	record    Record
	inert     []string // the arguments that have had no effect
	told      bool     // its steps were published in its place
}

// Call runs a tool. Whatever goes wrong is a refusal in the reply.
func (c *Client) Call(ctx context.Context, name string, args json.RawMessage) Reply {
	k := c.newCall(name, args)
	reply, err := k.run(ctx, name, args)
	if !k.told {
		k.publish(err)
	}
	if err != nil {
		return Refuse(k.advise(err))
	}
	return reply.clipped()
}

func (c *Client) newCall(name string, args json.RawMessage) *call {
	var named struct{ Session string }
	_ = json.Unmarshal(args, &named) // The tool's own parser reports bad arguments.
	k := &call{
		Client: c, driver: c.service.Driver, session: c.state.session(named.Session), arguments: args,
		print:  outline.Printer{SpellIndex: c.Info.Name == qwenBuiltIn},
		record: Record{Client: c.Info.Name, Tool: name[:min(len(name), 60)], Start: time.Now()},
	}
	k.who = &driver.Client{PID: c.Info.PID, Overrides: c.Info.Overrides, View: &c.state.view, MaxImageDimension: k.preferences().maxImageDimension}
	k.who.HostLimits = c.Info.pictureLimits()
	return k
}

func (c *call) run(ctx context.Context, name string, args json.RawMessage) (reply Reply, err error) {
	t, err := find(c.Info.Set, name)
	if err != nil {
		return reply, err
	}
	c.record.ReadOnly = t.ReadOnly
	if _, err := c.driver.Rules(c.who); err != nil {
		return reply, err
	}
	var h handler
	if h, c.inert, err = t.parse(args); err != nil {
		return reply, err
	}
	if c.driver.Start() {
		c.service.opts.Recovered("the driver was started again for an agent's call")
	}
	if t.whileOff {
		reply, err = h.run(ctx, c)
	} else {
		err = c.driver.Admit(ctx, c.who, func(ctx context.Context, _ policy.Rules) error {
			h, line, err := c.pin(ctx, t, h, false)
			if err != nil {
				return err
			}
			if reply, err = h.run(ctx, c); line != "" && !t.ReadOnly { // A read names its window anyway.
				reply.Text = "in " + line + "\n" + reply.Text
			}
			return err
		})
	}
	reply.Text = strings.TrimRight(reply.Text, "\n") + "\n" + noEffect(c.inert)
	return reply, err
}

func (c *call) publish(err error) {
	r := c.record
	r.Duration = time.Since(r.Start)
	if err != nil {
		r.Refusal, r.Effect = desktop.AsRefusal(err).Code, ""
	}
	if r.Refusal == desktop.Protected && r.Role == "" {
		r.Window = desktop.Window{}
	}
	c.service.records.Publish(r)
}
