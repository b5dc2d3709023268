package mcpserver

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/daemon"
	"deskhand/internal/tools"
)

const (
	// sessionTimeout frees the sessions of hosts that left without a word.
	sessionTimeout = 24 * time.Hour
	headerTimeout  = 10 * time.Second
	// maxDiscarded is how much of a request over the limit is read to find its ID.
	maxDiscarded = 64 << 20
)

// ServeHTTP serves Streamable HTTP on l, at any path, until ctx ends. Every
// request must carry token as its bearer token.
func ServeHTTP(ctx context.Context, l net.Listener, token string, opts Options) error {
	if token == "" {
		return errors.New("serving HTTP needs a token")
	}
	ctx, cancel := context.WithCancel(ctx)
	s := newServer(ctx, opts)
	defer s.chores.Wait()
	defer cancel()
	// On loopback the SDK refuses any other name in Host, which defeats DNS rebinding.
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.Server },
		&mcp.StreamableHTTPOptions{JSONResponse: true, SessionTimeout: sessionTimeout})
	web := &http.Server{Handler: guard(token, limit(handler)), ReadHeaderTimeout: headerTimeout}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	err := web.Serve(l)
	s.hangUp()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// hangUp cancels the running calls first, since closing a session waits for them.
func (s *server) hangUp() {
	s.mu.Lock()
	for _, caller := range s.callers {
		caller.Close()
	}
	s.mu.Unlock()
	for session := range s.Sessions() {
		_ = session.Close()
	}
}

// guard admits only programs that hold the token. No web page is among them, and
// a browser names a page's origin.
func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch origin := r.Header.Get("Origin"); {
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "deskhand takes no requests from web pages", http.StatusForbidden)
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", `Bearer realm="deskhand"`)
			http.Error(w, "send the token of `deskhand mcp --http` as Authorization: Bearer TOKEN", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// limit refuses a tool call that is too long with a tool result, as on stdio.
// Hosts take an HTTP error for a broken session.
func limit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(io.LimitReader(r.Body, daemon.MaxRequest+1))
		if err != nil {
			http.Error(w, "the request could not be read", http.StatusBadRequest)
			return
		}
		tooLong := daemon.CheckSize(len(body))
		if tooLong == nil {
			r.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(w, r)
			return
		}
		var e envelope
		_, _ = io.Copy(&e, io.MultiReader(bytes.NewReader(body), io.LimitReader(r.Body, maxDiscarded)))
		msg, _ := jsonrpc.DecodeMessage(e.kept)
		req, ok := msg.(*jsonrpc.Request)
		if !ok || !req.IsCall() || req.Method != "tools/call" {
			http.Error(w, tooLong.Error(), http.StatusRequestEntityTooLarge)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"jsonrpc": "2.0", "id": req.ID.Raw(), "result": result(tools.Refuse(tooLong))})
	})
}
