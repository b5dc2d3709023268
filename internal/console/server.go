package console

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"deskhand/internal/desktop"
)

const (
	maxRequest = 1 << 20

	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
	// Any other reply, shown as a document, lacks the marker that makes the gate
	// protect its window. The sandbox keeps such a document from the tab's token.
	otherPolicy = "default-src 'none'; frame-ancestors 'none'; sandbox"

	// browserStart is how long the daemon waits for a browser to follow a link.
	browserStart = 30 * time.Second
)

// A Server serves a console's page on loopback. It opens no port until the first
// link is asked for.
type Server struct {
	console *Console
	keys    *keys

	mu       sync.Mutex
	http     *http.Server
	awaiting func() // releases the hold that waits for a browser
}

// NewServer returns a server that is not listening yet.
func NewServer(c *Console) *Server { return &Server{console: c, keys: newKeys()} }

// Link returns an address that opens the page once, within five minutes.
func (s *Server) Link() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.http == nil {
		listener, err := net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			return "", desktop.NotActionable.Errorf("the page has no port: %w. Let deskhand listen on 127.0.0.1", err)
		}
		host := listener.Addr().String()
		s.http = &http.Server{Addr: host, Handler: s.handler(host), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
		go func(server *http.Server) { _ = server.Serve(listener) }(s.http) // It ends with Close.
	}
	s.stopAwaiting()
	s.awaiting = sync.OnceFunc(s.console.opts.Hold())
	time.AfterFunc(browserStart, s.awaiting)
	return "http://" + s.http.Addr + "/#" + s.keys.issue(), nil
}

func (s *Server) stopAwaiting() {
	if s.awaiting != nil {
		time.AfterFunc(betweenPolls, s.awaiting)
	}
}

// Close closes the port and ends the calls in progress.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.http != nil {
		_ = s.http.Close() // Its only error is the listener's, which is gone either way.
		s.http = nil
	}
}

func (s *Server) handler(host string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", s.serveFile)
	mux.HandleFunc("POST /call/login", s.login)
	mux.HandleFunc("POST /call/{method}", s.call)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", otherPolicy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		// Another name for this address is how a web site would get past the
		// browser's own origin rules.
		if origin := r.Header.Get("Origin"); r.Host != host || origin != "" && origin != "http://"+host {
			refuse(w, http.StatusForbidden, "forbidden", "only the page itself may call. Open it with `deskhand open`")
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// serveFile needs no token: the files are the same for everyone, and tell nothing.
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	defer time.AfterFunc(betweenPolls, s.console.opts.Hold()) // A page that is reloading is still open.
	f, err := asset(r.Context(), assetParams{Name: strings.TrimPrefix(r.URL.Path, "/")})
	if err != nil {
		http.NotFound(w, r)
		return
	}
	if r.URL.Path == "/" {
		w.Header().Set("Content-Security-Policy", pagePolicy)
	}
	w.Header().Set("Content-Type", f.Type)
	_, _ = io.WriteString(w, f.Text) // A browser that has left needs no answer.
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	body, ok := readBody(w, r)
	if !ok {
		return
	}
	var p struct{ Ticket string }
	_ = decode(body, &p) // What cannot be read is no ticket.
	if token, ok := s.keys.redeem(p.Ticket); ok {
		s.mu.Lock()
		s.stopAwaiting()
		s.mu.Unlock()
		reply(w, http.StatusOK, Answer{Value: token})
	} else {
		refuse(w, http.StatusUnauthorized, "unauthorized", "this link was used or is too old. Run `deskhand open`")
	}
}

func (s *Server) call(w http.ResponseWriter, r *http.Request) {
	if !s.keys.admits(r.Header.Get("Authorization")) {
		refuse(w, http.StatusUnauthorized, "unauthorized", "the page's token is missing or wrong. Run `deskhand open`")
	} else if body, ok := readBody(w, r); ok {
		reply(w, http.StatusOK, s.console.Call(r.Context(), r.PathValue("method"), body))
	}
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err != nil {
		refuse(w, http.StatusRequestEntityTooLarge, string(desktop.InvalidArguments), "the request is over the limit of 1 MiB. Send less")
	}
	return body, err == nil
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	reply(w, status, Answer{Error: &Problem{Code: code, Message: message}})
}

func reply(w http.ResponseWriter, status int, answer Answer) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // A browser that has left needs no answer.
}
