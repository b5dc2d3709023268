// Package mcpserver offers the tools to agent hosts over the Model Context
// Protocol, on stdio or Streamable HTTP. It answers the handshake and the tool
// list by itself, and hands each call to the daemon.
package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/config"
	"deskhand/internal/tools"
)

// A Caller runs one agent's tool calls.
type Caller interface {
	Call(ctx context.Context, name string, args json.RawMessage) tools.Reply
	Close()
}

// Options says what a server offers and where its calls go.
type Options struct {
	Version string
	Set     tools.Set
	// Connect returns the caller for the host of that name, at its first call.
	Connect func(ctx context.Context, host string) (Caller, error)
	// Settings returns the settings in force. It has no side effects.
	Settings func(context.Context) config.Settings
	// Follow reports the settings in force as they change, until its context ends.
	// It is started once a host has finished the handshake.
	Follow func(ctx context.Context, changed func(config.Settings)) error
}

// A server is an MCP server and the state that its sessions share.
type server struct {
	*mcp.Server
	opts      Options
	memory    atomic.Bool // the state of memory that hosts were last told of
	listed    atomic.Bool // a host has asked for the list
	startOnce func()
	chores    sync.WaitGroup

	mu      sync.Mutex
	callers map[*mcp.ServerSession]Caller
}

// newServer returns a server whose background work lasts as long as ctx.
func newServer(ctx context.Context, opts Options) *server {
	s := &server{opts: opts, callers: map[*mcp.ServerSession]Caller{}}
	s.startOnce = sync.OnceFunc(func() { s.chores.Go(func() { s.follow(ctx) }) })
	s.Server = mcp.NewServer(&mcp.Implementation{Name: "deskhand", Version: opts.Version}, &mcp.ServerOptions{
		Instructions:       instructions(opts.Set),
		Capabilities:       &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
		InitializedHandler: func(context.Context, *mcp.InitializedRequest) { s.startOnce() },
		// Later versions have no sessions, and so no client whose last picture we could know.
		SupportedProtocolVersions: []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"},
	})
	s.AddReceivingMiddleware(s.route)
	return s
}

// offered reports whether a request is one that this server answers.
func offered(method string) bool {
	return method == "initialize" || method == "ping" || method == "tools/list" || method == "tools/call"
}

func notOffered() error {
	return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "deskhand offers tools only"}
}

// route takes the tools away from the SDK's registry, which would refuse unlisted
// ones, sort the list, and parse every schema before the handshake.
func (s *server) route(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		switch req := req.(type) {
		case *mcp.CallToolRequest:
			return result(s.call(ctx, req)), nil
		case *mcp.ListToolsRequest:
			return s.list(ctx), nil
		}
		if !offered(method) && !strings.HasPrefix(method, "notifications/") {
			return nil, notOffered()
		}
		return next(ctx, method, req)
	}
}

func (s *server) list(ctx context.Context) mcp.Result {
	memory := s.opts.Settings(ctx).Memory
	if !s.listed.Swap(true) {
		s.memory.Store(memory)
	}
	return listResult(tools.List(s.opts.Set, memory))
}

func (s *server) follow(ctx context.Context) {
	err := s.opts.Follow(ctx, func(now config.Settings) {
		if s.memory.Swap(now.Memory) != now.Memory && s.listed.Load() {
			// The SDK announces a new list only when its own registry changes.
			s.AddTool(&mcp.Tool{Name: "changed", InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
		}
	})
	if err != nil {
		slog.Warn("hosts will not be told when memory is turned on or off", "error", err)
	}
}

func (s *server) call(ctx context.Context, req *mcp.CallToolRequest) tools.Reply {
	caller, err := s.caller(ctx, req.Session)
	if err != nil {
		return tools.Refuse(err)
	}
	return caller.Call(ctx, req.Params.Name, req.Params.Arguments)
}

// caller returns the session's own caller, which is closed with the session.
func (s *server) caller(ctx context.Context, session *mcp.ServerSession) (Caller, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if caller, ok := s.callers[session]; ok {
		return caller, nil
	}
	var host string
	if params := session.InitializeParams(); params != nil && params.ClientInfo != nil {
		host = fmt.Sprintf("%.100s", params.ClientInfo.Name)
	}
	caller, err := s.opts.Connect(ctx, host)
	if err != nil {
		return nil, err
	}
	s.callers[session] = caller
	s.chores.Go(func() {
		_ = session.Wait()
		caller.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.callers, session)
	})
	return caller, nil
}
